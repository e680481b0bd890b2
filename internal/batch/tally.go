package batch

import (
	"maps"
	"slices"

	"github.com/intentd/intentd/engine"
)

// Tally sums up the rows that are done, over all the runs of a batch.
type Tally struct {
	Passed int `json:"passed"`
	Review int `json:"review"`
	Failed int `json:"failed"`
	// Checks counts, for each check, the rows in which it failed on any attempt.
	Checks map[string]int `json:"failed_checks"`
	// WarnChecks counts, for each check that only warns, the rows whose last answer it warned of.
	WarnChecks map[string]int `json:"warn_checks"`
	Spending
}

// Spending is what was paid for, including rows that were cut short or redone.
type Spending struct {
	ModelCalls int     `json:"model_calls"`
	Tokens     int     `json:"tokens"`
	CostUSD    float64 `json:"cost_usd"` // of the calls whose models have a price
}

// Done returns the number of rows that have a result.
func (t Tally) Done() int { return t.Passed + t.Review + t.Failed }

// count adds a row's outcome or, with -1, takes it back.
func (t *Tally) count(r *record, sign int) {
	switch r.Outcome {
	case engine.Passed:
		t.Passed += sign
	case engine.Review:
		t.Review += sign
	case engine.Failed:
		t.Failed += sign
	}
	t.Checks, t.WarnChecks = countEach(t.Checks, r.Checks, sign), countEach(t.WarnChecks, r.Warned, sign)
}

func countEach(counts map[string]int, checks []string, sign int) map[string]int {
	for _, check := range checks {
		if counts == nil {
			counts = make(map[string]int)
		}
		if counts[check] += sign; counts[check] == 0 {
			delete(counts, check)
		}
	}
	return counts
}

func (t Tally) clone() Tally {
	t.Checks, t.WarnChecks = maps.Clone(t.Checks), maps.Clone(t.WarnChecks)
	return t
}

// Add adds more to s.
func (s *Spending) Add(more Spending) {
	s.ModelCalls += more.ModelCalls
	s.Tokens += more.Tokens
	s.CostUSD += more.CostUSD
}

func spendingOf(r engine.Report) Spending {
	spent := Spending{ModelCalls: r.ModelCalls, Tokens: r.Usage.Total()}
	if r.CostUSD != nil {
		spent.CostUSD = *r.CostUSD
	}
	return spent
}

func checksOf(issues []engine.Issue) []string {
	checks := make([]string, len(issues))
	for i, issue := range issues {
		checks[i] = issue.Check
	}
	slices.Sort(checks)
	return slices.Compact(checks)
}
