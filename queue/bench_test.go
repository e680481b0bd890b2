package queue_test

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/intentd/intentd/internal/storetest"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/queue"
	"github.com/intentd/intentd/store"
)

// BenchmarkQueue accepts calls from 16 goroutines and works them, with a model that answers at once.
func BenchmarkQueue(b *testing.B) {
	for name, location := range map[string]func(testing.TB) string{"sqlite": storetest.SQLite, "postgres": storetest.Postgres} {
		b.Run(name, func(b *testing.B) {
			must := func(err error) {
				if err != nil {
					panic(err)
				}
			}
			quiet, model := slog.New(slog.DiscardHandler), &site{answer: func(context.Context, int) (string, error) { return two, nil }}
			kept, err := store.Open(location(b))
			must(err)
			defer kept.Close()
			catalog, err := loader.Open("testdata/intents", loader.WithStore(kept), loader.WithLogger(quiet), loader.WithProvider("test", model), loader.WithModels("test/model"))
			must(err)
			defer catalog.Close()
			calls, err := queue.Open(kept, catalog, queue.Config{Logger: quiet})
			must(err)
			must(calls.Start())

			b.ResetTimer()
			var clients sync.WaitGroup
			for first := range 16 {
				clients.Go(func() {
					for i := first; i < b.N; i += 16 {
						_, err := calls.Submit(b.Context(), order(""))
						must(err)
					}
				})
			}
			clients.Wait()
			for model.asked() < b.N {
				time.Sleep(time.Millisecond)
			}
			must(calls.Close())
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "calls/s")
		})
	}
}
