package eval

import (
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/intentd/intentd/internal/celrules/internal/decimal"
	"github.com/intentd/intentd/internal/jsonval"
)

// Read returns a variable.
func Read(variable Variable) Op {
	return func(s *State, _ *frame, _ operands) Value { return s.variables[variable] }
}

// Index returns the position of the current item.
func Index(s *State, _ *frame, _ operands) Value { return whole(s.index) }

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
func Today(s *State, _ *frame, _ operands) Value { return date{time: s.now}.day() }

// Expect returns its operand, which must be of a wanted kind.
func Expect(origin *Origin, wanted Kind) Op {
	return func(s *State, f *frame, args operands) Value {
		v := s.run(f, args[0])
		if KindOf(v)&wanted == 0 {
			return origin.misfit(v, wanted)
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
	if v := s.run(f, args[0]); KindOf(v) != Null || failed(v) {
		return v
	}
	return s.run(f, args[1])
}

// Access is a step to a member or an item.
type Access struct {
	Origin
	From, Key *Origin
	// Lenient makes whatever is not there a plain null, as inside has().
	Lenient bool
	// NeedsTable limits that to the key: what it is looked up in must be there.
	NeedsTable bool
	// Declared is set if a schema lists the member, and so says whether it can be absent.
	Declared bool
	// FromNothing lets null stand for an empty object.
	FromNothing bool
}

// Select returns a member of its operand.
func (a *Access) Select(name string) (Op, Step) {
	op := func(s *State, f *frame, args operands) Value { return a.member(s, s.run(f, args[0]), name) }
	return op, func(s *State, f *frame, args operands) (decimal.Number, Value) {
		from := s.run(f, args[0])
		if o, ok := from.(*object); ok && o.shape != nil {
			if i, found := o.find(s, name); found && o.json[i].Value.Kind() == jsonval.Number {
				return decimal.Parse(o.json[i].Value.Text()), nil
			}
		}
		return decimal.Number{}, a.member(s, from, name)
	}
}

func (a *Access) member(s *State, from Value, name string) Value {
	member, found := Value(types.NullValue), false
	if o, ok := from.(*object); ok {
		var i int
		if i, found = o.find(s, name); found {
			member = o.at(s, i)
		}
	} else if failed(from) || !a.Lenient && (!a.FromNothing || KindOf(from) != Null) {
		return a.From.misfit(from, Object)
	}
	if _, isNull := member.(types.Null); isNull && !a.Lenient && !a.Declared {
		return &absent{origin: &a.Origin, unseen: !found}
	}
	return member
}

// Subscript returns the item or member of its first operand that the second names.
func (a *Access) Subscript(s *State, f *frame, args operands) Value {
	from, key := s.run(f, args[0]), s.run(f, args[1])
	switch kind := KindOf(from); {
	case failed(from):
		return from
	case failed(key):
		return key
	case a.NeedsTable && kind&(List|Object) == 0:
		return a.From.misfit(from, List|Object)
	case a.Lenient && kind&(List|Object) == 0:
		return types.NullValue
	case a.Lenient && KindOf(key) == Null && !isUnseen(key):
		return types.NullValue
	case kind == Object && KindOf(key)&Keys != 0:
		name := s.text(key)
		member := from.(*object).get(s, name)
		if _, isNull := member.(types.Null); isNull && !a.Lenient && a.Fact != "" {
			return &absent{origin: &a.Origin, key: name, lookUp: true}
		}
		return member
	case kind == Object:
		return a.Key.misfit(key, Text)
	case kind != List:
		return a.From.misfit(from, List|Object)
	case KindOf(key) == Text && a.Key.Typed && !a.From.Typed:
		return a.From.misfit(from, Object)
	case KindOf(key)&Number == 0:
		return a.Key.misfit(key, Number)
	}
	if i, ok := position(meaningOf(key), Len(from)-1); ok {
		return from.(*list).at(s, i)
	}
	if a.Lenient {
		return types.NullValue
	}
	culprit := a.From
	if a.Key.Answer { // a position is not a fact that an app can lack
		culprit = a.Key
	}
	outside := a.From.blaming(culprit, "has no item at position `"+a.Key.Source+"`")
	outside.ReadsContext = a.Context
	return types.WrapErr(outside)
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
func MakeObject(origin *Origin) Op {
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
				return origin.failure(p.cause)
			}
		}
		return made
	}
}

// Range returns its operand in the form that cel-go's loops walk.
func Range(origin *Origin) Op {
	return func(s *State, f *frame, args operands) Value {
		v := s.run(f, args[0])
		if KindOf(v)&(List|Object) == 0 {
			return origin.misfit(v, List)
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
	l.state.work(2)
	l.next++
	if o, ok := l.over.(*object); ok {
		return types.String(o.name(l.next - 1))
	}
	return l.over.(*list).at(l.state, l.next-1)
}

// Fold visits the positions and items of a list, or the names and values of an object.
func (l *loop) Fold(folder traits.Folder) {
	for i := range size(l.over) {
		key, value := whole(i), l.Next()
		if o, ok := l.over.(*object); ok {
			key, value = value, o.at(l.state, i)
		}
		if !folder.FoldEntry(key, value) {
			return
		}
	}
}
