package engine_test

import (
	"bytes"
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

// pair is a catalog whose primary model, a, takes as long as its latency says, beside a quick fallback, b.
type pair struct {
	*loader.Catalog
	latency atomic.Int64
	log     bytes.Buffer
}

const hung = time.Hour

func newPair(t *testing.T, latency time.Duration, primary ...step) *pair {
	p := new(pair)
	p.latency.Store(int64(latency))
	primary = append(primary, func(ctx context.Context) (provider.Reply, error) {
		select {
		case <-time.After(time.Duration(p.latency.Load())):
			return says(good)(ctx)
		case <-ctx.Done():
			return provider.Reply{}, ctx.Err()
		}
	})
	p.Catalog = open(t, orders, model(primary...), spec.Config{Models: map[string][]string{"default": {"a/m", "b/m"}}},
		loader.WithProvider("b", model(says(good))), loader.WithLogger(slog.New(slog.NewTextHandler(&p.log, nil))))
	return p
}

// call hangs up after patience, as an HTTP client does: with no deadline that the call could plan for.
func (p *pair) call(t *testing.T, patience time.Duration, options ...engine.Option) result {
	ctx, cancel := context.WithCancel(t.Context())
	defer time.AfterFunc(patience, cancel).Stop()
	defer cancel()
	return p.Run(ctx, "it", "x", options...)
}

func (p *pair) logged(text string) int { return strings.Count(p.log.String(), text) }

func isFallbackWarning(warning string) bool {
	return strings.HasPrefix(warning, "b/m answered as a fallback. a/m ")
}

func TestCallersWhoGiveUpOnAHungModelSoonGetTheFallback(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPair(t, 8*time.Second)
		p.call(t, hung) // one slow reply must not excuse the silence that follows
		p.latency.Store(int64(hung))
		results := make([]result, 45)
		var calls sync.WaitGroup
		for i := range results {
			calls.Go(func() { results[i] = p.call(t, 10*time.Second) })
			time.Sleep(2 * time.Second)
		}
		calls.Wait()
		for i, r := range results[8:] { // from 16 s on, the calls that probe the model included
			if !r.Success || !slices.ContainsFunc(r.Warnings, isFallbackWarning) {
				t.Errorf("call %d: %s, with the warnings %q", 8+i, r.Ending, r.Warnings)
			}
		}

		p.latency.Store(int64(time.Second))
		time.Sleep(30 * time.Second)
		for range 3 {
			r := p.call(t, 10*time.Second)
			equal(t, "who answers once the model is back", []any{r.Provider, r.Warnings}, []any{"a", []string{}})
		}
		equal(t, "log lines", []int{p.logged("a model is failing"), p.logged("a model is answering again")}, []int{1, 1})
	})
}

func TestAModelThatWasOnlySlowGetsItsPlaceBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPair(t, 8*time.Second)
		for range 3 {
			p.call(t, 6*time.Second)
		}
		equal(t, "who answers at first", p.call(t, hung).Provider, "b")
		for range 4 {
			time.Sleep(30 * time.Second)
			p.call(t, hung)
		}
		equal(t, "who answers in the end", p.call(t, hung).Provider, "a")
	})
}

func TestAHealthyModelKeepsItsPlace(t *testing.T) {
	within := func(d time.Duration) engine.Option { return engine.WithLimits(spec.Limits{RequestTime: d}) }
	for name, provoke := range map[string]func(*testing.T, *pair){
		"a very short request_time":   func(t *testing.T, p *pair) { p.call(t, hung, within(50*time.Millisecond)) },
		"a rather short request_time": func(t *testing.T, p *pair) { p.call(t, hung, within(4*time.Second)) },
		"callers who leave at once":   func(t *testing.T, p *pair) { p.call(t, time.Second) },
		"callers who leave in between": func(t *testing.T, p *pair) {
			p.call(t, hung)
			p.call(t, 4*time.Second)
			p.call(t, 4*time.Second)
			p.call(t, 4*time.Second)
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := newPair(t, 5*time.Second)
				for range 5 {
					provoke(t, p)
				}
				equal(t, "who answers", p.call(t, hung).Provider, "a")
			})
		})
	}
	for _, fault := range []provider.Fault{provider.Busy, provider.Rejected} {
		p := newPair(t, 0, slices.Repeat([]step{fails(fault)}, 5)...)
		for range 5 {
			equal(t, "who answers in its place", p.call(t, hung).Provider, "b")
		}
		equal(t, "who answers after "+string(fault), p.call(t, hung).Provider, "a")
		equal(t, "log lines", []int{p.logged("is failing"), p.logged("but keeps its place"), p.logged("answering again")}, []int{0, 1, 1})
	}
}

