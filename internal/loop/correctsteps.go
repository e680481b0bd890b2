package loop

import (
	"context"
	"fmt"
	"slices"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/spec"
)

// correctSteps carries a person's changes back into the answers that they were copied
// from, so that each meets its step's checks. A change that cannot go back gets a finding.
func (c *call) correctSteps(ctx context.Context, k *checked, held jsonval.Value) (issues []engine.Issue, _ error) {
	var changed []celrules.StepField
	for _, field := range c.pipeline.Program.StepFields() {
		if !valueAt(k.value, field.Pointer).Equal(valueAt(held, field.Pointer)) {
			changed = append(changed, field)
		}
	}
	answers := c.vars.Steps
	for i := range c.pipeline.Steps {
		step := &c.pipeline.Steps[i]
		was := c.vars.Steps.Get(step.Name)
		answer, carried := carryBack(k.value, changed, step.Name, was)
		if len(carried) == 0 {
			continue
		}
		past, known := c.pastStep(ctx, i)
		if !known {
			continue
		}
		for _, field := range carried {
			if !valueAt(answer, field.Part).Equal(valueAt(k.value, field.Pointer)) { // it would go unchecked
				return []engine.Issue{stepIssue(field, spec.Stop, "`%s` and another field are copies from one step, and now differ. Change just one, and the other follows.")}, nil
			}
		}
		correction, err := Intent{Pipeline: step.Pipeline, Engine: c.engine}.CheckCorrection(ctx, past, was, answer, nil)
		if err != nil {
			return nil, err
		}
		for _, issue := range slices.Concat(correction.Refusals, correction.Overridden) {
			issue = step.blame(0, issue)
			issue.Attempt = 0
			issues = append(issues, issue)
		}
		if len(correction.Refusals) > 0 {
			return issues, nil
		}
		answer = hidden.Get(correction.Value) // its own fields with `from` have followed
		for _, field := range carried {
			k.value, _ = replacedAt(k.value, jsonval.Tokens(field.Pointer), valueAt(answer, field.Part))
		}
		answers = answers.With(step.Name, answer)
		changed = slices.DeleteFunc(changed, func(field celrules.StepField) bool { return slices.Contains(carried, field) })
	}
	c.vars.Steps = answers
	for _, field := range changed {
		issues = append(issues, stepIssue(field, spec.Review, "The checks of the steps could not be run on this change to `%s`."))
	}
	return issues, nil
}

func stepIssue(field celrules.StepField, onFail spec.OnFail, format string) engine.Issue {
	return engine.Issue{
		Source: engine.FromValidator, Check: engine.CheckStep, Path: field.Pointer, OnFail: onFail, Message: fmt.Sprintf(format, jsonval.Dotted(field.Pointer)),
	}
}

// carryBack returns a step's answer with the changed fields that are copies of its parts, and those fields.
func carryBack(corrected jsonval.Value, changed []celrules.StepField, step string, answer jsonval.Value) (_ jsonval.Value, carried []celrules.StepField) {
	for _, field := range changed {
		// A field that may be left out of the whole need not be one that the step may leave out.
		if value, given := corrected.At(field.Pointer); given && field.Step == step {
			if replaced, fits := replacedAt(answer, jsonval.Tokens(field.Part), value); fits {
				answer, carried = replaced, append(carried, field)
			}
		}
	}
	return answer, carried
}

// pastStep returns the one call that a step made. The answers of steps within it are not kept.
func (c *call) pastStep(ctx context.Context, i int) (_ engine.Call, known bool) {
	step := &c.pipeline.Steps[i]
	planned, stop := c.plan(ctx, i)
	if step.Each || step.Pipeline.Steps != nil || stop != nil || len(planned) != 1 {
		return engine.Call{}, false
	}
	input, facts, refusal := Intent{Pipeline: step.Pipeline.Variant(), Engine: c.engine}.Admit(planned[0].Input, engine.WithFacts(planned[0].Context))
	return engine.Call{ID: c.id, Caller: c.options.Caller, Now: c.vars.Now, Input: Data(input), Context: Data(facts)}, refusal == nil
}

func valueAt(v jsonval.Value, pointer string) jsonval.Value {
	part, _ := v.At(pointer)
	return part
}

// replacedAt reports whether only objects lie on the way.
func replacedAt(v jsonval.Value, names []string, with jsonval.Value) (_ jsonval.Value, fits bool) {
	if len(names) == 0 {
		return with, true
	} else if v.Kind() != jsonval.Object {
		return v, false
	}
	inner, fits := replacedAt(v.Get(names[0]), names[1:], with)
	return v.With(names[0], inner), fits
}
