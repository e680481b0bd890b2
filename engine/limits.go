package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/intentd/intentd/spec"
)

const (
	defaultAttempts = 3
	defaultTime     = 120 * time.Second
	// An attempt may need an answer, a verdict, and the verdict once more.
	modelCallsPerAttempt = 3
)

var errTimeLimit = errors.New("time limit")

// limitsFor takes each limit from the call, the intent, the engine or the
// defaults, whichever sets it first, and holds it under the ceiling.
func (e *Engine) limitsFor(call, intent spec.Limits) spec.Limits {
	engine, ceiling := e.config.Limits, e.config.Ceilings
	attempts := capped(ceiling.Attempts, call.Attempts, intent.Attempts, engine.Attempts, defaultAttempts)
	return spec.Limits{
		Attempts:     attempts,
		ModelCalls:   capped(ceiling.ModelCalls, call.ModelCalls, intent.ModelCalls, engine.ModelCalls, attempts*modelCallsPerAttempt),
		Time:         capped(ceiling.Time, call.Time, intent.Time, engine.Time, defaultTime),
		RequestTime:  capped(ceiling.RequestTime, call.RequestTime, intent.RequestTime, engine.RequestTime),
		OutputTokens: capped(ceiling.OutputTokens, call.OutputTokens, intent.OutputTokens, engine.OutputTokens),
		Tokens:       capped(ceiling.Tokens, call.Tokens, intent.Tokens, engine.Tokens),
		CostUSD:      capped(ceiling.CostUSD, call.CostUSD, intent.CostUSD, engine.CostUSD),
	}
}

func capped[T int | float64 | time.Duration](ceiling T, choices ...T) T {
	limit := cmp.Or(choices...)
	if ceiling > 0 && (limit <= 0 || limit > ceiling) {
		return ceiling
	}
	return limit
}

// exhausted stops a model call that the limits leave no room for.
func (c *call) exhausted() *halt {
	switch limits := c.limits; {
	case c.report.ModelCalls >= limits.ModelCalls:
		return haltf(FromGuardrail, CheckModelCalls, "The call reached its limit of %d model calls. Raise limits.model_calls to allow more.", limits.ModelCalls)
	case limits.Tokens > 0 && c.report.Usage.Total() >= limits.Tokens:
		return c.outOfTokens()
	case limits.CostUSD > 0 && c.costUSD >= limits.CostUSD:
		return c.outOfMoney()
	}
	return nil
}

// overspent stops an answer from passing if getting it broke a limit. What a
// reply costs is known only once it has come.
func (c *call) overspent(ctx context.Context) *halt {
	switch limits := c.limits; {
	case limits.Tokens > 0 && c.report.Usage.Total() > limits.Tokens:
		return c.outOfTokens()
	case limits.CostUSD > 0 && c.costUSD > limits.CostUSD:
		return c.outOfMoney()
	}
	return c.interrupted(ctx)
}

func (c *call) outOfTokens() *halt {
	return haltf(FromGuardrail, CheckTokens, "The call used %d tokens, and its limit is %d. Raise limits.tokens to allow more.",
		c.report.Usage.Total(), c.limits.Tokens)
}

func (c *call) outOfMoney() *halt {
	return haltf(FromGuardrail, CheckCost, "The call cost $%.6f, and its limit is $%.6f. Raise limits.cost_usd to allow more.", c.costUSD, c.limits.CostUSD)
}

// interrupted stops a call whose time is up or whose caller has left.
func (c *call) interrupted(ctx context.Context) *halt {
	switch err := ctx.Err(); {
	case err == nil:
		return nil
	case errors.Is(context.Cause(ctx), errTimeLimit):
		return haltf(FromGuardrail, CheckTime, "The call reached its time limit of %v. Raise limits.time to allow more.", c.limits.Time).because(err)
	case errors.Is(err, context.DeadlineExceeded):
		return haltf(FromGuardrail, CheckTime, "The call ran past the time that its caller allowed.").because(err)
	default:
		return haltf(FromGuardrail, CheckCancelled, "The call was cancelled by its caller.").because(err)
	}
}
