package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/engine/calllog"
	"github.com/intentd/intentd/internal/callid"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/registry"
)

// State is how far a call has come.
type State string

// The states. Only a call that was queued or has a key is ever seen before it is Done.
const (
	Queued  State = "queued"
	Running State = "running"
	Done    State = "done"
)

// Call is all that the store has of one call.
type Call struct {
	ID    string `json:"id"`
	State State  `json:"state"`
	// Result is nil until the call is done. Unless ResultKept, it has no value, replies or messages.
	Result   *engine.Result[json.RawMessage] `json:"result"`
	Review   *Review                         `json:"review"` // nil unless the answer was held for one
	Feedback *Feedback                       `json:"feedback"`

	Intent  string   `json:"intent"`
	Caller  string   `json:"caller"`
	Summary *Summary `json:"summary"` // nil until the call is done, and after keep_days

	// ResultKept is true with ContentKept, and for a day after a call that was queued or had a key.
	ResultKept  bool          `json:"result_kept"`
	ContentKept bool          `json:"content_kept"`
	Input       registry.Data `json:"input"`
	Context     registry.Data `json:"context"`

	asked engine.Call // if ContentKept
	size  int         // of its content, in bytes
}

// Call returns the call with that id. The error matches [ErrNotFound] if there is none.
func (s *Store) Call(ctx context.Context, id string) (Call, error) {
	started, valid := callid.Time(id)
	if !valid {
		return Call{}, explain(ErrNotFound, "%.40q is not the id of a call. An id has 32 letters and digits; copy it whole from the call's result", id)
	}
	call, err := s.find(ctx, id)
	if errors.Is(err, ErrNotFound) && time.Since(started) < time.Hour {
		// It may have only just ended, here or on another replica.
		s.flush(ctx)
		call, err = s.find(ctx, id)
		for wait := gatherTime / 2; errors.Is(err, ErrNotFound) && wait <= 2*gatherTime; wait *= 2 {
			time.Sleep(wait)
			call, err = s.find(ctx, id)
		}
	}
	return call, err
}

func (s *Store) find(ctx context.Context, id string) (Call, error) {
	call := Call{ID: id, State: Done}
	// This comes first, or a call that ends just now could be missed on both sides.
	if err := s.addRequest(ctx, &call); err != nil || call.State != Done {
		return call, err
	}
	whole := call.Result
	summaries, err := s.summaries(ctx, "intentd_calls WHERE id = $1", id)
	if err != nil {
		return Call{}, err
	}
	if len(summaries) > 0 {
		call.summarize(&summaries[0])
	}
	if err := cmp.Or(s.addReview(ctx, &call), s.addContent(ctx, &call), s.addLabels(ctx, &call)); err != nil {
		return Call{}, err
	}
	if call.Intent == "" {
		return Call{}, NoSuchCall(id)
	}
	call.Result, call.ResultKept = cmp.Or(whole, call.Result), whole != nil || call.ContentKept
	return call, nil
}

// NoSuchCall is the error for an id that the store does not have. It is also
// what to tell someone who may not know of the call.
func NoSuchCall(id string) error {
	return explain(ErrNotFound, "there is no call %s. Check the id; a call is kept for `keep_days`, which is 30 unless intentd.yaml says otherwise", id)
}

func (c *Call) summarize(s *Summary) {
	providerName, model, _ := strings.Cut(s.Model, "/")
	c.Summary, c.Intent, c.Caller = s, s.Intent, s.Caller
	c.Result = &engine.Result[json.RawMessage]{Report: engine.Report{
		ID: s.ID, Intent: s.Intent, Revision: s.Revision, Outcome: s.Outcome, Ending: s.Ending, Success: s.Outcome == engine.Passed, Tags: s.Tags,
		Provider: providerName, Model: model, Usage: s.Usage, CostUSD: s.CostUSD, ModelCalls: s.ModelCalls, FromCache: s.FromCache, ElapsedMS: s.ElapsedMS,
	}}
}

func (s *Store) addContent(ctx context.Context, call *Call) error {
	return s.db.Each(ctx, `SELECT entry FROM intentd_contents WHERE id = $1`, []any{call.ID}, func(rows *sql.Rows) error {
		var column sql.RawBytes
		var entry calllog.Entry
		err := rows.Scan(&column)
		if err = cmp.Or(err, decode(column, &entry)); !entry.Result.Success {
			entry.Result.Value = nil
		}
		call.ContentKept, call.size, call.asked = true, len(column), entry.Call()
		call.Result, call.Input, call.Context = &entry.Result, entry.Input, entry.Context
		return err
	})
}

// CallQuery chooses calls to list. Every field is optional.
type CallQuery struct {
	Intent  string
	Outcome engine.Outcome
	Check   string            // one that failed or warned
	Tags    map[string]string // a call has to have them all
	Since   time.Time
	Before  string // the Next of the page before
	Limit   int    // zero is 50, and the most is 1,000
}

// CallPage is some calls, the newest first.
type CallPage struct {
	Calls []Summary `json:"calls"`
	Next  *string   `json:"next"` // nil on the last page
}

func pageSize(limit int, cursor string) (int, error) {
	if _, valid := callid.Time(cursor); cursor != "" && !valid {
		return 0, invalid("a page cannot start at %.40q. Give the `next` of the page before", cursor)
	}
	if limit < 0 || limit > 1000 {
		return 0, invalid("a page cannot have %d entries. Ask for 1 to 1000", limit)
	}
	return cmp.Or(limit, 50), nil
}

