package check

import (
	"cmp"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/parser"

	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/schema"
)

// condition checks an operand that must be true or false.
func (c *checker) condition(e ast.Expr) node { return c.expect(c.check(e), eval.Bool, "a condition") }

// logic checks && and ||. Either side guards the other, since in CEL a side
// that settles the result does so even if the other cannot be evaluated.
func (c *checker) logic(e ast.Expr) node {
	name, args := e.AsCall().FunctionName(), e.AsCall().Args()
	a, b := c.condition(args[0]), c.condition(args[1])
	n := c.combine(e, eval.BoolShape, a, b)
	n.isTest = true
	n.code = c.Builder.NewCall(c.Builder.ID(), name, c.codes(n, a, b)...)
	if name == operators.LogicalAnd {
		n.Risks = union(Unguarded(a.Risks, b.IfTrue), Unguarded(b.Risks, a.IfTrue))
		n.IfTrue, n.IfFalse = union(a.IfTrue, b.IfTrue), common(a.IfFalse, b.IfFalse)
		n.Needs = union(Unguarded(a.Needs, b.IfTrue), Unguarded(b.Needs, a.IfTrue))
		n.alwaysTrue = a.alwaysTrue && b.alwaysTrue
		n.neverTrue = a.neverTrue || b.neverTrue || a.equals.excludes(b.equals)
		return n
	}
	n.Risks = union(Unguarded(a.Risks, b.IfFalse), Unguarded(b.Risks, a.IfFalse))
	n.IfTrue, n.IfFalse = common(a.IfTrue, b.IfTrue), union(a.IfFalse, b.IfFalse)
	n.alwaysTrue, n.neverTrue = a.alwaysTrue || b.alwaysTrue || a.differs.excludes(b.differs), a.neverTrue && b.neverTrue
	return n
}

func common(a, b []Path) []Path {
	return slices.DeleteFunc(slices.Clone(a), func(p Path) bool { return !slices.Contains(b, p) })
}

func (c *checker) choice(e ast.Expr) node {
	args := e.AsCall().Args()
	test, yes, no := c.condition(args[0]), c.check(args[1]), c.check(args[2])
	n := c.combine(e, eval.Either(yes.Shape, no.Shape), test, yes, no)
	n.Risks = union(test.Risks, union(Unguarded(yes.Risks, test.IfTrue), Unguarded(no.Risks, test.IfFalse)))
	n.IfTrue = common(union(test.IfTrue, yes.IfTrue), union(test.IfFalse, no.IfTrue))
	if no.alwaysTrue {
		n.IfFalse = test.IfTrue
	}
	if args[2].AsIdent() == parser.HiddenAccumulatorName { // the step of `filter`, whose test only picks
		n.takenFrom, n.traits = yes.takenFrom, yes.traits
		if yes.Path.isRows() {
			n.Path, n.Reads = yes.Path, union(test.AllReads(), yes.Reads)
		}
	}
	n.literals, n.alwaysTrue = slices.Concat(yes.literals, no.literals), yes.alwaysTrue && no.alwaysTrue
	n.code = c.Builder.NewCall(c.Builder.ID(), operators.Conditional, c.codes(n, test, yes, no)...)
	return n
}

// local is a variable of a loop or of cel.bind.
type local struct {
	name string
	Info
	isKey bool // something is looked up by it
}

// ItemOf returns what is known of each item of a list, and records that the
// list itself is read for its length only.
func ItemOf(list Info) (item, length Info) {
	length = Info{Shape: eval.NumberShape, Sources: list.Sources, Reads: list.Reads, Risks: list.Risks}
	if list.Path != "" {
		length.Reads = union(list.Reads, []Read{{Path: list.Path, Shallow: list.Shape.Types&schema.Object == 0}})
	}
	item = Info{Shape: eval.ItemsOf(list.Shape), Sources: list.Sources, Path: list.Path.Join(AnyStep), Reads: list.Reads}
	item.traits, item.takenFrom, item.named = list.traits, list.takenFrom, list.named
	return item, length
}

// loop checks what all, exists, map, filter, cel.bind and the other macros expand to.
func (c *checker) loop(e ast.Expr) node {
	loop, depth := e.AsComprehension(), len(c.locals)
	name := c.tree.Name(e.ID())
	over := c.expect(c.check(loop.IterRange()), eval.List|eval.Object, "`"+c.source[name.From:name.To]+"`")
	start := c.check(loop.AccuInit())

	item, length := ItemOf(over.Info)
	for _, l := range over.literals {
		item.named = append(slices.Clip(item.named), l.value)
	}
	key := Info{Shape: eval.NumberShape, Sources: over.Sources, Reads: length.Reads}
	switch kinds := eval.KindsOf(over.Shape); {
	case kinds&eval.List == 0:
		key.Shape, item.Shape = eval.TextShape, eval.MembersOf(over.Shape)
		if !loop.HasIterVar2() {
			item = key
		}
	case kinds&eval.Object != 0:
		key.Shape, item.Shape = schema.Anything, schema.Anything
	}
	c.locals = append(c.locals, local{name: loop.AccuVar(), Info: start.Info})
	if loop.HasIterVar2() {
		c.locals = append(c.locals, local{name: loop.IterVar(), Info: key}, local{name: loop.IterVar2(), Info: item})
	} else {
		c.locals = append(c.locals, local{name: loop.IterVar(), Info: item})
	}
	goOn, step := c.check(loop.LoopCondition()), c.check(loop.LoopStep())
	if !loop.HasIterVar2() && !c.locals[depth+1].isKey {
		c.vetFieldNames(over, "this goes over")
	}
	c.locals = c.locals[:depth+1]
	if built := &c.locals[depth]; built.name == parser.HiddenAccumulatorName {
		built.Shape, built.takenFrom, built.traits = step.Shape, step.takenFrom, step.traits
		if step.Path.isRows() {
			built.Path = step.Path
		}
	}
	result := c.check(loop.Result())
	resultCode := c.hoisted(result)
	c.locals = c.locals[:depth]

	walked := over
	walked.Info = length
	for _, inner := range []*node{&goOn, &step, &result} {
		if inner.local > depth { // and so uses no variable from outside this loop
			inner.local = 0
		}
	}
	n := c.combine(e, result.Shape, walked, start.handedOn(), goOn, step.handedOn(), result.handedOn())
	if result.handedOn().Path != result.Path {
		n.Path = result.Path
	}
	n.costly, n.neverNull = true, result.Shape.Types == schema.Array && loop.AccuVar() == parser.HiddenAccumulatorName
	if loop.LoopStep().AsCall().FunctionName() == operators.LogicalAnd { // `all`
		n.Needs = step.Needs
	}
	if result.Shape.Is(schema.Array) {
		n.takenFrom, n.traits = cmp.Or(result.takenFrom, n.takenFrom), result.traits
	}
	n.isTest = result.Shape == eval.BoolShape && start.Shape == eval.BoolShape && loop.AccuVar() == parser.HiddenAccumulatorName
	overCode := c.Builder.Apply(eval.Range(c.origin(over)), c.codes(n, over)...)
	// The start is never hoisted: the steps add to it in place.
	n.code = c.Builder.NewComprehensionTwoVar(c.Builder.ID(), overCode, loop.IterVar(), loop.IterVar2(), loop.AccuVar(),
		start.code, goOn.code, step.code, resultCode)
	return n
}
