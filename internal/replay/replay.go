// Package replay puts the replies in a call log through today's schema,
// adjustments and rules, and reports what would end differently.
package replay

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"slices"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/engine/calllog"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
)

// Finder returns an intent as it is today, with `today` reckoned at that many
// seconds east of UTC, or nil if there is no such intent.
type Finder func(name string, offset int) (*loader.Revision, error)

// Report is what a replay found.
type Report struct {
	Calls    int `json:"calls"`
	Replayed int `json:"replayed"`
	// Changed counts the calls that would end differently, or on an earlier reply. Another value or warning is not among them.
	Changed int       `json:"changed"`
	Changes []*Change `json:"changes"`
	Unknown Unknown   `json:"not_judged"`
}

// Kind is a way in which a call would differ.
type Kind string

// The kinds.
const (
	OtherOutcome Kind = "outcome"
	EarlierReply Kind = "earlier_reply" // the same outcome, with a reply that was sent back at the time
	OtherValue   Kind = "value"         // the same outcome and reply, adjusted to another value
	Warning      Kind = "warning"       // one check that only warns would start to fire or, where Relaxed, stop
)

// Change is the calls of one intent that would differ in the same way.
type Change struct {
	Intent string         `json:"intent"`
	Kind   Kind           `json:"kind"`
	From   engine.Outcome `json:"from"`
	To     engine.Outcome `json:"to"`
	Calls  int            `json:"calls"`
	// Checks counts the calls by the checks that fail now or, where Relaxed, that no longer do.
	Checks  map[string]int `json:"checks"`
	Relaxed bool           `json:"relaxed"`
	Samples []Sample       `json:"samples"`
}

// Sample is one call that would differ.
type Sample struct {
	Line   int             `json:"line"`
	ID     string          `json:"id,omitzero"` // the call's, if the log has it
	Input  registry.Data   `json:"input"`
	Reply  string          `json:"reply"`
	Issues []engine.Issue  `json:"issues"`
	Before json.RawMessage `json:"value_before"`
	After  json.RawMessage `json:"value_after"`
}

// Unknown counts what a replay cannot speak for.
type Unknown struct {
	TornLines     int `json:"torn_lines"`
	NoIntent      int `json:"no_such_intent"`
	NoReply       int `json:"no_reply"`
	PromptChanged int `json:"prompt_changed"`
	Judged        int `json:"judged"`
	Validated     int `json:"go_validators"`
	// UnnamedWarnings counts the calls that had a warning which the replay did not give, logged without its check.
	UnnamedWarnings int `json:"unnamed_warnings"`
}

