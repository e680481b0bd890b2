package loop

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

// Step is another intent that a pipeline runs in place of asking a model.
type Step struct {
	Name        string
	Pipeline    *Pipeline // as it was when this one was compiled
	Each        bool
	Concurrency int

	validators []string // that a replay has taken out of Pipeline
}

// Linker returns what serves a step now, and what to tell of how its call went, which may be nil.
type Linker func(step *Step) (Intent, func(*engine.Report))

// stepCall is one finished call of a step.
type stepCall struct {
	result  Result
	history *history
}

var errStepFailed = errors.New("a step failed")

// runSteps stands in for a model. Its reply is the steps' answers, from which the fields of the output are then worked out.
func (c *call) runSteps(ctx context.Context) (got asked, stop *halt) {
	c.whole = c.whole.narrowed(c)
	if stop := c.planEarly(ctx); stop != nil {
		return got, stop
	}
	var answers jsonval.Builder
	for i := range c.pipeline.Steps {
		c.vars.Steps = answers.Value()
		answer, stop := c.runStep(ctx, i, &got)
		if stop != nil {
			return got, stop
		}
		answers = answers.With(c.pipeline.Steps[i].Name, answer)
	}
	c.vars.Steps, got.reply = answers.Value(), &modelReply{Reply: provider.Reply{Stop: provider.Complete}}
	if c.supplied != nil {
		got.standing = append(got.standing, c.supplied[0].standing...)
	}
	return got, nil
}

// planEarly finds what is wrong with the steps that need no other's answer, before any is paid for.
func (c *call) planEarly(ctx context.Context) *halt {
	for i := 1; i < len(c.pipeline.Steps); i++ {
		if !c.pipeline.Program.StepWaits(i) {
			if _, stop := c.plan(ctx, i); stop != nil {
				return stop
			}
		}
	}
	return nil
}

func (c *call) plan(ctx context.Context, i int) ([]celrules.StepCall, *halt) {
	calls, err := c.pipeline.Program.StepCalls(ctx, c.vars, i, mostItems)
	if err == nil {
		return calls, nil
	} else if stop := c.interrupted(ctx); stop != nil {
		return nil, stop
	}
	ending := c.badInputOf(i)
	if errors.Is(err, celrules.ErrTooMany) {
		ending = engine.EndOverLimit
	}
	return nil, haltf(ending, engine.FromGuardrail, engine.CheckStep, "The step `%s` cannot run: %v.", c.pipeline.Steps[i].Name, err)
}

// badInputOf blames the caller only for a step whose input no model had a part in.
func (c *call) badInputOf(step int) engine.Ending {
	if c.pipeline.Program.StepTakesAnswers(step) {
		return engine.EndStopped
	}
	return engine.EndBadInput
}

// runStep returns a step's answer, and adds all else that came of it to got.
func (c *call) runStep(ctx context.Context, i int, got *asked) (jsonval.Value, *halt) {
	step := &c.pipeline.Steps[i]
	planned, stop := c.plan(ctx, i)
	if stop == nil && len(planned) > 0 && !c.pipeline.StandIns.IsNull() {
		return c.standIn(i, planned)
	}
	if stop = cmp.Or(stop, c.whole.countCalls(len(planned))); stop != nil {
		return jsonval.Value{}, stop
	}
	calls, failed := c.callAtOnce(ctx, step, planned)

	record, answers := engine.Step{Name: step.Name, Each: step.Each}, make([]jsonval.Value, len(calls))
	for n, made := range calls {
		record.Results = append(record.Results, made.result)
		got.take(step, n, made)
		if made.result.Outcome != engine.Failed {
			answers[n] = made.history.last.checked.value
		}
	}
	got.steps = append(got.steps, record)

	switch stop := c.interrupted(ctx); {
	case stop != nil:
		return jsonval.Value{}, stop
	case failed >= 0:
		return jsonval.Value{}, c.stepFailure(i, failed, calls[failed])
	case step.Each:
		return jsonval.NewArray(answers...), nil
	case len(answers) == 0:
		return jsonval.Value{}, nil
	}
	return answers[0], nil
}

// callAtOnce makes a step's calls, until one fails. It returns those that it began, and the place of that one or -1.
func (c *call) callAtOnce(ctx context.Context, step *Step, planned []celrules.StepCall) (calls []*stepCall, failed int) {
	group, ctx := errgroup.WithContext(ctx)
	var firstFailed atomic.Int64
	places := make(chan struct{}, step.Concurrency)
	answered := c.watch.step(step.Name, len(planned))
	// The others wait for a sample here, where it does not use up their own time.
	sampled, sampling := make(chan struct{}), c.whole.needsSample(step.Pipeline.Name)
	for n, plan := range planned {
		if n == 1 && sampling {
			select {
			case <-sampled:
			case <-ctx.Done():
			}
		}
		select {
		case places <- struct{}{}:
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			break
		}
		made := new(stepCall)
		calls = append(calls, made)
		group.Go(func() error {
			if c.callStep(ctx, step, n, len(planned), plan, made); made.result.Outcome == engine.Failed {
				firstFailed.CompareAndSwap(0, int64(n)+1)
				return errStepFailed // and keeps its place, so that no other starts
			}
			if answered(); n == 0 {
				close(sampled)
			}
			<-places
			return nil
		})
	}
	_ = group.Wait() // the call that failed says why
	return calls, int(firstFailed.Load()) - 1
}

