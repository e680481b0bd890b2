package eval

import "github.com/intentd/intentd/internal/celrules/internal/decimal"

// Step is like an Op, but may return a number as it is, with a nil Value.
// That spares arithmetic on fields an allocation for each operand and result,
// which is over a tenth of the cost of a call with a long invoice.
type Step func(s *State, f *frame, args operands) (decimal.Number, Value)

// arithmetic is a function of two or three numbers. It returns as a Step does.
type arithmetic func(a, b, c decimal.Number) (decimal.Number, Value)

// addArithmetic adds the overload of a function that takes that many numbers.
func (l library) addArithmetic(name, example string, result resultShape, count int, compute arithmetic) {
	params := []Kind{Number, Number, Number}[:count]
	l.add(name, example, result, func(s *State, args []Value) Value {
		a, b, c := num(args[0]), num(args[1]), num(args[count-1])
		s.weigh(a, b, c)
		n, v := compute(a, b, c)
		if v != nil {
			return v
		}
		return s.number(n)
	}, params...).arithmetic = compute
}

// Call returns the ways to call f. The Step is nil unless f is arithmetic.
func (f *Function) Call(site *Site) (Op, Step) {
	if f.arithmetic == nil {
		return f.call(site), nil
	}
	step := func(s *State, frame *frame, args operands) (decimal.Number, Value) {
		var numbers [3]decimal.Number
		var others [3]Value
		everyday := true
		for i, arg := range args {
			if numbers[i], others[i] = s.unboxed(frame, arg); others[i] != nil && failed(others[i]) {
				return decimal.Number{}, others[i]
			}
			everyday = everyday && others[i] == nil && !numbers[i].IsLarge()
		}
		if everyday {
			n, v := f.arithmetic(numbers[0], numbers[1], numbers[2])
			if _, refused := v.(problemValue); !refused && !n.IsLarge() {
				return n, v
			}
		}
		values := make([]Value, len(args))
		for i := range values {
			values[i] = box(numbers[i], others[i])
		}
		s.work(4)
		return decimal.Number{}, f.dispatch(s, site, values)
	}
	return func(s *State, frame *frame, args operands) Value { return box(step(s, frame, args)) }, step
}

// unboxed evaluates an operand. The Value is nil if it is a number.
func (s *State) unboxed(f *frame, arg operand) (n decimal.Number, v Value) {
	if direct, ok := arg.(*node); ok && direct.step != nil {
		s.work(1)
		n, v = direct.step(s, f, direct.args)
	} else {
		v = s.run(f, arg)
	}
	if boxed, ok := v.(*number); ok {
		return boxed.Number, nil
	}
	return n, v
}

func box(n decimal.Number, v Value) Value {
	if v != nil {
		return v
	}
	return &number{Number: n}
}
