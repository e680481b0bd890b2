package loop

import (
	"context"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/jsonval"
)

// Adjusted returns an attempt's answer as the rules saw it. One that never got that far comes back as it is.
func (i Intent) Adjusted(ctx context.Context, input any, answer jsonval.Value, opts ...engine.Option) jsonval.Value {
	c, k := newCall(i, opts), checked{value: answer}
	if i.Steps != nil {
		c.vars.Steps, k.value = answer, i.Blank
	}
	if c.admit(input) != nil || !c.fitsAsked(ctx, &k, 0) {
		return answer
	}
	rules := c.pipeline.Program.Begin(ctx, c.vars)
	defer rules.End()
	c.adjust(ctx, &k, rules, 0)
	return k.value
}
