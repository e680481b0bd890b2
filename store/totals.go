package store

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/intentd/intentd/engine"
)

const day = 24 * time.Hour

// measure is one thing that is summed over calls. These names are in the database.
type measure struct{ name, detail string }

// The measures with a detail count the calls that have it.
const (
	byEnding  = "ending"
	byFailure = "failed"
	byWarning = "warned"
	byLatency = "latency"
)

var (
	firstAttempts = measure{name: "first_attempt"}
	cacheHits     = measure{name: "from_cache"}
	modelCalls    = measure{name: "model_calls"}
	inputTokens   = measure{name: "input_tokens"}
	outputTokens  = measure{name: "output_tokens"}
	priced        = measure{name: "priced"}
	unpriced      = measure{name: "unpriced"}
	nanodollars   = measure{name: "nanodollars"}
)

type tally map[measure]int64

func (t tally) add(c *Summary) {
	t[measure{byEnding, string(c.Ending)}]++
	t[measure{byLatency, strconv.FormatInt(roundLatency(c.ElapsedMS), 10)}]++
	for _, check := range c.FailedChecks {
		t[measure{byFailure, check}]++
	}
	for _, check := range c.WarnedChecks {
		t[measure{byWarning, check}]++
	}
	if c.Outcome == engine.Passed && c.Attempts == 1 {
		t[firstAttempts]++
	}
	if c.FromCache {
		t[cacheHits]++
	}
	t[modelCalls] += int64(c.ModelCalls)
	t[inputTokens] += int64(c.Usage.InputTokens)
	t[outputTokens] += int64(c.Usage.OutputTokens)
	if c.CostUSD != nil {
		t[priced]++
		t[nanodollars] += int64(math.Round(*c.CostUSD * 1e9))
	} else if c.ModelCalls > 0 {
		t[unpriced]++
	}
}

// roundLatency rounds to one of four steps in each doubling, so by less than a tenth.
func roundLatency(ms int64) int64 {
	if ms <= 0 {
		return 0
	}
	return int64(math.Round(math.Exp2(math.Round(math.Log2(float64(ms))*4) / 4)))
}

// series is the calls that are summed together.
type series struct {
	seconds, start                  int64
	intent, revision, caller, model string
}

func (s *Store) addTotals(ctx context.Context, tx *sql.Tx, entries []*entry) error {
	hours := map[series]tally{}
	for _, e := range entries {
		tallyAt(hours, series{int64(time.Hour.Seconds()), e.Time.Truncate(time.Hour).Unix(), e.Intent, e.Revision, e.Caller, e.Model}).add(&e.Summary)
	}
	all := maps.Clone(hours)
	for key, hour := range hours {
		key.seconds = int64(day.Seconds())
		key.start -= key.start % key.seconds
		sum := tallyAt(all, key)
		for m, amount := range hour {
			sum[m] += amount
		}
	}
	// Replicas lock the rows in one order, so they cannot deadlock.
	var rows [][]any
	for _, k := range slices.SortedFunc(maps.Keys(all), series.compare) {
		for _, m := range slices.SortedFunc(maps.Keys(all[k]), measure.compare) {
			rows = append(rows, []any{k.seconds, k.start, k.intent, k.revision, k.caller, k.model, m.name, m.detail, all[k][m]})
		}
	}
	return s.db.Insert(ctx, tx, `INSERT INTO intentd_totals VALUES %s ON CONFLICT (seconds, start, intent, revision, caller, model, measure, detail)
		DO UPDATE SET amount = intentd_totals.amount + excluded.amount`, rows)
}

func tallyAt[K comparable](tallies map[K]tally, key K) tally {
	t := tallies[key]
	if t == nil {
		t = tally{}
		tallies[key] = t
	}
	return t
}

func (a series) compare(b series) int {
	return cmp.Or(cmp.Compare(a.seconds, b.seconds), cmp.Compare(a.start, b.start), cmp.Compare(a.intent, b.intent),
		cmp.Compare(a.revision, b.revision), cmp.Compare(a.caller, b.caller), cmp.Compare(a.model, b.model))
}

func (a measure) compare(b measure) int {
	return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.detail, b.detail))
}
