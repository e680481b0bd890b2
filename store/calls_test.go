package store_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/callid"
	"github.com/intentd/intentd/internal/storetest"
	"github.com/intentd/intentd/spec"
	"github.com/intentd/intentd/store"
)

func TestAHeldResultIsKeptAsItWasReturned(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		d := openDesk(t, location, spec.Keeping{})
		held := d.order("Größe \x00 😀 A-7? 90071992547409931", engine.WithFacts(map[string]uint64{"credit": 1 << 60}), engine.WithCaller("shop"))
		other := must(store.OpenExisting(location)) // which has nothing in memory
		defer other.Close()
		call := must(other.Call(t.Context(), held.ID))
		equal(t, "result", string(must(call.Result.MarshalJSON())), string(must(held.MarshalJSON())))
		equal(t, "the rest", fmt.Sprint(call.State, " ", call.Caller, " ", call.Review.Status, " ", call.Context), `done shop pending {"credit":1152921504606846976}`)
	})
}

func TestKeepContentSaysWhichCallsHaveContent(t *testing.T) {
	for keep, want := range map[spec.KeepContent][]bool{"": {false, true}, spec.KeepNone: {false, false}, spec.KeepAll: {true, true}} {
		d := openDesk(t, storetest.SQLite(t), spec.Keeping{Content: keep})
		passed, held := d.call(d.order("A-7 2").ID), d.call(d.order("A-7 500").ID)
		equal(t, string(keep), []bool{passed.ContentKept, held.ContentKept}, want)
		equal(t, string(keep), []bool{passed.Result.Value != nil, held.Review != nil}, want)
		equal(t, "outcomes", []engine.Outcome{passed.Result.Outcome, held.Result.Outcome}, []engine.Outcome{engine.Passed, engine.Review})
	}
}

func TestNamesThatADatabaseRefusesHoldNothingUp(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		d := openDesk(t, location, spec.Keeping{})
		d.save("broken.yaml", "prompt: [")
		d.order("A-7 2", engine.WithCaller("a\x00\xff"+fmt.Sprint(rand.New(rand.NewPCG(1, 1)).Perm(3000))))
		d.catalog.Run(t.Context(), "broken", nil, engine.WithTags(map[string]string{"a\x00": "\xff"}))
		d.order("A-7 2", engine.WithTags(map[string]string{"a\x00": "b"}))
		d.await(3)
	})
}

// The lists and sums are held to plain loops over what the calls returned.
func TestListsAndSumsAgreeWithTheResults(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		d, random, now := openDesk(t, location, spec.Keeping{}), rand.New(rand.NewPCG(14, 14)), time.Now()
		pick := func(from ...string) string { return from[random.IntN(len(from))] }
		ago := func() time.Time { return now.Add(-time.Duration(random.Int64N(int64(72 * time.Hour)))) }
		var made []engine.Report
		for range 300 {
			options := []engine.Option{
				startedAt(ago()), engine.WithFacts(map[string]int{"credit": 999}),
				engine.WithTags(map[string]string{"shop": pick("a", "b"), pick("desk", "till"): pick("1", "2")}),
			}
			input := map[string]string{"email": pick("A-7 2", "A-7? 2", "A-7 13", "A-7 2", "A-7 500", "A-7 5000")}
			made = append(made, d.catalog.Run(t.Context(), pick("orders/take", "orders/take", "echo"), input, options...).Report)
		}
		slices.SortFunc(made, func(a, b engine.Report) int { return strings.Compare(b.ID, a.ID) })

		for range 25 {
			q := store.CallQuery{Intent: pick("", "echo", "orders/take"), Outcome: engine.Outcome(pick("", "passed", "review", "failed")), Since: ago(), Limit: 17}
			q.Tags = []map[string]string{nil, {"shop": "a"}, {"shop": "b", "desk": "1"}}[random.IntN(3)]
			if issues := made[random.IntN(len(made))].Issues; len(issues) > 0 {
				q.Check = pick(issues[0].Check, issues[0].Check[1:], "")
			}
			var wantIDs, gotIDs []string
			want := map[store.Grouping]map[string][2]int64{store.ByIntent: {}, store.ByDay: {}, store.ByHour: {}, store.ByTag("desk"): {}}
			for _, r := range made {
				started, _ := callid.Time(r.ID)
				if started.Before(q.Since) || q.Intent != "" && r.Intent != q.Intent {
					continue
				}
				for by, key := range map[store.Grouping]string{
					store.ByIntent: r.Intent, store.ByTag("desk"): r.Tags["desk"],
					store.ByDay: started.Format(time.DateOnly), store.ByHour: started.Truncate(time.Hour).Format(time.RFC3339),
				} {
					if sum := want[by][key]; key != "" {
						want[by][key] = [2]int64{sum[0] + 1, sum[1] + int64(r.Usage.InputTokens)}
					}
				}
				fired := q.Check == "" || slices.ContainsFunc(slices.Concat(r.Issues, r.WarnIssues), func(i engine.Issue) bool { return i.Check == q.Check })
				if fired && (q.Outcome == "" || r.Outcome == q.Outcome) && strings.HasPrefix(r.Tags["shop"], q.Tags["shop"]) && strings.HasPrefix(r.Tags["desk"], q.Tags["desk"]) {
					wantIDs = append(wantIDs, r.ID)
				}
			}
			for next := new(""); next != nil; {
				q.Before = *next
				page := must(d.store.Calls(t.Context(), q))
				for _, call := range page.Calls {
					gotIDs = append(gotIDs, call.ID)
				}
				next = page.Next
			}
			equal(t, fmt.Sprintf("%+v", q), gotIDs, wantIDs)
			for by, sums := range want {
				got := map[string][2]int64{}
				for _, group := range must(d.store.Stats(t.Context(), store.StatsQuery{Intent: q.Intent, Since: q.Since, By: by})).Groups {
					got[group.Key] = [2]int64{group.Calls, group.InputTokens}
				}
				equal(t, fmt.Sprintf("by %s, %+v", by, q), got, sums)
			}
		}
	})
}

func TestLatencyIsRightWithinATenth(t *testing.T) {
	s := must(store.Open(storetest.SQLite(t)))
	defer s.Close()
	for ms := range int64(2000) {
		check(t, s.Record(t.Context(), &engine.Record{Report: engine.Report{ID: callid.New(time.Now()), Intent: "a", ElapsedMS: ms}}))
	}
	s.SetPatience(time.Minute)
	got := must(s.Stats(t.Context(), store.StatsQuery{})).Latency
	for want, ms := range map[int64]int64{1000: got.P50, 1900: got.P95, 1980: got.P99} {
		if ms < want*9/10 || ms > want*11/10 {
			t.Errorf("%+v", got)
		}
	}
}