// Calls lists finished calls.
func (s *Store) Calls(ctx context.Context, q CallQuery) (page CallPage, _ error) {
	limit, err := pageSize(q.Limit, q.Before)
	if err != nil {
		return page, err
	}
	var w where
	tables := "intentd_calls"
	for i, name := range slices.Sorted(maps.Keys(q.Tags)) {
		if i == 0 { // in this order, the ids come sorted from the tag's index
			tables = "intentd_tags JOIN intentd_calls AS c USING (id)"
			w.and("name = ? AND value = ?", name, q.Tags[name])
		} else {
			w.and("EXISTS (SELECT 1 FROM intentd_tags AS t WHERE t.name = ? AND t.value = ? AND t.id = c.id)", name, q.Tags[name])
		}
	}
	w.and("id >= ? AND id < ?", callid.Floor(q.Since), cmp.Or(q.Before, "~"))
	switch {
	case q.Intent == "":
	case q.Check != "" || q.Outcome == engine.Review || q.Outcome == engine.Failed:
		w.and("intent || '' = ?", storable(q.Intent)) // the || has the database go by the index of such calls, which are few
	default:
		w.and("intent = ?", storable(q.Intent))
	}
	if q.Check != "" {
		w.and("coalesce(failed_checks, warned_checks) IS NOT NULL") // what the index asks for
		name := jsonval.NewString(storable(q.Check)).String()       // replace, unlike LIKE, means the same in both databases
		w.and("(replace(failed_checks, ?, '') <> failed_checks OR replace(warned_checks, ?, '') <> warned_checks)", name, name)
	}
	switch q.Outcome {
	case "":
	case engine.Passed:
		w.and("ending = 'passed'")
	case engine.Review:
		w.and("ending <> 'passed' AND ending = 'review'") // the first is what the index asks for
	case engine.Failed:
		w.and("ending <> 'passed' AND ending <> 'review'")
	default:
		return page, invalid("there is no outcome `%s`. Use passed, review or failed", q.Outcome)
	}
	s.flush(ctx)
	if page.Calls, err = s.summaries(ctx, tables+w.String()+"ORDER BY id DESC"+limitTo(limit+1), w.args...); len(page.Calls) > limit {
		page.Calls, page.Next = page.Calls[:limit], &page.Calls[limit-1].ID
	}
	return page, err
}

func (s *Store) summaries(ctx context.Context, from string, args ...any) (all []Summary, _ error) {
	err := s.db.Each(ctx, "SELECT "+callColumns+" FROM "+from, args, func(rows *sql.Rows) error {
		summary, err := scanSummary(rows)
		all = append(all, summary)
		return err
	})
	return all, err
}

// scanSummary reads callColumns.
func scanSummary(rows *sql.Rows) (c Summary, _ error) {
	var failed, warned, tags sql.RawBytes
	u := &c.Usage
	err := rows.Scan(&c.ID, &c.Intent, &c.Revision, &c.Caller, &c.Model, (*string)(&c.Ending), &c.Attempts, &c.ModelCalls, &c.FromCache,
		&u.InputTokens, &u.OutputTokens, &u.CachedTokens, &u.CacheWriteTokens, &u.ReasoningTokens, &c.CostUSD, &c.ElapsedMS, &failed, &warned, &tags)
	c.Time, _ = callid.Time(c.ID)
	c.Outcome = c.Ending.Outcome()
	return c, cmp.Or(err, decode(failed, &c.FailedChecks), decode(warned, &c.WarnedChecks), decode(tags, &c.Tags))
}

// decode leaves the target as it is for a column that is null.
func decode(column []byte, target any) error {
	if len(column) == 0 {
		return nil
	}
	return jsonv2.Unmarshal(column, target)
}

// Log returns the calls that have content, oldest first, as a call log would:
// those of one intent, or all for "".
func (s *Store) Log(ctx context.Context, intent string) iter.Seq2[calllog.Entry, error] {
	return func(yield func(calllog.Entry, error) bool) {
		s.flush(ctx)
		for id, err := range s.eachID(ctx, "intentd_contents JOIN intentd_calls USING (id)", intent) {
			call := Call{ID: id}
			if err == nil {
				err = s.addContent(ctx, &call)
			}
			if err != nil {
				yield(calllog.Entry{}, err)
				return
			}
			if call.ContentKept && !yield(calllog.NewEntry(call.asked, *call.Result), nil) {
				return
			}
		}
	}
}

// eachID reads a page at a time, since a reader that stays open keeps SQLite from emptying its log.
func (s *Store) eachID(ctx context.Context, tables, intent string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for after := ""; ; {
			var w where
			if w.and("id > ?", after); intent != "" {
				w.and("intent = ?", storable(intent))
			}
			ids, err := s.texts(ctx, "SELECT DISTINCT id FROM "+tables+w.String()+"ORDER BY id"+limitTo(1000), w.args...)
			if err != nil {
				yield("", err)
			}
			if err != nil || len(ids) == 0 {
				return
			}
			for _, after = range ids {
				if !yield(after, nil) {
					return
				}
			}
		}
	}
}

func (s *Store) texts(ctx context.Context, query string, args ...any) (texts []string, _ error) {
	err := s.db.Each(ctx, query, args, func(rows *sql.Rows) error {
		texts = append(texts, "")
		return rows.Scan(&texts[len(texts)-1])
	})
	return texts, err
}
