package eval

import (
	"errors"
	"sync"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/containers"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/interpreter"
)

type (
	frame    = interpreter.ExecutionFrame
	operands = []interpreter.InterpretableV2
)

// Op is one step of an expression. It evaluates its operands as it needs them.
type Op func(s *State, f *frame, args operands) Value

// Builder assembles the tree that cel-go plans: its own nodes for logic and
// loops, and an Op for everything else.
type Builder struct {
	ast.ExprFactory
	lastID int64
	ops    map[int64]Op
	memos  int
}

// NewBuilder returns a Builder. Expressions that share a State must share a Builder.
func NewBuilder() *Builder {
	return &Builder{ExprFactory: ast.NewExprFactory(), ops: map[int64]Op{}}
}

// ID returns an unused node ID.
func (b *Builder) ID() int64 {
	b.lastID++
	return b.lastID
}

// Apply returns a node that runs op. A list node carries the operands through
// cel-go's planner, and is then replaced.
func (b *Builder) Apply(op Op, args ...ast.Expr) ast.Expr {
	id := b.ID()
	b.ops[id] = op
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
				return &node{planned.ID(), b.ops[planned.ID()], carrier.InitVals()}, nil
			}
			return planned, nil
		}))
	return &Expr{root}, err
}

type node struct {
	id   int64
	op   Op
	args operands
}

func (n *node) ID() int64                              { return n.id }
func (n *node) Exec(f *frame) Value                    { return n.op(stateOf(f), f, n.args) }
func (n *node) Eval(vars interpreter.Activation) Value { return n.Exec(interpreter.AsFrame(vars)) }

// Expr is an expression ready to run. It is safe for concurrent use.
type Expr struct{ root interpreter.InterpretableV2 }

// Eval runs the expression. An error is in plain words and holds no values.
func (e *Expr) Eval(s *State) (result Value, err error) {
	if s.spent != nil {
		return nil, s.spent
	}
	defer s.catch(&err)
	s.work(1)
	result = e.root.Exec(&s.frame)
	if failure, failed := result.(*types.Err); failed {
		return nil, errors.New(failure.Error())
	}
	return result, nil
}

// Holds runs a condition.
func (e *Expr) Holds(s *State) (bool, error) {
	result, err := e.Eval(s)
	return result == types.True, err
}

// Op returns the expression as a step of another.
func (e *Expr) Op() Op {
	return func(s *State, _ *frame, _ operands) Value { return e.root.Exec(&s.frame) }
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
			value := args[0].Exec(f) // may move s.memos
			s.memos[slot] = memo{value, s.revision}
		}
		return s.memos[slot].value
	}, tree)
}