func (c *call) callStep(ctx context.Context, step *Step, n, of int, plan celrules.StepCall, made *stepCall) {
	intent, tell := Intent{Pipeline: step.Pipeline, Engine: c.engine}, (func(*engine.Report))(nil)
	if c.linker != nil {
		intent, tell = c.linker(step)
	}
	sub := c.within(intent, plan.Context)
	sub.step, sub.item, sub.answerType = step.Name, n, reflect.TypeFor[json.RawMessage]()
	if stop := c.supplyStep(sub, step, n, of); stop != nil {
		made.history = new(history)
		made.history.abandon(stop, 0)
	} else {
		ctx, made.history = sub.run(ctx, plan.Input)
		defer sub.announce(ctx, func() Result { return made.result })
	}
	fill(&made.result, sub, made.history)
	if made.result.Fallback = nil; tell != nil {
		tell(&made.result.Report)
	}
}

// within returns a call of a step. It keeps its own limits, under those on the whole.
func (c *call) within(intent Intent, facts jsonval.Value) *call {
	o := &c.options
	sub := newCall(intent, []engine.Option{func(own *engine.Options) {
		*own = engine.Options{
			ID: c.id, Now: o.Now, Facts: facts, Caller: o.Caller, Models: o.Models,
			UseJudge: o.UseJudge, SkipCache: o.SkipCache, HideErrors: o.HideErrors,
			Limits: spec.Limits{Attempts: o.Limits.Attempts, RequestTime: o.Limits.RequestTime, OutputTokens: o.Limits.OutputTokens},
		}
	}})
	sub.pasted = c.pasted
	sub.limits.Tokens, sub.limits.CostUSD = capped(c.limits.Tokens, sub.limits.Tokens), capped(c.limits.CostUSD, sub.limits.CostUSD)
	if sub.whole = c.whole; c.whole != nil {
		sub.observers = c.whole.observers
	}
	return sub
}

// take adds what one call of a step spent and found.
func (got *asked) take(step *Step, n int, made *stepCall) {
	r := &made.result
	got.spent = got.spent.plus(made.history.spent)
	for _, warning := range r.Warnings {
		if !slices.ContainsFunc(r.WarnIssues, func(issue engine.Issue) bool { return issue.Message == warning }) {
			got.warnings = append(got.warnings, fmt.Sprintf("Step `%s`: %s", step.Name, warning))
		}
	}
	for _, issue := range r.WarnIssues {
		got.warned = append(got.warned, finding{Issue: step.blame(n, issue)})
	}
	earlier, deciding := made.history.splitIssues()
	for _, issue := range earlier {
		got.repaired = append(got.repaired, step.blame(n, issue))
	}
	for _, issue := range deciding {
		if r.Outcome == engine.Review {
			got.standing = append(got.standing, finding{Issue: step.blame(n, issue), means: spec.Review})
		}
	}
}

// splitIssues returns the issues that were repaired, and those with which the call ended.
func (h *history) splitIssues() (earlier, deciding []engine.Issue) {
	last := len(h.issues)
	for h.ending != engine.EndPassed && last > 0 && h.issues[last-1].Attempt == h.issues[len(h.issues)-1].Attempt {
		last--
	}
	return slices.Concat(h.repaired, h.issues[:last]), h.issues[last:]
}

// blame makes a step's issue one of the whole, in whose answer its path means nothing.
func (step *Step) blame(n int, issue engine.Issue) engine.Issue {
	where := fmt.Sprintf("Step `%s`", step.Name)
	if step.Each {
		where += fmt.Sprint(", item ", n+1)
	}
	issue.Message, issue.Path, issue.Attempt = where+": "+issue.Message, "", 1
	return issue
}

func (c *call) stepFailure(i, n int, made *stepCall) *halt {
	r := &made.result
	stop := &halt{ending: r.Ending, cause: r.Cause, retryAfter: made.history.retryAfter}
	if r.Ending == engine.EndBadInput {
		stop.ending = c.badInputOf(i)
	}
	_, deciding := made.history.splitIssues()
	for _, issue := range deciding {
		stop.issues = append(stop.issues, c.pipeline.Steps[i].blame(n, issue))
	}
	return stop
}

// stepRecords leaves the values out unless the whole has passed, so that no part of an unchecked answer looks checked.
func stepRecords(steps engine.Steps, passed bool) engine.Steps {
	for _, step := range steps {
		for n := range step.Results {
			if r := &step.Results[n]; !passed {
				r.Value, r.Held, r.Steps = nil, nil, stepRecords(r.Steps, false)
			}
		}
	}
	return steps
}

// stepModels returns the models of all the steps.
func (c *call) stepModels() (all lineup, _ error) {
	for _, step := range c.pipeline.Steps {
		sub := c.within(Intent{Pipeline: step.Pipeline, Engine: c.engine}, jsonval.Value{})
		sub.judging, _ = sub.wantsJudge()
		models, err := sub.chooseModels()
		if err != nil {
			return all, err
		}
		all = lineup{appendNew(all.answerers, models.answerers...), appendNew(all.escalation, models.escalation...), appendNew(all.judges, models.judges...)}
	}
	return all, nil
}

// previewSteps returns the first request of the first step that runs.
func (c *call) previewSteps(ctx context.Context, opts []engine.Option) (engine.Request, *Result) {
	for i, step := range c.pipeline.Steps {
		if planned, stop := c.plan(ctx, i); stop != nil {
			return engine.Request{}, c.notStarted(stop)
		} else if len(planned) > 0 {
			return Intent{Pipeline: step.Pipeline, Engine: c.engine}.Preview(ctx, planned[0].Input, append(slices.Clip(opts), engine.WithFacts(planned[0].Context))...)
		}
	}
	return engine.Request{}, c.notStarted(haltf(engine.EndStopped, engine.FromGuardrail, engine.CheckStep, "No step runs for this input, so there is no request to show."))
}
