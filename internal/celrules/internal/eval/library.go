package eval

import (
	"maps"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/decls"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/ext"

	"github.com/intentd/intentd/internal/celrules/internal/decimal"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// Function is a function or operator. The receiver of a method is its first parameter.
type Function struct {
	Example   string
	Overloads []Overload
	// Items is what the items of a list given first must be, if it matters.
	Items Kind
	// Part is the part of a date that it gives, or nil.
	Part *DatePart

	vet        vetting    // or nil
	arithmetic arithmetic // the overload for numbers, if it has one that can be called directly
}

// Overload is one way to call a function.
type Overload struct {
	Params []Kind
	Result resultShape
	run    implementation
}

type (
	resultShape    func(args []*schema.Shape) *schema.Shape
	implementation func(s *State, args []Value) Value
	// vetting returns why the result of a call cannot be trusted, or nil.
	vetting func(s *State, site *Site, args []Value, result Value) *Failure
	library map[string]*Function
)

// Library returns every function by name. It is the one table behind both
// checking and running, and must not be changed.
var Library = sync.OnceValue(func() map[string]*Function {
	l := library{}
	l.addGeneral()
	l.addNumbers()
	l.addText()
	l.addSearches()
	l.addPassages()
	l.addPatterns()
	l.addDates()
	l.addDateParts()
	l.addLists()
	l.addOptionals()
	l.addEncoders()
	l.addBits()
	return l
})

// Standard is cel-go's environment, the source of macros and stock functions.
var Standard = sync.OnceValue(func() *cel.Env {
	env, err := cel.NewEnv(cel.OptionalTypes(), ext.Strings(), ext.Lists(), ext.Math(), ext.Bindings(), ext.TwoVarComprehensions())
	if err != nil {
		panic(err) // the options are fixed
	}
	return env
})

var standardFunctions = sync.OnceValue(func() map[string]*decls.FunctionDecl { return Standard().Functions() })

func (l library) add(name, example string, result resultShape, run implementation, params ...Kind) *Function {
	if l[name] == nil {
		l[name] = &Function{Example: example}
	}
	l[name].Overloads = append(l[name].Overloads, Overload{params, result, run})
	return l[name]
}

func gives(shape *schema.Shape) resultShape {
	return func([]*schema.Shape) *schema.Shape { return shape }
}

var (
	givesBool   = gives(BoolShape)
	givesNumber = gives(NumberShape)
	givesText   = gives(TextShape)
)

func givesFirst(args []*schema.Shape) *schema.Shape  { return args[0] }
func givesEither(args []*schema.Shape) *schema.Shape { return Either(args[0], args[1]) }
func givesItem(args []*schema.Shape) *schema.Shape   { return ItemsOf(args[0]) }

// stock runs cel-go's own function. Its errors can quote values, so any
// error becomes cause.
func stock(name, cause string) implementation {
	call := sync.OnceValue(func() func(...Value) Value {
		bindings, _ := standardFunctions()[name].Bindings()
		binding := bindings[len(bindings)-1] // the one that picks among the overloads
		return func(args ...Value) Value {
			switch {
			case len(args) == 1 && binding.Unary != nil:
				return binding.Unary(args[0])
			case len(args) == 2 && binding.Binary != nil:
				return binding.Binary(args[0], args[1])
			default:
				return binding.Function(args...)
			}
		}
	})
	return func(s *State, args []Value) Value {
		s.work(4)
		for i, arg := range args {
			switch arg := arg.(type) {
			case types.String:
				s.work(len(arg) / runeBytesPerStep)
				s.needRoom(5 * len(arg)) // most copy their text as runes, and back
			case *number:
				n, ok := arg.Int64()
				if !ok {
					return problem("needs a whole number")
				}
				args[i] = types.Int(n)
			}
		}
		switch result := call()(args...).(type) {
		case *types.Err:
			return problem(cause)
		case types.Int:
			return whole(int(result))
		case types.String:
			s.build(len(result))
			return result
		default:
			return result
		}
	}
}

func same(_ *State, args []Value) Value { return args[0] }

func size(v Value) int {
	switch v := v.(type) {
	case *list:
		return v.len()
	case *object:
		return v.len()
	default:
		return utf8.RuneCountInString(str(v))
	}
}

// TypeNames are the names that `type(x)` gives.
var TypeNames = map[Kind]string{
	Null: "null_type", Bool: "bool", Number: "double", Text: "string",
	Date: "timestamp", Duration: "duration", List: "list", Object: "map",
}

func typeShape() *schema.Shape {
	shape := &schema.Shape{Types: schema.String, Enum: []jsonval.Value{jsonval.NewString("int")}}
	for _, name := range slices.Sorted(maps.Values(TypeNames)) {
		shape.Enum = append(shape.Enum, jsonval.NewString(name))
	}
	return shape
}

func (l library) addGeneral() {
	test := func(name, example string, holds func(s *State, args []Value) bool, params ...Kind) *Function {
		return l.add(name, example, givesBool, func(s *State, args []Value) Value { return types.Bool(holds(s, args)) }, params...)
	}
	test(operators.LogicalNot, "", func(_ *State, a []Value) bool { return a[0] == types.False }, Bool)
	test(operators.Equals, "", func(s *State, a []Value) bool { return s.equal(a[0], a[1]) }, Any, Any).vet = vetEquality(types.True)
	test(operators.NotEquals, "", func(s *State, a []Value) bool { return !s.equal(a[0], a[1]) }, Any, Any).vet = vetEquality(types.False)
	test(operators.In, "", func(s *State, a []Value) bool { return a[1].(*list).contains(s, a[0]) }, Any, List)
	test(operators.In, "", func(s *State, a []Value) bool {
		return KindOf(a[0]) != Null && KindOf(a[1].(*object).get(s, s.text(a[0]))) != Null
	}, Keys|Null, Object).vet = vetMembership
	present := func(_ *State, a []Value) bool { return KindOf(a[0]) != Null }
	test("has", "has(output.note)", present, Any)
	test("hasValue", "output.?note.hasValue()", present, Any)

	for name, holds := range map[string]func(order int) bool{
		operators.Less:          func(order int) bool { return order < 0 },
		operators.LessEquals:    func(order int) bool { return order <= 0 },
		operators.Greater:       func(order int) bool { return order > 0 },
		operators.GreaterEquals: func(order int) bool { return order >= 0 },
	} {
		l.addArithmetic(name, "", givesBool, 2, func(a, b, _ decimal.Number) (decimal.Number, Value) {
			return decimal.Number{}, types.Bool(holds(a.Cmp(b)))
		})
		for _, kind := range []Kind{Duration, Bool} {
			test(name, "", func(s *State, a []Value) bool {
				order, _ := s.compare(a[0], a[1])
				return holds(order)
			}, kind, kind)
		}
		l.add(name, "", givesBool, orderTexts(holds), Text|Date, Text|Date).vet = vetOrder
	}

	l.add("dyn", "dyn(output.value)", gives(schema.Anything), same, Any)
	l.add("value", "output.?note.value()", givesFirst, same, Present)
	l.add("size", "size(output.lines)", givesNumber, func(s *State, a []Value) Value {
		if text, ok := a[0].(types.String); ok {
			s.work(len(text) / bytesPerStep)
		}
		return whole(size(a[0]))
	}, Text|List|Object)
	l.add("bool", `bool("true")`, givesBool, stock("bool", "is given text that is neither true nor false"), Text|Bool)
	l.add("type", "type(output.value) == string", gives(typeShape()), func(_ *State, a []Value) Value {
		v := asWritten(a[0])
		if n, ok := v.(*number); ok && n.IsWhole() {
			return types.String("int")
		}
		return types.String(TypeNames[KindOf(v)])
	}, Any)
}
