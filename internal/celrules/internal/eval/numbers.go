package eval

import (
	"math"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/intentd/intentd/internal/celrules/internal/decimal"
	"github.com/intentd/intentd/internal/jsonval"
)

const maxPlaces = 100

func num(v Value) decimal.Number { return v.(*number).Number }

// position returns a whole number from 0 to last.
func position(v Value, last int) (int, bool) {
	n, ok := num(v).Int64()
	return int(n), ok && 0 <= n && n <= int64(last)
}

func (s *State) number(n decimal.Number) Value {
	if n.TooLong() {
		return problem("gives a number with too many digits")
	}
	if size := n.ExtraBytes(); size > 0 {
		s.build(size)
		s.weigh(n)
	}
	return &number{Number: n}
}

// parsed returns the number that a JSON literal spells.
func (s *State) parsed(literal string) Value {
	n := decimal.Parse(literal)
	s.weigh(n)
	return &number{Number: n}
}

// weigh accounts for work on numbers that are too long or too fine for a machine word.
func (s *State) weigh(numbers ...decimal.Number) {
	for _, n := range numbers {
		if n.IsLarge() {
			s.work(n.Steps())
		}
	}
}

func stepsToWrite(n decimal.Number) int {
	if n.IsWhole() {
		return 1
	}
	return 20
}

func (l library) addNumbers() {
	unary := func(name string, op func(decimal.Number) decimal.Number) {
		l.add(name, name+"(output.total)", givesNumber, func(s *State, a []Value) Value {
			s.weigh(num(a[0]))
			return s.number(op(num(a[0])))
		}, Number)
	}
	binary := func(name string, op func(a, b decimal.Number) decimal.Number) {
		divides := name == operators.Divide || name == operators.Modulo
		l.addArithmetic(name, "", givesNumber, 2, func(a, b, _ decimal.Number) (decimal.Number, Value) {
			if divides && b.Sign() == 0 {
				return b, problemWith(1, "is a division by zero")
			}
			return op(a, b), nil
		})
	}
	binary(operators.Add, decimal.Number.Add)
	binary(operators.Subtract, decimal.Number.Sub)
	binary(operators.Multiply, decimal.Number.Mul)
	binary(operators.Divide, decimal.Number.Div)
	binary(operators.Modulo, decimal.Number.Mod)

	nearestWhole := func(n decimal.Number) decimal.Number { return n.Round(0) }
	unary(operators.Negate, decimal.Number.Neg)
	unary("math.abs", decimal.Number.Abs)
	unary("math.ceil", decimal.Number.Ceil)
	unary("math.floor", decimal.Number.Floor)
	unary("math.trunc", decimal.Number.Trunc)
	unary("math.round", nearestWhole)
	unary("math.sign", func(n decimal.Number) decimal.Number { return decimal.Int(int64(n.Sign())) })
	l.add("math.sqrt", "math.sqrt(output.area)", givesNumber, squareRoot, Number)

	l.add("round", "round(output.total, 2)", givesNumber, round, Number, Number)
	unary("round", nearestWhole)
	l.addArithmetic("near", "near(output.total, 100, 0.01)", givesBool, 3, near)
	l.add("sum", "output.lines.map(line, line.total).sum()", givesNumber, sum, List).Items = Number

	l.add("double", `double("1.5")`, givesNumber, toNumber, Number|Text)
	l.add("int", `int("12")`, givesNumber, toWhole, Number|Text|Date)
	l.add("uint", `uint("12")`, givesNumber, toUnsigned, Number|Text)
}

func near(a, b, tolerance decimal.Number) (decimal.Number, Value) {
	if tolerance.Sign() < 0 {
		return a, problemWith(2, "is given a tolerance below zero")
	}
	return decimal.Number{}, types.Bool(a.Sub(b).Abs().Cmp(tolerance) <= 0)
}

func round(s *State, args []Value) Value {
	places, ok := num(args[1]).Int64()
	if !ok || places < -maxPlaces || places > maxPlaces {
		return problem("needs a whole number of places, at most " + strconv.Itoa(maxPlaces))
	}
	s.weigh(num(args[0]))
	return s.number(num(args[0]).Round(int(places)))
}

func sum(s *State, args []Value) Value {
	var total decimal.Number
	for _, item := range args[0].(*list).all(s) {
		if item = meaningOf(item); KindOf(item) != Number {
			return badItem(item, Number)
		}
		s.weigh(total, num(item))
		total = total.Add(num(item))
	}
	return s.number(total)
}

func badItem(item Value, wanted Kind) Value {
	if missing, ok := item.(*absent); ok {
		return types.WrapErr(missing.failure())
	}
	if KindOf(item) == Null {
		return problem("meets an item that has no value")
	}
	return problem("meets an item that is " + KindOf(item).String() + ", not " + wanted.String())
}

func squareRoot(s *State, args []Value) Value {
	s.work(30)
	root := math.Sqrt(num(args[0]).Float64())
	if math.IsNaN(root) || math.IsInf(root, 0) {
		return problem("is given a number that is negative or too large")
	}
	return s.number(decimal.Parse(jsonval.NewFloat(root).Text()))
}

func toNumber(s *State, args []Value) Value {
	if KindOf(args[0]) == Number {
		return args[0]
	}
	s.work(5 + len(str(args[0]))/bytesPerStep)
	if n, ok := ParseNumber(strings.TrimSpace(str(args[0]))); ok {
		return s.number(decimal.Parse(n.Text()))
	}
	return problem("is given text that is not a number")
}

// ParseNumber reads a JSON number that may also have a plus sign, leading
// zeros or no digit on one side of its point.
func ParseNumber(text string) (jsonval.Value, bool) {
	const longest = 1000
	sign, digits := "", strings.TrimPrefix(text, "+")
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		sign, digits = "-", rest
	}
	if digits = strings.TrimSuffix(digits, "."); digits == "" || len(digits) > longest {
		return jsonval.Value{}, false
	}
	if digits = strings.TrimLeft(digits, "0"); digits == "" || digits[0] < '1' || digits[0] > '9' {
		digits = "0" + digits
	}
	n, err := jsonval.Parse(sign + digits)
	return n, err == nil
}
