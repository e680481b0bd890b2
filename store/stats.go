package store

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/callid"
	"github.com/intentd/intentd/spec"
)

// Grouping says which calls [Store.Stats] sums together.
type Grouping string

// The groupings. The zero value is ByIntent.
const (
	ByIntent   Grouping = "intent"
	ByRevision Grouping = "revision"
	ByModel    Grouping = "model"
	ByCaller   Grouping = "caller"
	ByDay      Grouping = "day"  // in UTC
	ByHour     Grouping = "hour" // its key is its start, in RFC 3339
)

// ByTag groups by the text of a tag, and leaves out the calls without it. It
// has to read each of those calls, where the others read sums.
func ByTag(name string) Grouping { return Grouping("tag:" + name) }

// StatsQuery chooses calls to sum up. Every field is optional.
type StatsQuery struct {
	Intent  string
	Intents spec.Scope
	Since   time.Time
	By      Grouping
}

// Stats are the figures of the chosen calls.
type Stats struct {
	Figures
	By     Grouping `json:"by"`
	Groups []Group  `json:"groups"` // days and hours in order; others with the most calls first
}

// Group is the calls that share an intent, a revision, a model, a caller, a day, an hour or a tag's text.
type Group struct {
	Key string `json:"key"`
	Figures
}

// Figures sum up calls.
type Figures struct {
	Calls  int64 `json:"calls"`
	Passed int64 `json:"passed"`
	Held   int64 `json:"held"`
	Failed int64 `json:"failed"`
	// FirstAttempt passed with no repair, and FirstAttemptRate is their share of Calls.
	FirstAttempt     int64                   `json:"first_attempt"`
	FirstAttemptRate float64                 `json:"first_attempt_rate"`
	FromCache        int64                   `json:"from_cache"`
	Endings          map[engine.Ending]int64 `json:"endings"`
	Checks           []CheckCount            `json:"checks"` // the most frequent first

	ModelCalls   int64    `json:"model_calls"`
	InputTokens  int64    `json:"input_tokens"`
	OutputTokens int64    `json:"output_tokens"`
	CostUSD      *float64 `json:"cost_usd"` // nil if no call had a price
	Unpriced     int64    `json:"unpriced"` // the calls that CostUSD leaves out
	Latency      Latency  `json:"latency_ms"`
}

// CheckCount is the number of calls in which a check failed, and in which it warned.
type CheckCount struct {
	Check  string `json:"check"`
	Failed int64  `json:"failed"`
	Warned int64  `json:"warned"`
}

// Latency is the milliseconds within which 50%, 95% and 99% of calls ended, give or take a tenth.
type Latency struct {
	P50 int64 `json:"p50"`
	P95 int64 `json:"p95"`
	P99 int64 `json:"p99"`
}

// Stats sums up the recorded calls. The error for a grouping that there is not matches [ErrInvalid].
func (s *Store) Stats(ctx context.Context, q StatsQuery) (Stats, error) {
	q.By = cmp.Or(q.By, ByIntent)
	s.flush(ctx)
	groups, err := s.tallies(ctx, q)
	if err != nil {
		return Stats{}, err
	}
	stats, all := Stats{By: q.By}, tally{}
	for key, t := range groups {
		stats.Groups = append(stats.Groups, Group{key, t.figures()})
		for m, amount := range t {
			all[m] += amount
		}
	}
	slices.SortFunc(stats.Groups, func(a, b Group) int {
		if q.By == ByDay || q.By == ByHour {
			return cmp.Compare(a.Key, b.Key)
		}
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Key, b.Key))
	})
	stats.Figures = all.figures()
	return stats, nil
}

