package eval

import (
	"sync"
	"unicode/utf8"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/decls"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/ext"

	"github.com/intentd/intentd/internal/celrules/internal/decimal"
	"github.com/intentd/intentd/internal/schema"
)

// Function is a function or operator. The receiver of a method is its first parameter.
type Function struct {
	Example   string
	Overloads []Overload
	// Items is what the items of a list given first must be, if it matters.
	Items Kind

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
	library        map[string]*Function
)

// Library returns every function by name. It is the one table behind both
// checking and running, and must not be changed.
var Library = sync.OnceValue(func() map[string]*Function {
	l := library{}
	l.addGeneral()
	l.addNumbers()
	l.addText()
	l.addSearches()
	l.addPatterns()
	l.addDates()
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

// problemValue is what an implementation returns instead of a result. Its
// cause completes a sentence that starts with the source of the call.
type problemValue struct {
	opaque
	cause string
}

func problem(cause string) Value { return problemValue{cause: cause} }

// Call returns the step that calls f. The sources are the text of the whole
// call and then of each argument.
func (f *Function) Call(sources []string) Op {
	return func(s *State, frame *frame, args operands) Value {
		return f.finish(s, frame, len(s.arguments), args, sources)
	}
}

// finish evaluates args, and calls f with all that is on the stack from base on.
func (f *Function) finish(s *State, frame *frame, base int, args operands, sources []string) Value {
	for _, arg := range args {
		v := s.run(frame, arg)
		if text, ok := v.(types.String); ok {
			s.work(len(text) / bytesPerStep)
		} else if failed(v) {
			s.arguments = s.arguments[:base]
			return v
		}
		s.arguments = append(s.arguments, v)
	}
	values := s.arguments[base:]
	s.arguments = s.arguments[:base] // no implementation evaluates anything, so values stays intact
	s.work(1)
	return f.dispatch(s, values, sources)
}

// explained turns a problem into the failure of the call with that source.
func explained(result Value, source string) Value {
	if p, refused := result.(problemValue); refused {
		return failure(source, p.cause)
	}
	return result
}

func (f *Function) dispatch(s *State, values []Value, sources []string) Value {
	var buffer [4]Kind
	kinds := buffer[:0]
	for _, v := range values {
		kinds = append(kinds, KindOf(v))
	}
	for i := range f.Overloads {
		if overload := &f.Overloads[i]; overload.Fits(kinds) == len(kinds) {
			return explained(overload.run(s, values), sources[0])
		}
	}
	culprit, wanted := f.Misfit(kinds)
	if culprit == 0 || kinds[culprit] == Null {
		return misfit(sources[1+culprit], values[culprit], wanted)
	}
	// Either may be the one that is wrong.
	return failure(sources[0], "cannot be worked out from "+kinds[0].String()+" and "+kinds[culprit].String())
}

// Fits counts the leading arguments that the overload takes. It is -1 if
// their number is wrong.
func (o *Overload) Fits(args []Kind) int {
	if len(o.Params) != len(args) {
		return -1
	}
	for i, kind := range args {
		if kind&o.Params[i] == 0 {
			return i
		}
	}
	return len(args)
}

// Misfit returns the argument at which the closest overloads part from a
// call, and what they want there. It is -1 if none takes that many arguments.
func (f *Function) Misfit(args []Kind) (culprit int, wanted Kind) {
	culprit = -1
	for _, overload := range f.Overloads {
		fits := overload.Fits(args)
		if fits > culprit {
			culprit, wanted = fits, 0
		}
		if fits == culprit && fits >= 0 && fits < len(args) {
			wanted |= overload.Params[fits]
		}
	}
	return culprit, wanted
}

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
		for i, arg := range args {
			switch arg := arg.(type) {
			case types.String:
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
			return s.whole(int(result))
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

func (l library) addGeneral() {
	test := func(name, example string, holds func(s *State, args []Value) bool, params ...Kind) {
		l.add(name, example, givesBool, func(s *State, args []Value) Value { return types.Bool(holds(s, args)) }, params...)
	}
	test(operators.LogicalNot, "", func(_ *State, a []Value) bool { return a[0] == types.False }, Bool)
	test(operators.Equals, "", func(s *State, a []Value) bool { return s.equal(a[0], a[1]) }, Any, Any)
	test(operators.NotEquals, "", func(s *State, a []Value) bool { return !s.equal(a[0], a[1]) }, Any, Any)
	test(operators.In, "", func(s *State, a []Value) bool { return a[1].(*list).contains(s, a[0]) }, Any, List)
	test(operators.In, "", func(s *State, a []Value) bool {
		return KindOf(a[0]) != Null && KindOf(a[1].(*object).get(s, s.text(a[0]))) != Null
	}, Keys|Null, Object)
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
		for _, kind := range []Kind{Text | Date, Duration, Bool} {
			l.add(name, "", givesBool, func(s *State, a []Value) Value {
				if order, ok := s.compare(a[0], a[1]); ok {
					return types.Bool(holds(order))
				}
				return problem("compares a date with text that is not a date")
			}, kind, kind)
		}
	}

	l.add("dyn", "dyn(output.value)", gives(schema.Anything), same, Any)
	l.add("value", "output.?note.value()", givesFirst, same, Present)
	l.add("size", "size(output.lines)", givesNumber, func(s *State, a []Value) Value { return s.whole(size(a[0])) }, Text|List|Object)
	l.add("bool", `bool("true")`, givesBool, stock("bool", "is given text that is neither true nor false"), Text|Bool)
	l.add("type", "type(output.value) == string", givesText, func(_ *State, a []Value) Value {
		if n, ok := a[0].(*number); ok && n.IsWhole() {
			return types.String("int")
		}
		return types.String(TypeNames[KindOf(a[0])])
	}, Any)
}
