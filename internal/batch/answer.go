package batch

import (
	"context"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/sheet"
)

// Row is a row of the input, and what has come of it.
type Row struct {
	Number int
	File   string
	Line   int
	Place  string // for a message
	// Key stands for the row's input and, after a hyphen, its context. It is "" if a cell of theirs cannot be read.
	Key    string
	Input  jsonval.Value
	Labels []Label
	// Skipped is set for a row that is not run, since it has no label.
	Skipped bool

	Outcome engine.Outcome // "" unless the row has been run
	Spent   Spending
	Answer
}

// Answer is as much of a call's result as it takes to write its row again.
type Answer struct {
	Value     jsonval.Value `json:"value,omitzero"` // passed or held
	Summary   string        `json:"summary,omitzero"`
	Warnings  string        `json:"warnings,omitzero"`
	ElapsedMS int64         `json:"ms,omitzero"`
	Unpriced  bool          `json:"unpriced,omitzero"`
	NoReply   bool          `json:"no_reply,omitzero"` // the call ended for want of one
	// Flagged has the answers on which a check fired, if the job has labels.
	Flagged []Flagged `json:"flagged,omitempty"`
	// Result is the whole of it, for an output in JSON Lines.
	Result jsontext.Value `json:"result,omitzero"`
}

// Flagged is an answer as the checks saw it, which is null if it could not be read, and those that fired.
type Flagged struct {
	Value  jsonval.Value `json:"value"`
	Checks []string      `json:"checks"`
}

// skips is false for a line that is too broken to show its labels, so that it fails and is seen.
func (job *Job) skips(r row, c call) bool {
	return job.Labels != nil && len(c.labels) == 0 && r.Problem == ""
}

// rowOf takes a nil record for a row that is not done.
func (job *Job) rowOf(r row, c call, done *record) Row {
	shown := Row{
		Number: r.Number, File: r.from.Path, Line: r.Line, Place: r.from.place(r.Row),
		Key: c.key(), Input: c.input, Labels: c.labels, Skipped: job.skips(r, c),
	}
	if done != nil && done.Answer != nil && !shown.Skipped {
		shown.Outcome, shown.Spent, shown.Answer = done.Outcome, done.Spent, *done.Answer
	}
	return shown
}

func (job *Job) answerOf(ctx context.Context, c call, r loop.Result) (_ *Answer, err error) {
	a := &Answer{Summary: r.FailureSummary, Warnings: listed(r.WarnIssues), ElapsedMS: r.ElapsedMS, Unpriced: r.CostUSD == nil && r.ModelCalls > 0}
	a.NoReply = isUnanswered(r.Report)
	if r.Success {
		a.Value, err = jsonval.Parse(string(r.Value))
	} else if r.Held != nil {
		a.Value, err = jsonval.Parse(string(*r.Held))
	}
	if err == nil && sheet.FormatOf(job.Output) == sheet.JSONLines {
		a.Result, err = r.MarshalJSON()
	}
	for i, attempt := range r.Attempts {
		checks, value := checksOf(slices.Concat(attempt.Issues, attempt.WarnIssues)), a.Value
		if job.Labels == nil || len(checks) == 0 {
			continue
		}
		if i < len(r.Attempts)-1 || value.IsNull() {
			value = loop.Of(job.Revision).Adjusted(context.WithoutCancel(ctx), c.input, hidden.Get(attempt.Answer), job.optionsFor(c)...)
		}
		a.Flagged = append(a.Flagged, Flagged{value, checks})
	}
	return a, err
}

func isUnanswered(r engine.Report) bool {
	return r.Ending == engine.EndProviderDown || r.Ending == engine.EndProviderRejected || r.Ending == engine.EndOutOfTime
}

func listed(issues []engine.Issue) string {
	texts := make([]string, len(issues))
	for i, issue := range issues {
		issue.Attempt = 0 // all are of the last
		texts[i] = issue.String()
	}
	return strings.Join(texts, "; ")
}
