package celrules

import (
	"fmt"
	"slices"

	"github.com/intentd/intentd/internal/celrules/internal/check"
	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

func (c *compiler) prompt(intent *intentfile.Intent, choices []Choice) promptPlan {
	var plan promptPlan
	var sent, criteria, history []*check.Expr
	for _, text := range intent.System {
		part, exprs := c.modelText(text, "system")
		plan.system, sent = append(plan.system, part), append(sent, exprs...)
	}
	plan.fixedSystem = !slices.ContainsFunc(sent, func(e *check.Expr) bool { return e.Sources&^check.Table != 0 })
	user, exprs := c.modelText(intent.Prompt, "prompt")
	plan.user, sent = user, append(sent, exprs...)
	plan.criteria, criteria = c.modelText(intent.Judge.Criteria, "criteria")
	if !absent(intent.History) {
		plan.history, history = c.history(intent.History)
	}

	plan.appendsInput = !slices.ContainsFunc(sent, func(e *check.Expr) bool { return e.Sources&check.Input != 0 })
	if len(history) == 1 {
		plan.historyReads = history[0].AllReads()
	}
	sent = slices.Concat(sent, history, criteria)
	for _, written := range choices {
		choice, exprs := c.choice(written)
		plan.choices, sent = append(plan.choices, choice), append(sent, exprs...)
	}
	// A broken expression may be the one that was meant to send a field.
	if !plan.appendsInput && !absent(intent.Prompt) && !slices.ContainsFunc(sent, func(e *check.Expr) bool { return !e.Valid() }) {
		c.requireSent(intent, sent)
	}
	return plan
}

// modelText compiles a template that is sent before there is an answer.
func (c *compiler) modelText(text intentfile.Text, key string) (template, []*check.Expr) {
	t, exprs := c.template(c.scope, text, false)
	for _, e := range exprs {
		c.keepContextOut(e, "`"+key+"`", "if the model may see it, move the field from `context` to `input`")
		for _, mention := range e.Mentions {
			if mention.Sources&check.Output == 0 {
				continue
			}
			subject := "`output`"
			if mention.Name != "output" {
				subject = "`" + mention.Name + "` needs `output`, which"
			}
			c.errorf(e.Text.Range(mention.From, mention.To), "`output` is the answer, so only rules, their messages and adjustments can use it",
				"%s does not exist yet when `%s` is filled in", subject, key)
			break
		}
		c.risks = append(c.risks, e.Risks...)
	}
	return t, exprs
}

func (c *compiler) history(text intentfile.Text) (template, []*check.Expr) {
	const help = "write `history: ${input.turns}`, where each turn has a `role` (user or assistant) and a `text`"
	t, exprs := c.modelText(text, "history")
	if slices.ContainsFunc(exprs, func(e *check.Expr) bool { return !e.Valid() }) {
		return t, exprs
	}
	if !t.only() {
		c.errorf(text.Span, help, "`history` must be one `${...}` and nothing else")
		return t, exprs
	}
	e := exprs[0]
	turn := eval.ItemsOf(e.Shape)
	switch {
	case eval.KindsOf(e.Shape)&eval.List == 0:
		c.errorf(e.Span(), help, "`history` needs a list of turns, but this is %s", eval.KindsOf(e.Shape))
	case eval.KindsOf(turn)&eval.Object == 0:
		c.errorf(e.Span(), help, "each turn of `history` must be an object, but here each is %s", eval.KindsOf(turn))
	case turn.Is(schema.Object) && turn.Others == nil && (turn.Field("role") == nil || turn.Field("text") == nil):
		c.errorf(e.Span(), `rename the fields, or convert them as in ${input.turns.map(t, {"role": t.who, "text": t.said})}`,
			"each turn of `history` needs the fields `role` and `text`")
	}
	return t, exprs
}

// requireSent reports the input fields that the model would never see.
func (c *compiler) requireSent(intent *intentfile.Intent, sent []*check.Expr) {
	var reads []check.Read
	for _, e := range sent {
		reads = append(reads, e.AllReads()...)
	}
	for _, field := range c.input.Fields {
		path := check.InputPath.Join(field.Name)
		if c.files.only(field.Shape, map[*schema.Shape]bool{}) || slices.ContainsFunc(reads, func(r check.Read) bool { return r.Path.Within(path) || path.Within(r.Path) }) {
			continue
		}
		at := intent.Prompt.Range(0, 1)
		if intent.Input != nil && intent.Input.Locate != nil {
			at, _ = intent.Input.Locate(jsonval.Join("/properties", field.Name))
		}
		hole := "input." + field.Name
		if !check.PlainName().MatchString(field.Name) {
			hole = fmt.Sprintf("input[%q]", field.Name)
		}
		c.errorf(at, "add `${"+hole+"}` to the prompt; if only the rules need it, move it to `context`",
			"the input field `%s` is never sent to the model", field.Name)
	}
}
