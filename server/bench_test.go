package server_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider/openai"
	"github.com/intentd/intentd/provider/transport"
	"github.com/intentd/intentd/server"
	"github.com/intentd/intentd/server/telemetry"
)

// BenchmarkServe times one call, to a model on loopback, in three ways: from
// Go, behind a bare handler that reads the body and writes fixed bytes, and
// through the server with its metrics. The last less the second is what the
// server adds.
func BenchmarkServe(b *testing.B) {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprintf(w, `{"model":"m","choices":[{"finish_reason":"stop","message":{"content":%q}}],"usage":{"prompt_tokens":9,"completion_tokens":9}}`, goodOrder)
	}))
	defer model.Close()
	open := func(options ...loader.Option) *loader.Catalog {
		catalog, err := loader.Open("testdata/intents", append(options, loader.WithoutWatching(), loader.WithLogger(slog.New(slog.DiscardHandler)),
			loader.WithProvider("mock", openai.New(transport.Config{BaseURL: model.URL})), loader.WithModels("mock/m"))...)
		must(b, err)
		b.Cleanup(func() { must(b, catalog.Close()) })
		return catalog
	}
	plain := open()
	call := func() {
		if err := plain.Run(b.Context(), "order", json.RawMessage(`{"email": "Two of A-7 please"}`)).Err(); err != nil {
			b.Error(err)
		}
	}
	metrics := telemetry.NewMetrics()
	served := server.New(open(loader.WithObserver(metrics.Observer())), server.Config{Tokens: []string{"token"}, Metrics: metrics})
	sample := httptest.NewRecorder()
	served.ServeHTTP(sample, orderRequest(b, ""))

	b.Run("go", func(b *testing.B) {
		for b.Loop() {
			call()
		}
	})
	b.Run("bare", overLoopback(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		call()
		w.Header().Set("Content-Type", "application/json")
		w.Write(sample.Body.Bytes())
	})))
	b.Run("server", overLoopback(served))
}

func orderRequest(b *testing.B, base string) *http.Request {
	r, err := http.NewRequest(http.MethodPost, base+runOrder, strings.NewReader(orderBody))
	must(b, err)
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Authorization", "Bearer token")
	return r
}

func overLoopback(handler http.Handler) func(*testing.B) {
	return func(b *testing.B) {
		s := httptest.NewServer(handler)
		defer s.Close()
		for b.Loop() {
			got, err := s.Client().Do(orderRequest(b, s.URL))
			if err != nil || got.StatusCode != http.StatusOK {
				b.Fatal(got, err)
			}
			_, _ = io.Copy(io.Discard, got.Body)
			got.Body.Close()
		}
	}
}
