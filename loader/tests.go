package loader

import (
	"context"
	"encoding/json"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader/internal/testrun"
)

// Test describes one entry of an intent's `tests`. It comes from [Revision.Tests];
// changing its fields does not change what is run.
type Test struct {
	Name           string
	Scripted       bool            // it has `replies` or `steps`
	Input, Context json.RawMessage // nil if left out
	Now            time.Time       // zero if left out
	Judge          bool

	compiled *testrun.Case
}

// TestResult is what came of a test.
type TestResult struct {
	Name     string
	Passed   bool
	Failures []TestFailure
	Result   engine.Result[json.RawMessage]
	// FailedChecks names the checks that failed on any attempt, `warn` rules included, sorted.
	FailedChecks []string
}

// TestFailure is an expectation that the call did not meet.
type TestFailure struct {
	Diagnostic       Diagnostic
	Expected, Actual string
}

// Tests returns the intent's tests.
func (r *Revision) Tests() (tests []Test) {
	for _, test := range r.unit.Tests {
		tests = append(tests, newTest(test))
	}
	return tests
}

func newTest(test *testrun.Case) Test {
	t := Test{Name: test.Name.Value, Scripted: test.Scripted(), Now: test.Now, Judge: test.Judge, compiled: test}
	if !test.InputValue.IsNull() {
		t.Input = test.InputValue.AppendJSON(nil)
	}
	if !test.ContextValue.IsNull() {
		t.Context = test.ContextValue.AppendJSON(nil)
	}
	return t
}

// RunTest runs a test on its scripted replies. It calls no model and no Go
// validator and ignores the catalog's settings, so it gives the same result on
// any day and machine.
func (r *Revision) RunTest(ctx context.Context, t Test, opts ...engine.Option) TestResult {
	return r.testResult(t, testrun.Scripted(ctx, r.unit.Pipeline, t.compiled, opts...))
}

// RunLive runs a test on the real model and validators, without the cache.
//
// A scripted test is held only to what does not depend on its script: the
// outcome, `output`, and each `that` which does not read `result`. If its
// outcome comes from scripted mistakes, any checked answer will do.
func (r *Revision) RunLive(ctx context.Context, t Test, opts ...engine.Option) TestResult {
	return r.testResult(t, testrun.Live(ctx, loop.Of(r), t.compiled, opts...))
}

func (r *Revision) testResult(t Test, ran testrun.Result) TestResult {
	result := TestResult{Name: t.Name, Passed: len(ran.Failures) == 0, Result: ran.Call, FailedChecks: ran.FailedChecks}
	for _, failure := range ran.Failures {
		result.Failures = append(result.Failures, TestFailure{r.unit.ShowOne(failure.Diagnostic), failure.Expected, failure.Actual})
	}
	return result
}

// FormatTest writes a call, as an observer's OnResult sees it, as a scripted
// test: one YAML list item, indented by two spaces, to go under `tests:`. It
// holds the call's input and context, and the rows that it needs of the tables.
// FormatTest fails if no script leads to the same ending, as for a call that ran out of time.
func (r *Revision) FormatTest(name string, call engine.Call, result engine.Result[json.RawMessage]) ([]byte, error) {
	item, err := testrun.Format(r.unit.Pipeline, r.unit.Schemas.Tables, name, call, result)
	for _, test := range r.unit.Tests {
		if err != nil && test.OwnTables != nil && result.TablesRevision == "" { // the call was that of a test with rows of its own
			item, err = testrun.Format(r.unit.Pipeline, test.OwnTables, name, call, result)
		}
	}
	return item, err
}
