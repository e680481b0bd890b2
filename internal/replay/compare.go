package replay

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/engine/calllog"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
)

type result = engine.Result[json.RawMessage]

// difference is how one call would end today.
type difference struct {
	kind    Kind
	outcome engine.Outcome
	reply   string
	value   json.RawMessage
	issues  []engine.Issue // found today or, if relaxed, at the time
	relaxed bool
}

// compare returns nil if a call would end today as it did.
func compare(then, now *result) *difference {
	found := &difference{kind: OtherOutcome, outcome: now.Outcome, reply: now.RawOutput, value: answerOf(now), issues: now.Issues}
	if then.Steps != nil {
		found.reply = replyOf(then, 0)
	}
	if last := len(now.Attempts) - 1; last >= 0 {
		found.reply, found.issues = replyOf(then, last), now.Attempts[last].Issues
		if now.Outcome == engine.Passed || now.Outcome == engine.Review && !then.Success {
			found.issues, found.relaxed = then.Attempts[last].Issues, true
		}
	}
	switch {
	case now.Outcome != then.Outcome:
	case now.Outcome == engine.Failed:
		return nil
	case len(now.Attempts) < len(then.Attempts):
		found.kind = EarlierReply
	case sameJSON(found.value, answerOf(then)):
		return nil
	default:
		found.kind, found.issues, found.relaxed = OtherValue, nil, false
	}
	return found
}

// replyOf returns an attempt's reply, for which a call with steps has their answers.
func replyOf(r *result, attempt int) string {
	if r.Steps != nil {
		return r.Attempts[attempt].Answer.String()
	}
	return r.Attempts[attempt].RawOutput
}

// compareWarnings returns a difference for each check that would start or stop
// warning of an answer that is given out, and whether the log shows enough to tell.
func compareWarnings(entry *calllog.Entry, now *result) (found []*difference, known bool) {
	then := &entry.Result
	if then.Outcome == engine.Failed || now.Outcome == engine.Failed {
		return nil, true
	}
	before, known := then.WarnIssues, true
	if entry.Dialect != nil { // such a line has only the texts of its warnings
		had, has := setOf(then.Warnings), setOf(now.Warnings)
		before = slices.DeleteFunc(slices.Clone(now.WarnIssues), func(issue engine.Issue) bool { return !had[issue.Message] })
		known = !slices.ContainsFunc(then.Warnings, func(text string) bool { return !has[text] })
	}
	note := func(issues, others []engine.Issue, relaxed bool) {
		for _, check := range checksOf(issues) {
			if slices.Contains(checksOf(others), check) || relaxed && slices.Contains(entry.Validators, check) { // a validator did not run again
				continue
			}
			found = append(found, &difference{
				kind: Warning, outcome: now.Outcome, reply: replyOf(then, len(now.Attempts)-1), value: answerOf(now), relaxed: relaxed,
				issues: slices.DeleteFunc(slices.Clone(issues), func(issue engine.Issue) bool { return issue.Check != check }),
			})
		}
	}
	note(now.WarnIssues, before, false)
	note(before, now.WarnIssues, true)
	return found, known
}

func setOf(texts []string) map[string]bool {
	set := make(map[string]bool, len(texts))
	for _, text := range texts {
		set[text] = true
	}
	return set
}

func checksOf(issues []engine.Issue) (checks []string) {
	for _, issue := range issues {
		if !slices.Contains(checks, issue.Check) {
			checks = append(checks, issue.Check)
		}
	}
	return checks
}

// isWhole is false for a refusal and for a reply that was cut off.
func isWhole(attempt engine.Attempt) bool { return attempt.Stop == provider.Complete }

func answerOf(r *result) json.RawMessage {
	if r.Held != nil {
		return *r.Held
	}
	return r.Value
}

func sameJSON(a, b json.RawMessage) bool { return bytes.Equal(a, b) || valueOf(a).Equal(valueOf(b)) }

func valueOf(raw json.RawMessage) jsonval.Value {
	value, _ := jsonval.Parse(string(raw)) // the engine has already accepted it; what is absent is null
	return value
}
