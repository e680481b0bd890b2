package eval

import (
	"errors"
	"reflect"
	"unsafe"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/intentd/intentd/celrules/internal/decimal"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// smallContainer is the size up to which scanning beats building an index.
const smallContainer = 16

// opaque makes a type a ref.Val that cel-go passes along without looking inside.
type opaque struct{}

func (opaque) ConvertToNative(reflect.Type) (any, error) { return nil, errors.ErrUnsupported }
func (opaque) ConvertToType(ref.Type) ref.Val            { return types.NoSuchOverloadErr() }
func (opaque) Equal(ref.Val) ref.Val                     { return types.NoSuchOverloadErr() }
func (opaque) Type() ref.Type                            { return types.DynType }
func (opaque) Value() any                                { return nil }

type number struct {
	opaque
	decimal.Number
}

func (s *State) whole(n int) Value { return s.numbers.new(number{Number: decimal.Int(int64(n))}) }

// slab allocates the small values that a loop churns through in batches.
type slab[T any] struct {
	free []T
	made int
}

func (s *slab[T]) new(v T) *T {
	// A value that is kept pins its whole batch, which the budget does not
	// count, so batching stops while that is still negligible.
	const batch, mostBatched = 20, 100_000
	if len(s.free) == 0 {
		size := 1
		if s.made < mostBatched {
			size = min(2+s.made, batch)
		}
		s.free, s.made = make([]T, size), s.made+size
	}
	slot := &s.free[0]
	*slot, s.free = v, s.free[1:]
	return slot
}

// list is a JSON array read in place, or the items that an expression built.
type list struct {
	opaque
	json  []jsonval.Value
	shape *schema.Shape // of each element of json
	built []Value

	searched bool
	keys     map[string]int // how often each item occurs; made on demand
}

func (l *list) len() int { return len(l.json) + len(l.built) }

func (l *list) at(s *State, i int) Value {
	if l.json != nil {
		return s.wrap(l.json[i], l.shape)
	}
	return l.built[i]
}

func (l *list) all(s *State) func(func(int, Value) bool) {
	return func(yield func(int, Value) bool) {
		for i := range l.len() {
			s.work(1)
			if !yield(i, l.at(s, i)) {
				return
			}
		}
	}
}

func (l *list) add(s *State, item Value) {
	s.build(bytesPerItem)
	l.built = append(l.built, item)
}

// Len returns the length of a list.
func Len(v Value) int { return v.(*list).len() }

// object is a JSON object read in place, or the members that an expression built.
type object struct {
	opaque
	json  []jsonval.Member
	shape *schema.Shape
	more  *objectExtras // nil for a small JSON object, the common case
}

type objectExtras struct {
	names     []string
	values    []Value
	positions map[string]int // made on demand
}

func newObject() *object { return &object{more: &objectExtras{}} }

func (o *object) len() int {
	if o.shape != nil {
		return len(o.json)
	}
	return len(o.more.names)
}

func (o *object) name(i int) string {
	if o.shape != nil {
		return o.json[i].Name
	}
	return o.more.names[i]
}

func (o *object) at(s *State, i int) Value {
	if o.shape == nil {
		return o.more.values[i]
	}
	member, shape := &o.json[i], schema.Anything
	if member.Value.Kind() != jsonval.Number { // which reads the same under any shape
		shape = MemberShape(o.shape, member.Name)
	}
	return s.wrap(member.Value, shape)
}

// MemberShape returns the shape of an object's member, as far as it is known.
func MemberShape(of *schema.Shape, name string) *schema.Shape {
	if field := of.Field(name); field != nil {
		return field.Shape
	}
	if of.Others != nil {
		return of.Others
	}
	return schema.Anything
}

func (o *object) find(s *State, name string) (int, bool) {
	size := o.len()
	if size <= smallContainer {
		for i := range size {
			if o.name(i) == name {
				return i, true
			}
		}
		return 0, false
	}
	if o.more.positions == nil {
		o.more.positions = map[string]int{}
	}
	for i := len(o.more.positions); i < size; i++ {
		s.build(bytesPerItem)
		o.more.positions[o.name(i)] = i
	}
	i, found := o.more.positions[name]
	return i, found
}

// get returns a member, or null if it is absent.
func (o *object) get(s *State, name string) Value {
	if i, found := o.find(s, name); found {
		return o.at(s, i)
	}
	return types.NullValue
}

// put adds a member to an object that is still being built, and returns it.
func (o *object) put(s *State, key, value Value) Value {
	name := s.text(key)
	if _, found := o.find(s, name); found {
		return problem("uses the same key twice")
	}
	s.build(2 * bytesPerItem)
	o.more.names, o.more.values = append(o.more.names, name), append(o.more.values, value)
	return o
}

// identity tells one piece of immutable data from another without reading it.
type identity struct {
	data unsafe.Pointer
	size int
}

func identifyText(text string) identity {
	return identity{unsafe.Pointer(unsafe.StringData(text)), len(text)}
}

func identify(v jsonval.Value) identity {
	switch v.Kind() {
	case jsonval.Array:
		return identity{unsafe.Pointer(unsafe.SliceData(v.Items())), len(v.Items())}
	case jsonval.Object:
		return identity{unsafe.Pointer(unsafe.SliceData(v.Members())), len(v.Members())}
	default:
		return identity{}
	}
}

// wrap returns a JSON value as expressions see it.
func (s *State) wrap(v jsonval.Value, shape *schema.Shape) Value {
	switch v.Kind() {
	case jsonval.Number:
		return s.numbers.new(number{Number: decimal.Parse(v.Text())})
	case jsonval.String:
		if shape.Format == formatDay || shape.Format == formatMoment {
			if d, ok := parseDate(v.Text()); ok {
				return d
			}
		}
		return types.String(v.Text())
	case jsonval.Bool:
		return types.Bool(v.Bool())
	case jsonval.Null:
		return types.NullValue
	}
	id := identify(v)
	if id.size <= smallContainer {
		return s.container(v, shape)
	}
	// A large container keeps one wrapper, and with it any index it has built.
	if s.containers == nil {
		s.containers = map[identity]Value{}
	}
	if s.containers[id] == nil {
		s.containers[id] = s.container(v, shape)
	}
	return s.containers[id]
}

func (s *State) container(v jsonval.Value, shape *schema.Shape) Value {
	if v.Kind() == jsonval.Array {
		return &list{json: v.Items(), shape: ItemsOf(shape)}
	}
	o := s.objects.new(object{json: v.Members(), shape: shape})
	if len(o.json) > smallContainer {
		o.more = &objectExtras{}
	}
	return o
}

// Literal returns a JSON scalar as a value.
func Literal(v jsonval.Value) Value { return new(State).wrap(v, schema.Anything) }
