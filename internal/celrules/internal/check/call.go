package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/parser"

	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

var namespaces = []string{"math", "lists", "sets", "strings", "regex", "cel", "base64", "optional", "json"}

func (c *checker) call(e ast.Expr) node {
	name, args := c.callee(e.AsCall())
	switch {
	case name == operators.LogicalAnd || name == operators.LogicalOr:
		return c.logic(e)
	case name == operators.Conditional:
		return c.choice(e)
	case name == operators.NotStrictlyFalse:
		n := c.check(args[0])
		n.code = c.Builder.Apply(eval.NotFalse, n.code)
		return n
	case name == "optional.none" && len(args) == 0:
		n := c.constant(c.tree.Extent(e), jsonval.Value{})
		n.literals = nil
		return n
	case (name == "orValue" || name == "or") && len(args) == 2:
		return c.orValue(e, c.access(args[0], true), c.check(args[1]))
	case name == operators.Add && args[0].AsIdent() == parser.HiddenAccumulatorName && args[1].Kind() == ast.ListKind:
		into, item := c.check(args[0]), c.check(args[1].AsList().Elements()[0])
		n := c.combine(e, eval.ListOf(item.Shape), into, item)
		if item.Path.isRow() {
			n = c.combine(e, n.Shape, into, item.handedOn())
			n.Path = TablesPath.Join(item.Path.Table())
		}
		n.takenFrom, n.traits = item.Fact(), item.traits
		n.code = c.Builder.Apply(eval.Append, c.codes(n, into, item)...)
		return n
	case c.isLookUp(name, args):
		return c.lookUp(e, name, args)
	}
	function := eval.Library()[name]
	if function == nil {
		return c.unknownFunction(e, name, args)
	}
	operands := make([]node, len(args))
	for i, arg := range args {
		operands[i] = c.access(arg, name == "has")
	}
	n := c.combine(e, schema.Anything, operands...)
	n.costly = true
	if !c.resolve(&n, e, name, function, operands) {
		return n
	}
	if len(operands) == 1 {
		n.takenFrom = operands[0].Fact()
	}
	c.pickRows(&n, e, name, operands)
	n.traits = traitsOf(name, function, operands[0])
	n.neverNull = !slices.Contains(mayGiveNull, name)
	c.vetPlainText(name, operands)
	c.vetSearch(name, operands)
	c.matchCase(name, operands)
	c.vet(name, function, operands)
	c.infer(&n, name, operands)
	op, step := function.Call(c.site(n, operands))
	n.code = c.Builder.ApplyEither(op, step, c.codes(n, operands...)...)
	return c.tryConstant(n, name, operands)
}

// callee returns the name of a function, and its arguments with any receiver first.
func (c *checker) callee(call ast.CallExpr) (string, []ast.Expr) {
	name := call.FunctionName()
	if !call.IsMemberFunction() {
		return name, call.Args()
	}
	space := call.Target().AsIdent()
	_, isVariable := c.Variables[space]
	isVariable = isVariable || slices.ContainsFunc(c.locals, func(l local) bool { return l.name == space })
	qualified := space + "." + name
	if eval.Library()[qualified] != nil || !isVariable && slices.Contains(namespaces, strings.ToLower(space)) {
		return qualified, call.Args()
	}
	return name, append([]ast.Expr{call.Target()}, call.Args()...)
}

func (c *checker) orValue(e ast.Expr, first, second node) node {
	present := *first.Shape
	present.Types &^= schema.Null
	n := c.combine(e, eval.Either(&present, second.Shape), first, second)
	n.literals = second.literals
	if _, isWritten := second.written(); isWritten {
		n.defaulted = first.presence()
	}
	if second.Sources&Output == 0 {
		n.takenFrom = cmp.Or(first.Fact(), n.takenFrom)
	}
	n.code = c.Builder.Apply(eval.OrValue, c.codes(n, first, second)...)
	return n
}

// resolve gives n the shape of the overloads that fit, and reports whether any does.
func (c *checker) resolve(n *node, e ast.Expr, name string, function *eval.Function, operands []node) bool {
	kinds, shapes := make([]eval.Kind, len(operands)), make([]*schema.Shape, len(operands))
	for i, operand := range operands {
		kinds[i], shapes[i] = eval.KindsOf(operand.Shape), operand.Shape
	}
	result, fitting := eval.NoShape, []eval.Overload{}
	for _, overload := range function.Overloads {
		if overload.Fits(kinds) == len(kinds) {
			result, fitting = eval.Either(result, overload.Result(shapes)), append(fitting, overload)
		}
	}
	if len(fitting) == 0 {
		c.reportMisfit(*n, e, name, function, operands, kinds)
		return false
	}
	for i, operand := range operands {
		if fitting[0].Params[i]&eval.Null == 0 {
			n.Risks = c.withRisk(n.Risks, operand)
		}
	}
	if items := eval.ItemsOf(shapes[0]); function.Items != 0 && eval.KindsOf(items)&function.Items == 0 {
		help := "write it as in `" + function.Example + "`"
		if name == "sort" {
			help = "say what to sort by, as in `output.lines.sortBy(line, line.total)`"
		}
		c.report(operands[0].at, help, "`%s` needs each item to be %s, but each item of `%s` is %s", name, function.Items, c.brief(operands[0]), eval.KindsOf(items))
		return false
	}
	n.Shape, n.isTest = result, result == eval.BoolShape && !slices.Contains([]string{"first", "last", "optional.of"}, name)
	return true
}

