package testrun

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/lazy"
	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/spec"
)

func (r *run) fail(span diag.Span, problem, expected, actual, help string) {
	d := diag.Errorf(span, "the test `%s` fails: %s", r.test.Name.Value, problem).WithHelp("%s", help)
	r.Failures = append(r.Failures, Failure{d, expected, actual})
}

// differs reports an expectation under a key of `expect`.
func (r *run) differs(key, what, expected, actual string) {
	r.fail(cmp.Or(r.test.Expect.Spans[key], r.test.Name.Span), fmt.Sprintf("expected %s %s, got %s", what, expected, actual), expected, actual, r.story())
}

// story tells what the checks found, which is what explains most surprises.
func (r *run) story() string {
	const most = 5
	var lines []string
	for _, issue := range r.Call.Issues[:min(most, len(r.Call.Issues))] {
		line := fmt.Sprintf("failed `%s`: %s", issue.Check, issue.Message)
		if issue.Attempt == 0 {
			lines = append(lines, "the call "+line)
		} else {
			lines = append(lines, fmt.Sprintf("attempt %d %s", issue.Attempt, line))
		}
	}
	if rest := len(r.Call.Issues) - most; rest > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", rest))
	}
	return cmp.Or(strings.Join(lines, "\n"), "the first answer passed every check")
}

