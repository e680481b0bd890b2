package engine_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
)

const cached = orders + "cache: 10m\n"

func TestCacheHitNeverCrossesWhatShapedTheAnswer(t *testing.T) {
	shared := loader.WithCache(loop.NewMemoryCache(1 << 20))
	judge := loader.WithJudge(func(context.Context, engine.JudgeCase) ([]string, error) { return nil, nil })
	catalog := open(t, cached, model(says(good)), spec.Config{}, shared, judge)
	edited := open(t, cached+"description: Edited.", model(says(good)), spec.Config{}, shared, judge)
	ctx := t.Context()
	for _, call := range []func() result{
		func() result { return catalog.Run(ctx, "it", "x") },
		func() result { return catalog.Run(ctx, "it", "y") },
		func() result { return catalog.Run(ctx, "it", "x", engine.WithFacts("tenant")) },
		func() result { return catalog.Run(ctx, "it", "x", engine.WithModels("a/other")) },
		func() result { return catalog.Run(ctx, "it", "x", engine.UseJudge()) },
		func() result { return edited.Run(ctx, "it", "x") },
	} {
		miss, hit := call(), call()
		expect(t, miss, "passed attempts=1 calls=1")
		expect(t, hit, "passed attempts=1 calls=0")
		equal(t, "hit", []any{miss.FromCache, hit.FromCache, hit.Judged, hit.Model, hit.Usage.Total()}, []any{false, true, miss.Judged, "m-2027", 0})
	}
	expect(t, catalog.Run(ctx, "it", "x", engine.SkipCache()), "passed attempts=1 calls=1")
}

func TestOnlyPassedAnswersAreCached(t *testing.T) {
	for name, c := range map[string]struct {
		intent string
		reply  string
	}{
		"off":      {orders, good},
		"failed":   {cached, invalid},
		"review":   {cached + "rules: [{rule: output.quantity > 5, message: Few., on_fail: review}]", good},
		"unjudged": {cached + "judge: {mode: always, on_unreadable: pass}", good},
	} {
		catalog := open(t, c.intent, model(says(c.reply)), spec.Config{},
			loader.WithJudge(func(context.Context, engine.JudgeCase) ([]string, error) { return nil, errors.New("down") }))
		catalog.Run(t.Context(), "it", "x")
		if r := catalog.Run(t.Context(), "it", "x"); r.FromCache || r.ModelCalls == 0 {
			t.Errorf("%s: served from the cache", name)
		}
	}
}

func TestHitIsCheckedAgain(t *testing.T) {
	soldOut := ""
	catalog := open(t, cached+"validators: [stock]", model(says(good), says(other)), spec.Config{},
		withValidator("stock", func(_ context.Context, o order, _ registry.Call) ([]string, error) {
			if o.SKU == soldOut {
				return []string{"Sold out."}, nil
			}
			return nil, nil
		}))
	catalog.Run(t.Context(), "it", "x")
	soldOut = "A-1"
	r := catalog.Run(t.Context(), "it", "x")
	expect(t, r, "passed attempts=1 calls=1")
	equal(t, "value", string(r.Value), other)
}

func TestEntriesExpire(t *testing.T) {
	catalog := open(t, cached, model(says(good)), spec.Config{})
	synctest.Test(t, func(t *testing.T) {
		for _, want := range []bool{false, true, false} {
			equal(t, "hit", catalog.Run(t.Context(), "it", "x").FromCache, want)
			time.Sleep(6 * time.Minute)
		}
	})
}

func TestIdenticalCallsShareOneModelCall(t *testing.T) {
	m := model(func(ctx context.Context) (provider.Reply, error) {
		time.Sleep(time.Second)
		return says(good)(ctx)
	})
	catalog := open(t, cached, m, spec.Config{}, loader.WithCache(brokenCache(func(context.Context) ([]byte, error) { return nil, nil })))
	synctest.Test(t, func(t *testing.T) {
		var callers sync.WaitGroup
		for range 50 {
			callers.Go(func() { equal(t, "value", string(catalog.Run(t.Context(), "it", "x").Value), good) })
		}
		callers.Wait()
	})
	equal(t, "totals", catalog.Totals(), engine.Totals{Calls: 50, Passed: 50, ModelCalls: 1, CacheHits: 49, Usage: billed})
}

func TestCallersOutliveTheOneTheyWaitedFor(t *testing.T) {
	catalog := open(t, cached, model(stalls, says(good)), spec.Config{})
	synctest.Test(t, func(t *testing.T) {
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		go catalog.Run(impatient, "it", "x")
		synctest.Wait()
		expect(t, catalog.Run(t.Context(), "it", "x"), "passed attempts=1 calls=1")
	})
}

type brokenCache func(ctx context.Context) ([]byte, error)

func (b brokenCache) Get(ctx context.Context, _ string) ([]byte, error) { return b(ctx) }

func (b brokenCache) Set(ctx context.Context, _ string, _ []byte, _ time.Duration) error {
	_, err := b(ctx)
	return err
}

