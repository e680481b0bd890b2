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
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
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
}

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
	pipeline *engine.Pipeline
	vars     celrules.Vars

	lock      sync.Mutex // validators run on goroutines of their own
	consulted map[*intentfile.StandIn]bool
}

// Scripted runs a test on its replies. Nothing but p and the test bears on the result.
func Scripted(ctx context.Context, p *engine.Pipeline, test *Case, opts ...engine.Option) Result {
	r := &run{test: test, pipeline: p}
	if test.Replies == nil {
		r.fail(test.Name.Span, "it has no `replies`, so it needs a real model", "", "", "run it with `intentd test --live`")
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

// Live runs a test on e's models and validators.
func Live(ctx context.Context, e *engine.Engine, p *engine.Pipeline, test *Case, opts ...engine.Option) Result {
	r := &run{test: test, pipeline: p}
	now, unscripted := test.Now, test.Replies == nil
	if !unscripted {
		now = cmp.Or(now, intentfile.DefaultNow) // its dates were written for that day
	}
	r.call(ctx, e, cmp.Or(now, time.Now()), opts)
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
	answers, standIns := 0, false
	for _, reply := range c.Replies {
		standIns = standIns || len(reply.Findings) > 0
		if reply.Kind != intentfile.Verdict {
			answers++
		}
	}
	return c.Expect.Outcome == spec.Failed && answers > 0 || c.Expect.Outcome == spec.Held && (answers > 1 || standIns)
}

func (r *run) call(ctx context.Context, e *engine.Engine, now time.Time, opts []engine.Option) {
	all := []engine.Option{
		engine.At(now), engine.WithFacts(r.test.ContextValue), engine.SkipCache(),
		engine.Observe(engine.Observer{OnResult: func(_ context.Context, call engine.Call, _ engine.Result[json.RawMessage]) {
			r.vars = celrules.Vars{Input: jsonval.Value(call.Input), Context: jsonval.Value(call.Context), Now: call.Now}
		}}),
	}
	if r.test.Judge {
		all = append(all, engine.UseJudge())
	}
	r.Call = engine.Run[json.RawMessage](ctx, e, r.pipeline, r.test.InputValue, append(all, opts...)...)

	for _, attempt := range r.Call.Attempts {
		r.FailedChecks = append(r.FailedChecks, attempt.Warned...)
	}
	for _, issue := range r.Call.Issues {
		r.FailedChecks = append(r.FailedChecks, issue.Check)
	}
	slices.Sort(r.FailedChecks)
	r.FailedChecks = slices.Compact(r.FailedChecks)
}

const scriptedModel = scripted.Model + "/" + scripted.Model

// play makes the call on an engine of its own.
func (r *run) play(ctx context.Context, opts []engine.Option) *scripted.Provider {
	r.pipeline = Variant(r.pipeline)
	r.pipeline.Models, r.pipeline.JudgeModels = []string{scriptedModel}, nil
	r.pipeline.Limits.Time, r.pipeline.Limits.RequestTime = 0, 0 // they would make a busy machine fail the test

	replies := make([]scripted.Reply, len(r.test.Replies))
	for i, reply := range r.test.Replies {
		replies[i] = r.scriptedReply(reply)
	}
	script := scripted.New(replies...)
	r.call(ctx, engine.New(engine.Config{
		Providers: func(string) (provider.Provider, error) { return script, nil },
		Prices:    map[string]spec.Price{scriptedModel: {}},
		Registry:  r.standIns(script),
		Logger:    slog.New(slog.DiscardHandler),
	}), cmp.Or(r.test.Now, intentfile.DefaultNow), opts)
	return script
}

func (r *run) scriptedReply(reply intentfile.Reply) scripted.Reply {
	switch reply.Kind {
	case intentfile.Answer:
		answer := reply.Answer.Value
		if r.pipeline.IsText() && answer.Kind() == jsonval.String {
			return scripted.Answer(answer.Text())
		}
		return scripted.Answer(answer.String())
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

// Variant returns a copy of p that may be changed. It is switched on, since
// an intent that is switched off must still be able to pass its tests.
func Variant(p *engine.Pipeline) *engine.Pipeline {
	variant := &engine.Pipeline{Definition: p.Definition}
	variant.Disabled = false
	return variant
}
