package loop

import (
	"cmp"
	"context"
	"log/slog"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/callid"
	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
)

// call is what one call has to work with. It is filled in before the first
// attempt, or again for a standby. From then on only steps add to it.
type call struct {
	id        string
	started   time.Time
	engine    *Engine
	pipeline  *Pipeline
	standby   *Standby
	options   engine.Options
	observers observers
	watch     *watch
	limits    spec.Limits

	answerType reflect.Type
	supplied   []asked // if there are any, the attempts take these and ask no model
	pasted     bool    // see [Intent.Paste]

	linker   Linker
	step     string // its name, if this is the call of a step
	item     int
	whole    *whole
	replayed *engine.Report

	vars    celrules.Vars
	prompt  celrules.Prompt
	models  lineup
	judging bool
	notices []string // warnings about the set-up
}

// anyCost is the limit of a call that has none, but whose cost has to be known.
const anyCost = math.MaxFloat64

func newCall(intent Intent, opts []engine.Option) *call {
	c := &call{engine: intent.Engine, pipeline: intent.Pipeline, standby: intent.Standby, linker: intent.Linker, started: time.Now()}
	c.options = engine.Options{Now: c.started, Observers: slices.Clip(c.engine.config.Observers)}
	for _, apply := range opts {
		if apply != nil {
			apply(&c.options)
		}
	}
	if c.id = c.options.ID; c.id == "" {
		c.id = callid.New(c.started)
	}
	c.observers = c.options.Observers
	if c.options.Watcher != nil {
		c.watch = &watch{call: c}
		c.observers = append(c.observers, c.watch.observer())
	}
	c.limits = c.engine.limitsFor(c.options.Limits, c.pipeline.Limits)
	if c.pipeline.Steps != nil {
		c.limits = c.engine.limitsOfWhole(c.options.Limits, c.pipeline.Limits)
	}
	if c.options.NeedsCost && c.limits.CostUSD == 0 {
		c.limits.CostUSD = anyCost
	}
	c.vars.Now = c.options.Now.In(c.engine.config.Timezone)
	return c
}

func (c *call) supply(replies ...asked) { c.supplied, c.limits.Attempts = replies, len(replies) }

// execute fills in the caller's result, where returning one would add two
// copies to the stack of every call that waits for a model.
func execute[Out any](ctx context.Context, c *call, input any, result *engine.Result[Out]) {
	c.answerType = reflect.TypeFor[Out]()
	ctx, h := c.run(ctx, input)
	fill(result, c, h)
	c.engine.count(&result.Report, h.spent.costUSD)
	c.keep(ctx, &result.Report, h.last)
	if len(c.observers) > 0 {
		c.announce(ctx, func() Result { return c.untyped(&result.Report, h.last) })
	}
	c.watch.finish(h)
}

// run also returns the context that the observers made for the call.
func (c *call) run(ctx context.Context, input any) (observed context.Context, h *history) {
	observed, h = ctx, new(history)
	stop := c.guard(func() *halt { return c.admit(input) })
	if len(c.observers) > 0 {
		stop = cmp.Or(stop, c.guard(func() *halt {
			observed = c.observers.call(ctx, c.describe())
			return nil
		}))
	}
	if stop == nil {
		stop = c.guard(func() *halt { return c.answer(observed, h) })
	}
	if stop != nil {
		h.abandon(stop, 0)
	}
	return observed, h
}

// answer makes the attempts, or returns why it cannot.
func (c *call) answer(ctx context.Context, h *history) *halt {
	ctx, cancel := context.WithTimeoutCause(ctx, c.limits.Time-time.Since(c.started), errTimeLimit)
	defer cancel()
	if stop := c.checkGoSide(); stop != nil {
		return stop
	}
	return c.answerOrHandOver(ctx, h)
}

// attempt gets an answer from the cache or the loop.
func (c *call) attempt(ctx context.Context, h *history) *halt {
	if c.pipeline.Steps != nil {
		c.loop(ctx, h)
		return nil
	}
	if stop := c.prepare(ctx); stop != nil {
		return stop
	}
	if c.options.WantsDrafts && !c.pipeline.Stream {
		c.notices = append(c.notices, noDrafts)
	}
	if h.models = c.models; c.pipeline.CacheFor > 0 && c.supplied == nil && !c.options.SkipCache {
		c.throughCache(ctx, h)
	} else {
		c.loop(ctx, h)
	}
	return nil
}

// guard turns a panic in an app's provider, cache, observer or marshaling method into a halt.
func (c *call) guard(steps func() *halt) (stop *halt) {
	defer func() {
		if panicked := recover(); panicked != nil {
			err := panicError(panicked)
			stop = haltf(engine.EndPanic, engine.FromGuardrail, engine.CheckPanic,
				"The call ended in a fault that a developer should look into: %s", c.errorText(engine.CheckPanic, err)).because(err)
		}
	}()
	return steps()
}

func (c *call) announce(ctx context.Context, untyped func() Result) {
	defer func() {
		if panicked := recover(); panicked != nil {
			c.logger().Error("an observer panicked", "panic", panicked)
		}
	}()
	c.observers.result(ctx, c.describe(), untyped)
}

func (c *call) describe() engine.Call {
	p := c.pipeline
	return engine.Call{
		ID: c.id, Caller: c.options.Caller, Intent: p.Name, Revision: p.Revision, PromptRevision: p.PromptRevision, Unavailable: p.Unavailable,
		Input: Data(c.vars.Input), Context: Data(c.vars.Context), Now: c.vars.Now, AskedForJudge: c.options.UseJudge,
		Validators: p.validatorNames(), Step: c.step, Item: c.item, StepAnswers: Data(c.vars.Steps),
	}
}

func (c *call) logger() *slog.Logger {
	logger := c.engine.config.Logger.With("intent", c.pipeline.Name, "revision", c.pipeline.Revision, "call", c.id)
	if c.options.Caller != "" {
		logger = logger.With("caller", c.options.Caller)
	}
	return logger
}

// Data returns a value as apps see it.
func Data(value jsonval.Value) registry.Data { return hidden.With(registry.Data{}, value) }
