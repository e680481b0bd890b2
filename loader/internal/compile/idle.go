package compile

import (
	"cmp"
	"strconv"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/spec"
)

// This file finds the keys that read as a check, but that other keys or the operator's settings keep from being one.

func (c *compiler) checkJudge() {
	judge, config := c.Spec.Judge, &c.settings.Engine
	always := judge.Mode == spec.Always || config.JudgeMode == spec.Always
	if judge.Mode == "" && judge.Span.File != nil && !always {
		c.report(diag.Warningf(judge.Span, "the judge has no `mode`, so it runs only for a call that asks for it").
			WithHelp("add `mode: always` to judge every answer, or `mode: on_request` to leave it to the call"))
	}
	if judge.Mode == spec.Never && judge.Criteria.Value != "" && !always {
		c.report(diag.Warningf(judge.Span, "the criteria are never used, because the judge's `mode` is `never`").WithHelp("change the mode, or remove the criteria"))
	}
	if config.Judge != nil || config.JudgeMode == spec.Never || !always && judge.Mode != spec.OnRequest {
		return // it needs no model call, or is not known to run
	}
	problem := diag.Warningf
	if always {
		problem = diag.Errorf
	}
	if calls := c.limit("model_calls", func(l spec.Limits) int { return l.ModelCalls }); calls.value == 1 {
		c.report(problem(cmp.Or(calls.span, judge.Span), "the judge can never run: it needs a second model call, and %s is 1", calls.name).
			WithHelp("raise it to 2 or more, or do without the judge"))
	}
	// The tokens of {"passes": true}, and of a verdict that names one problem.
	const shortestPass, shortRejection = 5, 30
	if tokens := c.limit("output_tokens", func(l spec.Limits) int { return l.OutputTokens }); tokens.value > 0 && tokens.value < shortRejection {
		if tokens.value > shortestPass {
			problem = diag.Warningf
		}
		c.report(problem(cmp.Or(tokens.span, judge.Span), "the judge's verdict would be cut off: it is a reply too, and %s is %d", tokens.name, tokens.value).
			WithHelp("raise it to a few hundred, or do without the judge"))
	}
}

// limit is a limit as it applies to a call that sets none. Its value is 0 if nothing sets it.
type limit struct {
	value int
	name  string    // as a message calls it
	span  diag.Span // if the intent's file sets it
}

func (c *compiler) limit(key string, of func(spec.Limits) int) limit {
	config := &c.settings.Engine
	l := limit{of(c.Spec.Limits), "`" + key + "`", c.Spec.LimitSpans[key]}
	if l.value == 0 {
		l = limit{value: of(config.Limits), name: "`limits." + key + "` in intentd.yaml"}
	}
	if ceiling := of(config.Ceilings); ceiling > 0 && (l.value == 0 || l.value > ceiling) {
		l = limit{value: ceiling, name: "`ceilings." + key + "` in intentd.yaml"}
	}
	return l
}

// checkRetries leaves alone the checks of included files, which other intents may have attempts for.
func (c *compiler) checkRetries() {
	attempts := c.limit("attempts", func(l spec.Limits) int { return l.Attempts })
	check := func(onFail spec.OnFail, at diag.Span) {
		if attempts.value == 1 && onFail == spec.RetryThenReview && at.File == c.Spec.Span.File {
			c.report(diag.Warningf(at, "this check gets no retry before its review, because %s is 1", attempts.name).
				WithHelp("allow a second attempt, or write `on_fail: review`"))
		}
	}
	if escalate, most := c.Spec.Escalate, cmp.Or(attempts.value, loop.DefaultAttempts); escalate.FromAttempt > most {
		c.report(diag.Warningf(escalate.Span, "no call gets as far as attempt %d, so `escalate` is never used", escalate.FromAttempt).
			WithHelp("raise `limits.attempts` above %d, or lower `from_attempt`", most))
	}
	for _, rule := range c.Spec.Rules {
		check(rule.OnFail, rule.Rule.Span)
	}
	for _, validator := range c.Spec.Validators {
		check(validator.OnFail, validator.Name.Span)
	}
}

// checkStream finds a check that is there to keep an answer from callers, who will have seen its draft.
func (c *compiler) checkStream() {
	warned := !c.Spec.Stream
	check := func(name string, onFail spec.OnFail) {
		if !warned && (onFail == spec.Stop || onFail == spec.Review || onFail == spec.RetryThenReview) {
			warned = true
			c.report(diag.Warningf(c.Spec.StreamSpan, "a caller who watches drafts sees an answer before the check `%s` (`on_fail: %s`) can hold it back", name, onFail).
				WithHelp("remove `stream: true` if nobody may see such an answer"))
		}
	}
	for _, rule := range c.Spec.Rules {
		check(rule.Name.Value, rule.OnFail)
	}
	for _, validator := range c.Spec.Validators {
		check(validator.Name.Value, validator.OnFail)
	}
}

// checkTakesAnything finds a schema that holds or names definitions and uses none of them.
func (c *compiler) checkTakesAnything(data *intentfile.Data, compiled *schema.Schema) {
	if data == nil || c.Problems.HasErrors() {
		return
	}
	document := compiled.Document()
	if ref := document.Get("$ref").Text(); len(ref) > 1 && len(document.Members()) == 2 {
		document, _ = document.At(ref[1:])
	}
	for _, keyword := range []string{"$ref", "$defs", "definitions"} {
		if _, written := data.Value.Lookup(keyword); written && schema.ChecksNothing(document) {
			key, _ := data.Locate("/" + keyword)
			c.report(diag.Warningf(key, "this schema takes any value").
				WithHelp("a definition checks nothing until a `$ref` names it, as in `#/$defs/order` or `shared.schema.yaml#/$defs/order`"))
			return
		}
	}
}

// checkExpectedFields finds a test that expects null of a field that no answer can have, which always holds.
func (c *compiler) checkExpectedFields(data *intentfile.Data, pointer string, expected jsonval.Value, shape *schema.Shape) {
	if shape == nil {
		return
	}
	for i, item := range expected.Items() {
		c.checkExpectedFields(data, jsonval.Join(pointer, strconv.Itoa(i)), item, shape.Items)
	}
	for _, member := range expected.Members() {
		at := jsonval.Join(pointer, member.Name)
		switch field := shape.Field(member.Name); {
		case field != nil:
			c.checkExpectedFields(data, at, member.Value, field.Shape)
		case shape.Others != nil:
			c.checkExpectedFields(data, at, member.Value, shape.Others)
		case member.Value.IsNull():
			names := make([]string, len(shape.Fields))
			for i, field := range shape.Fields {
				names[i] = field.Name
			}
			key, _ := data.Locate(at)
			c.report(diag.Errorf(key, "the output has no field `%s`, so this always holds", member.Name).WithHelp("%s", diag.Suggest(member.Name, "fields", names)))
			return
		}
	}
}