// vet looks for mistakes that the kinds of the arguments do not show.
func (c *checker) vet(name string, function *eval.Function, operands []node) {
	a, b := operands[0], operands[len(operands)-1]
	switch {
	case isEquality(name):
		c.vetComparison(a, b, a.Shape, b.Shape)
	case isOrdering(name):
		c.vetOrder(name, a, b)
	case name == operators.In:
		if b.Shape.Is(schema.Array) {
			c.vetComparison(a, b, a.Shape, eval.ItemsOf(b.Shape))
		}
		c.vetMember(a, b)
		if list, isShort := eval.ShortList(b.scalars); isShort && len(b.scalars) > 0 {
			operands[1].code, operands[1].costly = c.Builder.NewLiteral(c.Builder.ID(), list), false
		}
	case slices.Contains(comparesSets, name):
		c.vetComparison(a, b, eval.ItemsOf(a.Shape), eval.ItemsOf(b.Shape))
	case name == "mentions" && b.Shape.Format == "date-time":
		c.report(b.at, fmt.Sprintf("to look for its day, write `date(%s)`", c.brief(b)), "`mentions` cannot look for a time of day")
	case name == "matches" || strings.HasPrefix(name, "regex."):
		c.vetPattern(name, &operands[1])
	case name == "has":
		c.vetPresence(a)
	case name == "date" || function.Part != nil:
		c.vetDatePart(name, function.Part, operands)
	}
}

// equation records that a node compares a subject with a literal.
type equation struct {
	subject string
	value   jsonval.Value
}

// excludes reports whether the two hold one subject against different values.
func (e *equation) excludes(other *equation) bool {
	return e != nil && other != nil && e.subject == other.subject && !e.value.Equal(other.value)
}

// infer notes what a test says about its operands.
func (c *checker) infer(n *node, name string, operands []node) {
	a, b := operands[0], operands[len(operands)-1]
	_, flipped := a.written()
	if flipped && name != operators.In {
		a, b = b, a
	}
	value, isWritten := b.written()
	switch name {
	case operators.LogicalNot:
		n.IfTrue, n.IfFalse, n.alwaysTrue, n.neverTrue = a.IfFalse, a.IfTrue, a.neverTrue, a.alwaysTrue
	case "has", "hasValue":
		n.IfTrue, n.alwaysTrue = a.presence(), a.required()
	case operators.In:
		if isWritten := len(b.literals) > 0; isWritten && eval.ItemsOf(b.Shape).Types&schema.Null == 0 {
			n.IfTrue = a.presenceIfEqual()
		} else if key, ok := a.written(); ok && (b.Path == ContextPath || b.Path != "" && b.Shape.Is(schema.Object)) {
			n.IfTrue = []Path{b.Path.Join(key.Text())}
		}
	case operators.Equals, operators.NotEquals:
		switch {
		case isWritten && value.IsNull():
			n.IfFalse, n.neverTrue = a.presence(), a.required()
		case isWritten && a.defaulted != nil && a.literals[0].value.Equal(value):
			n.IfFalse = a.defaulted
		case isWritten || b.required():
			n.IfTrue = a.presenceIfEqual()
		case a.required():
			n.IfTrue = b.presenceIfEqual()
		}
		if name == operators.Equals {
			n.Needs = union(c.needs(a, b), c.needs(b, a))
		}
		if n.alwaysTrue = c.quote(a) == c.quote(b); isWritten {
			n.equals = &equation{c.quote(a), value}
		}
		if name == operators.NotEquals {
			n.IfTrue, n.IfFalse, n.alwaysTrue, n.neverTrue = n.IfFalse, n.IfTrue, n.neverTrue, n.alwaysTrue
			n.equals, n.differs = nil, n.equals
		}
	case operators.Greater, operators.GreaterEquals, operators.Less, operators.LessEquals:
		high, low := operands[0], operands[1]
		if name == operators.Less || name == operators.LessEquals {
			high, low = low, high
		}
		bound, isWritten := low.written()
		if isZero := isWritten && bound.Rat().Sign() <= 0; !isZero && low.Sources&Output == 0 {
			n.raised = high.Path
		}
		orEqual := name == operators.GreaterEquals || name == operators.LessEquals
		n.alwaysTrue = orEqual && (c.quote(a) == c.quote(b) || high.isSize && bound.Text() == "0")
		top, _ := high.written()
		n.neverTrue = !orEqual && (c.quote(a) == c.quote(b) || low.isSize && top.Text() == "0")
	case "size":
		n.isSize = true
	}
}

// needs returns the optional part of the context, if fact is one, that a part of the answer is to equal.
func (c *checker) needs(fact, other node) []Risk {
	if !fact.isOneFact() || fact.Sources&Context == 0 || fact.mayLack || other.Sources&Output == 0 {
		return nil
	}
	return c.withRisk(nil, fact)
}

// required reports whether a schema says that n is never absent or null.
func (n node) required() bool { return n.declared && n.Shape.Types&schema.Null == 0 }

// tryConstant runs a call on literals, to find a date that is none or a test
// that cannot fail.
func (c *checker) tryConstant(n node, name string, operands []node) node {
	converts := name == "date" || name == "timestamp" || name == "duration"
	computed := slices.ContainsFunc(operands, func(operand node) bool {
		_, isWritten := operand.written()
		return !isWritten
	})
	if computed || len(c.problems) > 0 || !converts && n.Shape != eval.BoolShape {
		return n
	}
	planned, err := c.Builder.Plan(n.code)
	if err == nil {
		n.alwaysTrue, err = planned.Holds(eval.NewState(context.Background(), time.Time{}))
		n.neverTrue = !converts && err == nil && !n.alwaysTrue
	}
	if err != nil && converts {
		return c.fail(n, operands[0].at, fmt.Sprintf("write it as in `%s`", eval.Library()[name].Example),
			"%s is not %s", c.brief(operands[0]), eval.KindsOf(n.Shape))
	}
	return n
}
