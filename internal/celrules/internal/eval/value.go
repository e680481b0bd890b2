package eval

import (
	"context"
	"errors"
	"reflect"
	"time"
	"unsafe"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/intentd/intentd/internal/celrules/internal/decimal"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/table"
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

func whole(n int) Value { return &number{Number: decimal.Int(int64(n))} }

// list is a JSON array read in place, a table, or the items that an expression built.
type list struct {
	opaque
	json  []jsonval.Value
	shape *schema.Shape // of each element of json
	built []Value
	rows  *table.Table

	searched bool
	// These are made on demand.
	keys    [keyings]map[string]int // how often each item occurs
	forms   dateForms               // of the items; set with keys
	profile *profile                // of the items
}

func (l *list) len() int {
	if l.rows != nil {
		return l.rows.Len()
	}
	return len(l.json) + len(l.built)
}

func (l *list) at(s *State, i int) Value {
	if l.rows != nil {
		return s.row(l.rows, i)
	}
	if l.json == nil {
		return l.built[i]
	}
	return s.wrap(l.json[i], l.shape)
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

func (l *list) values(s *State) []Value {
	s.needRoom(bytesPerItem * l.len())
	values := make([]Value, l.len())
	for i, item := range l.all(s) {
		values[i] = item
	}
	return values
}

func (l *list) add(s *State, item Value) {
	if row, ok := item.(*object); ok && row.isRow { // made afresh, and free only while nothing keeps it
		s.build(bytesPerItem * len(row.json))
	}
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
		if numberOrText(shape) {
			return s.spell(v, s.parsed(v.Text()))
		}
		return s.parsed(v.Text())
	case jsonval.String:
		return s.wrapText(v, shape)
	case jsonval.Bool:
		return types.Bool(v.Bool())
	case jsonval.Null:
		return types.NullValue
	}
	id := identify(v)
	if id.size <= smallContainer {
		return container(v, shape)
	}
	// One wrapper is kept for each large container, and with it any index it has built.
	known, key := s.caches().containers, containerKey{id, shape}
	if known[key] == nil {
		known[key] = container(v, shape)
	}
	return known[key]
}

// containerKey has the shape because an adjustment can copy text to where it is a date.
type containerKey struct {
	data  identity
	shape *schema.Shape
}

func container(v jsonval.Value, shape *schema.Shape) Value {
	if v.Kind() == jsonval.Array {
		return &list{json: v.Items(), shape: ItemsOf(shape)}
	}
	o := &object{json: v.Members(), shape: shape}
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
	made := &list{built: items}
	made.itemProfile(scratch())
	return made, len(items) <= smallContainer
}

// Literal returns a JSON scalar as a value.
func Literal(v jsonval.Value) Value { return scratch().wrap(v, schema.Anything) }

// KeyName returns the name of the member that a JSON scalar picks.
func KeyName(v jsonval.Value) string { return scratch().text(Literal(v)) }

// scratch returns a State for work on literals.
func scratch() *State { return NewState(context.Background(), time.Time{}) }
