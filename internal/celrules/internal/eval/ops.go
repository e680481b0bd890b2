package eval

import (
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/intentd/intentd/internal/celrules/internal/decimal"
)

// Failures quote the expression's source, never a value: they can reach a model.

func failure(source, cause string) Value { return types.NewErrFromString("`" + source + "` " + cause) }

func failed(v Value) bool {
	_, is := v.(*types.Err)
	return is
}

// misfit is the failure of a value that is not of a wanted kind.
func misfit(source string, v Value, wanted Kind) Value {
	switch {
	case failed(v):
		return v
	case KindOf(v) == Null:
		return failure(source, "has no value")
	default:
		return failure(source, "is "+KindOf(v).String()+", not "+wanted.String())
	}
}

// Read returns a variable.
func Read(variable Variable) Op {
	return func(s *State, _ *frame, _ operands) Value { return s.variables[variable] }
}

// Index returns the position of the current item.
func Index(s *State, _ *frame, _ operands) Value { return s.whole(s.index) }

// Local returns a variable of an enclosing loop.
func Local(name string) Op {
	return func(_ *State, f *frame, _ operands) Value {
		v, _ := f.ResolveName(name)
		return v.(Value)
	}
}

// Now returns the current moment.
func Now(s *State, _ *frame, _ operands) Value { return date{time: s.now} }

// Today returns the current day.
func Today(s *State, _ *frame, _ operands) Value { return s.dayOf(date{time: s.now}) }

// Expect returns its operand, which must be of a wanted kind.
func Expect(source string, wanted Kind) Op {
	return func(s *State, f *frame, args operands) Value {
		v := s.run(f, args[0])
		if KindOf(v)&wanted == 0 {
			return misfit(source, v, wanted)
		}
		return v
	}
}

// NotFalse is the condition for a loop to go on: an error does not end it,
// since a later item may settle the result.
func NotFalse(s *State, f *frame, args operands) Value {
	return types.Bool(s.run(f, args[0]) != types.False)
}

// OrValue returns its first operand, or its second if the first is null.
func OrValue(s *State, f *frame, args operands) Value {
	if v := s.run(f, args[0]); v != types.NullValue {
		return v
	}
	return s.run(f, args[1])
}

// Select returns a member of its operand. If lenient, null has no members
// instead of being an error. It looks first at position likelyAt.
func Select(source, name string, likelyAt int, lenient bool) Step {
	return func(s *State, f *frame, args operands) (decimal.Number, Value) {
		v := s.run(f, args[0])
		if o, ok := v.(*object); ok {
			return o.unboxed(s, name, likelyAt)
		}
		if lenient && !failed(v) {
			return decimal.Number{}, types.NullValue
		}
		return decimal.Number{}, misfit(source, v, Object)
	}
}

// Subscript returns the item or member of its first operand that the second
// names. If lenient, what is not there is null instead of being an error.
func Subscript(source, keySource string, lenient bool) Op {
	return func(s *State, f *frame, args operands) Value {
		from, key := s.run(f, args[0]), s.run(f, args[1])
		switch kind := KindOf(from); {
		case failed(from):
			return from
		case failed(key):
			return key
		case lenient && (kind&(List|Object) == 0 || KindOf(key) == Null):
			return types.NullValue
		case kind == Object && KindOf(key)&Keys != 0:
			name := s.text(key)
			s.work(len(name) / bytesPerStep)
			return from.(*object).get(s, name)
		case kind == Object:
			return misfit(keySource, key, Text)
		case kind != List:
			return misfit(source, from, List|Object)
		case KindOf(key) != Number:
			return misfit(keySource, key, Number)
		}
		if i, ok := position(key, Len(from)-1); ok {
			return from.(*list).at(s, i)
		}
		if lenient {
			return types.NullValue
		}
		return failure(source, "has no item at position `"+keySource+"`")
	}
}

// Keys are the kinds that can name a member of an object.
const Keys = Text | Number | Bool | Date

// MakeList returns a list of its operands.
func MakeList(s *State, f *frame, args operands) Value {
	made := &list{built: make([]Value, 0, len(args))}
	for _, arg := range args {
		item := s.run(f, arg)
		if failed(item) {
			return item
		}
		made.add(s, item)
	}
	return made
}

// Append adds its second operand to the list that a loop is building.
func Append(s *State, f *frame, args operands) Value {
	into := s.run(f, args[0])
	if failed(into) {
		return into
	}
	item := s.run(f, args[1])
	if failed(item) {
		return item
	}
	made := into.(*list)
	if len(made.built) == cap(made.built) { // append would start with 1, 2 and 4
		made.built = slices.Grow(made.built, 8)
	}
	made.add(s, item)
	return into
}

// MakeObject returns an object of its operands, which are keys and values in turn.
func MakeObject(source string) Op {
	return func(s *State, f *frame, args operands) Value {
		made := newObject()
		for i := 0; i < len(args); i += 2 {
			key, value := s.run(f, args[i]), s.run(f, args[i+1])
			if failed(key) {
				return key
			}
			if failed(value) {
				return value
			}
			if p, refused := made.put(s, key, value).(problemValue); refused {
				return failure(source, p.cause)
			}
		}
		return made
	}
}

// Range returns its operand in the form that cel-go's loops walk.
func Range(source string) Op {
	return func(s *State, f *frame, args operands) Value {
		v := s.run(f, args[0])
		if KindOf(v)&(List|Object) == 0 {
			return misfit(source, v, List)
		}
		return &loop{state: s, over: v}
	}
}

// loop is both the collection and its iterator. cel-go insists on a Lister
// for a loop with two variables, but only iterates or folds it.
type loop struct {
	traits.Lister
	state *State
	over  Value
	next  int
}

func (l *loop) Type() ref.Type            { return types.ListType }
func (l *loop) Iterator() traits.Iterator { return l }
func (l *loop) HasNext() ref.Val          { return types.Bool(l.next < size(l.over)) }

// Next returns the next item of a list, or the next name of an object.
func (l *loop) Next() ref.Val {
	l.state.work(1)
	l.next++
	if o, ok := l.over.(*object); ok {
		return types.String(o.name(l.next - 1))
	}
	return l.over.(*list).at(l.state, l.next-1)
}

// Fold visits the positions and items of a list, or the names and values of an object.
func (l *loop) Fold(folder traits.Folder) {
	for i := range size(l.over) {
		key, value := l.state.whole(i), l.Next()
		if o, ok := l.over.(*object); ok {
			key, value = value, o.at(l.state, i)
		}
		if !folder.FoldEntry(key, value) {
			return
		}
	}
}
