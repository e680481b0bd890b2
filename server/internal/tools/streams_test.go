package tools_test

import (
	"log/slog"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/server/internal/tools"
)

func TestRequestsAreAnsweredAfterTheInputEnds(t *testing.T) {
	const requests = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"greet","arguments":{"input":"Sam"}}}
{"jsonrpc":"2.0","id":4,"method":"unheard/of"}
`
	catalog, err := loader.OpenFS(fstest.MapFS{"greet.yaml": {Data: []byte("prompt: Say hello.")}},
		loader.WithoutWatching(), loader.WithProvider("test", scripted.New(scripted.Text("Hello."))), loader.WithModels("test/model"))
	if err != nil {
		t.Fatal(err)
	}
	defer catalog.Close()

	var out strings.Builder
	server := tools.New(t.Context(), catalog, tools.Client{}, "test", slog.New(slog.DiscardHandler))
	if err := server.ServeStreams(strings.NewReader(requests), &out, 1<<20); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`"id":1,"result"`, `"name":"greet"`, `{"value":"Hello."}`, `"id":4,"error"`} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no answer has %s:\n%s", want, &out)
		}
	}
}
