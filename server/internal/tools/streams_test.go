package tools_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/server/internal/tools"
)

const greeting = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

func TestRequestsAreAnsweredAfterTheInputEnds(t *testing.T) {
	const requests = greeting + `{"jsonrpc":"2.0","id":2,"method":"tools/list"}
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
	if err := server.ServeStreams(strings.NewReader(requests), &out, 100, 1<<20); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`"id":1,"result"`, `"name":"greet"`, `{"value":"Hello."}`, `"id":4,"error"`} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no answer has %s:\n%s", want, &out)
		}
	}
}

type slowModel struct{}

func (slowModel) Dialect(string) provider.Dialect { return provider.PromptOnly }

func (slowModel) Complete(ctx context.Context, _ *provider.Request) (provider.Reply, error) {
	select {
	case <-time.After(time.Second):
		return provider.Reply{Text: "Hello.", Stop: provider.Complete}, nil
	case <-ctx.Done():
		return provider.Reply{}, ctx.Err()
	}
}

func TestRequestsPastALimitWaitTheirTurn(t *testing.T) {
	// A request that its client cancels must give its place back too.
	requests := greeting + `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"greet","arguments":{"input":"Sam"}}}
{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}
`
	for id := range 12 {
		requests += fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"greet","arguments":{"input":"%01000d"}}}`+"\n", 10+id, id)
	}
	for _, test := range []struct{ calls, bytes, rounds int }{{100, 1 << 20, 1}, {4, 1 << 20, 3}, {100, 2000, 6}} {
		synctest.Test(t, func(t *testing.T) {
			catalog, err := loader.OpenFS(fstest.MapFS{"greet.yaml": {Data: []byte("prompt: Say hello.")}},
				loader.WithoutWatching(), loader.WithProvider("test", slowModel{}), loader.WithModels("test/model"))
			if err != nil {
				t.Fatal(err)
			}
			defer catalog.Close()
			var out strings.Builder
			server, start := tools.New(t.Context(), catalog, tools.Client{}, "test", slog.New(slog.DiscardHandler)), time.Now()
			err = server.ServeStreams(strings.NewReader(requests), &out, test.calls, test.bytes)
			if answers, rounds := strings.Count(out.String(), `{"value":"Hello."}`), int(time.Since(start).Seconds()); err != nil || answers != 12 || rounds != test.rounds {
				t.Errorf("%+v: %d answers in %d rounds, and the error %v", test, answers, rounds, err)
			}
		})
	}
}