// Run replays calls one at a time, and keeps that many samples of each change.
func Run(ctx context.Context, calls iter.Seq2[calllog.Entry, error], find Finder, samples int) (*Report, error) {
	type key struct {
		name   string
		offset int
	}
	r, intents := &tally{samples: samples}, make(map[key]*intent)
	for entry, err := range calls {
		if errors.Is(err, calllog.ErrTorn) {
			r.Unknown.TornLines++
			continue
		} else if err != nil {
			return nil, err
		}
		_, offset := entry.Time.Zone()
		name := entry.Result.Intent
		today, known := intents[key{name, offset}]
		if !known {
			if today, err = find.intent(name, offset); err != nil {
				return nil, err
			}
			if today != nil || len(intents) < mostRemembered {
				intents[key{name, offset}] = today
			}
		}
		if r.add(ctx, &entry, today); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	slices.SortStableFunc(r.Changes, func(a, b *Change) int { return b.Calls - a.Calls })
	return &r.Report, nil
}

// mostRemembered bounds the names kept of intents that do not exist, which any caller can make up.
const mostRemembered = 10_000

// intent is an intent as it is today.
type intent struct {
	*loop.Pipeline
	replayer loop.Replayer
}

func (find Finder) intent(name string, offset int) (*intent, error) {
	revision, err := find(name, offset)
	if revision == nil || err != nil {
		return nil, err
	}
	return &intent{loop.Of(revision).Pipeline, loop.Of(revision).Replayer()}, nil
}

// tally is a report in the making.
type tally struct {
	Report
	samples int
}

func (r *tally) add(ctx context.Context, entry *calllog.Entry, today *intent) {
	r.Calls++
	switch {
	case today == nil:
		r.Unknown.NoIntent++
		return
	case !slices.ContainsFunc(entry.Result.Attempts, isWhole):
		r.Unknown.NoReply++
		return
	}
	r.Replayed++
	if entry.PromptRevision != today.PromptRevision {
		r.Unknown.PromptChanged++
	}
	if wasJudged(&entry.Result) || inAnyStep(today.Pipeline, func(p *loop.Pipeline) bool { return p.JudgeMode == spec.Always }) {
		r.Unknown.Judged++
	}
	if len(entry.Validators) > 0 || inAnyStep(today.Pipeline, func(p *loop.Pipeline) bool { return len(p.Validators) > 0 }) {
		r.Unknown.Validated++
	}
	dropOtherDialects(entry)
	withAnswers(entry, today.Pipeline)
	now := today.replayer.Replay(ctx, entry.Call(), &entry.Result.Report)
	if found := compare(&entry.Result, &now); found != nil {
		r.record(entry, found)
	}
	warnings, known := compareWarnings(entry, &now)
	if !known {
		r.Unknown.UnnamedWarnings++
	}
	for _, found := range warnings {
		r.record(entry, found)
	}
}

// dropOtherDialects keeps rejected what an earlier model replied, in a call that
// was logged without its answers: the line has only the last model's dialect to read it by.
func dropOtherDialects(entry *calllog.Entry) {
	then := &entry.Result
	if entry.Dialect == nil {
		return
	}
	then.Attempts = slices.Clone(then.Attempts) // they are the caller's
	for i, attempt := range then.Attempts {
		if attempt.Provider != then.Provider || attempt.Model != then.Model {
			then.Attempts[i].RawOutput = ""
		}
	}
}

// withAnswers reads the replies of a call that was logged without its answers.
func withAnswers(entry *calllog.Entry, p *loop.Pipeline) {
	if entry.Dialect != nil {
		p.ReadAnswers(&entry.Result.Report, *entry.Dialect)
	}
}

func wasJudged(r *result) bool {
	return slices.ContainsFunc(r.Attempts, func(attempt engine.Attempt) bool { return attempt.Judged }) ||
		slices.ContainsFunc(r.Steps, func(step engine.Step) bool {
			return slices.ContainsFunc(step.Results, func(made result) bool { return wasJudged(&made) })
		})
}

// inAnyStep reports whether something holds of an intent, or of any that it runs.
func inAnyStep(p *loop.Pipeline, holds func(*loop.Pipeline) bool) bool {
	return holds(p) || slices.ContainsFunc(p.Steps, func(step loop.Step) bool { return inAnyStep(step.Pipeline, holds) })
}

func (r *tally) record(entry *calllog.Entry, found *difference) {
	then := &entry.Result
	i := slices.IndexFunc(r.Changes, func(c *Change) bool {
		return c.Intent == then.Intent && c.Kind == found.kind && c.From == then.Outcome && c.To == found.outcome && c.Relaxed == found.relaxed &&
			(c.Kind != Warning || c.Checks[found.issues[0].Check] > 0)
	})
	if i < 0 {
		i = len(r.Changes)
		r.Changes = append(r.Changes, &Change{
			Intent: then.Intent, Kind: found.kind, From: then.Outcome, To: found.outcome, Relaxed: found.relaxed, Checks: make(map[string]int),
		})
	}
	change := r.Changes[i]
	if change.Calls++; found.kind == OtherOutcome || found.kind == EarlierReply {
		r.Changed++
	}
	for _, check := range checksOf(found.issues) {
		change.Checks[check]++
	}
	if len(change.Samples) < r.samples {
		change.Samples = append(change.Samples, Sample{entry.Line, then.ID, entry.Input, found.reply, found.issues, answerOf(then), found.value})
	}
}
