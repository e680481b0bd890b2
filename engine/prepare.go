package engine

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"

	"github.com/intentd/intentd/internal/gotype"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// MaxInputBytes is the limit on a call's input, and on its context.
const MaxInputBytes = 32 << 20

// admit refuses a call that cannot run or has bad input.
func (c *call) admit(input any) *halt {
	p := c.pipeline
	if p.Unavailable != nil {
		return haltf(FromGuardrail, CheckUnavailable, "%v", p.Unavailable).because(p.Unavailable)
	}
	var inputIssues, contextIssues []Issue
	c.vars.Input, inputIssues = admitValue(CheckInput, input, p.Input)
	c.vars.Context, contextIssues = admitValue(CheckContext, c.context, p.Context)
	if p.Disabled {
		return haltf(FromGuardrail, CheckDisabled, "%s is switched off. Remove `disabled: true` from its file to switch it on.", p.Name)
	}
	if issues := slices.Concat(inputIssues, contextIssues); len(issues) > 0 {
		return &halt{issues: issues}
	}
	return nil
}

func admitValue(name string, given any, s *schema.Schema) (jsonval.Value, []Issue) {
	const tooLarge = "The %s is larger than the limit of %d MiB. Send less, or split it over several calls."
	if raw, ok := given.(json.RawMessage); ok && len(raw) > MaxInputBytes {
		return jsonval.Value{}, haltf(FromInput, name, tooLarge, name, MaxInputBytes>>20).issues
	}
	value, err := gotype.Encode(given, shapeOf(s))
	size, depth := value.Measure()
	if depth > jsonval.MaxDepth {
		err = jsonval.ErrTooDeep
	}
	switch {
	case err != nil:
		return jsonval.Value{}, haltf(FromInput, name, "The %s is not usable JSON: %v.", name, err).issues
	case size > MaxInputBytes:
		return jsonval.Value{}, haltf(FromInput, name, tooLarge, name, MaxInputBytes>>20).issues
	case s == nil:
		return value, nil
	case value.IsNull() && s.Shape().Is(schema.Object) && s.Shape().Types&schema.Null == 0:
		value = jsonval.NewObject() // so that nothing given passes optional fields and names required ones
	}
	var issues []Issue
	for _, f := range s.Check(value, name) {
		issues = append(issues, Issue{Source: FromInput, Check: name, Path: f.Path, Message: f.Message})
	}
	return s.Arrange(value), issues
}

// prepare finds all that the attempts need, so that a mistake in the set-up costs no model call.
func (c *call) prepare(ctx context.Context) *halt {
	c.judging = c.wantsJudge()
	if err := c.chooseModels(); err != nil {
		return haltf(FromGuardrail, CheckSetup, "%v", err).because(err)
	}
	if c.supplied != nil && !c.judging {
		return nil
	}
	return c.render(ctx)
}

func (c *call) render(ctx context.Context) *halt {
	var err error
	if c.prompt, err = c.pipeline.Program.Render(ctx, c.vars); err == nil {
		return nil
	}
	if stop := c.interrupted(ctx); stop != nil {
		return stop
	}
	return haltf(FromInput, CheckInput, "%v", err)
}

func (c *call) checkGoSide() *halt {
	for _, v := range c.pipeline.Validators {
		if _, ok := c.engine.config.Registry.Lookup(v.Name.Value); !ok {
			return haltf(FromGuardrail, CheckSetup,
				"%s needs the validator %s, which this program does not have. Run it in the app that registers the validator.", c.pipeline.Name, v.Name.Value)
		}
	}
	if stop := c.checkFit(c.answer.Type()); stop != nil {
		return stop
	}
	for _, check := range c.checks {
		if check.Type != c.answer.Type() && c.answer.Type() != reflect.TypeFor[json.RawMessage]() {
			return haltf(FromGuardrail, CheckSetup, "A check passed to this call takes %s, but the answer is %s. Make it take %[2]s.", check.Type, c.answer.Type())
		}
		if stop := c.checkFit(check.Type); stop != nil {
			return stop
		}
	}
	return nil
}

func (c *call) checkFit(t reflect.Type) *halt {
	if misfits := c.pipeline.misfitsOf(t); len(misfits) > 0 {
		return haltf(FromGuardrail, CheckSetup, "%s: %s.", misfits[0].Message, misfits[0].Help)
	}
	return nil
}

// ErrNoModel is the cause of a call that needs a model when none is configured.
var ErrNoModel = errors.New("no model is configured. Set INTENTD_MODEL and that provider's key, for example " +
	"INTENTD_MODEL=openai/gpt-6-luna and OPENAI_API_KEY; for a local server set OPENAI_BASE_URL in place of the key")

func (c *call) chooseModels() (err error) {
	config, p := &c.engine.config, c.pipeline
	names := firstSet(c.models, config.Models, p.Models, defaultModels)
	if c.supplied == nil {
		if c.candidates, err = c.engine.resolve(names, c.limits); err != nil {
			return err
		}
	}
	if c.judging && config.Judge == nil {
		c.judges, err = c.engine.resolve(firstSet(p.JudgeModels, config.JudgeModels, names), c.limits)
	}
	return err
}

func firstSet(lists ...[]string) []string {
	for _, list := range lists {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}
