package testreport

import (
	"slices"

	"github.com/intentd/intentd/internal/eval"
)

// ModelStats sum up the live runs on one model.
type ModelStats struct {
	Model    string  `json:"model"`
	Runs     int     `json:"runs"`
	PassRate float64 `json:"pass_rate"`
	// PassRateLow and PassRateHigh are its 95% Wilson interval.
	PassRateLow      float64  `json:"pass_rate_low"`
	PassRateHigh     float64  `json:"pass_rate_high"`
	FirstAttemptRate float64  `json:"first_attempt_rate"` // passed with no repair
	MeanAttempts     float64  `json:"mean_attempts"`
	MeanTokens       float64  `json:"mean_tokens"`
	MeanCostUSD      *float64 `json:"mean_cost_usd"` // nil without prices
	MedianMS         int64    `json:"median_ms"`
}

// ByModel returns the figures of each model, in the order that they were asked for.
func ByModel(suites []Suite) []ModelStats {
	var models []string
	runs := make(map[string][]Run)
	for _, suite := range suites {
		for _, c := range suite.Cases {
			if !slices.Contains(models, c.Model) {
				models = append(models, c.Model)
			}
			runs[c.Model] = append(runs[c.Model], c.Runs...)
		}
	}
	stats := make([]ModelStats, len(models))
	for i, model := range models {
		stats[i] = statsOf(model, runs[model])
	}
	return stats
}

func statsOf(model string, runs []Run) ModelStats {
	var passed, atOnce, attempts, tokens, cost float64
	var times []int64
	priced := true
	for _, run := range runs {
		if run.Passed {
			passed++
			if len(run.Report.Attempts) == 1 {
				atOnce++
			}
		}
		attempts += float64(len(run.Report.Attempts))
		tokens += float64(run.Report.Usage.Total())
		if priced = priced && run.Report.CostUSD != nil; priced {
			cost += *run.Report.CostUSD
		}
		times = append(times, run.Report.ElapsedMS)
	}
	slices.Sort(times)
	n := float64(len(runs))
	stats := ModelStats{
		Model: model, Runs: len(runs), PassRate: passed / n, FirstAttemptRate: atOnce / n,
		MeanAttempts: attempts / n, MeanTokens: tokens / n, MedianMS: times[len(times)/2],
	}
	interval := eval.RateOf(int(passed), len(runs))
	stats.PassRateLow, stats.PassRateHigh = interval.Low, interval.High
	if priced {
		stats.MeanCostUSD = new(cost / n)
	}
	return stats
}
