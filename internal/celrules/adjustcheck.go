package celrules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/intentd/intentd/internal/celrules/internal/check"
	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

func (c *compiler) adjustment(written intentfile.Adjustment) adjustment {
	sel := c.selection(written.Each, written.When)
	adj := adjustment{selection: sel.selection, reason: written.Reason.Value}
	reads := sel.reads
	for _, written := range written.Set {
		if !absent(written.Path) {
			set, exprs := c.assignment(sel, written)
			adj.set = append(adj.set, set)
			for _, e := range exprs {
				reads = slices.Concat(reads, e.AllReads())
			}
		}
	}
	if len(written.Set) > 0 {
		c.refuseUnsettled(reads, written.Set[0].Path.Span, "adjustments are made first; use what the field is worked out from")
	}
	adj.readsPrivate = c.setFromContext(&check.Info{Reads: reads}) != ""
	for _, set := range adj.set { // only now, since they all see the answer as it was before
		c.ensured = append(c.ensured, set.target)
		if set.fromContext {
			c.fromContext = append(c.fromContext, set.target)
		}
	}
	return adj
}

func (c *compiler) assignment(sel selected, written intentfile.Assignment) (assignment, []*check.Expr) {
	target, shape, optional := c.target(sel, written.Path)
	set := assignment{target: target, fromContext: sel.private, literal: written.Literal.Value, dropsNull: optional && shape.Types&schema.Null == 0}
	if set.dropsNull {
		shape = eval.Either(shape, eval.NullShape)
	}
	name, at := written.Path.Value, written.Path.Span
	if slices.ContainsFunc(c.derived, target.Within) {
		c.errorf(at, "put the whole calculation in its `from`, as in `test ? this : that`", "`%s` has `from`, so an adjustment cannot set it", name)
	}
	if written.Literal.Locate != nil {
		_, at = written.Literal.Locate("")
	}
	var exprs []*check.Expr
	if written.Template != nil {
		set.template, exprs = c.template(sel.scope, *written.Template, sel.repeats())
		set.literal, at = jsonval.NewString(set.template.tail), written.Template.Span
	}
	for _, e := range exprs {
		set.fromContext = set.fromContext || c.drawsOnContext(&e.Info)
		set.fromAnswer, set.fact = set.fromAnswer || e.Sources&check.Output != 0, cmp.Or(set.fact, e.Fact())
		c.addRisks(sel, e.Risks)
	}
	if set.fromAnswer && !set.template.only() { // text that is partly the model's
		set.fact = ""
	}
	switch text := set.literal.Text(); {
	case len(exprs) == 0 && c.readsLikeExpression(sel, text):
		c.errorf(at, insertTheValue(text), "`%s` would be set to these very words, not to their value", name)
	case len(exprs) == 0:
		check.AssignableLiteral(name, shape, set.literal, at, &c.problems)
	case set.template.only():
		exprs[0].Assignable(name, shape, &c.problems)
		set.template.holes[0].code = exprs[0].Fitting(shape)
		if fact := exprs[0].Fact(); fact != "" && sel.guard == nil {
			c.copiedFacts = append(c.copiedFacts, copiedFact{target, fact, exprs[0].IsOptional()})
		}
	case shape.Types&schema.String == 0 && len(set.template.holes) == len(exprs):
		c.errorf(at, "put the whole value inside one `${...}`, which keeps its type", "`%s` must be %s, but this is text", name, shape.Types)
	}
	return set, exprs
}

func insertTheValue(text string) string {
	return "write `${" + text + "}`; if the text itself is meant, put it in quotes inside `${...}`"
}

// readsLikeExpression reports whether text starts with a declared field of a variable.
func (c *compiler) readsLikeExpression(sel selected, text string) bool {
	name, rest, _ := strings.Cut(text, ".")
	variable, found := sel.scope.Variables[name]
	end := strings.IndexFunc(rest+" ", func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return found && (variable.Shape.Field(rest[:end]) != nil || eval.Library()[rest[:end]] != nil && strings.HasPrefix(rest[end:], "("))
}

// target resolves a key of `set`. With `each`, a key that does not start with
// `item` or `output` is a field of the item if the item has it.
func (c *compiler) target(sel selected, key intentfile.Text) (path check.Path, shape *schema.Shape, optional bool) {
	steps := strings.FieldsFunc(key.Value, func(r rune) bool { return r == '.' || r == '[' || r == ']' })
	item := sel.itemShape()
	if len(steps) == 0 || c.output.Field(key.Value) != nil || item.Field(key.Value) != nil {
		steps = []string{key.Value}
	}
	path, shape = check.OutputPath, c.output
	skipped, inItem := 0, false
	switch first := steps[0]; {
	case sel.repeats() && item.Field(first) != nil:
		inItem = true
	case sel.repeats() && first == "item":
		skipped, inItem = 1, true
	case c.output.Field(first) != nil:
	case first == "output":
		skipped = 1
	default:
		inItem = sel.repeats() && (sel.list != "" || sel.each == nil)
	}
	if inItem {
		if sel.list == "" && sel.each != nil {
			c.errorf(key.Span, "give `each` the list itself, as in `each: output.lines`, and choose items with `when`",
				"`%s` cannot be set, because `each` is not a list in the output", key.Value)
		}
		path, shape = sel.list.Join(check.AnyStep), item
	}

	at := 0
	for i, step := range steps {
		at += strings.Index(key.Value[at:], step) + len(step)
		if i < skipped {
			continue
		}
		field := shape.Field(step)
		_, notPosition := strconv.ParseUint(step, 10, 31)
		switch span := key.Range(at-len(step), at); {
		case field != nil:
			shape, optional = field.Shape, !field.Required
		case notPosition == nil && shape.Types&schema.Array != 0:
			if shape.Types&schema.Object == 0 {
				step = check.PlainStep(step)
			}
			shape, optional = shape.Items, false
		case shape.Types&schema.Object != 0 && shape.Others != nil && len(shape.Fields) == 0:
			shape, optional = shape.Others, true
		default:
			c.errorf(span, targetHelp(path, shape, step), "`%s` has no field `%s` to set", path, step)
			return "", schema.Anything, false
		}
		path = path.Join(step)
	}
	return path, shape, optional
}

func targetHelp(parent check.Path, shape *schema.Shape, name string) string {
	switch {
	case shape.Is(schema.Array):
		return "to change every item, add `each: " + parent.String() + "` and set `item." + name + "`"
	case parent == check.OutputPath && !shape.Is(schema.Object):
		return "to replace the whole answer, set `output`"
	default:
		return diag.Suggest(name, "fields", shape.FieldNames())
	}
}
