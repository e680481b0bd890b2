package anthropic_test

import (
	"fmt"
	"os"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/anthropic"
	"github.com/intentd/intentd/provider/transport"
)

// Pass the provider to loader.WithProvider. Preview shows a request without sending it.
func ExampleNew() {
	service := anthropic.New(transport.Config{APIKey: os.Getenv("ANTHROPIC_API_KEY"), MaxConcurrent: 50})

	url, _, err := service.Preview(&provider.Request{
		Model:    "claude-haiku-5-5",
		Messages: []provider.Message{{Role: provider.User, Text: "Hello"}},
	})
	fmt.Println(url, err)
	// Output: https://api.anthropic.com/v1/messages <nil>
}
