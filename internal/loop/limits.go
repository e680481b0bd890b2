package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/spec"
)

const (
	// DefaultAttempts is the limit on attempts where nothing sets one.
	DefaultAttempts = 3
	defaultTime     = 120 * time.Second
	// An attempt may need an answer, a verdict, and the verdict once more.
	modelCallsPerAttempt = 3
)

var errTimeLimit = errors.New("time limit")

// limitsFor takes each limit from the call, the intent, the engine or the
// defaults, whichever sets it first, and holds it under the ceiling.
func (e *Engine) limitsFor(call, intent spec.Limits) spec.Limits {
	set, ceiling := call.Or(intent).Or(e.config.Limits), e.config.Ceilings
	attempts := capped(ceiling.Attempts, cmp.Or(set.Attempts, DefaultAttempts))
	return spec.Limits{
		Attempts:     attempts,
		ModelCalls:   capped(ceiling.ModelCalls, cmp.Or(set.ModelCalls, attempts*modelCallsPerAttempt)),
		Time:         capped(ceiling.Time, cmp.Or(set.Time, defaultTime)),
		RequestTime:  capped(ceiling.RequestTime, set.RequestTime),
		OutputTokens: capped(ceiling.OutputTokens, set.OutputTokens),
		Tokens:       capped(ceiling.Tokens, set.Tokens),
		CostUSD:      capped(ceiling.CostUSD, set.CostUSD),
	}
}

// limitsOfWhole has no defaults, since each step has its own limits.
func (e *Engine) limitsOfWhole(call, intent spec.Limits) spec.Limits {
	set, ceiling := call.Or(intent), e.config.Ceilings
	return spec.Limits{
		Attempts:   1,
		ModelCalls: capped(ceiling.ModelCalls, cmp.Or(set.ModelCalls, math.MaxInt)),
		Time:       capped(ceiling.Time, cmp.Or(set.Time, 24*time.Hour)),
		Tokens:     capped(ceiling.Tokens, set.Tokens),
		CostUSD:    capped(ceiling.CostUSD, set.CostUSD),
	}
}

func capped[T int | float64 | time.Duration](ceiling, limit T) T {
	if ceiling > 0 && (limit == 0 || limit > ceiling) {
		return ceiling
	}
	return limit
}

// CheckLimits returns an error for a limit that is below zero, which no file can set but Go can.
func CheckLimits(limits spec.Limits) error {
	least := min(float64(min(limits.Attempts, limits.ModelCalls, limits.OutputTokens, limits.Tokens)), float64(min(limits.Time, limits.RequestTime)), limits.CostUSD)
	if least < 0 || math.IsNaN(least) {
		return fmt.Errorf("a limit is below zero in %+v. Give it a value above zero, or leave it at zero for the default", limits)
	}
	return nil
}

// interrupted stops a call whose time is up or whose caller has left.
func (c *call) interrupted(ctx context.Context) *halt {
	switch err := ctx.Err(); {
	case err == nil:
		return nil
	case errors.Is(context.Cause(ctx), errTimeLimit):
		return haltf(engine.EndOutOfTime, engine.FromGuardrail, engine.CheckTime,
			"The call reached its time limit of %v. Raise limits.time to allow more.", c.limits.Time).because(err)
	case errors.Is(err, context.DeadlineExceeded):
		return haltf(engine.EndOutOfTime, engine.FromGuardrail, engine.CheckTime, "The call ran past the time that its caller allowed.").because(err)
	default:
		return haltf(engine.EndCancelled, engine.FromGuardrail, engine.CheckCancelled, "The call was cancelled by its caller.").because(err)
	}
}
