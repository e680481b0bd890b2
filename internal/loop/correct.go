package loop

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/gotype"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/spec"
)

// CheckCorrection checks the value that a person gives in place of a past
// call's held answer, which also has to fit the Go types. Nothing adjusts it, but the fields with
// `from` that the person left alone follow it. The error is a check that means stop, and could not run.
func (i Intent) CheckCorrection(ctx context.Context, past engine.Call, held jsonval.Value, value any, types []reflect.Type) (engine.Correction, error) {
	c := newCall(Intent{Pipeline: i.Variant(), Engine: i.Engine}, []engine.Option{engine.HideErrors(), engine.WithCaller(past.Caller)})
	c.id, c.vars.Now, c.vars.Input, c.vars.Context = past.ID, past.Now, hidden.Get(past.Input), hidden.Get(past.Context)
	c.vars.Steps = hidden.Get(past.StepAnswers)
	ctx, cancel := context.WithTimeout(ctx, c.limits.Time)
	defer cancel()
	if stop := c.offerChoices(ctx); stop != nil {
		return engine.Correction{}, errors.New(stop.issues[0].Message)
	}

	var k checked
	if !c.correctionFits(ctx, &k, value) {
		return k.refusal(), ctx.Err()
	}
	var correction engine.Correction
	note := func(issue engine.Issue) {
		if issue.OnFail == spec.Stop {
			correction.Refusals = append(correction.Refusals, issue)
		} else {
			correction.Overridden = append(correction.Overridden, issue)
		}
	}
	given := k.value
	ofSteps, err := c.correctSteps(ctx, &k, held)
	for _, issue := range ofSteps {
		note(issue)
	}
	if err != nil || len(correction.Refusals) > 0 {
		return engine.Correction{Refusals: correction.Refusals}, err
	}

	rules := c.pipeline.Program.Begin(ctx, c.vars)
	defer rules.End()
	if !c.reworks(ctx, &k, rules, held, given) || !c.fitsGoTypes(&k, types) {
		return k.refusal(), ctx.Err()
	}
	correction.Value = Data(k.value)
	for _, f := range rules.Rules(k.value) {
		note(engine.Issue{Source: engine.FromValidator, Check: f.Check, Path: f.Path, Message: f.Message, OnFail: f.OnFail})
	}
	if ctx.Err() != nil {
		return engine.Correction{}, ctx.Err()
	}
	// Those that mean stop go first, so that no other uses up their time.
	for _, stopping := range []bool{true, false} {
		for _, use := range c.pipeline.Validators {
			if (use.OnFail == spec.Stop) != stopping || len(correction.Refusals) > 0 {
				continue
			}
			issues, err := c.validateCorrection(ctx, k.value, use)
			if err != nil && stopping {
				return engine.Correction{}, err
			} else if err != nil {
				issues = []engine.Issue{{Source: engine.FromValidator, Check: use.Name.Value, Message: err.Error(), OnFail: use.OnFail}}
			}
			for _, issue := range issues {
				note(issue)
			}
		}
	}
	return correction, nil
}

// refusal turns a correction down for each of k's findings.
func (k *checked) refusal() engine.Correction {
	for n := range k.findings {
		k.findings[n].OnFail = spec.Stop
	}
	return engine.Correction{Refusals: issuesOf(k.findings)}
}

// correctionFits sets k's value, and adds the ways in which it is not of the right form.
func (c *call) correctionFits(ctx context.Context, k *checked, given any) bool {
	value, err := gotype.Encode(given, c.pipeline.OutputShape())
	size, depth := value.Measure()
	switch k.value = value; {
	case err != nil:
		k.add(repairable(engine.FromVerification, engine.CheckJSON, "", fmt.Sprintf("The answer is not usable JSON: %v.", err)))
	case size > engine.MaxInputBytes || depth > jsonval.MaxDepth:
		k.add(repairable(engine.FromVerification, engine.CheckSize, "", "The answer is too large, or nested too deeply. Give a simpler one."))
	case c.pipeline.IsText() && (value.Kind() != jsonval.String || strings.TrimSpace(value.Text()) == ""):
		k.add(repairable(engine.FromVerification, engine.CheckSchema, "", "The answer must be a text that is not empty."))
	default:
		return fitsSchema(ctx, k, c.pipeline.Output, size)
	}
	return false
}

// reworks keeps a total or an ID from going stale beside the field that it was worked out from.
func (c *call) reworks(ctx context.Context, k *checked, rules *celrules.Attempt, held, given jsonval.Value) bool {
	reworked, failures := rules.Rework(k.value, held)
	if k.addRules(failures); len(failures) > 0 {
		return false
	}
	size, _ := reworked.Measure()
	unchanged := reworked.Equal(given)
	k.value = reworked
	return unchanged || fitsSchema(ctx, k, c.pipeline.Output, size)
}

func (c *call) fitsGoTypes(k *checked, types []reflect.Type) bool {
	for _, c.answerType = range types {
		c.fitsGoType(k)
	}
	return len(k.findings) == 0
}

func (c *call) validateCorrection(ctx context.Context, value jsonval.Value, use intentfile.Validator) ([]engine.Issue, error) {
	validator, registered := c.engine.config.Registry.Lookup(use.Name.Value)
	if !registered {
		return nil, fmt.Errorf("this program does not have the validator %s. Decide in the app that registers it", use.Name.Value)
	}
	k := checked{value: value}
	stop := c.runValidator(ctx, 0, &k, validator, use)
	findings := slices.Concat(k.findings, k.warned)
	if stop != nil || ctx.Err() != nil || slices.ContainsFunc(findings, func(f finding) bool { return f.cause != nil }) {
		return nil, fmt.Errorf("the validator %s could not check the answer; the log has any reason, under the call's id", use.Name.Value)
	}
	return issuesOf(findings), nil
}