func TestSilenceCountsForOtherIntentsOnceTwoHaveMetIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		intents, primary := fstest.MapFS{"1.yaml": {Data: []byte(orders)}, "2.yaml": {Data: []byte(orders)}, "3.yaml": {Data: []byte(orders)}}, model(stalls)
		catalog, err := loader.OpenFS(intents, loader.WithModels("a/m", "b/m"), loader.WithLogger(slog.New(slog.DiscardHandler)),
			loader.WithProvider("a", primary), loader.WithProvider("b", model(says(good))))
		if err != nil {
			t.Fatal(err)
		}
		var askedPrimary []bool
		for _, intent := range []string{"1", "1", "1", "1", "2", "3"} {
			before := len(primary.requests)
			catalog.Run(t.Context(), intent, "x", engine.WithLimits(spec.Limits{RequestTime: 5 * time.Second}))
			askedPrimary = append(askedPrimary, len(primary.requests) > before)
		}
		equal(t, "asked the primary", askedPrimary, []bool{true, true, true, false, true, false})
	})
}

func TestAHastierCallNeitherEndsNorProlongsARest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPair(t, hung)
		took := func(allowed time.Duration) time.Duration {
			start := time.Now()
			p.call(t, hung, engine.WithLimits(spec.Limits{RequestTime: allowed}))
			return time.Since(start)
		}
		const patient, hasty = 8 * time.Second, 3 * time.Second
		for range 3 {
			took(patient)
		}
		time.Sleep(30 * time.Second)
		equal(t, "waits once the rest is up", []time.Duration{took(hasty), took(hasty), took(patient), took(patient), took(hasty)},
			[]time.Duration{hasty, 0, patient, 0, 0})

		p.latency.Store(int64(5 * time.Second))
		time.Sleep(30 * time.Second)
		equal(t, "waits for a model that is back", []time.Duration{took(hasty), took(patient)}, []time.Duration{hasty, 5 * time.Second})
	})
}

func TestATimeoutNamesTheModelThatWasAwaited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		if r := run(t, orders, model(stalls)); !strings.Contains(r.FailureSummary, "/m had not answered yet. The call reached its time limit") {
			t.Error(r.FailureSummary)
		}
	})
}

func TestAProvidersWarningIsLoggedOnce(t *testing.T) {
	warns := func(ctx context.Context) (provider.Reply, error) {
		reply, err := says(good)(ctx)
		reply.Warnings = []string{"`top_p` was not sent"}
		return reply, err
	}
	p := newPair(t, 0, warns, warns)
	p.call(t, hung)
	p.call(t, hung)
	equal(t, "log lines", p.logged("`top_p` was not sent"), 1)
}

func limited(context.Context) (provider.Reply, error) {
	return provider.Reply{}, &provider.Error{Fault: provider.Unavailable, Status: 429, Message: "Slow down: PRIVATE-INPUT", RetryAfter: 20 * time.Second}
}

func TestARateLimitedModelRestsForAsLongAsItAsks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPair(t, 0, limited, limited, limited)
		for range 5 {
			equal(t, "who answers", p.call(t, hung).Provider, "b")
		}
		time.Sleep(20 * time.Second)
		equal(t, "who answers after the pause", p.call(t, hung).Provider, "a")
		equal(t, "log lines", []int{p.logged("HTTP 429"), p.logged("PRIVATE-INPUT")}, []int{1, 0})
	})
}

func TestAPauseIsWaitedOutOnlyIfNoFallbackAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		primary := model(limited, limited, says(good))
		config := spec.Config{Models: map[string][]string{"default": {"a/m", "b/m"}}}
		catalog := open(t, orders, primary, config, loader.WithProvider("b", model(fails(provider.Unavailable))))
		r := catalog.Run(t.Context(), "it", "x", engine.WithLimits(spec.Limits{Time: 15 * time.Second}))
		equal(t, "with too little time", []any{r.Ending, r.RetryAfterMS, r.ElapsedMS, len(primary.requests)}, []any{engine.EndProviderDown, int64(20_000), int64(0), 1})

		r = catalog.Run(t.Context(), "it", "x")
		expect(t, r, "passed attempts=1 calls=1")
		equal(t, "milliseconds", r.ElapsedMS, int64(20_000))
		equal(t, "told of a fallback", []bool{primary.requests[1].HasFallback, primary.requests[2].HasFallback}, []bool{true, false})
	})
}

func TestACallerWhoLeavesDuringAPauseLearnsOfTheRateLimit(t *testing.T) {
	ctx, leave := context.WithCancel(t.Context())
	pausing := func(ctx context.Context) (provider.Reply, error) {
		leave()
		return provider.Reply{}, &provider.Error{Fault: provider.Unavailable, Status: 429, Message: "Slow down.", Cause: ctx.Err()}
	}
	expect(t, open(t, orders, model(pausing), spec.Config{}).Run(ctx, "it", "x"), "failed attempts=0 calls=0 1:provider/provider 1:guardrail/cancelled")
}
