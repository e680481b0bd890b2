package store_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/callid"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
	"github.com/intentd/intentd/store"
)

// desk is a catalog on a store, over its own copy of testdata/intents.
type desk struct {
	testing.TB
	dir     string
	store   *store.Store
	catalog *loader.Catalog
}

func openDesk(t testing.TB, location string, keeping spec.Keeping, options ...loader.Option) *desk {
	t.Helper()
	d := &desk{TB: t, dir: t.TempDir(), store: must(store.Open(location))}
	t.Cleanup(func() { d.store.Close() })
	d.store.SetPatience(time.Minute)
	check(t, os.CopyFS(d.dir, os.DirFS("testdata/intents")))
	d.catalog = must(loader.Open(d.dir, append([]loader.Option{
		loader.WithStore(d.store), loader.WithoutWatching(), loader.WithSettleTime(0), loader.WithLogger(slog.New(slog.DiscardHandler)),
		loader.WithProvider("test", clerk{}), loader.WithModels("test/clerk"),
		loader.WithConfig(&spec.Config{Store: keeping, Prices: map[string]spec.Price{"test/clerk": {Input: 1, Output: 10}}}),
	}, options...)...))
	t.Cleanup(func() { d.catalog.Close() })
	return d
}

// clerk is a scripted model that answers with the last two words of the first request: a SKU and a quantity.
// It gets a SKU that ends in ? wrong at first.
type clerk struct{}

func (clerk) Dialect(string) provider.Dialect { return provider.PromptOnly }

func (clerk) Complete(_ context.Context, request *provider.Request) (provider.Reply, error) {
	words := strings.Fields(request.Messages[0].Text)
	sku, slips := strings.CutSuffix(words[len(words)-2], "?")
	if slips && len(request.Messages) == 1 {
		sku = "WRONG-1"
	}
	text := fmt.Sprintf(`{"sku":%q,"quantity":%s}`, sku, words[len(words)-1])
	return provider.Reply{Text: text, Model: "clerk", Stop: provider.Complete, Usage: provider.Usage{InputTokens: 100, OutputTokens: 10}}, nil
}

func (d *desk) order(email string, options ...engine.Option) engine.Result[json.RawMessage] {
	options = append([]engine.Option{engine.WithFacts(map[string]int{"credit": 7654321})}, options...)
	return d.catalog.Run(d.Context(), "orders/take", map[string]string{"email": email}, options...)
}

// startedAt dates a call.
func startedAt(t time.Time) engine.Option { return func(o *engine.Options) { o.ID = callid.New(t) } }

func (d *desk) call(id string) store.Call { return must(d.store.Call(d.Context(), id)) }

func (d *desk) decide(id string, verdict store.Verdict, value string) (store.Call, error) {
	decision := store.Decision{Verdict: verdict, By: "dana"}
	if value != "" {
		decision.Value = json.RawMessage(value)
	}
	return d.store.Decide(d.Context(), d.catalog, id, decision)
}

func (d *desk) save(name, text string) {
	d.Helper()
	check(d, os.WriteFile(filepath.Join(d.dir, name), []byte(text), 0o600))
	check(d, d.catalog.Reload())
}

// await returns the stats once they have that many calls.
func (d *desk) await(calls int64) store.Stats {
	d.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		stats, err := d.store.Stats(d.Context(), store.StatsQuery{})
		if err == nil && stats.Calls == calls {
			return stats
		} else if stats.Calls > calls || time.Now().After(deadline) {
			d.Fatalf("the store has %d calls, want %d (%v)", stats.Calls, calls, err)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantError(t testing.TB, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%s: the error is %v, want %v", what, got, want)
	}
}
