package engine_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

// priced makes one fake reply cost $0.001: 80 tokens at $10, 20 cached at $5 and 10 out at $10 a million.
var priced = spec.Config{Prices: map[string]spec.Price{"a/m": {Input: 10, CachedInput: new(5.0), Output: 10}}}

func TestLimits(t *testing.T) {
	const once, twice = "1:verification/schema", "1:verification/schema 2:verification/schema"
	for _, c := range []struct {
		limits string
		steps  []step
		want   string
		ms     int64
	}{
		{"attempts: 2", []step{says(invalid)}, "failed attempts=2 calls=2 " + twice, 0},
		{"model_calls: 2", []step{says(invalid)}, "failed attempts=2 calls=2 " + twice + " 3:guardrail/model_calls", 0},
		{"tokens: 110", []step{says(good)}, "passed attempts=1 calls=1", 0},
		{"tokens: 110", []step{says(invalid)}, "failed attempts=1 calls=1 " + once + " 2:guardrail/tokens", 0},
		{"tokens: 109", []step{says(good)}, "failed attempts=0 calls=1 1:guardrail/tokens", 0},
		{"cost_usd: 0.0015", []step{says(invalid)}, "failed attempts=2 calls=2 " + twice + " 3:guardrail/cost_usd", 0},
		{"cost_usd: 0.0005", []step{says(good)}, "failed attempts=0 calls=1 1:guardrail/cost_usd", 0},
		{"attempts: 3", []step{stalls}, "failed attempts=0 calls=0 1:guardrail/time", 120_000},
		{"time: 5s", []step{says(invalid), stalls}, "failed attempts=1 calls=1 " + once + " 2:guardrail/time", 5000},
		{"request_time: 2s", []step{stalls}, "failed attempts=0 calls=0 1:guardrail/request_time", 2000},
		{"attempts: 3", []step{says(invalid), fails(provider.Unavailable)}, "failed attempts=1 calls=1 " + once + " 2:provider/provider", 0},
	} {
		t.Run(c.limits, func(t *testing.T) {
			catalog := open(t, orders+"limits: {"+c.limits+"}", model(c.steps...), priced)
			synctest.Test(t, func(t *testing.T) {
				r := catalog.Run(t.Context(), "it", "x")
				expect(t, r, c.want)
				equal(t, "elapsed", r.ElapsedMS, c.ms)
				equal(t, "tokens", r.Usage.Total(), r.ModelCalls*billed.Total())
				equal(t, "cost", fmt.Sprintf("%.6f", *r.CostUSD), fmt.Sprintf("%.6f", float64(r.ModelCalls)/1000))
			})
		})
	}
}

func TestDefaultsAllowThreeAttemptsOfThreeCalls(t *testing.T) {
	round := []step{says(good), says("Hm."), says(objects)}
	r := run(t, orders+"judge: always", model(append(append(round, round...), round...)...))
	expect(t, r, "failed attempts=3 calls=9 1:judge/judge 2:judge/judge 3:judge/judge")
}

func TestWhoseLimitWins(t *testing.T) {
	config := spec.Config{Limits: spec.Limits{Attempts: 1, OutputTokens: 50}, Ceilings: spec.Limits{Attempts: 4}}
	attempts := func(intent string, options ...engine.Option) int {
		m := model(says(invalid))
		r := open(t, intent, m, config).Run(t.Context(), "it", "x", options...)
		equal(t, "output limit", m.requests[0].MaxOutputTokens, 50)
		return len(r.Attempts)
	}
	const two = orders + "limits: {attempts: 2}"
	equal(t, "engine, file, call, ceiling", []int{
		attempts(orders), attempts(two), attempts(two, engine.WithLimits(spec.Limits{Attempts: 3})), attempts(two, engine.WithLimits(spec.Limits{Attempts: 9})),
	}, []int{1, 2, 3, 4})
}

