package replay

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/engine/calllog"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/spec"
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

// compare goes through a call's replies as the attempt loop would today, and
// returns nil if it ends as it did. Whatever a replay cannot run again, such
// as the judge, is taken to say what it said then.
func compare(ctx context.Context, entry *calllog.Entry, revision *loader.Revision) *difference {
	then := &entry.Result
	c := rechecker{entry: entry, revision: revision}
	for i, attempt := range then.Attempts {
		standing := slices.ContainsFunc(attempt.Issues, c.stands)
		if i == len(then.Attempts)-1 && then.Outcome != engine.Failed {
			return c.compareAccepted(ctx, attempt, standing)
		}
		// The log has the dialect of the last reply only, and another model's may differ.
		if !isWhole(attempt) || attempt.Provider != then.Provider || attempt.Model != then.Model {
			continue
		}
		if found, ends := c.compareRejected(ctx, attempt, standing); ends {
			return found
		}
	}
	return nil
}

// isWhole is false for a refusal and for a reply that was cut off.
func isWhole(attempt engine.Attempt) bool {
	return !slices.ContainsFunc(attempt.Issues, func(issue engine.Issue) bool { return issue.Source == engine.FromProvider })
}

type rechecker struct {
	entry    *calllog.Entry
	revision *loader.Revision
	retried  []string // the retry_then_review rules that have had their retry
}

// stands reports whether an issue came from a check that a replay cannot run.
func (c *rechecker) stands(issue engine.Issue) bool {
	switch issue.Source {
	case engine.FromVerification:
		return issue.Check == engine.CheckGoType
	case engine.FromValidator:
		return issue.Check == engine.CheckCaller || slices.Contains(c.entry.Validators, issue.Check)
	}
	return true
}

func (c *rechecker) recheck(ctx context.Context, reply string) result {
	return c.revision.Recheck(ctx, c.entry.Input, reply,
		engine.WithFacts(c.entry.Context), engine.At(c.entry.Time), engine.WrittenFor(c.entry.Dialect))
}

// compareAccepted takes the reply with which a call passed or was held.
func (c *rechecker) compareAccepted(ctx context.Context, attempt engine.Attempt, standing bool) *difference {
	then, now := &c.entry.Result, c.recheck(ctx, attempt.RawOutput)
	found := &difference{kind: OtherOutcome, outcome: now.Outcome, reply: attempt.RawOutput, value: answerOf(&now), issues: now.Issues}
	if standing && now.Success {
		found.outcome = engine.Review
	}
	switch {
	case found.outcome == then.Outcome && sameJSON(found.value, answerOf(then)):
		return nil
	case found.outcome == then.Outcome:
		found.kind, found.issues = OtherValue, nil
	case now.Success:
		found.issues, found.relaxed = attempt.Issues, true
	}
	return found
}

// compareRejected takes a reply that was not accepted, and reports whether the call would now end on it.
func (c *rechecker) compareRejected(ctx context.Context, attempt engine.Attempt, standing bool) (_ *difference, ends bool) {
	then := &c.entry.Result
	now := c.recheck(ctx, attempt.RawOutput)
	stopped := slices.ContainsFunc(now.Issues, func(issue engine.Issue) bool { return issue.OnFail == spec.Stop })
	switch {
	case stopped && then.Outcome == engine.Failed:
		return nil, true
	case stopped:
		return &difference{kind: OtherOutcome, outcome: engine.Failed, reply: attempt.RawOutput, issues: now.Issues}, true
	case standing, now.Outcome == engine.Failed:
		return nil, false
	case now.Outcome == engine.Review && !c.wasLastChance(attempt) && c.getsRetry(now.Issues):
		return nil, false
	}
	found := &difference{kind: OtherOutcome, outcome: now.Outcome, reply: attempt.RawOutput, value: answerOf(&now), issues: attempt.Issues, relaxed: true}
	if now.Outcome == then.Outcome {
		found.kind = EarlierReply
	} else if now.Outcome == engine.Review && then.Success {
		found.issues, found.relaxed = now.Issues, false
	}
	return found, true
}

// wasLastChance reports whether a call ended on that attempt, and not in the midst of a later one.
func (c *rechecker) wasLastChance(attempt engine.Attempt) bool {
	issues := c.entry.Result.Issues
	return attempt.Number == len(c.entry.Result.Attempts) && (len(issues) == 0 || issues[len(issues)-1].Attempt <= attempt.Number)
}

// getsRetry reports whether an answer was held only because a recheck has no
// second attempt to give to a rule that means retry_then_review.
func (c *rechecker) getsRetry(issues []engine.Issue) (retry bool) {
	spent := c.retried
	for _, issue := range issues {
		if issue.OnFail == spec.RetryThenReview && !slices.Contains(spent, issue.Check) {
			retry, c.retried = true, append(c.retried, issue.Check)
		}
	}
	return retry
}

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
