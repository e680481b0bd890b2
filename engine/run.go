package engine

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/gotype"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
)

// Run makes one checked call. The input is any Go value that fits the
// intent's input schema; a json.RawMessage is read as JSON.
func Run[Out any](ctx context.Context, e *Engine, p *Pipeline, input any, opts ...Option) (result Result[Out]) {
	execute(ctx, e, p, input, nil, opts, &result)
	return result
}

// Verify puts a reply obtained elsewhere through the same checks, as a single
// attempt. It calls no model except a judge.
func Verify[Out any](ctx context.Context, e *Engine, p *Pipeline, input any, reply string, opts ...Option) (result Result[Out]) {
	execute(ctx, e, p, input, &reply, opts, &result)
	return result
}

// Preview returns the first request that [Run] would send, and sends nothing.
// With no model configured, it is the request for a model that takes its
// schema in the prompt. An error is an [*Error].
func Preview(ctx context.Context, e *Engine, p *Pipeline, input any, opts ...Option) (Request, error) {
	c := newCall(e, p, opts)
	stop := c.admit(input)
	if stop == nil {
		stop = c.prepare(ctx)
	}
	if stop != nil && errors.Is(stop.cause, ErrNoModel) {
		c.candidates, stop = []*model{{}}, c.render(ctx)
	}
	if stop != nil {
		return Request{}, &Error{Intent: p.Name, Outcome: Failed, Issues: stop.issues, cause: stop.cause}
	}
	first := c.candidates[0]
	return Request{Request: c.answerRequest(first), Provider: first.providerName, Attempt: 1, model: first}, nil
}

// call is the state of one call. Only the calling goroutine touches it.
type call struct {
	options
	engine   *Engine
	pipeline *Pipeline
	started  time.Time
	supplied *answer // the reply given to Verify

	answer reflect.Value // the last answer as the caller's type

	vars       celrules.Vars
	prompt     celrules.Prompt
	candidates []*model
	judging    bool
	judges     []*model

	number   int // of the attempt under way
	coaching coaching
	costUSD  float64
	unpriced bool

	report Report
	last   checked // the last answer that was checked
}

func newCall(e *Engine, p *Pipeline, opts []Option) *call {
	c := &call{engine: e, pipeline: p, started: time.Now()}
	c.observers = slices.Clip(e.config.Observers)
	c.now = c.started
	for _, apply := range opts {
		if apply != nil {
			apply(&c.options)
		}
	}
	c.limits = e.limitsFor(c.limits, p.Limits)
	c.vars.Now = c.now.In(e.config.Timezone)
	c.report = Report{
		Intent: p.Name, Revision: p.Revision, Outcome: Failed, shape: p.OutputShape(),
		Issues: []Issue{}, Attempts: []Attempt{}, Adjustments: []Adjustment{}, Warnings: append([]string{}, p.Warnings...),
	}
	return c
}

// execute fills in the caller's result, where returning one would add two
// copies to the stack of every call that waits for a model.
func execute[Out any](ctx context.Context, e *Engine, p *Pipeline, input any, reply *string, opts []Option, result *Result[Out]) {
	c, value := newCall(e, p, opts), new(Out)
	c.answer = reflect.ValueOf(value).Elem()
	if reply != nil {
		c.supply(*reply)
	}
	c.run(ctx, input)
	result.fill(c, value)
}

func (c *call) supply(reply string) {
	c.supplied = &answer{Reply: provider.Reply{Text: reply, Stop: provider.Complete}, dialect: c.dialect}
	c.limits.Attempts = 1
}

func (c *call) run(ctx context.Context, input any) {
	admitted := c.guard(func() *halt { return c.admit(input) })
	c.guard(func() *halt {
		if ctx = c.observers.call(ctx, c.observed()); !admitted {
			return nil
		}
		limited, cancel := context.WithTimeoutCause(ctx, c.limits.Time-time.Since(c.started), errTimeLimit)
		defer cancel()
		if stop := c.checkGoSide(); stop != nil {
			return stop
		}
		if stop := c.prepare(limited); stop != nil {
			return stop
		}
		if c.pipeline.CacheFor > 0 && c.supplied == nil && !c.noCache {
			return c.throughCache(limited)
		}
		return c.attempts(limited)
	})
	c.finish()
	if len(c.observers) > 0 {
		c.announce(ctx)
	}
}

func (c *call) announce(ctx context.Context) {
	defer func() {
		if panicked := recover(); panicked != nil {
			c.engine.config.Logger.Error("an observer panicked", "intent", c.pipeline.Name, "panic", panicked)
		}
	}()
	c.observers.result(ctx, c.observed(), func(result *Result[json.RawMessage]) { result.fill(c, c.answerJSON()) })
}

func (c *call) answerJSON() *json.RawMessage {
	if raw, untyped := reflect.TypeAssert[*json.RawMessage](c.answer.Addr()); untyped {
		return raw
	}
	return new(json.RawMessage(c.last.value.AppendJSON(nil)))
}

// guard records how steps were cut short, by a halt or by a panic in an app's
// provider, cache, observer or marshaling method.
func (c *call) guard(steps func() *halt) (completed bool) {
	defer func() {
		if panicked := recover(); panicked != nil {
			c.abandon(haltf(FromGuardrail, CheckPanic, "The call ended in a panic: %v. Ask a developer to look into it.", panicked))
		}
	}()
	stop := steps()
	if stop != nil {
		c.abandon(stop)
	}
	return stop == nil
}

func (c *call) abandon(stop *halt) {
	c.report.Outcome, c.report.FromCache = Failed, false
	c.report.cause, c.report.hopeless = stop.cause, stop.hopeless()
	for _, issue := range stop.issues {
		issue.Attempt = c.number
		c.report.Issues = append(c.report.Issues, issue)
	}
}

func (c *call) finish() {
	r := &c.report
	r.Success = r.Outcome == Passed
	if !r.Success {
		r.FailureSummary = summarize(r.Issues)
	}
	r.Adjustments = append(r.Adjustments, c.last.adjustments...)
	r.Warnings = append(r.Warnings, c.last.warnings...)
	if !c.unpriced && (r.ModelCalls > 0 || len(c.candidates) > 0 && c.candidates[0].price != nil) {
		r.CostUSD = new(c.costUSD)
	}
	r.ElapsedMS = time.Since(c.started).Milliseconds()
	c.engine.count(r, c.costUSD)
}

// fill is the one place where a value leaves the engine.
func (r *Result[T]) fill(c *call, value *T) {
	r.Report = c.report
	switch {
	case c.report.Outcome == Passed:
		r.Value = *value
	case c.report.Outcome == Review:
		r.Held = value
	case !c.pipeline.Fallback.IsNull():
		if fallback := new(T); gotype.Decode(c.pipeline.Fallback, fallback) == nil {
			r.Fallback = fallback
		}
	}
}

func (c *call) observed() Call {
	return Call{
		Pipeline: c.pipeline, Now: c.vars.Now, AskedForJudge: c.useJudge,
		Input: registry.Data(c.vars.Input), Context: registry.Data(c.vars.Context),
	}
}

func (c *call) warn(warning string) {
	if !slices.Contains(c.report.Warnings, warning) {
		c.report.Warnings = append(c.report.Warnings, warning)
	}
}

func issuesOf(findings []finding) []Issue {
	issues := make([]Issue, len(findings))
	for i, f := range findings {
		issues[i] = f.Issue
	}
	return issues
}

func anyMeans(findings []finding, kinds ...spec.OnFail) bool {
	return slices.ContainsFunc(findings, func(f finding) bool { return slices.Contains(kinds, f.onFail) })
}