// tallies reads the calls up to the first full hour, then the sums of hours up to the first full day, and then those of days.
func (s *Store) tallies(ctx context.Context, q StatsQuery) (map[string]tally, error) {
	groups := map[string]tally{}
	tag, byTag := strings.CutPrefix(string(q.By), "tag:")
	if byTag && tag == "" || !byTag && !slices.Contains([]Grouping{ByIntent, ByRevision, ByModel, ByCaller, ByDay, ByHour}, q.By) {
		return nil, invalid("calls cannot be grouped by `%.80s`. Use intent, revision, model, caller, day, hour, or a tag as in tag:customer", q.By)
	}
	firstHour, firstDay := q.Since.Add(time.Hour-1).Truncate(time.Hour), q.Since.Add(day-1).Truncate(day)

	var calls where
	calls.and("id >= ?", callid.Floor(q.Since))
	if byTag {
		// The || has the database go by the index of ids, and so read only the tags since then.
		calls.and("id IN (SELECT id FROM intentd_tags WHERE id >= ? AND name || '' = ?)", callid.Floor(q.Since), storable(tag))
	} else {
		calls.and("id < ?", callid.Floor(firstHour))
	}
	if q.Intent != "" {
		calls.and("intent = ?", storable(q.Intent))
	}
	err := s.db.Each(ctx, "SELECT "+callColumns+" FROM intentd_calls"+calls.String(), calls.args, func(rows *sql.Rows) error {
		c, err := scanSummary(rows)
		key, has := c.Tags[tag]
		if !byTag {
			key, has = q.By.key(series{start: c.Time.Unix(), intent: c.Intent, revision: c.Revision, caller: c.Caller, model: c.Model}), true
		}
		if has && q.Intents.Includes(c.Intent) {
			tallyAt(groups, key).add(&c)
		}
		return err
	})
	if err != nil || byTag {
		return groups, err
	}

	var sums where
	if q.By == ByHour {
		sums.and("seconds = 3600 AND start >= ?", firstHour.Unix())
	} else {
		sums.and("(seconds = 3600 AND start >= ? AND start < ? OR seconds = 86400 AND start >= ?)", firstHour.Unix(), firstDay.Unix(), firstDay.Unix())
	}
	if q.Intent != "" {
		sums.and("intent = ?", storable(q.Intent))
	}
	query := "SELECT start, intent, revision, caller, model, measure, detail, amount FROM intentd_totals" + sums.String()
	return groups, s.db.Each(ctx, query, sums.args, func(rows *sql.Rows) error {
		var k series
		var m measure
		var amount int64
		err := rows.Scan(&k.start, &k.intent, &k.revision, &k.caller, &k.model, &m.name, &m.detail, &amount)
		if q.Intents.Includes(k.intent) {
			tallyAt(groups, q.By.key(k))[m] += amount
		}
		return err
	})
}

func (g Grouping) key(k series) string {
	switch g {
	case ByRevision:
		return k.revision
	case ByModel:
		return k.model
	case ByCaller:
		return k.caller
	case ByDay:
		return time.Unix(k.start, 0).UTC().Format(time.DateOnly)
	case ByHour:
		return time.Unix(k.start, 0).UTC().Truncate(time.Hour).Format(time.RFC3339)
	default:
		return k.intent
	}
}

func (t tally) figures() Figures {
	f := Figures{
		FirstAttempt: t[firstAttempts], FromCache: t[cacheHits], Endings: map[engine.Ending]int64{},
		ModelCalls: t[modelCalls], InputTokens: t[inputTokens], OutputTokens: t[outputTokens], Unpriced: t[unpriced],
	}
	checks, latencies := map[string]CheckCount{}, map[int64]int64{}
	for m, amount := range t {
		switch m.name {
		case byEnding:
			f.Endings[engine.Ending(m.detail)] = amount
			f.Calls += amount
		case byFailure, byWarning:
			checks[m.detail] = CheckCount{m.detail, t[measure{byFailure, m.detail}], t[measure{byWarning, m.detail}]}
		case byLatency:
			ms, _ := strconv.ParseInt(m.detail, 10, 64)
			latencies[ms] = amount
		}
	}
	f.Passed, f.Held = f.Endings[engine.EndPassed], f.Endings[engine.EndReview]
	f.Failed, f.FirstAttemptRate = f.Calls-f.Passed-f.Held, float64(f.FirstAttempt)/float64(max(f.Calls, 1))
	f.Checks = slices.SortedFunc(maps.Values(checks), func(a, b CheckCount) int {
		return cmp.Or(cmp.Compare(b.Failed+b.Warned, a.Failed+a.Warned), cmp.Compare(a.Check, b.Check))
	})
	if t[priced] > 0 {
		f.CostUSD = new(float64(t[nanodollars]) / 1e9)
	}
	percentile := func(percent int64) int64 {
		var below int64
		for _, ms := range slices.Sorted(maps.Keys(latencies)) {
			if below += latencies[ms]; below*100 >= f.Calls*percent {
				return ms
			}
		}
		return 0
	}
	f.Latency = Latency{percentile(50), percentile(95), percentile(99)}
	return f
}
