package providertest_test

import (
	"os"
	"testing"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/openai"
	"github.com/intentd/intentd/provider/providertest"
	"github.com/intentd/intentd/provider/transport"
)

func ExampleRun() {
	var t *testing.T // that of your test function
	newProvider := func(config transport.Config) provider.Provider { return openai.New(config) }

	providertest.Run(t, providertest.Service{
		New:     newProvider,
		Model:   "my-model",
		Replies: os.DirFS("testdata/replies"),
	})
}
