package loop

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/gotype"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// hinter is an error that names other intents, which a caller from outside may not be meant to know of.
type hinter interface {
	error
	WithoutHints() string
}

// admit refuses a call that cannot run or has bad input.
func (c *call) admit(input any) *halt {
	p := c.pipeline
	if hinting, ok := errors.AsType[hinter](p.Unavailable); ok && c.options.HideErrors {
		return haltf(engine.EndUnavailable, engine.FromGuardrail, engine.CheckUnavailable, "%s", hinting.WithoutHints()).because(p.Unavailable)
	} else if p.Unavailable != nil {
		return haltf(engine.EndUnavailable, engine.FromGuardrail, engine.CheckUnavailable, "%v", p.Unavailable).because(p.Unavailable)
	}
	var inputIssues, contextIssues []engine.Issue
	c.vars.Input, inputIssues = admitValue(engine.CheckInput, input, p.Input)
	c.vars.Context, contextIssues = admitValue(engine.CheckContext, c.options.Facts, p.Context)
	tagIssues := admitTags(c.options.Tags)
	if len(tagIssues) > 0 {
		c.options.Tags = nil
	}
	if p.Disabled {
		return haltf(engine.EndDisabled, engine.FromGuardrail, engine.CheckDisabled, "%s is switched off. Remove `disabled: true` from its file to switch it on.", p.Name)
	}
	if issues := slices.Concat(inputIssues, contextIssues, tagIssues); len(issues) > 0 {
		return &halt{ending: engine.EndBadInput, issues: issues}
	}
	if err := CheckLimits(c.options.Limits); err != nil {
		return setupf("%v", err)
	}
	return nil
}

func badInput(check, format string, args ...any) *halt {
	return haltf(engine.EndBadInput, engine.FromInput, check, format, args...)
}

func admitTags(tags map[string]string) []engine.Issue {
	const most, longestName, longestText = 16, 64, 256
	if len(tags) > most {
		return badInput(engine.CheckTags, "There are %d tags, and the limit is %d. Send fewer.", len(tags), most).issues
	}
	usable := func(text string, longest int) bool {
		return utf8.ValidString(text) && utf8.RuneCountInString(text) <= longest && !strings.ContainsFunc(text, unicode.IsControl)
	}
	for name, text := range tags {
		if name == "" || !usable(name, longestName) || !usable(text, longestText) {
			return badInput(engine.CheckTags, "The tag %.64q cannot be kept. Give it a name of 1 to %d characters and a text of up to %d, each on one line.",
				name, longestName, longestText).issues
		}
	}
	return nil
}

func admitValue(name string, given any, s *schema.Schema) (jsonval.Value, []engine.Issue) {
	const tooLarge = "The %s is larger than the limit of %d MiB. Send less, or split it over several calls."
	if raw, ok := given.(json.RawMessage); ok && len(raw) > engine.MaxInputBytes {
		return jsonval.Value{}, badInput(name, tooLarge, name, engine.MaxInputBytes>>20).issues
	}
	value, err := gotype.Encode(given, shapeOf(s))
	size, depth := value.Measure()
	if depth > jsonval.MaxDepth {
		err = jsonval.ErrTooDeep
	}
	switch {
	case err != nil:
		return jsonval.Value{}, badInput(name, "The %s is not usable JSON: %v.", name, err).issues
	case size > engine.MaxInputBytes:
		return jsonval.Value{}, badInput(name, tooLarge, name, engine.MaxInputBytes>>20).issues
	case s == nil:
		return value, nil
	case value.IsNull() && s.Shape().Is(schema.Object) && s.Shape().Types&schema.Null == 0:
		value = jsonval.NewObject() // so that nothing given passes optional fields and names required ones
	}
	var issues []engine.Issue
	for _, f := range s.Check(value, name) {
		issues = append(issues, engine.Issue{Source: engine.FromInput, Check: name, Path: f.Path, Message: f.Message})
	}
	return s.Arrange(value), issues
}

// prepare finds all that the attempts need, so that a mistake in the set-up costs no model call.
func (c *call) prepare(ctx context.Context) *halt {
	if stop := c.offerChoices(ctx); stop != nil {
		return stop
	}
	c.judging, c.notices = c.wantsJudge()
	var err error
	if c.models, err = c.chooseModels(); err != nil {
		return setupf("%v", err).because(err)
	}
	if c.pasted {
		c.supplied[0].reply.dialect = c.usualDialect()
	}
	if c.supplied != nil && !c.judging {
		return nil
	}
	return c.render(ctx)
}

func (c *call) render(ctx context.Context) *halt {
	var err error
	if c.prompt, err = c.pipeline.Program.Render(ctx, c.vars); err == nil {
		c.prompt.FixedSystem = c.prompt.FixedSystem && c.pipeline.worthCaching()
		return nil
	}
	if stop := c.interrupted(ctx); stop != nil {
		return stop
	}
	return badInput(engine.CheckInput, "%v", err)
}

func (c *call) checkGoSide() *halt {
	for _, v := range c.pipeline.Validators {
		if _, ok := c.engine.config.Registry.Lookup(v.Name.Value); !ok {
			return setupf(
				"%s needs the validator %s, which this program does not have. Run it in the app that registers the validator.", c.pipeline.Name, v.Name.Value)
		}
	}
	if stop := c.checkFit(c.answerType); stop != nil {
		return stop
	}
	for _, check := range c.options.Checks {
		if check.Type != c.answerType && c.answerType != reflect.TypeFor[json.RawMessage]() {
			return setupf("A check passed to this call takes %s, but the answer is %s. Make it take %[2]s.", check.Type, c.answerType)
		}
		if stop := c.checkFit(check.Type); stop != nil {
			return stop
		}
	}
	return nil
}

func (c *call) checkFit(t reflect.Type) *halt {
	if misfits := c.pipeline.misfitsOf(t); len(misfits) > 0 {
		return setupf("%s: %s.", misfits[0].Message, misfits[0].Help)
	}
	return nil
}
