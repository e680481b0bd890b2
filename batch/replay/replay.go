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
	// Changed counts the calls that would end differently, or on an earlier reply.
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
}

// Run replays calls one at a time, and keeps that many samples of each change.
func Run(ctx context.Context, calls iter.Seq2[calllog.Entry, error], find Finder, samples int) (*Report, error) {
	type key struct {
		name   string
		offset int
	}
	report, revisions := &Report{}, make(map[key]*loader.Revision)
	for entry, err := range calls {
		if errors.Is(err, calllog.ErrTorn) {
			report.Unknown.TornLines++
			continue
		} else if err != nil {
			return nil, err
		}
		_, offset := entry.Time.Zone()
		name := entry.Result.Intent
		revision, known := revisions[key{name, offset}]
		if !known {
			if revision, err = find(name, offset); err != nil {
				return nil, err
			}
			if revision != nil || len(revisions) < mostRemembered {
				revisions[key{name, offset}] = revision
			}
		}
		if report.add(ctx, &entry, revision, samples); ctx.Err() != nil {
			return nil, errors.New("interrupted")
		}
	}
	slices.SortStableFunc(report.Changes, func(a, b *Change) int { return b.Calls - a.Calls })
	return report, nil
}

// mostRemembered bounds the names kept of intents that do not exist, which any caller can make up.
const mostRemembered = 10_000

func (r *Report) add(ctx context.Context, entry *calllog.Entry, revision *loader.Revision, samples int) {
	r.Calls++
	switch {
	case revision == nil:
		r.Unknown.NoIntent++
		return
	case !slices.ContainsFunc(entry.Result.Attempts, isWhole):
		r.Unknown.NoReply++
		return
	}
	r.Replayed++
	if entry.PromptRevision != loop.Of(revision).PromptRevision {
		r.Unknown.PromptChanged++
	}
	if wasJudged(entry) || loop.Of(revision).JudgeMode == spec.Always {
		r.Unknown.Judged++
	}
	if len(entry.Validators)+len(loop.Of(revision).Validators) > 0 {
		r.Unknown.Validated++
	}
	withAnswers(entry, revision)
	if found := compare(ctx, entry, loop.Of(revision).Replayer()); found != nil {
		r.record(entry, found, samples)
	}
}

// withAnswers reads the replies of a call that was logged without its answers.
func withAnswers(entry *calllog.Entry, revision *loader.Revision) {
	if entry.Dialect != nil {
		loop.Of(revision).ReadAnswers(&entry.Result.Report, *entry.Dialect)
	}
}

func wasJudged(entry *calllog.Entry) bool {
	return slices.ContainsFunc(entry.Result.Attempts, func(attempt engine.Attempt) bool { return attempt.Judged })
}

func (r *Report) record(entry *calllog.Entry, found *difference, samples int) {
	then := &entry.Result
	i := slices.IndexFunc(r.Changes, func(c *Change) bool {
		return c.Intent == then.Intent && c.Kind == found.kind && c.From == then.Outcome && c.To == found.outcome && c.Relaxed == found.relaxed
	})
	if i < 0 {
		i = len(r.Changes)
		r.Changes = append(r.Changes, &Change{
			Intent: then.Intent, Kind: found.kind, From: then.Outcome, To: found.outcome, Relaxed: found.relaxed, Checks: make(map[string]int),
		})
	}
	change := r.Changes[i]
	if change.Calls++; found.kind != OtherValue {
		r.Changed++
	}
	counted := make(map[string]bool)
	for _, issue := range found.issues {
		if !counted[issue.Check] {
			counted[issue.Check] = true
			change.Checks[issue.Check]++
		}
	}
	if len(change.Samples) < samples {
		change.Samples = append(change.Samples, Sample{entry.Line, entry.Input, found.reply, found.issues, answerOf(then), found.value})
	}
}
