package eval

import (
	"github.com/google/cel-go/common/ast"

	"github.com/intentd/intentd/internal/celrules/internal/decimal"
)

// Step is like an Op, but may return a number as it is, with a nil Value.
// That spares arithmetic on fields an allocation for each operand and result.
type Step func(s *State, f *frame, args operands) (decimal.Number, Value)

// ApplyStep returns a node that runs step.
func (b *Builder) ApplyStep(step Step, args ...ast.Expr) ast.Expr {
	return b.carry(node{step: step}, args)
}

// unboxed evaluates an operand. The Value is nil if it is a number.
func (s *State) unboxed(f *frame, arg operand) (decimal.Number, Value) {
	if n, ok := arg.(*node); ok && n.step != nil {
		return unbox(n.step(s, f, n.args))
	}
	return unbox(decimal.Number{}, s.run(f, arg))
}

func unbox(n decimal.Number, v Value) (decimal.Number, Value) {
	if boxed, ok := v.(*number); ok {
		return boxed.Number, nil
	}
	return n, v
}

func (s *State) box(n decimal.Number, v Value) Value {
	if v != nil {
		return v
	}
	return s.numbers.new(number{Number: n})
}

// arithmetic is a function of two or three numbers. It returns as a Step does.
type arithmetic func(a, b, c decimal.Number) (decimal.Number, Value)

const mostNumbers = 3

// addArithmetic adds the overload of a function that takes that many numbers.
func (l library) addArithmetic(name, example string, result resultShape, count int, compute arithmetic) {
	params := []Kind{Number, Number, Number}[:count]
	l.add(name, example, result, func(s *State, args []Value) Value {
		n, v := compute(num(args[0]), num(args[1]), num(args[count-1]))
		if v != nil {
			return v
		}
		return s.number(n)
	}, params...).arithmetic = compute
}

// IsArithmetic reports whether f can be called with CallOnNumbers.
func (f *Function) IsArithmetic() bool { return f.arithmetic != nil }

// CallOnNumbers is Call for operands that are likely to be numbers.
func (f *Function) CallOnNumbers(sources []string) Step {
	return func(s *State, frame *frame, args operands) (decimal.Number, Value) {
		var numbers [mostNumbers]decimal.Number
		for i, arg := range args {
			n, other := s.unboxed(frame, arg)
			if other != nil {
				return n, f.resume(s, frame, numbers[:i], other, args[i+1:], sources)
			}
			numbers[i] = n
		}
		s.work(1)
		n, v := f.arithmetic(numbers[0], numbers[1], numbers[2])
		if v == nil && n.ExtraBytes() > 0 {
			v = s.number(n)
		}
		return n, explained(v, sources[0])
	}
}

// resume goes on with a call, one of whose operands turned out to be no number.
func (f *Function) resume(s *State, frame *frame, before []decimal.Number, other Value, after operands, sources []string) Value {
	if failed(other) {
		return other
	}
	base := len(s.arguments)
	for _, n := range before {
		s.arguments = append(s.arguments, s.box(n, nil))
	}
	s.arguments = append(s.arguments, other)
	return f.finish(s, frame, base, after, sources)
}
