package testrun

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/parse"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

// Format writes a call as a test of p, with the rows that it needs of tables. It runs the test first, and fails rather
// than write one that ends otherwise than the call did.
func Format(p *loop.Pipeline, tables []celrules.Table, name string, call engine.Call, result loop.Result) ([]byte, error) {
	test := &Case{InputValue: hidden.Get(call.Input), ContextValue: hidden.Get(call.Context), OwnTables: slices.Clone(tables)}
	test.Name.Value = name
	if result.Ending == engine.EndBadInput && (!readsBack(test.InputValue, p.InputShape()) || !readsBack(test.ContextValue, p.ContextShape())) {
		return nil, errors.New("the call cannot be kept as a test: it was given a number or boolean in place of text, and in a file that is read as text")
	}
	metJudge := result.Ending == engine.EndUnjudged || slices.ContainsFunc(result.Attempts, func(a engine.Attempt) bool { return a.Judged })
	test.Judge = metJudge && p.JudgeMode != spec.Always && p.JudgeMode != spec.Never
	recorded := recording{p, result, test.Judge || p.JudgeMode == spec.Always}

	// Tests run in UTC. Where that is another day, the second clock keeps `today`.
	_, offset := call.Now.Zone()
	exact := call.Now.UTC()
	for _, now := range []time.Time{exact.Truncate(time.Second), exact, exact.Add(time.Duration(offset) * time.Second)} {
		if test.Now = now; p.Steps == nil {
			test.Replies = recorded.replies()
		} else {
			test.Steps = &intentfile.Data{Value: jsonval.NewObject(slices.DeleteFunc(slices.Clone(hidden.Get(call.StepAnswers).Members()), isSkipped)...)}
		}
		if rerun, ok := recorded.reproduce(test); ok {
			bringRows(p, test, rerun)
			return encode(test, rerun)
		}
	}
	return nil, fmt.Errorf("the call cannot be kept as a test: no script leads this file to the same ending, `%s`. "+
		"A test cannot script a time limit, a setting of the service, a step's own checks or a check in the caller's code", result.Ending)
}

func isSkipped(step jsonval.Member) bool { return step.Value.IsNull() }

// readsBack reports whether a file that spells a value gives that value.
func readsBack(value jsonval.Value, shape *schema.Shape) bool {
	written, err := yaml.Marshal(node(value))
	read, _ := parse.Data("test.yaml", written, shape)
	return err == nil && read.Equal(value)
}

// recording is a finished call.
type recording struct {
	pipeline *loop.Pipeline
	result   loop.Result
	judging  bool // in the test
}

func (c recording) reproduce(test *Case) (Result, bool) {
	const mostRepeats = 20
	for range mostRepeats {
		r := &run{test: test, pipeline: c.pipeline}
		if r.play(context.Background(), nil).Err() == nil {
			return r.Result, sameEnding(r.Call.Ending, c.result.Ending) && outputOf(r.Call).Equal(outputOf(c.result))
		}
		if ending := c.result.Ending; !r.lastAskFailed() || ending != engine.EndChecksFailed && ending != engine.EndReview {
			break
		}
		// The call had fewer attempts than the file allows, as when a reply is only verified.
		test.Replies = append(test.Replies, c.attempt(c.result.Attempts[len(c.result.Attempts)-1])...)
	}
	return Result{}, false
}

// sameEnding overlooks what a script cannot tell apart: why a model gave no
// reply, and whether an answer that failed its checks could have had a retry.
func sameEnding(a, b engine.Ending) bool {
	among := func(endings ...engine.Ending) bool { return slices.Contains(endings, a) && slices.Contains(endings, b) }
	return a == b || among(engine.EndProviderDown, engine.EndProviderRejected, engine.EndProviderSetup) || among(engine.EndChecksFailed, engine.EndStopped)
}

func (c recording) replies() []intentfile.Reply {
	replies := []intentfile.Reply{}
	for _, attempt := range c.result.Attempts {
		replies = append(replies, c.attempt(attempt)...)
	}
	if unfinished := c.result.Unfinished; unfinished != nil {
		replies = append(replies, c.answer(*unfinished))
	}
	switch ending := c.result.Ending; {
	case sameEnding(ending, engine.EndProviderDown): // the provider's own words stay out of the file: they can name hosts and accounts
		replies = append(replies, intentfile.Reply{Kind: intentfile.ProviderError, Text: "The model gave no answer."})
	case ending == engine.EndUnjudged:
		unreadable := intentfile.Reply{Kind: intentfile.RawText, Text: "No verdict."}
		replies = append(replies, unreadable, unreadable)
	}
	return replies
}

// attempt returns the model calls of one attempt.
func (c recording) attempt(attempt engine.Attempt) []intentfile.Reply {
	verdict := intentfile.Reply{Kind: intentfile.Verdict}
	for _, issue := range attempt.Issues {
		if issue.Source == engine.FromJudge {
			verdict.Problems = append(verdict.Problems, issue.Message)
		}
	}
	accepted := attempt.Number == len(c.result.Attempts) && c.result.Outcome != engine.Failed
	if c.judging && (accepted || attempt.Judged) {
		return []intentfile.Reply{c.answer(attempt), verdict}
	}
	return []intentfile.Reply{c.answer(attempt)}
}

// answer returns an attempt's reply, with what the app's validators said of it.
func (c recording) answer(attempt engine.Attempt) intentfile.Reply {
	scripted := intentfile.Reply{Kind: intentfile.Answer, Answer: intentfile.Data{Value: hidden.Get(attempt.Answer)}}
	switch {
	case attempt.Stop == provider.Refused:
		return intentfile.Reply{Kind: intentfile.Refusal, Text: "The model refused."}
	case attempt.Stop != provider.Complete:
		return intentfile.Reply{Kind: intentfile.CutOff, Text: attempt.RawOutput}
	case c.pipeline.IsText() || scripted.Answer.Value.IsNull():
		scripted = intentfile.Reply{Kind: intentfile.RawText, Text: attempt.RawOutput}
	}
	for _, issue := range slices.Concat(attempt.Issues, attempt.WarnIssues) {
		if slices.ContainsFunc(c.pipeline.Validators, func(v intentfile.Validator) bool { return v.Name.Value == issue.Check }) {
			scripted.Findings = withFinding(scripted.Findings, issue)
		}
	}
	return scripted
}

func withFinding(findings []intentfile.StandIn, issue engine.Issue) []intentfile.StandIn {
	i := slices.IndexFunc(findings, func(s intentfile.StandIn) bool { return s.Validator.Value == issue.Check })
	if i < 0 {
		i, findings = len(findings), append(findings, intentfile.StandIn{Validator: intentfile.Text{Value: issue.Check}})
	}
	findings[i].Messages = append(findings[i].Messages, issue.Message)
	return findings
}
