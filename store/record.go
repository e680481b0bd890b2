package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/engine/calllog"
	"github.com/intentd/intentd/internal/callid"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

// Summary is what is kept of every call. It holds nothing that was asked or answered.
type Summary struct {
	ID       string            `json:"id"`
	Time     time.Time         `json:"time"`
	Intent   string            `json:"intent"`
	Revision string            `json:"revision"`
	Caller   string            `json:"caller"`
	Tags     map[string]string `json:"tags"`
	Outcome  engine.Outcome    `json:"outcome"`
	Ending   engine.Ending     `json:"ending"`
	// FailedChecks failed on any attempt, and WarnedChecks warned of the last answer.
	FailedChecks []string `json:"failed_checks"`
	WarnedChecks []string `json:"warned_checks"`

	Model      string         `json:"model"` // provider/model of the last answer, or ""
	Attempts   int            `json:"attempts"`
	ModelCalls int            `json:"model_calls"`
	FromCache  bool           `json:"from_cache"`
	Usage      provider.Usage `json:"usage"`
	CostUSD    *float64       `json:"cost_usd"`
	ElapsedMS  int64          `json:"elapsed_ms"`
}

// entry is a call on its way to the database.
type entry struct {
	Summary
	content []byte        // nil if it is not kept
	saved   bool          // all but its part of the totals
	durable chan struct{} // closed once it is written, if someone waits for that
}

// forReview reports whether a person is to be asked, who needs the content.
func (e *entry) forReview() bool { return e.Outcome == engine.Review && e.content != nil }

// Record implements engine.Recorder. It waits only for an answer that is held for review.
func (s *Store) Record(_ context.Context, record *engine.Record) error {
	if errors.Is(record.Call.Unavailable, loader.ErrNotFound) {
		return nil // callers choose such names, without limit
	}
	e, err := s.newEntry(record)
	if err != nil {
		s.writer.lost.Add(1)
		return err
	}
	return s.writer.add(e)
}

// RecordWith records a call in one transaction with what else goes with it.
// It is how package queue ends a call.
func (s *Store) RecordWith(ctx context.Context, record *engine.Record, also func(*sql.Tx) error) error {
	e, err := s.newEntry(record)
	if err != nil {
		return err
	}
	err = s.db.Write(ctx, func(tx *sql.Tx) error {
		if err := also(tx); err != nil {
			return err
		}
		return s.insertCalls(ctx, tx, []*entry{e})
	})
	if err == nil {
		// Every call adds to the same few totals, so transactions that held their locks would run one by one.
		_ = s.writer.add(&entry{Summary: e.Summary, saved: true}) // a loss is counted
	}
	return err
}

func (s *Store) newEntry(record *engine.Record) (e *entry, err error) {
	r := &record.Report
	started, ok := callid.Time(r.ID)
	if !ok {
		return nil, fmt.Errorf("%q is not the id of a call", r.ID)
	}
	e = &entry{Summary: Summary{
		ID: r.ID, Time: started, Intent: storable(r.Intent), Revision: r.Revision, Caller: storable(record.Call.Caller),
		Outcome: r.Outcome, Ending: r.Ending, FailedChecks: checkNames(r.Issues), WarnedChecks: checkNames(r.WarnIssues),
		Attempts: len(r.Attempts), ModelCalls: r.ModelCalls, FromCache: r.FromCache, Usage: r.Usage, ElapsedMS: r.ElapsedMS,
	}}
	if r.Ending != engine.EndUnavailable { // such a call ends before its tags are checked
		e.Tags = maps.Clone(r.Tags)
	}
	if r.Provider != "" {
		e.Model = storable(r.Provider + "/" + r.Model)
	}
	if r.CostUSD != nil {
		e.CostUSD = new(*r.CostUSD)
	}
	if keep := s.settings.Load().content; keep == spec.KeepAll || keep == spec.KeepReview && r.Outcome == engine.Review {
		e.content, err = encode(new(calllog.NewEntry(record.Call, record.Result())))
	}
	return e, err
}

func checkNames(issues []engine.Issue) (names []string) {
	for _, issue := range issues {
		if name := storable(issue.Check); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// storable returns a name that PostgreSQL takes as text and in an index. One
// that it refused would hold up every call behind it.
func storable(name string) string {
	const longest = 500
	return strings.ToValidUTF8(strings.ReplaceAll(name[:min(len(name), longest)], "\x00", "\ufffd"), "?")
}

func encode(value any) ([]byte, error) {
	return jsonv2.Marshal(value, jsontext.AllowInvalidUTF8(true), jsonv2.Deterministic(true))
}

// jsonColumn returns null for a list or map of no texts.
func jsonColumn[T []string | map[string]string](texts T) any {
	if len(texts) == 0 {
		return nil
	}
	encoded, _ := encode(texts) // texts always have a JSON form
	return string(encoded)
}

const callColumns = `id, intent, revision, caller, model, ending, attempts, model_calls, from_cache,
	input_tokens, output_tokens, cached_tokens, cache_write_tokens, reasoning_tokens, cost_usd, elapsed_ms, failed_checks, warned_checks, tags`

func (s *Store) insertCalls(ctx context.Context, tx *sql.Tx, entries []*entry) error {
	var calls, tags, contents, reviews [][]any
	for _, e := range entries {
		if e.saved {
			continue
		}
		u := &e.Usage
		calls = append(calls, []any{
			e.ID, e.Intent, e.Revision, e.Caller, e.Model, string(e.Ending), int64(e.Attempts), int64(e.ModelCalls), e.FromCache,
			int64(u.InputTokens), int64(u.OutputTokens), int64(u.CachedTokens), int64(u.CacheWriteTokens), int64(u.ReasoningTokens),
			e.CostUSD, e.ElapsedMS, jsonColumn(e.FailedChecks), jsonColumn(e.WarnedChecks), jsonColumn(e.Tags),
		})
		for name, value := range e.Tags {
			tags = append(tags, []any{name, value, e.ID})
		}
		if e.content != nil {
			contents = append(contents, []any{e.ID, s.db.Erasable(e.content)})
		}
		if e.forReview() {
			reviews = append(reviews, []any{e.ID, e.Intent, e.Revision, e.Caller, string(Pending)})
			if err := s.emit(ctx, tx, Event{ReviewRequested, e.ID, e.Intent, e.Revision, Pending}); err != nil {
				return err
			}
		}
	}
	for _, table := range []struct {
		columns string
		rows    [][]any
	}{
		{"intentd_calls (" + callColumns + ")", calls},
		{"intentd_tags (name, value, id)", tags},
		{"intentd_contents (id, entry)", contents},
		{"intentd_reviews (id, intent, revision, caller, status)", reviews},
	} {
		if err := s.db.Insert(ctx, tx, "INSERT INTO "+table.columns+" VALUES %s ON CONFLICT DO NOTHING", table.rows); err != nil {
			return err
		}
	}
	return nil
}