func TestBrokenCacheCostsAMiss(t *testing.T) {
	for _, cache := range []brokenCache{
		func(context.Context) ([]byte, error) { return nil, errors.New("down") },
		func(context.Context) ([]byte, error) { return []byte("\xff garbage"), nil },
		func(context.Context) ([]byte, error) {
			return fmt.Appendf(nil, `{"key":"another","text":%q}`, other), nil
		},
		func(ctx context.Context) ([]byte, error) { <-ctx.Done(); return nil, ctx.Err() },
	} {
		catalog := open(t, cached, model(says(good)), spec.Config{}, loader.WithCache(cache))
		synctest.Test(t, func(t *testing.T) { expect(t, catalog.Run(t.Context(), "it", "x"), "passed attempts=1 calls=1") })
	}
}

func TestMemoryCacheIsBoundedInBytes(t *testing.T) {
	const limit, size = 100_000, 1000
	cache, kept := loop.NewMemoryCache(limit), 0
	for i := range 1000 {
		_ = cache.Set(t.Context(), fmt.Sprint(i), []byte(strings.Repeat("x", size)), time.Hour)
	}
	for i := range 1000 {
		value, _ := cache.Get(t.Context(), fmt.Sprint(i))
		kept += len(value)
	}
	if kept > limit || kept < limit/2 {
		t.Errorf("kept %d bytes under a limit of %d", kept, limit)
	}
}

func TestHitNeverSkipsACustomJudgeOfAnotherInput(t *testing.T) {
	catalog := open(t, "input: string\nprompt: Name a word of ${input.size()} letters.\ncache: 10m\njudge: always", model(says("cat")), spec.Config{},
		loader.WithJudge(func(context.Context, engine.JudgeCase) ([]string, error) { return nil, nil }))
	catalog.Run(t.Context(), "it", "abc")
	equal(t, "hit", catalog.Run(t.Context(), "it", "xyz").FromCache, false)
}

// crowd makes forty identical calls while the first is under way, and counts their endings.
func crowd(t *testing.T, intent string, firstLeaves bool) (endings map[engine.Ending]int, requests int) {
	m := model(func(ctx context.Context) (provider.Reply, error) {
		select {
		case <-time.After(time.Second):
			return says(good)(ctx)
		case <-ctx.Done():
			return provider.Reply{}, ctx.Err()
		}
	})
	catalog := open(t, orders+"cache: 10m\n"+intent, m, spec.Config{})
	first, leave := context.WithCancel(t.Context())
	defer leave()
	results := make([]result, 40)
	var calls sync.WaitGroup
	for i, ctx := 0, first; i < len(results); i, ctx = i+1, t.Context() {
		calls.Go(func() { results[i] = catalog.Run(ctx, "it", "x") })
		synctest.Wait()
	}
	if firstLeaves {
		leave()
	}
	calls.Wait()
	endings = make(map[engine.Ending]int)
	for _, r := range results {
		endings[r.Ending]++
	}
	catalog.Run(t.Context(), "it", "x")
	return endings, len(m.requests)
}

func TestIdenticalCallsShareAnyFinalAnswerButStoreOnlyAPass(t *testing.T) {
	rule := func(onFail string) string {
		return "rules: [{rule: output.quantity > 5, message: Few., on_fail: " + onFail + "}]"
	}
	for _, c := range []struct {
		intent      string
		firstLeaves bool
		endings     map[engine.Ending]int
		requests    int // with those of one more call afterwards
	}{
		{rule("review"), false, map[engine.Ending]int{engine.EndReview: 40}, 2},
		{rule("retry_then_review"), false, map[engine.Ending]int{engine.EndReview: 40}, 4},
		{rule("stop"), false, map[engine.Ending]int{engine.EndStopped: 40}, 2},
		{"", true, map[engine.Ending]int{engine.EndCancelled: 1, engine.EndPassed: 39}, 2},
	} {
		synctest.Test(t, func(t *testing.T) {
			endings, requests := crowd(t, c.intent, c.firstLeaves)
			equal(t, "endings of "+c.intent, endings, c.endings)
			equal(t, "requests of "+c.intent, requests, c.requests)
		})
	}
}

type addressed struct {
	*fake
	address string
}

func (a addressed) Address() string { return a.address }

func TestServersWithOneNameShareNoAnswers(t *testing.T) {
	shared := loader.WithCache(loop.NewMemoryCache(1 << 20))
	fromCache := func(address string) bool {
		return open(t, orders+"cache: 10m", addressed{model(says(good)), address}, spec.Config{}, shared).Run(t.Context(), "it", "x").FromCache
	}
	equal(t, "hits", []bool{fromCache("http://staging"), fromCache("http://production"), fromCache("http://staging")}, []bool{false, false, true})
}

func TestACachedAnswerStillSaysThatAFallbackGaveIt(t *testing.T) {
	config := spec.Config{Models: map[string][]string{"default": {"a/m", "b/m"}}}
	catalog := open(t, orders+"cache: 10m", model(fails(provider.Unavailable)), config, loader.WithProvider("b", model(says(good))))
	catalog.Run(t.Context(), "it", "x")
	hit := catalog.Run(t.Context(), "it", "x")
	equal(t, "a hit with the warning", hit.FromCache && slices.ContainsFunc(hit.Warnings, isFallbackWarning), true)
}
