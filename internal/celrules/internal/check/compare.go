package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/operators"

	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// vetComparison reports operands that can never be equal. The shapes are
// those compared: of the operands, or of their items.
func (c *checker) vetComparison(a, b node, aShape, bShape *schema.Shape) {
	if !c.vetKinds(a, b, aShape, bShape) {
		return
	}
	for depth := 0; depth < deepest && aShape.Is(schema.Array) && bShape.Is(schema.Array); depth++ {
		aShape, bShape = eval.ItemsOf(aShape), eval.ItemsOf(bShape)
		// Inside a list, a date is the same as the text that spells it.
		if asJSON(eval.KindsOf(aShape))&asJSON(eval.KindsOf(bShape))&^eval.Null == 0 && !c.vetKinds(a, b, aShape, bShape) {
			return
		}
	}
	for _, field := range aShape.Fields {
		if other := bShape.Field(field.Name); other != nil && asJSON(eval.KindsOf(field.Shape))&asJSON(eval.KindsOf(other.Shape)) == 0 {
			c.report(b.at, "compare the fields one by one, converting this one", "the field `%s` is %s in `%s`, but %s in `%s`",
				field.Name, eval.KindsOf(field.Shape), c.brief(a), eval.KindsOf(other.Shape), c.brief(b))
		}
	}
	c.vetPart(a, b)
	c.vetPart(b, a)
	for _, side := range []struct {
		subject  node
		shape    *schema.Shape
		literals []literal
	}{{a, aShape, b.literals}, {b, bShape, a.literals}} {
		for _, l := range side.literals {
			help, impossible := outsideEnum(side.shape, l.value)
			if !impossible && !l.value.IsNull() && asJSON(eval.KindsOf(side.shape))&(eval.List|eval.KindsOf(shapeOf(l.value))) == 0 && side.shape.Types != schema.Null {
				help, impossible = "write it as "+eval.KindsOf(side.shape).String(), true
			}
			if impossible {
				verb := "be"
				if side.shape != side.subject.Shape {
					verb = "hold"
				}
				c.report(l.at, help, "`%s` can never %s %s", c.brief(side.subject), verb, l.value.Brief())
			}
		}
	}
}

// canMeet reports whether values of two shapes can be of the same kind.
func canMeet(a, b *schema.Shape) bool {
	x, y := eval.KindsOf(a)&^eval.Null, eval.KindsOf(b)&^eval.Null
	return x == 0 || y == 0 || x&y != 0
}

func (c *checker) vetOrder(name string, a, b node) {
	c.vetKinds(a, b, a.Shape, b.Shape)
	if a.Shape.Format == "duration" || b.Shape.Format == "duration" {
		c.report(a.at, "ask for a number of days or minutes instead", "lengths of time such as P9D and P10D are text, and would be ordered by the alphabet")
	}
	if name == operators.Greater || name == operators.GreaterEquals {
		a, b = b, a
	}
	orEqual := name == operators.LessEquals || name == operators.GreaterEquals
	c.vetBound(a, b, orEqual)
	if !c.vetRanks(a, b, true, orEqual) {
		c.vetRanks(b, a, false, orEqual)
	}
}

// vetKinds reports whether the operands can be of the same kind.
func (c *checker) vetKinds(a, b node, aShape, bShape *schema.Shape) bool {
	if canMeet(aShape, bShape) {
		return true
	}
	x, y := eval.KindsOf(aShape)&^eval.Null, eval.KindsOf(bShape)&^eval.Null
	describe := func(n node, shape *schema.Shape) string {
		if shape != n.Shape {
			return fmt.Sprintf("the items of `%s` (%s)", c.brief(n), eval.KindsOf(shape))
		}
		return fmt.Sprintf("`%s` (%s)", c.brief(n), eval.KindsOf(shape))
	}
	culprit, wanted := b, x
	if x == eval.Text && y&(eval.Date|eval.Number) != 0 && len(b.literals) == 0 || a.isTextCell() {
		culprit, wanted = a, y
	}
	help := c.conversionHelp(culprit, wanted)
	if part := cmp.Or(a.part, b.part); part != nil {
		help = "write a number: " + part.Advice()
	}
	c.report(culprit.at, help, "%s cannot be compared with %s", describe(a, aShape), describe(b, bShape))
	return false
}

// outsideEnum reports whether shape lists its values and v is not one of them.
func outsideEnum(shape *schema.Shape, v jsonval.Value) (help string, outside bool) {
	if shape.Enum == nil || v.IsNull() || slices.ContainsFunc(shape.Enum, v.Equal) {
		return "", false
	}
	values := make([]string, len(shape.Enum))
	for i, allowed := range shape.Enum {
		if values[i] = allowed.String(); allowed.Kind() == jsonval.String {
			values[i] = allowed.Text()
		}
	}
	if v.Kind() != jsonval.String { // one number is no slip for another
		return "the values here are " + strings.Join(values, ", "), true
	}
	return diag.Suggest(v.Text(), "values", values), true
}

// asJSON returns the kinds once dates and lengths of time are written as text.
func asJSON(kinds eval.Kind) eval.Kind {
	if kinds&(eval.Date|eval.Duration) != 0 {
		return kinds | eval.Text
	}
	return kinds
}

// Assignable reports the ways in which the value of e cannot stand in a field.
func (e *Expr) Assignable(field string, shape *schema.Shape, problems *diag.List) {
	have, want := eval.KindsOf(e.Shape), eval.KindsOf(shape)
	if have&^eval.Null != 0 && asJSON(have)&asJSON(want)&^eval.Null == 0 {
		problems.Add(diag.Errorf(e.Span(), "`%s` must be %s, but this is %s", field, want, have).
			WithHelp("give it %s, or change the field's type under `output`", want))
		return
	}
	if e.Shape.Is(schema.Array) {
		shape = eval.ItemsOf(shape)
	}
	for _, l := range e.literals {
		AssignableLiteral(field, shape, l.value, e.Text.Range(e.at.From+l.at.From, e.at.From+l.at.To), problems)
	}
}

// AssignableLiteral reports why a value written in the file cannot stand in a field.
func AssignableLiteral(field string, shape *schema.Shape, v jsonval.Value, at diag.Span, problems *diag.List) {
	have := [...]schema.Types{schema.Null, schema.Boolean, schema.Fraction, schema.String, schema.Array, schema.Object}[v.Kind()]
	if v.IsInteger() {
		have = schema.Integer
	}
	if help, outside := outsideEnum(shape, v); outside {
		problems.Add(diag.Errorf(at, "`%s` can never be %s", field, v.Brief()).WithHelp("%s", help))
	} else if shape.Types&have == 0 {
		problems.Add(diag.Errorf(at, "`%s` must be %s, but this is %s", field, shape.Types, v.Brief()).
			WithHelp("give it %s, or change the field's type under `output`", shape.Types))
	}
}
