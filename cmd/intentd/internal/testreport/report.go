// Package testreport runs the tests of intents, scripted or on real models, and sums them up.
package testreport

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
)

// Suite is the tests of one intent.
type Suite struct {
	Intent string `json:"intent"`
	// Problems say why the intent does not compile. Then it has no cases.
	Problems loader.Diagnostics `json:"problems"`
	Cases    []*Case            `json:"tests"`
	// NeverFailed lists the checks that no scripted test has seen fail.
	NeverFailed []string `json:"never_failed"`
}

// Case is one test on one model, with all its runs. One with no runs was skipped.
type Case struct {
	Name  string `json:"name"`
	Model string `json:"model,omitempty"`
	Runs  []Run  `json:"runs"`
}

// Run is one run of a test.
type Run struct {
	Passed   bool          `json:"passed"`
	Failures []Failure     `json:"failures"`
	Report   engine.Report `json:"call"`
}

// Failure is an expectation that did not hold.
type Failure struct {
	loader.Diagnostic
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
}

// Explanation returns the place of the failure, with expected against actual.
func (f Failure) Explanation() string {
	if f.Expected == "" && f.Actual == "" {
		return f.Detail()
	}
	return f.Detail() + "\n  expected: " + f.Expected + "\n  actual:   " + strings.ReplaceAll(f.Actual, "\n", "\n            ")
}

// FirstFailure returns the first run that failed, or nil.
func (c *Case) FirstFailure() *Run {
	if i := slices.IndexFunc(c.Runs, func(r Run) bool { return !r.Passed }); i >= 0 {
		return &c.Runs[i]
	}
	return nil
}

func runOf(result loader.TestResult) Run {
	run := Run{Passed: result.Passed, Report: result.Result.Report}
	for _, f := range result.Failures {
		run.Failures = append(run.Failures, Failure{f.Diagnostic, f.Expected, f.Actual})
	}
	return run
}

// Scripted runs the tests that have replies, and skips the others.
func Scripted(ctx context.Context, revision *loader.Revision) Suite {
	suite := Suite{Intent: revision.Name(), NeverFailed: revision.Checks()}
	for _, test := range revision.Tests() {
		c := &Case{Name: test.Name}
		if test.Scripted {
			result := revision.RunTest(ctx, test)
			c.Runs = []Run{runOf(result)}
			suite.NeverFailed = slices.DeleteFunc(suite.NeverFailed, func(check string) bool { return slices.Contains(result.FailedChecks, check) })
		}
		suite.Cases = append(suite.Cases, c)
	}
	return suite
}

// LiveOptions say how to run tests on real models.
type LiveOptions struct {
	Models      []string // to compare; none means the intent's own
	Repeat      int
	Concurrency int
}

// Live runs every test on each model. It stops with an error at the first
// call that shows a mistake in the set-up, such as a missing key.
func Live(ctx context.Context, revision *loader.Revision, options LiveOptions) (Suite, error) {
	models := options.Models
	if len(models) == 0 {
		models = []string{""}
	}
	suite := Suite{Intent: revision.Name()}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(options.Concurrency)
	for _, test := range revision.Tests() {
		for _, model := range models {
			c := &Case{Name: test.Name, Model: model, Runs: make([]Run, options.Repeat)}
			suite.Cases = append(suite.Cases, c)
			var callOptions []engine.Option
			if model != "" {
				callOptions = append(callOptions, engine.WithModels(model))
			}
			for i := range c.Runs {
				group.Go(func() error {
					c.Runs[i] = runOf(revision.RunLive(groupCtx, test, callOptions...))
					if c.Runs[i].Report.Ending.Hopeless() {
						return c.Runs[i].Report.Err()
					}
					return ctx.Err()
				})
			}
		}
	}
	return suite, group.Wait()
}
