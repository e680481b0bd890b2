package eval

import (
	"errors"
	"reflect"
	"unsafe"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/intentd/intentd/internal/celrules/internal/decimal"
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
			size = min(2+4*s.made, batch)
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
	// objects holds the wrappers of the small objects in a long array, which several rules may walk.
	objects []object

	searched bool
	keys     map[string]int // how often each item occurs; made on demand
	forms    dateForms      // of the items; set with keys
}

func (l *list) len() int { return len(l.json) + len(l.built) }

func (l *list) at(s *State, i int) Value {
	switch {
	case l.json == nil:
		return l.built[i]
	case l.objects != nil && l.objects[i].shape != nil:
		return &l.objects[i]
	default:
		return s.wrap(l.json[i], l.shape)
	}
}

func (l *list) wrapObjects() {
	l.objects = make([]object, len(l.json))
	for i, item := range l.json {
		if item.Kind() == jsonval.Object && len(item.Members()) <= smallContainer {
			l.objects[i].json, l.objects[i].shape = item.Members(), l.shape
		}
	}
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
	return s.largeContainer(containerKey{id, shape}, v)
}

// largeContainer keeps one wrapper for each, and with it any index it has built.
func (s *State) largeContainer(key containerKey, v jsonval.Value) Value {
	if key == s.firstLarge.key {
		return s.firstLarge.value
	}
	if s.cache != nil && s.cache.containers[key] != nil {
		return s.cache.containers[key]
	}
	made := s.container(v, key.shape)
	if l, ok := made.(*list); ok && l.json[0].Kind() == jsonval.Object {
		l.wrapObjects()
	}
	if s.firstLarge.value == nil {
		s.firstLarge.key, s.firstLarge.value = key, made
	} else {
		s.caches().containers[key] = made
	}
	return made
}

// containerKey has the shape because an adjustment can copy text to where it is a date.
type containerKey struct {
	data  identity
	shape *schema.Shape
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

// ShortList returns JSON scalars as a list that any number of States can
// search with `in` at once, if they are few enough to need no index.
func ShortList(scalars []jsonval.Value) (Value, bool) {
	items := make([]Value, len(scalars))
	for i, scalar := range scalars {
		items[i] = Literal(scalar)
	}
	return &list{built: items}, len(items) <= smallContainer
}

// Literal returns a JSON scalar as a value.
func Literal(v jsonval.Value) Value { return new(State).wrap(v, schema.Anything) }
