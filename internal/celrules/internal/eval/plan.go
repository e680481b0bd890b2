package eval

import (
	"sync"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/containers"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/interpreter"
)

type (
	frame    = interpreter.ExecutionFrame
	operand  = interpreter.InterpretableV2
	operands = []operand
)

// Op is one step of an expression. It evaluates its operands as it needs them.
type Op func(s *State, f *frame, args operands) Value

// Builder assembles the tree that cel-go plans: its own nodes for logic and
// loops, and an Op for everything else.
type Builder struct {
	ast.ExprFactory
	lastID int64
	nodes  map[int64]node
	memos  int
}

// NewBuilder returns a Builder. Expressions that share a State must share a Builder.
func NewBuilder() *Builder {
	return &Builder{ExprFactory: ast.NewExprFactory(), nodes: map[int64]node{}}
}

// ID returns an unused node ID.
func (b *Builder) ID() int64 {
	b.lastID++
	return b.lastID
}

// Apply returns a node that runs op.
func (b *Builder) Apply(op Op, args ...ast.Expr) ast.Expr { return b.ApplyEither(op, nil, args...) }

// ApplyEither returns a node that runs op, or step for a caller that wants a number.
// It is a list node, which carries the operands through cel-go's planner and is then replaced.
func (b *Builder) ApplyEither(op Op, step Step, args ...ast.Expr) ast.Expr {
	id := b.ID()
	b.nodes[id] = node{id: id, op: op, step: step}
	return b.NewList(id, args, nil)
}

var planner = sync.OnceValue(func() interpreter.Interpreter {
	adapter, names := types.DefaultTypeAdapter, containers.DefaultContainer
	registry := types.NewEmptyRegistry()
	return interpreter.NewInterpreter(interpreter.NewDispatcher(), names, registry, adapter,
		interpreter.NewAttributeFactory(names, adapter, registry))
})

// Plan returns the expression ready to run.
func (b *Builder) Plan(tree ast.Expr) (*Expr, error) {
	root, err := planner().NewInterpretable(ast.NewAST(tree, nil), interpreter.CustomDecoratorV2(
		func(planned interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
			if carrier, ok := planned.(interpreter.InterpretableConstructor); ok {
				n := b.nodes[planned.ID()]
				n.args = carrier.InitVals()
				return &n, nil
			}
			return planned, nil
		}))
	return &Expr{root}, err
}

type node struct {
	id   int64
	op   Op
	step Step // or nil
	args operands
}

func (n *node) ID() int64                              { return n.id }
func (n *node) Exec(f *frame) Value                    { return stateOf(f).run(f, n) }
func (n *node) Eval(vars interpreter.Activation) Value { return n.Exec(interpreter.AsFrame(vars)) }

// run evaluates an operand.
func (s *State) run(f *frame, arg operand) Value {
	s.work(1)
	if n, ok := arg.(*node); ok {
		return n.op(s, f, n.args)
	}
	return arg.Exec(f)
}

// Expr is an expression ready to run. It is safe for concurrent use.
type Expr struct{ root interpreter.InterpretableV2 }

// Eval runs the expression. An error is in plain words and holds no values. It is a
// [*Failure] unless the budget is spent, the call is cancelled or intentd is at fault.
func (e *Expr) Eval(s *State) (result Value, err error) {
	defer s.catch(&err)
	return e.eval(s)
}

func (e *Expr) eval(s *State) (Value, error) {
	if s.spent != nil {
		return nil, s.spent
	}
	result := s.run(&s.frame, e.root)
	if failure, failed := result.(*types.Err); failed {
		return nil, failure.Unwrap()
	}
	return result, nil
}

// Text runs the expression and returns its value as a template writes it. If
// longest is not 0, the text is cut to that many characters.
func (e *Expr) Text(s *State, longest int) (text string, err error) {
	defer s.catch(&err)
	value, err := e.eval(s)
	if err != nil {
		return "", err
	}
	if text = s.text(value); longest > 0 {
		text = Shorten(text, longest)
	}
	s.build(len(text))
	return text, nil
}

// Shorten cuts text to that many characters, and marks the cut.
func Shorten(text string, longest int) string {
	for at := range text {
		if longest--; longest < 0 {
			return text[:at] + "…"
		}
	}
	return text
}

// Holds runs a condition.
func (e *Expr) Holds(s *State) (bool, error) {
	result, err := e.Eval(s)
	return result == types.True, err
}

// Expecting returns the expression, made to fail unless its value is of a wanted kind.
func (e *Expr) Expecting(origin *Origin, wanted Kind) *Expr {
	return &Expr{&node{op: Expect(origin, wanted), args: operands{e.root}}}
}

// Op returns the expression as a step of another.
func (e *Expr) Op() Op {
	return func(s *State, _ *frame, _ operands) Value { return s.run(&s.frame, e.root) }
}

type memo struct {
	value    Value
	revision int
}

// Once returns a node that evaluates tree when first needed and then
// remembers it, until the output changes if the tree reads that.
func (b *Builder) Once(tree ast.Expr, readsOutput bool) ast.Expr {
	slot := b.memos
	b.memos++
	return b.Apply(func(s *State, f *frame, args operands) Value {
		if missing := slot + 1 - len(s.memos); missing > 0 {
			s.memos = append(s.memos, make([]memo, missing)...)
		}
		if known := s.memos[slot]; known.value == nil || readsOutput && known.revision != s.revision {
			value := s.run(f, args[0]) // may move s.memos
			s.memos[slot] = memo{value, s.revision}
		}
		return s.memos[slot].value
	}, tree)
}
