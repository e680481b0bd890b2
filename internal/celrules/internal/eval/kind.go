package eval

import (
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/intentd/intentd/internal/schema"
)

// Kind is a set of the sorts of value that an expression can have.
type Kind uint8

// The kinds.
const (
	Null Kind = 1 << iota
	Bool
	Number
	Text
	Date // a day or a moment
	Duration
	List
	Object

	Any     = ^Kind(0)
	Present = Any &^ Null
	ordered = Bool | Number | Text | Date | Duration
)

// String names the kinds in plain words, leaving out null unless it is alone.
func (k Kind) String() string {
	if k == Null {
		return "null"
	}
	var names []string
	for i, name := range []string{"true or false", "a number", "text", "a date", "a length of time", "a list", "an object"} {
		if k&(Bool<<i) != 0 {
			names = append(names, name)
		}
	}
	if last := len(names) - 1; last > 1 {
		names = []string{strings.Join(names[:last], ", "), names[last]}
	}
	return strings.Join(names, " or ")
}

// Value is the value of an expression.
type Value = ref.Val

// KindOf returns the kind of a value.
func KindOf(v Value) Kind {
	switch v := v.(type) {
	case *number:
		return Number
	case types.String, *pattern:
		return Text
	case types.Bool:
		return Bool
	case *object:
		return Object
	case *list:
		return List
	case date:
		return Date
	case types.Duration:
		return Duration
	case *spelled:
		return Text | KindOf(v.meaning)
	default:
		return Null
	}
}

// The formats that make a string something else. No schema can name the last.
const (
	formatDay      = "date"
	formatMoment   = "date-time"
	formatDuration = "length of time"
)

// Expressions are typed with the same shapes as schemas.
var (
	NullShape     = &schema.Shape{Types: schema.Null}
	BoolShape     = &schema.Shape{Types: schema.Boolean}
	NumberShape   = &schema.Shape{Types: schema.Number}
	TextShape     = &schema.Shape{Types: schema.String}
	DateShape     = &schema.Shape{Types: schema.String, Format: formatDay, Dated: true} // a day or a moment
	durationShape = &schema.Shape{Types: schema.String, Format: formatDuration}
	// NoShape is that of the items of an empty list.
	NoShape = &schema.Shape{}
)

// ListOf returns the shape of a list of items.
func ListOf(items *schema.Shape) *schema.Shape {
	return &schema.Shape{Types: schema.Array, Items: items}
}

// ItemsOf returns the shape of a list's items, as far as it is known.
func ItemsOf(s *schema.Shape) *schema.Shape {
	if s.Items == nil {
		return schema.Anything
	}
	return s.Items
}

// MembersOf returns a shape that fits every member of an object.
func MembersOf(s *schema.Shape) *schema.Shape {
	members := NoShape
	for _, field := range s.Fields {
		members = Either(members, field.Shape)
	}
	if s.Others != nil {
		members = Either(members, s.Others)
	}
	return members
}

// IsOpen reports whether a shape leaves the kind of its values unsaid.
func IsOpen(s *schema.Shape) bool { return s.Types|schema.Null == schema.AnyType }

// KindsOf returns the kinds that a value of that shape can have.
func KindsOf(s *schema.Shape) Kind {
	if s.Types == 0 {
		return Any
	}
	text := Text
	switch {
	case IsOpen(s):
		text = Text | Date | Duration
	case s.Format == formatDay || s.Format == formatMoment:
		text = Date
	case s.Format == formatDuration:
		text = Duration
	case s.Dated:
		text = Text | Date
	}
	var kinds Kind
	for i, kind := range []Kind{Null, Bool, Number, Number, text, List, Object} { // in the order of schema.Types
		if s.Types&(1<<i) != 0 {
			kinds |= kind
		}
	}
	return kinds
}

// Either returns a shape that fits the values of both a and b.
func Either(a, b *schema.Shape) *schema.Shape {
	const deepest = 4 // shapes can be cyclic
	return either(a, b, deepest)
}

func either(a, b *schema.Shape, depth int) *schema.Shape {
	switch {
	case a == b || b.Types == 0:
		return a
	case a.Types == 0:
		return b
	case depth == 0:
		return schema.Anything
	case a.Types == schema.Null:
		a, b = b, a
	}
	both := *a
	both.Types |= b.Types
	if b.Types == schema.Null {
		return &both
	}
	const spelledAsText = Text | Date | Duration
	if x, y := KindsOf(a)&spelledAsText, KindsOf(b)&spelledAsText; x == 0 {
		both.Format, both.Dated = b.Format, b.Dated
	} else if y != 0 && x != y {
		return schema.Anything
	} else if x == Date && y == Date {
		both.Dated = a.Dated || b.Dated || a.Format != b.Format
	}
	both.Enum = nil
	if a.Types&schema.Array == 0 {
		both.Items = b.Items
	} else if b.Types&schema.Array != 0 {
		both.Items = either(ItemsOf(a), ItemsOf(b), depth-1)
	}
	if a.Types&schema.Object == 0 {
		both.Fields, both.Others = b.Fields, b.Others
	} else if b.Types&schema.Object != 0 {
		both.Fields, both.Others = nil, schema.Anything
	}
	return &both
}
