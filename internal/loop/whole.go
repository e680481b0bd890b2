package loop

import (
	"context"
	"sync"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/provider"
)

const (
	// mostItems bounds the list of one step's `each`, and mostStepCalls the calls of all steps within one another.
	mostItems     = 1000
	mostStepCalls = 10_000
)

// whole is what the calls of steps have spent together. A nil whole is a call that is no step.
type whole struct {
	owner *call
	outer *whole // if the owner is itself a step
	spent spending
	*family
}

// family is what all the calls under one share.
type family struct {
	lock      sync.Mutex
	calls     int
	observers observers
}

// narrowed returns the whole of a call's own steps.
func (w *whole) narrowed(owner *call) *whole {
	if w != nil {
		return &whole{owner: owner, outer: w, family: w.family}
	}
	return &whole{owner: owner, family: &family{observers: observers(owner.options.Observers).ofSteps()}}
}

func (w *whole) countCalls(more int) *halt {
	w.lock.Lock()
	defer w.lock.Unlock()
	if w.calls += more; w.calls > mostStepCalls {
		return haltf(engine.EndOverLimit, engine.FromGuardrail, engine.CheckStep, "The steps would make more than %d calls in all. Send less in one call.", mostStepCalls)
	}
	return nil
}

// reserve counts a model call before it is made, so that steps which run at once cannot all take the last.
func (w *whole) reserve() *halt {
	if w == nil {
		return nil
	}
	w.lock.Lock()
	defer w.lock.Unlock()
	for level := w; level != nil; level = level.outer {
		if stop := level.owner.exhausted(level.spent); stop != nil {
			stop.issues[0].Message += " The limit is that of " + level.owner.pipeline.Name + ", and covers all of its steps."
			return stop
		}
	}
	w.add(spending{modelCalls: 1})
	return nil
}

// settle replaces a reservation with what was spent.
func (w *whole) settle(spent spending) {
	if w != nil {
		w.lock.Lock()
		defer w.lock.Unlock()
		spent.modelCalls--
		w.add(spent)
	}
}

func (w *whole) add(spent spending) {
	for ; w != nil; w = w.outer {
		w.spent = w.spent.plus(spent)
	}
}

// ofSteps returns the observers as the calls of steps have them: told of a step
// in place of a call, and by one goroutine at a time.
func (all observers) ofSteps() observers {
	if len(all) == 0 {
		return nil
	}
	var lock sync.Mutex
	inTurn := func() func() {
		lock.Lock()
		return lock.Unlock
	}
	stepwise := make(observers, len(all))
	for i, o := range all {
		o.OnCall, o.OnResult = o.OnStep, o.OnStepEnd
		stepwise[i] = o
	}
	return observers{{
		OnCall: func(ctx context.Context, call engine.Call) context.Context {
			defer inTurn()()
			return stepwise.call(ctx, call)
		},
		OnResult: func(ctx context.Context, call engine.Call, result Result) {
			defer inTurn()()
			stepwise.result(ctx, call, func() Result { return result })
		},
		OnAttempt: func(ctx context.Context, number int) context.Context {
			defer inTurn()()
			return stepwise.attempt(ctx, number)
		},
		OnAttemptEnd: func(ctx context.Context, attempt engine.Attempt) {
			defer inTurn()()
			stepwise.attemptEnd(ctx, attempt)
		},
		OnRequest: func(ctx context.Context, request engine.Request) context.Context {
			defer inTurn()()
			return stepwise.request(ctx, request)
		},
		OnReply: func(ctx context.Context, request engine.Request, reply provider.Reply, err error) {
			defer inTurn()()
			stepwise.reply(ctx, request, &reply, err)
		},
		OnJudge: func(ctx context.Context) context.Context {
			defer inTurn()()
			return stepwise.judge(ctx)
		},
		OnJudgeEnd: func(ctx context.Context, problems []engine.Issue) {
			defer inTurn()()
			stepwise.judgeEnd(ctx, problems)
		},
	}}
}