func (r *run) checkScript(script *scripted.Provider) bool {
	replies, asked := r.test.Replies, len(script.Requests())
	if err := script.Err(); err != nil {
		span := r.test.Name.Span
		if asked < len(replies) && !r.lastAskFailed() {
			span = replies[asked].Span // the first that went unused
		} else if len(replies) > 0 {
			span = replies[min(asked, len(replies))-1].Span
		}
		all := r.Call.Issues
		if r.lastAskFailed() {
			r.Call.Issues = all[:len(all)-1] // it only repeats err
		}
		r.fail(span, r.whyAskedAgain()+err.Error(), modelCalls(len(replies)), modelCalls(asked), r.story())
		r.Call.Issues = all
		return false
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	for _, reply := range replies {
		for i, standIn := range reply.Findings {
			if !r.consulted[&reply.Findings[i]] {
				r.fail(standIn.Validator.Span, fmt.Sprintf("the findings of `%s` went unused, because this reply never reached the validators", standIn.Validator.Value),
					"the validator runs", "it does not run", r.story())
			}
		}
	}
	return true
}

// whyAskedAgain names the checks that sent an answer back, if the script had no reply for that.
func (r *run) whyAskedAgain() string {
	attempts := r.Call.Attempts
	if !r.lastAskFailed() || len(attempts) == 0 || r.Call.Unfinished != nil {
		return ""
	}
	var checks []string
	for _, issue := range attempts[len(attempts)-1].Issues {
		checks = append(checks, "`"+issue.Check+"`")
	}
	return fmt.Sprintf("answer %d was sent back by %s, so ", len(attempts), strings.Join(slices.Compact(checks), " and "))
}

// lastAskFailed reports whether the script had no fitting reply for the last model call.
func (r *run) lastAskFailed() bool { return r.Call.Ending == engine.EndProviderRejected }

func modelCalls(n int) string {
	if n == 1 {
		return "1 model call"
	}
	return fmt.Sprintf("%d model calls", n)
}

func (r *run) checkOutcome() bool {
	expected := cmp.Or(r.test.Expect.Outcome, spec.Passed)
	if r.Call.Outcome != expected {
		r.differs("outcome", "the outcome", string(expected), string(r.Call.Outcome))
		if _, written := r.test.Expect.Spans["outcome"]; !written {
			r.Failures[len(r.Failures)-1].Diagnostic.Help += fmt.Sprintf("\nif that is meant, write `outcome: %s` under `expect`", r.Call.Outcome)
		}
	}
	return r.Call.Outcome == expected
}

// checkAnswered asks only that the call got as far as a checked answer.
func (r *run) checkAnswered() {
	if len(r.Call.Attempts) == 0 {
		r.fail(r.test.Name.Span, "the model gave no answer to check", "an answer", "none", r.story())
	}
}

func (r *run) checkCounts() {
	if expected := r.test.Expect.Attempts; expected != nil && *expected != len(r.Call.Attempts) {
		r.differs("attempts", "the number of attempts to be", strconv.Itoa(*expected), strconv.Itoa(len(r.Call.Attempts)))
	}
	if expected := r.test.Expect.ModelCalls; expected != nil && *expected != r.Call.ModelCalls {
		r.differs("model_calls", "the number of model calls to be", strconv.Itoa(*expected), strconv.Itoa(r.Call.ModelCalls))
	}
}

func (r *run) checkFailed() {
	if r.test.Expect.Failed == nil {
		return
	}
	var expected []string
	for _, name := range r.test.Expect.Failed {
		expected = append(expected, name.Value)
	}
	slices.Sort(expected)
	if expected = slices.Compact(expected); !slices.Equal(expected, r.FailedChecks) {
		r.differs("failed", "the failed checks", "["+strings.Join(expected, ", ")+"]", "["+strings.Join(r.FailedChecks, ", ")+"]")
	}
}

// outputOf returns the value that a call offers: checked, held or the fallback.
func outputOf(result engine.Result[json.RawMessage]) jsonval.Value {
	raw := cmp.Or(result.Held, result.Fallback, &result.Value)
	value, _ := jsonval.Parse(string(*raw)) // null if there is none
	return value
}

func (r *run) checkOutput() {
	if expected := r.test.Expect.Output; expected != nil {
		r.match("", expected.Value, outputOf(r.Call))
	}
}

// match holds actual to the fields that expected gives, at any depth.
func (r *run) match(pointer string, expected, actual jsonval.Value) {
	switch {
	case expected.Kind() == jsonval.Object && actual.Kind() == jsonval.Object:
		for _, member := range expected.Members() {
			r.match(jsonval.Join(pointer, member.Name), member.Value, actual.Get(member.Name))
		}
	case expected.Kind() == jsonval.Array && actual.Kind() == jsonval.Array && len(expected.Items()) == len(actual.Items()):
		for i, item := range expected.Items() {
			r.match(jsonval.Join(pointer, strconv.Itoa(i)), item, actual.Items()[i])
		}
	case expected.Equal(actual):
	case pointer == "" && r.pipeline.IsText() && expected.Kind() == jsonval.String && strings.TrimSpace(expected.Text()) == actual.Text():
		// A YAML block ends in a line break, and a text answer is trimmed.
	default:
		_, span := r.test.Expect.Output.Locate(pointer)
		r.fail(span, fmt.Sprintf("expected `%s` to be %s, got %s", jsonval.Dotted("/output"+pointer), expected.Brief(), actual.Brief()),
			expected.String(), actual.String(), "")
	}
}

var readsResult = lazy.Regexp(`(^|[^.\w])result\b`)

// checkAssertions leaves out those on `result` unless told otherwise.
func (r *run) checkAssertions(ctx context.Context, onResult bool) {
	if len(r.test.Assertions) == 0 {
		return
	}
	encoded, _ := r.Call.MarshalJSON() // it holds only JSON
	result, _ := jsonval.Parse(string(encoded))
	output := outputOf(r.Call)
	for i, assertion := range r.test.Assertions {
		written := r.test.Expect.That[i]
		if !onResult && readsResult().MatchString(written.Value) {
			continue
		}
		expression := "`" + strings.Join(strings.Fields(written.Value), " ") + "`"
		switch holds, err := assertion.Holds(ctx, r.vars, output, result); {
		case err != nil:
			r.fail(written.Span, expression+" cannot be worked out", "true", err.Error(), err.Error())
		case !holds:
			r.fail(written.Span, expression+" is not true", "true", "false", "the output is "+output.Brief())
		}
	}
}
