package console_test

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/callid"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/store"
)

// clerk is takeOrder as a provider, for calls by the million.
type clerk struct{}

func (clerk) Dialect(string) provider.Dialect { return provider.PromptOnly }

func (clerk) Complete(_ context.Context, request *provider.Request) (provider.Reply, error) {
	return provider.Reply{Text: takeOrder(fmt.Sprint(request.Turns())), Stop: provider.Complete, Usage: provider.Usage{InputTokens: 400, OutputTokens: 30}}, nil
}

// slowed records calls with made-up times and costs.
type slowed struct {
	*store.Store
	random *rand.Rand
}

func (s slowed) Record(ctx context.Context, record *engine.Record) error {
	record.Report.ElapsedMS, record.Report.CostUSD = int64(400+300*s.random.ExpFloat64()), new(0.0005*float64(record.Report.ModelCalls))
	return s.Store.Record(ctx, record)
}

// fillStore spreads calls over four weeks, up to now. One in a hundred is held, and only the first fails `within-stock`.
func (p *project) fillStore(calls int) {
	kept, err := store.Open(p.path("store.db"))
	p.must(err)
	catalog, err := loader.Open(p.path("intents"), loader.WithStore(kept), loader.WithoutWatching(),
		loader.WithProvider("test", clerk{}), loader.WithModels("test/model"), loader.WithLogger(slog.New(slog.DiscardHandler)))
	p.must(err)
	const span = 28 * 24 * time.Hour
	start, recorder := time.Now().Add(-span), slowed{kept, rand.New(rand.NewPCG(1, 2))}
	for i := range calls {
		email := "2 x A-7"
		switch {
		case i == 0:
			email = "9999 x A-7"
		case i%100 == 1:
			email = longEmail
		case recorder.random.IntN(12) == 0:
			email = "smudged: 2 x A-7"
		}
		at := start.Add(span / time.Duration(calls) * time.Duration(i))
		catalog.Run(p.Context(), "order", map[string]string{"email": email}, func(o *engine.Options) { o.ID, o.Recorder = callid.New(at), recorder })
		if i%10_000 == 0 { // a read waits for the writer, which would otherwise fall behind and drop calls
			_, err := kept.Calls(p.Context(), store.CallQuery{Limit: 1})
			p.must(err)
		}
	}
	p.must(catalog.Close())
	p.must(kept.Close())
}

func TestEachPageOpensWithinASecondOnAFullStore(t *testing.T) {
	if os.Getenv("INTENTD_E2E_LOAD") == "" {
		t.Skip("set INTENTD_E2E_LOAD=1 to fill a store with a million calls")
	}
	project := newShop(t)
	project.fillStore(1_000_000)
	project.start("dev").change("Extract", "Copy")
	p := project.open("/console#evaluate")
	for _, c := range []struct{ name, fragment, selector, text string }{
		{"review", "review", ".position", "1 of 10,000"},
		{"day", "activity", ".tiles", "Calls"},
		{"month", "activity?span=month", ".tiles", "Calls1,000,000"},
		{"rare-check", "activity?span=month&check=within-stock", "[aria-label=Calls]", "a check stopped it"},
		{"failed", "activity?span=month&intent=order&outcome=failed", "[aria-label=Calls]", "a check stopped it"},
		{"revisions", "revisions?intent=order", ".history", "of 1,000,000 calls"},
		{"evaluate", "evaluate?intent=order", ".drop", "Drop a spreadsheet"},
	} {
		var times []int
		for range 5 {
			p.Do(chromedp.Navigate(p.url+"/healthz"), chromedp.Navigate(p.url+"/console#"+c.fragment))
			p.See(c.selector, c.text)
			ms, err := strconv.Atoi(p.Eval("Math.round(performance.now())"))
			p.must(err)
			times = append(times, ms)
		}
		t.Logf("%s opened in %d ms", c.fragment, times)
		if median := slices.Sorted(slices.Values(times))[len(times)/2]; median > 1000 {
			t.Errorf("the median, %d ms, is over a second", median)
		}
		p.inspect("full-" + c.name)
	}
}
