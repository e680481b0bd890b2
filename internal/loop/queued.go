package loop

import (
	"context"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/jsonval"
)

// Admit returns a call's input and context as JSON, for a call that is to be
// made later. If it would end before it started, refusal is its result.
func (i Intent) Admit(input any, opts ...engine.Option) (encoded, facts jsonval.Value, refusal *Result) {
	c := newCall(i, opts)
	if stop := c.guard(func() *halt { return c.admit(input) }); stop != nil {
		refusal = c.notStarted(stop)
	}
	return c.vars.Input, c.vars.Context, refusal
}

// GiveUp records a call as ended, without making it.
func (i Intent) GiveUp(ctx context.Context, ending engine.Ending, check, message string, opts ...engine.Option) {
	c := newCall(i, opts)
	result := c.notStarted(haltf(ending, engine.FromGuardrail, check, "%s", message))
	c.keep(ctx, &result.Report, nil)
}
