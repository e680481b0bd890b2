package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
)

// uncheckable is all that a model hears of a failure whose text is not for it.
const uncheckable = "A check could not confirm the answer. Compare the answer with the request again."

// runValidators ends check 6: the intent's validators in order, then the call's own.
func (c *call) runValidators(ctx context.Context, attempt int, k *checked) *halt {
	for _, v := range c.pipeline.Validators {
		validator, _ := c.engine.config.Registry.Lookup(v.Name.Value) // checkGoSide found it, and none is ever removed
		if stop := c.runValidator(ctx, attempt, k, validator, v); stop != nil {
			return stop
		}
	}
	for _, check := range c.options.Checks {
		if stop := c.runValidator(ctx, attempt, k, check, intentfile.Validator{Name: intentfile.Text{Value: engine.CheckCaller}}); stop != nil {
			return stop
		}
	}
	return nil
}

func (c *call) runValidator(ctx context.Context, attempt int, k *checked, validator registry.Validator, use intentfile.Validator) *halt {
	if slices.ContainsFunc(k.findings, func(f finding) bool { return f.means == spec.Stop }) || ctx.Err() != nil {
		return nil
	}
	name, onFail, value := use.Name.Value, cmp.Or(use.OnFail, spec.Retry), Data(k.value)
	about := registry.Call{
		Intent: c.pipeline.Name, Attempt: attempt, Now: c.vars.Now,
		With: Data(use.With), Input: Data(c.vars.Input), Context: Data(c.vars.Context),
	}
	messages, err := supervise(ctx, func() ([]string, error) { return validator.Check(ctx, value, about) })

	for _, message := range messages {
		if strings.TrimSpace(message) == "" {
			message = "The answer does not pass the check " + name + "."
		}
		k.add(repairable(engine.FromValidator, name, "", message).meaning(onFail).advising(k.withoutContext(message)))
	}
	if err == nil || ctx.Err() != nil {
		return nil
	}
	message := fmt.Sprintf("The validator %s could not check the answer: %s", name, c.errorText(name, err))
	if errors.Is(err, registry.ErrAborted) {
		return haltf(engine.EndAborted, engine.FromValidator, name, "%s", message).because(err)
	}
	f := repairable(engine.FromValidator, name, "", message).meaning(onFail).advising(uncheckable)
	f.cause = err
	k.add(f)
	return nil
}

// supervise runs a check so that it can neither crash the call nor hold it
// past ctx. A check that ignores ctx is left to finish unheard.
func supervise[Finding any](ctx context.Context, check func() ([]Finding, error)) ([]Finding, error) {
	type outcome struct {
		findings []Finding
		err      error
	}
	done := make(chan outcome, 1)
	go func() {
		result := outcome{err: errors.New("it ended its goroutine without returning")}
		defer func() {
			if panicked := recover(); panicked != nil {
				result.err = panicError(panicked)
			}
			done <- result
		}()
		result.findings, result.err = check()
	}()
	select {
	case result := <-done:
		return result.findings, result.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
