package eval

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

// answerer draws the verdict on a row that is as hard as that, from 0 to 1.
type answerer func(random *rand.Rand, hardness float64) Verdict

// rightIn is right in that share of the rows, mostly the easier ones, and its checks stop that share of the rest.
func rightIn(right, stopped float64) answerer {
	return func(random *rand.Rand, hardness float64) Verdict {
		switch {
		case random.Float64() < right+2*min(right, 1-right)*(0.5-hardness):
			return Right
		case random.Float64() < stopped:
			return Failed
		}
		return Wrong
	}
}

// flaky gets no reply in that share of the rows.
func flaky(share float64, otherwise answerer) answerer {
	return func(random *rand.Rand, hardness float64) Verdict {
		if random.Float64() < share {
			return NoReply
		}
		return otherwise(random, hardness)
	}
}

// simulate returns how often the first is called different from any of the others, and worse than one.
// Copies of a row get the same verdict, as from a model that does not vary.
func simulate(rows, copies int, first answerer, others ...answerer) (different, worse float64) {
	const trials = 2000
	random := rand.New(rand.NewPCG(1, uint64(rows)))
	for range trials {
		runs := []*Figures{{}}
		for range others {
			runs = append(runs, &Figures{Changes: &Changes{moves: make(map[string]move)}})
		}
		for row := range rows {
			hardness := random.Float64()
			was := first(random, hardness)
			for i, other := range others {
				for verdict, n := other(random, hardness), 0; n < copies; n++ {
					runs[i+1].Changes.count(Row{Verdict: verdict, Was: was}, strconv.Itoa(row))
				}
			}
		}
		conclude(runs)
		var anyDifferent, anyWorse float64
		for _, run := range runs[1:] {
			if run.Comparison.Conclusion != Unclear {
				anyDifferent = 1
			}
			if run.Comparison.Conclusion == Worse {
				anyWorse = 1
			}
		}
		different, worse = different+anyDifferent/trials, worse+anyWorse/trials
	}
	return different, worse
}

func TestEquallyGoodRunsAreSeldomCalledDifferent(t *testing.T) {
	for _, c := range []struct {
		rows, copies, others int
		right, stopped       float64
	}{{20, 1, 1, 0.5, 0}, {200, 1, 1, 0.78, 0}, {200, 1, 1, 0.78, 0.5}, {770, 1, 1, 0.9, 0.5}, {50, 4, 1, 0.78, 0.3}, {100, 1, 3, 0.6, 0.5}} {
		same := rightIn(c.right, c.stopped)
		different, _ := simulate(c.rows, c.copies, same, []answerer{same, same, same}[:c.others]...)
		if t.Logf("%+v: %.1f%%", c, 100*different); different > 0.05 {
			t.Errorf("%+v: called different in %.1f%% of the comparisons", c, 100*different)
		}
	}
}

func TestAProvidersFaultsGiveNoCredit(t *testing.T) {
	same := rightIn(0.78, 0.5)
	for _, now := range []float64{0, 0.2} {
		if different, _ := simulate(200, 1, flaky(0.2, same), flaky(now, same)); different > 0.05 {
			t.Errorf("with no reply in 0.2 and then in %v of the rows: called different in %.1f%% of the comparisons", now, 100*different)
		}
	}
}

func TestAWorseRunIsFoundOut(t *testing.T) {
	for name, after := range map[string]answerer{"fewer right": rightIn(0.7, 0.8), "a rule deleted": rightIn(0.85, 0), "no replies": flaky(0.1, rightIn(0.85, 0.8))} {
		_, worse := simulate(200, 1, rightIn(0.85, 0.8), after)
		if t.Logf("%s: %.1f%%", name, 100*worse); worse < 0.9 {
			t.Errorf("%s: called worse in only %.1f%% of the comparisons", name, 100*worse)
		}
	}
}

// The wanted values are worked out in exact fractions.
func TestChanceOfAtMost(t *testing.T) {
	for _, c := range []struct {
		heads, tosses int
		want          float64
	}{{0, 0, 1}, {0, 6, 1.0 / 64}, {2, 10, 56.0 / 1024}, {5, 5, 1}, {4900, 10_000, 0.023292763852473693}} {
		if got := chanceOfAtMost(c.heads, c.tosses); !(math.Abs(got-c.want) < 1e-9) {
			t.Errorf("%d of %d: got %v, want %v", c.heads, c.tosses, got, c.want)
		}
	}
}
