package check

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"

	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/celrules/internal/syntax"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/lazy"
	"github.com/intentd/intentd/internal/schema"
)

// literal is a scalar written out in an expression.
type literal struct {
	value jsonval.Value
	at    syntax.Range
}

// written returns the value of n if n is nothing but a literal.
func (n node) written() (jsonval.Value, bool) {
	if len(n.literals) != 1 || n.literals[0].at != n.at {
		return jsonval.Value{}, false
	}
	return n.literals[0].value, true
}

func (c *checker) literal(e ast.Expr) node {
	n := node{at: c.tree.Name(e.ID())}
	switch v := e.AsLiteral().(type) {
	case types.String:
		return c.constant(n.at, jsonval.NewString(string(v)))
	case types.Bool:
		return c.constant(n.at, jsonval.NewBool(bool(v)))
	case types.Null:
		return c.constant(n.at, jsonval.Value{})
	case types.Int:
		if v < 0 {
			_, n.at = c.tree.Number(e.ID())
		}
		return c.constant(n.at, jsonval.NewInt(int64(v)))
	case types.Uint:
		return c.constant(n.at, jsonval.NewNumber(strconv.FormatUint(uint64(v), 10)))
	case types.Double:
		digits, at := c.tree.Number(e.ID())
		if exact, ok := eval.ParseNumber(digits); ok {
			c.warnOfThousands(at, digits)
			return c.constant(at, exact)
		}
		return c.fail(n, at, "use at most 400 digits", "this number is too long")
	default:
		return c.fail(n, n.at, "remove the `b` to make it text", "expressions have no bytes")
	}
}

// A fraction has no use for a last zero, so 2.500 is most likely a German 2500.
var thousands = lazy.Regexp(`^-?[1-9]\d{0,2}\.\d\d0$`)

func (c *checker) warnOfThousands(at syntax.Range, digits string) {
	if thousands().MatchString(digits) {
		fraction, whole := strings.TrimSuffix(strings.TrimRight(digits, "0"), "."), strings.Replace(digits, ".", "", 1)
		c.warn(at, fmt.Sprintf("write `%s` or `%s`, whichever you mean", whole, fraction),
			fmt.Sprintf("a point is a decimal point here, so this is %s and not %s", fraction, whole))
	}
}

func (c *checker) constant(at syntax.Range, v jsonval.Value) node {
	return node{
		Info: Info{Shape: shapeOf(v)}, at: at, code: c.Builder.NewLiteral(c.Builder.ID(), eval.Literal(v)),
		literals: []literal{{v, at}}, alwaysTrue: v.Bool(), neverTrue: v.Kind() == jsonval.Bool && !v.Bool(),
	}
}

func shapeOf(scalar jsonval.Value) *schema.Shape {
	return [...]*schema.Shape{
		jsonval.Null: eval.NullShape, jsonval.Bool: eval.BoolShape, jsonval.Number: eval.NumberShape, jsonval.String: eval.TextShape,
	}[scalar.Kind()]
}

func (c *checker) list(e ast.Expr) node {
	items, shape := make([]node, e.AsList().Size()), eval.NoShape
	var literals []literal
	for i, element := range e.AsList().Elements() {
		items[i] = c.check(element)
		shape = eval.Either(shape, items[i].Shape)
		if _, ok := items[i].written(); ok {
			literals = append(literals, items[i].literals...)
		}
	}
	n := c.combine(e, eval.ListOf(shape), items...)
	n.literals, n.costly = literals, true
	if len(literals) == len(items) {
		for _, l := range literals {
			n.scalars = append(n.scalars, l.value)
		}
	}
	n.code = c.Builder.Apply(eval.MakeList, c.codes(n, items...)...)
	if len(e.AsList().OptionalIndices()) > 0 {
		return c.fail(n, n.at, "remove the `?`, and add `.filter(x, x != null)`", "an item of a list cannot start with `?`")
	}
	return n
}

func (c *checker) object(e ast.Expr) node {
	shape := &schema.Shape{Types: schema.Object}
	var operands []node
	optional := false
	for _, entry := range e.AsMap().Entries() {
		key := c.expect(c.check(entry.AsMapEntry().Key()), eval.Keys, "a key")
		value := c.check(entry.AsMapEntry().Value())
		operands, optional = append(operands, key, value), optional || entry.AsMapEntry().IsOptional()
		if name, ok := key.written(); ok && name.Kind() == jsonval.String {
			shape.Fields = append(shape.Fields, schema.Field{Name: name.Text(), Required: true, Shape: value.Shape})
		} else {
			shape.Others = schema.Anything
		}
	}
	n := c.combine(e, shape, operands...)
	n.costly = true
	n.code = c.Builder.Apply(eval.MakeObject(c.origin(n)), c.codes(n, operands...)...)
	if optional {
		return c.fail(n, n.at, "remove the `?`; a field that is null counts as absent", "a key cannot start with `?`")
	}
	return n
}
