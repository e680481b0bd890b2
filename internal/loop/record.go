package loop

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/gotype"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/reply"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

// history is what a call has done so far. Only add and abandon change it.
type history struct {
	attempts   []engine.Attempt // those that finished their checks
	unfinished *engine.Attempt
	last       *attempt // the latest that had a reply
	issues     []engine.Issue
	steps      engine.Steps
	repaired   []engine.Issue // within the steps
	causes     []error
	warnings   []string // of the models that were asked
	spent      spending

	// What the next attempt goes by.
	models   lineup
	coaching coaching
	cutOff   reply.Lists

	ending     engine.Ending
	retryAfter time.Duration
}

// add takes in an attempt, and returns it as the result shows it.
func (h *history) add(a *attempt) engine.Attempt {
	shown := a.show()
	h.issues, h.steps, h.repaired = append(h.issues, shown.Issues...), a.asked.steps, a.asked.repaired
	for _, f := range slices.Concat(a.findings, a.checked.warned) {
		if f.cause != nil {
			h.causes = append(h.causes, f.cause)
		}
	}
	h.spent = h.spent.plus(a.asked.spent).plus(a.verdict.asked.spent)
	h.warnings = slices.Concat(h.warnings, a.asked.warnings, a.verdict.asked.warnings)
	h.models.answerers, h.models.judges = firstSet(a.asked.models, h.models.answerers), firstSet(a.verdict.asked.models, h.models.judges)
	if a.asked.reply != nil {
		h.last = a
	}

	if h.ending = a.ending; a.halt != nil {
		shown.Issues = append(shown.Issues, h.abandon(a.halt, a.number)...)
		if a.asked.reply != nil {
			h.unfinished = new(shown)
		}
		return shown
	}
	if a.asked.forEdit && (a.read.edited || a.read.value.IsNull()) {
		a.asked.models[0].editing.note(h.coaching.helpedBy(a))
	}
	if h.attempts = append(h.attempts, shown); h.ending == "" {
		h.coaching.learn(a)
		if got := a.asked.reply; got.Stop != provider.Complete && !a.read.edited {
			h.cutOff.Note(got.Text)
		} else if len(a.read.findings) == 0 {
			h.cutOff = reply.Lists{} // every entry is back, so the checks may now ask for one to go
		}
	}
	return shown
}

// abandon ends the call in that attempt, and returns the issues that say why.
func (h *history) abandon(stop *halt, attempt int) []engine.Issue {
	issues := numbered(slices.Clone(stop.issues), attempt)
	for i := range issues {
		issues[i].OnFail = spec.Stop
	}
	if h.issues = append(h.issues, issues...); stop.cause != nil {
		h.causes = append(h.causes, stop.cause)
	}
	h.ending, h.retryAfter = stop.ending, stop.retryAfter
	return issues
}

func numbered(issues []engine.Issue, attempt int) []engine.Issue {
	for i := range issues {
		issues[i].Attempt = attempt
	}
	return issues
}

func (a *attempt) show() engine.Attempt {
	shown := engine.Attempt{
		Number: a.number, Passed: a.ending == engine.EndPassed, Answer: Data(a.read.value), Edited: a.read.edited, Judged: a.verdict.given,
		ElapsedMS: time.Since(a.started).Milliseconds(),
		Issues:    numbered(issuesOf(a.findings), a.number), WarnIssues: numbered(issuesOf(a.checked.warned), a.number),
	}
	if got := a.asked.reply; got != nil {
		shown.Provider, shown.Model, shown.RawOutput, shown.Stop, shown.Usage = got.providerName, got.Model, got.Text, got.Stop, got.Usage
	}
	return shown
}

// notStarted returns the result of a call that got no further than stop.
func (c *call) notStarted(stop *halt) *Result {
	h, result := new(history), new(Result)
	h.abandon(stop, 0)
	fill(result, c, h)
	return result
}

// fill is the one place where a result is made.
func fill[T any](result *engine.Result[T], c *call, h *history) {
	p, r := c.pipeline, &result.Report
	*r = engine.Report{
		ID: c.id, Intent: p.Name, Revision: p.Revision, TablesRevision: p.TablesRevision, Tags: c.options.Tags,
		Ending: h.ending, Outcome: h.ending.Outcome(), Success: h.ending == engine.EndPassed,
		Issues: orEmpty(append(h.repaired, h.issues...)), Steps: stepRecords(h.steps, h.ending == engine.EndPassed),
		Attempts: orEmpty(h.attempts), Unfinished: h.unfinished,
		WarnIssues: []engine.Issue{}, Adjustments: []engine.Adjustment{},
		Usage: h.spent.usage, ModelCalls: h.spent.modelCalls, RetryAfterMS: h.retryAfter.Milliseconds(),
		Warnings: orEmpty(distinct(slices.Concat(p.Warnings, c.notices, h.warnings))), Cause: joinErrors(h.causes),
	}
	if !h.spent.unpriced && (r.ModelCalls > 0 || len(c.models.answerers) > 0 && c.models.answerers[0].price != nil) {
		r.CostUSD = new(h.spent.costUSD)
	}
	if !r.Success {
		r.FailureSummary = summarize(h.issues)
	}
	if a := h.last; a != nil {
		got := a.asked.reply
		r.Provider, r.Model, r.RawOutput, r.Judged = got.providerName, got.Model, got.Text, a.verdict.given
		r.FromCache = a.asked.fromCache && a.halt == nil
		r.Adjustments = orEmpty(slices.Concat(a.read.adjustments, a.checked.adjustments))
		r.WarnIssues = numbered(issuesOf(a.checked.warned), a.number)
		r.Warnings = append(r.Warnings, a.read.warnings...)
		if r.Outcome != engine.Failed {
			r.Warnings = append(r.Warnings, h.sideEffects(p.OutputShape())...)
		}
		for _, issue := range r.WarnIssues {
			r.Warnings = append(r.Warnings, issue.Message)
		}
		r.Warnings = append(append(r.Warnings, a.checked.warnings...), a.verdict.warnings...)
	}
	release(result, p, func() *T { return h.last.checked.typed.(*T) })
	r.ElapsedMS = time.Since(c.started).Milliseconds()
}

// release is the one place where a value leaves the loop.
func release[T any](result *engine.Result[T], p *Pipeline, answer func() *T) {
	*result = hidden.With(*result, p.OutputShape())
	switch {
	case result.Outcome == engine.Passed:
		result.Value = *answer()
	case result.Outcome == engine.Review:
		result.Held = answer()
	case !p.Fallback.IsNull():
		if fallback := new(T); gotype.Decode(p.Fallback, fallback) == nil {
			result.Fallback = fallback
		}
	}
}

func (a *attempt) asJSON() *json.RawMessage {
	if raw, untyped := a.checked.typed.(*json.RawMessage); untyped {
		return raw
	}
	return new(json.RawMessage(a.checked.value.AppendJSON(nil)))
}

func summarize(issues []engine.Issue) string {
	messages := make([]string, len(issues))
	for i, issue := range issues {
		messages[i] = oneLine(issue.Message)
	}
	return strings.Join(distinct(messages), "; ")
}

// distinct keeps the first of each text, in place.
func distinct(texts []string) []string {
	seen := make(map[string]bool)
	return slices.DeleteFunc(texts, func(text string) bool {
		repeated := seen[text]
		seen[text] = true
		return repeated
	})
}

// orEmpty makes a list [] and not null in any encoder's JSON.
func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// joinErrors leaves a single error as it is.
func joinErrors(errs []error) error {
	if len(errs) == 1 {
		return errs[0]
	}
	return errors.Join(errs...)
}
