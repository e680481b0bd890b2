package loop

import (
	"context"
	"slices"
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
	owner    *call
	outer    *whole // if the owner is itself a step
	spent    spending
	underWay []reservation
	*family
}

// family is what all the calls under one share.
type family struct {
	lock      sync.Mutex
	calls     int
	observers observers
	dearest   map[string]spending // request, by intent
	settled   chan struct{}       // closes when the next request ends
}

// narrowed returns the whole of a call's own steps.
func (w *whole) narrowed(owner *call) *whole {
	if w != nil {
		return &whole{owner: owner, outer: w, family: w.family}
	}
	return &whole{owner: owner, family: &family{
		observers: observers(owner.options.Observers).ofSteps(), dearest: map[string]spending{}, settled: make(chan struct{}),
	}}
}

func (w *whole) countCalls(more int) *halt {
	w.lock.Lock()
	defer w.lock.Unlock()
	if w.calls += more; w.calls > mostStepCalls {
		return haltf(engine.EndOverLimit, engine.FromGuardrail, engine.CheckStep, "The steps would make more than %d calls in all. Send less in one call.", mostStepCalls)
	}
	return nil
}

// reservation is the room that a request under way holds.
type reservation struct {
	intent string
	likely spending // as much as the dearest of that intent's so far
	known  bool     // there has been one
}

// reserve counts a model call before it is made, so that steps which run at once cannot all take the last.
// It waits while the requests under way may use up the tokens or the money, or until the context is done.
func (w *whole) reserve(ctx context.Context, c *call) (reservation, *halt) {
	for w != nil {
		held, settled, stop := w.tryReserve(c.pipeline.Name)
		if settled == nil {
			return held, stop
		}
		select {
		case <-settled:
		case <-ctx.Done():
			return held, c.interrupted(ctx)
		}
	}
	return reservation{}, nil
}

// tryReserve returns a channel if it is worth trying again once that closes.
func (w *whole) tryReserve(intent string) (held reservation, settled <-chan struct{}, stop *halt) {
	w.lock.Lock()
	defer w.lock.Unlock()
	for level := w; level != nil; level = level.outer {
		if stop := level.owner.exhausted(level.spent); stop != nil {
			stop.issues[0].Message += " The limit is that of " + level.owner.pipeline.Name + ", and covers all of its steps."
			return held, nil, stop
		} else if level.mayRunOut() {
			return held, w.settled, nil
		}
	}
	held.intent = intent
	held.likely, held.known = w.dearest[intent]
	for level := w; level != nil; level = level.outer {
		level.spent.modelCalls++
		level.underWay = append(level.underWay, held)
	}
	return held, nil, nil
}

func (w *whole) isMetered() bool {
	limits := w.owner.limits
	return limits.Tokens > 0 || limits.CostUSD > 0 && limits.CostUSD != anyCost
}

// needsSample reports whether requests of that intent would have to wait for a first one to show what they take.
func (w *whole) needsSample(intent string) bool {
	w.lock.Lock()
	defer w.lock.Unlock()
	_, known := w.dearest[intent]
	return !known && w.isMetered() // a step has the limits of those around it too
}

// mayRunOut reports whether the requests under way may use up the tokens or the money. One of an unknown size may.
func (w *whole) mayRunOut() bool {
	if !w.isMetered() {
		return false
	}
	total := w.spent
	for _, held := range w.underWay {
		if total = total.plus(held.likely); !held.known {
			return true
		}
	}
	return w.owner.exhausted(total) != nil
}

// settle replaces a reservation with what was spent.
func (w *whole) settle(held reservation, spent spending) {
	if w == nil {
		return
	}
	w.lock.Lock()
	defer w.lock.Unlock()
	if dearest := w.dearest[held.intent]; spent.modelCalls > 0 {
		w.dearest[held.intent] = spending{usage: provider.Usage{InputTokens: max(dearest.usage.Total(), spent.usage.Total())}, costUSD: max(dearest.costUSD, spent.costUSD)}
	}
	spent.modelCalls--
	for level := w; level != nil; level = level.outer {
		i := slices.Index(level.underWay, held)
		level.spent, level.underWay = level.spent.plus(spent), slices.Delete(level.underWay, i, i+1)
	}
	close(w.settled)
	w.settled = make(chan struct{})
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
