package testrun

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/projection"
	"github.com/intentd/intentd/internal/reply"
	"github.com/intentd/intentd/spec"
)

// Format writes a call as a test. It runs the test first, and fails rather
// than write one that ends otherwise than the call did.
func Format(name string, call engine.Call, result engine.Result[json.RawMessage]) ([]byte, error) {
	p := call.Pipeline
	if p == nil || p.Program == nil {
		return nil, errors.New("the call cannot be kept as a test, because its intent did not load")
	}
	test := &Case{InputValue: jsonval.Value(call.Input), ContextValue: jsonval.Value(call.Context)}
	test.Name.Value = name
	judged := result.Judged || slices.ContainsFunc(result.Issues, func(issue engine.Issue) bool { return issue.Source == engine.FromJudge })
	test.Judge = judged && p.JudgeMode != spec.Always && p.JudgeMode != spec.Never
	recorded := recording{p, result, test.Judge || p.JudgeMode == spec.Always}

	// Tests run in UTC. Where that is another day, the second clock keeps `today`.
	_, offset := call.Now.Zone()
	exact := call.Now.UTC()
	for _, now := range []time.Time{exact.Truncate(time.Second), exact, exact.Add(time.Duration(offset) * time.Second)} {
		test.Now, test.Replies = now, recorded.replies()
		if rerun, ok := recorded.reproduce(test); ok {
			return encode(test, rerun)
		}
	}
	return nil, fmt.Errorf("the call cannot be kept as a test: its outcome, %s, came from something that a test cannot script, "+
		"such as a time limit, a setting of the service or a check in the caller's code", result.Outcome)
}

// recording is a finished call.
type recording struct {
	pipeline *engine.Pipeline
	result   engine.Result[json.RawMessage]
	judging  bool // in the test
}

func (c recording) reproduce(test *Case) (Result, bool) {
	const mostRepeats = 20
	for range mostRepeats {
		r := &run{test: test, pipeline: c.pipeline}
		if r.play(context.Background(), nil).Err() == nil {
			return r.Result, r.Call.Outcome == c.result.Outcome && outputOf(r.Call).Equal(outputOf(c.result))
		}
		if !r.lastAskFailed() || c.result.Success || len(c.result.Attempts) == 0 {
			break
		}
		// The call had fewer attempts than the file allows, as when a reply is only verified.
		test.Replies = append(test.Replies, c.attempt(c.result.Attempts[len(c.result.Attempts)-1])...)
	}
	return Result{}, false
}

func (c recording) replies() []intentfile.Reply {
	replies := []intentfile.Reply{}
	for _, attempt := range c.result.Attempts {
		replies = append(replies, c.attempt(attempt)...)
	}
	if len(c.result.Issues) == 0 {
		return replies
	}
	switch last := c.result.Issues[len(c.result.Issues)-1]; {
	case last.Attempt <= len(c.result.Attempts):
	case last.Check == engine.CheckProvider:
		// The provider's own words stay out of the file: they can name hosts and accounts.
		replies = append(replies, intentfile.Reply{Kind: intentfile.ProviderError, Text: "The model gave no answer."})
	case last.Check == engine.CheckJudge:
		unreadable := intentfile.Reply{Kind: intentfile.RawText, Text: "No verdict."}
		replies = append(replies, c.answer(c.result.RawOutput), unreadable, unreadable)
	}
	return replies
}

// attempt returns the model calls of one attempt.
func (c recording) attempt(attempt engine.Attempt) []intentfile.Reply {
	answer, verdict := c.answer(attempt.RawOutput), intentfile.Reply{Kind: intentfile.Verdict}
	for _, issue := range attempt.Issues {
		switch {
		case issue.Check == engine.CheckRefusal:
			answer = intentfile.Reply{Kind: intentfile.Refusal, Text: "The model refused."}
		case issue.Check == engine.CheckCutOff:
			answer = intentfile.Reply{Kind: intentfile.CutOff, Text: attempt.RawOutput}
		case issue.Source == engine.FromJudge:
			verdict.Problems = append(verdict.Problems, issue.Message)
		case slices.ContainsFunc(c.pipeline.Validators, func(v intentfile.Validator) bool { return v.Name.Value == issue.Check }):
			answer.Findings = withFinding(answer.Findings, issue)
		}
	}
	final := attempt.Number == len(c.result.Attempts) && c.result.Outcome != engine.Failed
	if c.judging && (final || len(verdict.Problems) > 0) {
		return []intentfile.Reply{answer, verdict}
	}
	return []intentfile.Reply{answer}
}

func withFinding(findings []intentfile.StandIn, issue engine.Issue) []intentfile.StandIn {
	i := slices.IndexFunc(findings, func(s intentfile.StandIn) bool { return s.Validator.Value == issue.Check })
	if i < 0 {
		i, findings = len(findings), append(findings, intentfile.StandIn{Validator: intentfile.Text{Value: issue.Check}})
	}
	findings[i].Messages = append(findings[i].Messages, issue.Message)
	return findings
}

// answer writes a reply as the schema has it, whichever dialect the model answered in.
func (c recording) answer(raw string) intentfile.Reply {
	if !c.pipeline.IsText() {
		projected := projection.New(c.pipeline.Output, string(c.result.Dialect))
		if value, _, problem := reply.Read(raw, projected.Want()); problem == nil && !value.IsNull() {
			if value, _ = projected.Undo(value); !value.IsNull() {
				return intentfile.Reply{Kind: intentfile.Answer, Answer: intentfile.Data{Value: value}}
			}
		}
	}
	return intentfile.Reply{Kind: intentfile.RawText, Text: raw}
}
