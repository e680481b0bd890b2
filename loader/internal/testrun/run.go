// Package testrun runs the tests of an intent file, and writes new ones from real calls.
package testrun

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
)

// Case is a test that is ready to run.
type Case struct {
	intentfile.Test
	InputValue, ContextValue jsonval.Value
	Assertions               []*celrules.Assertion // one for each of Expect.That
	OwnTables                []celrules.Table      // nil unless the test gives rows
}

// Scripted reports whether it runs without a model.
func (c *Case) Scripted() bool { return c.Replies != nil || c.Steps != nil }

// Result is what came of a test.
type Result struct {
	Call         engine.Result[json.RawMessage]
	FailedChecks []string // sorted; those that only warn too
	Failures     []Failure
}

// Failure is an expectation that the call did not meet.
type Failure struct {
	Diagnostic       diag.Diagnostic
	Expected, Actual string
}

// run is one test under way.
type run struct {
	Result
	test     *Case
	pipeline *loop.Pipeline
	vars     celrules.Vars

	lock      sync.Mutex // validators run on goroutines of their own
	consulted map[*intentfile.StandIn]bool
}

// Scripted runs a test on its replies. Nothing but p and the test bears on the result.
func Scripted(ctx context.Context, p *loop.Pipeline, test *Case, opts ...engine.Option) Result {
	r := &run{test: test, pipeline: p}
	if !test.Scripted() {
		r.fail(test.Name.Span, "it has no `replies` or `steps`, so it needs a real model", "", "", "run it with `intentd test --live`")
		return r.Result
	}
	script := r.play(ctx, opts)
	if !r.checkScript(script) {
		return r.Result // whatever else differs follows from that
	}
	r.checkCounts()
	r.checkFailed()
	if r.checkOutcome() {
		r.checkOutput()
		r.checkAssertions(ctx, true)
	}
	return r.Result
}

// Live runs a test on the intent's own models and validators.
func Live(ctx context.Context, intent loop.Intent, test *Case, opts ...engine.Option) Result {
	r := &run{test: test, pipeline: intent.Pipeline}
	now, unscripted := test.Now, !test.Scripted()
	if !unscripted {
		now = cmp.Or(now, intentfile.DefaultNow) // its dates were written for that day
	}
	r.call(ctx, intent.Engine, cmp.Or(now, time.Now()), opts)
	if unscripted {
		r.checkCounts()
		r.checkFailed()
	} else if test.outcomeIsScripted() {
		r.checkAnswered()
		return r.Result
	}
	if r.checkOutcome() {
		r.checkOutput()
		r.checkAssertions(ctx, unscripted)
	}
	return r.Result
}

// outcomeIsScripted reports whether the expected outcome rests on mistakes that a real model need not make.
func (c *Case) outcomeIsScripted() bool {
	if c.Steps != nil {
		return c.Expect.Outcome == spec.Failed
	}
	answers, standIns := 0, false
	for _, reply := range c.Replies {
		standIns = standIns || len(reply.Findings) > 0
		if reply.Kind != intentfile.Verdict {
			answers++
		}
	}
	return c.Expect.Outcome == spec.Failed && answers > 0 || c.Expect.Outcome == spec.Held && (answers > 1 || standIns)
}

func (r *run) call(ctx context.Context, e *loop.Engine, now time.Time, opts []engine.Option) {
	all := []engine.Option{
		engine.At(now), engine.WithFacts(r.test.ContextValue), engine.SkipCache(),
		engine.Observe(engine.Observer{OnResult: func(_ context.Context, call engine.Call, _ engine.Result[json.RawMessage]) {
			r.vars = celrules.Vars{Input: hidden.Get(call.Input), Context: hidden.Get(call.Context), Now: call.Now, Steps: hidden.Get(call.StepAnswers)}
		}}),
	}
	if r.test.Judge {
		all = append(all, engine.UseJudge())
	}
	if r.test.OwnTables != nil {
		r.pipeline = &loop.Pipeline{Definition: r.pipeline.Definition}
		r.pipeline.Program, r.pipeline.TablesRevision = r.pipeline.Program.WithTables(r.test.OwnTables), ""
	}
	r.Call = loop.Run[json.RawMessage](ctx, loop.Intent{Pipeline: r.pipeline, Engine: e}, r.test.InputValue, append(all, opts...)...)

	r.FailedChecks = failedChecks(&r.Call.Report)
}

// failedChecks names the checks that failed on any attempt, sorted; those that only warn too.
func failedChecks(report *engine.Report) (names []string) {
	issues := slices.Clone(report.Issues)
	for _, attempt := range report.Attempts {
		issues = append(issues, attempt.WarnIssues...)
	}
	for _, issue := range issues {
		names = append(names, issue.Check)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

const scriptedModel = scripted.Model + "/" + scripted.Model

// play makes the call on an engine of its own.
func (r *run) play(ctx context.Context, opts []engine.Option) *scripted.Provider {
	r.pipeline = r.pipeline.Variant()
	r.pipeline.Models, r.pipeline.EscalateModels, r.pipeline.JudgeModels = []string{scriptedModel}, nil, nil
	r.pipeline.Limits.Time, r.pipeline.Limits.RequestTime = 0, 0 // they would make a busy machine fail the test
	if r.test.Steps != nil {
		r.pipeline.StandIns = r.test.Steps.Value
	}

	replies := make([]scripted.Reply, len(r.test.Replies))
	for i, reply := range r.test.Replies {
		replies[i] = r.scriptedReply(reply)
	}
	script := scripted.New(replies...)
	r.call(ctx, loop.New(loop.Config{
		Providers: func(string) (provider.Provider, error) { return script, nil },
		Prices:    map[string]spec.Price{scriptedModel: {}},
		Registry:  r.standIns(script),
		Logger:    slog.New(slog.DiscardHandler),
	}), cmp.Or(r.test.Now, intentfile.DefaultNow), opts)
	return script
}

func (r *run) scriptedReply(reply intentfile.Reply) scripted.Reply {
	switch reply.Kind {
	case intentfile.Answer, intentfile.Edit:
		return scripted.Answer(r.pipeline.ReplyOf(reply.Answer.Value))
	case intentfile.Refusal:
		return scripted.Refusal(reply.Text)
	case intentfile.CutOff:
		return scripted.CutOff(reply.Text)
	case intentfile.ProviderError:
		return scripted.Error(reply.Text)
	case intentfile.Verdict:
		return scripted.Verdict(reply.Problems...)
	default:
		return scripted.Text(reply.Text)
	}
}

// standIns has each validator say what the latest reply's `findings` list for it.
func (r *run) standIns(script *scripted.Provider) *registry.Registry {
	standIns := registry.New()
	r.consulted = map[*intentfile.StandIn]bool{}
	for _, use := range r.pipeline.Validators {
		name := use.Name.Value
		if _, added := standIns.Lookup(name); added {
			continue
		}
		registry.Add(standIns, name, func(context.Context, json.RawMessage, registry.Call) (messages []string, _ error) {
			r.lock.Lock()
			defer r.lock.Unlock()
			if r.test.Replies == nil {
				return nil, nil
			}
			findings := r.test.Replies[len(script.Requests())-1].Findings
			for i := range findings {
				if standIn := &findings[i]; standIn.Validator.Value == name && !r.consulted[standIn] {
					r.consulted[standIn] = true
					messages = append(messages, standIn.Messages...)
				}
			}
			return messages, nil
		})
	}
	return standIns
}