func TestCostLimitNeedsAPrice(t *testing.T) {
	r := run(t, orders, model(says(good)), engine.WithLimits(spec.Limits{CostUSD: 1}))
	expect(t, r, "failed attempts=0 calls=0 0:guardrail/setup")
	contains(t, r.FailureSummary, "`a/m` has no price")
}

func TestNoModelSaysWhatToSet(t *testing.T) {
	r := open(t, orders, model(says(good)), spec.Config{Models: map[string][]string{}}).Run(t.Context(), "it", "x")
	expect(t, r, "failed attempts=0 calls=0 0:guardrail/setup")
	contains(t, r.FailureSummary, "INTENTD_MODEL", "OPENAI_API_KEY")
}

func withFallback(t *testing.T, extra string, a, b *fake) *loader.Catalog {
	t.Helper()
	return open(t, orders+"model: [a/m, b/m]\n"+extra, a, spec.Config{}, loader.WithProvider("b", b))
}

func TestFallback(t *testing.T) {
	a, b := model(fails(provider.Unavailable)), model(says(invalid), says(good))
	r := withFallback(t, "", a, b).Run(t.Context(), "it", "x")
	expect(t, r, "passed attempts=2 calls=2 1:verification/schema")
	equal(t, "answered by", r.Provider+" "+r.Model, "b m-2027")
	equal(t, "requests to the model that failed", len(a.requests), 1)
	contains(t, fmt.Sprint(r.Warnings), "PROVIDER-SECRET")
	equal(t, "leaked", b.heard("PROVIDER-SECRET"), false)
}

func TestRefusalNeverFallsBack(t *testing.T) {
	r := withFallback(t, "", model(stops(provider.Refused, "")), model(says(good))).Run(t.Context(), "it", "x")
	expect(t, r, "failed attempts=1 calls=1 1:provider/refusal")
}

func TestModelWithAFallbackGetsHalfTheTime(t *testing.T) {
	for limits, want := range map[string]int64{"{time: 10s}": 5000, "{time: 10s, request_time: 8s}": 8000} {
		catalog := withFallback(t, "limits: "+limits, model(stalls), model(says(good)))
		synctest.Test(t, func(t *testing.T) {
			r := catalog.Run(t.Context(), "it", "x")
			expect(t, r, "passed attempts=1 calls=1")
			equal(t, "elapsed", r.ElapsedMS, want)
		})
	}
}

func TestFailingModelIsSkippedForAWhile(t *testing.T) {
	down := fails(provider.Unavailable)
	a := model(down, down, down, down, says(good))
	catalog := withFallback(t, "", a, model(says(good)))
	synctest.Test(t, func(t *testing.T) {
		for _, want := range []int{3, 4, 14} { // until it rests; one probe; back in service
			for range 10 {
				expect(t, catalog.Run(t.Context(), "it", "x"), "passed attempts=1 calls=1")
			}
			equal(t, "requests", len(a.requests), want)
			time.Sleep(time.Minute)
		}
	})
}

func TestHopelessOnlyIfEveryModelIs(t *testing.T) {
	for second, want := range map[provider.Fault]bool{provider.OutOfQuota: true, provider.Unavailable: false, provider.Rejected: false} {
		r := withFallback(t, "", model(fails(provider.Misconfigured)), model(fails(second))).Run(t.Context(), "it", "x")
		expect(t, r, "failed attempts=0 calls=0 1:provider/provider 1:provider/provider")
		_, wrapped := errors.AsType[*provider.Error](r.Err())
		equal(t, string(second), []bool{r.Ending.Hopeless(), wrapped}, []bool{want, true})
	}
}

func TestPanicInAProviderOrObserverIsAResult(t *testing.T) {
	r := run(t, orders, model(func(context.Context) (provider.Reply, error) { panic("bug") }),
		engine.Observe(engine.Observer{OnResult: func(context.Context, engine.Call, result) { panic("another") }}))
	expect(t, r, "failed attempts=0 calls=0 1:guardrail/panic")
}
