package rollout_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/intentd/intentd/internal/rollout"
)

// odds are the chances of what a call shows; the rest pass.
type odds struct{ failed, rescued, unanswered float64 }

func (o odds) draw(random *rand.Rand) rollout.Sign {
	switch x := random.Float64(); {
	case x < o.unanswered:
		return rollout.Unanswered
	case x < o.unanswered+o.rescued:
		return rollout.Rescued
	case random.Float64() < o.failed:
		return rollout.Failed
	}
	return rollout.Passed
}

func history(random *rand.Rand, calls int, failing float64) *rollout.Record {
	record := new(rollout.Record)
	for range calls {
		sign := odds{failed: failing}.draw(random)
		record.Add(sign, sign == rollout.Passed)
	}
	return record
}

// trial returns the call at which a revision is found worse, or 0 if it is not.
func trial(random *rand.Rand, earlier *rollout.Record, edit odds) int {
	watch := rollout.NewWatch(earlier, rollout.Tally{}, false)
	for call := 1; call <= 5*rollout.TrialCalls; call++ {
		switch verdict, _ := watch.End(watch.Begin(), edit.draw(random)); verdict {
		case rollout.Worse:
			return call
		case rollout.Sound:
			return 0
		default:
		}
	}
	return 0
}

// rollouts returns, sorted, the calls at which those of 1,000 edits that were rolled back were.
func rollouts(earlierCalls int, earlierFailing float64, edit odds) (rolledBackAt []int) {
	random := rand.New(rand.NewPCG(1, uint64(earlierCalls)))
	for range 1000 {
		if at := trial(random, history(random, earlierCalls, earlierFailing), edit); at > 0 {
			rolledBackAt = append(rolledBackAt, at)
		}
	}
	slices.Sort(rolledBackAt)
	return rolledBackAt
}

func TestAnEquallyGoodEditStays(t *testing.T) {
	for _, earlierCalls := range []int{20, 200, 1500} {
		for _, failing := range []float64{0.02, 0.1, 0.3} {
			rolledBack := len(rollouts(earlierCalls, failing, odds{failed: failing}))
			t.Logf("failing %v, after %d calls: %d of 1,000 rolled back", failing, earlierCalls, rolledBack)
			if rolledBack >= 10 {
				t.Fail()
			}
		}
	}
}

func TestAWorseEditGoesQuickly(t *testing.T) {
	for _, c := range []struct {
		name           string
		earlierFailing float64
		edit           odds
		median, latest int
	}{
		{"40% against 5%", 0.05, odds{failed: 0.4}, 30, rollout.TrialCalls},
		{"always, against 2%", 0.02, odds{failed: 1}, 8, 8},
		{"always, against 30%", 0.3, odds{failed: 1}, 8, 8},
		{"never a reply", 0.05, odds{rescued: 1}, 8, 8},
		{"no reply to 40%", 0.05, odds{failed: 0.05, rescued: 0.4}, 60, rollout.TrialCalls},
	} {
		at := rollouts(500, c.earlierFailing, c.edit)
		if len(at) < 1000 {
			t.Fatalf("%s: only %d of 1,000 were rolled back", c.name, len(at))
		}
		t.Logf("%s: at call %d in the median, and %d at the latest", c.name, at[500], at[999])
		if at[500] > c.median || at[999] > c.latest {
			t.Fail()
		}
	}
}

func TestAnOutageRollsNothingBack(t *testing.T) {
	for _, down := range []float64{0.05, 0.3, 0.5, 0.9, 1} {
		rolledBack := len(rollouts(200, 0.05, odds{failed: 0.05, rescued: down * (1 - down), unanswered: down * down}))
		t.Logf("no reply to %v of the requests: %d of 1,000 rolled back", down, rolledBack)
		if rolledBack >= 10 {
			t.Fail()
		}
	}
}

func TestAnOutageThatEndsRescuesManyCallsAtOnce(t *testing.T) {
	watch := rollout.NewWatch(new(rollout.Record), rollout.Tally{}, false)
	calls := make([]rollout.Call, 100)
	for i := range calls {
		calls[i] = watch.Begin()
	}
	for _, call := range calls {
		if verdict, reason := watch.End(call, rollout.Rescued); verdict != rollout.Undecided {
			t.Fatal(reason)
		}
	}
}

func TestSlowFailuresAreWaitedFor(t *testing.T) {
	watch := rollout.NewWatch(history(rand.New(rand.NewPCG(1, 1)), 500, 0.02), rollout.Tally{}, false)
	var slow []rollout.Call
	for i := range 400 {
		if call := watch.Begin(); i%2 == 0 {
			slow = append(slow, call)
		} else if verdict, reason := watch.End(call, rollout.Passed); verdict != rollout.Undecided {
			t.Fatal(reason)
		}
	}
	if !slices.ContainsFunc(slow[:99], func(call rollout.Call) bool {
		verdict, _ := watch.End(call, rollout.Failed)
		return verdict == rollout.Worse
	}) {
		t.Error("an edit that fails half its calls, slowly, was not found worse")
	}
}
