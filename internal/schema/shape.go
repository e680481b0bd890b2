package schema

import (
	"cmp"

	"github.com/intentd/intentd/internal/jsonval"
)

// FormatFile is the format of a `file` input: an image or PDF as a data: URL.
const FormatFile = "data-url"

// Types is a set of JSON Schema types.
type Types uint8

// The types. Integer and Fraction together are JSON Schema's "number".
const (
	Null Types = 1 << iota
	Boolean
	Integer
	Fraction
	String
	Array
	Object

	Number  = Integer | Fraction
	AnyType = Null | Boolean | Number | String | Array | Object
)

// Shape is what every valid value of a schema is known to look like, with
// references and combinators worked out. It may admit more than the schema
// does, never less. Rules, Go types and spreadsheet columns are all typed
// from it. A recursive schema gives a cyclic Shape.
type Shape struct {
	Types       Types
	Description string
	// Format is the format that every string here has, or "".
	Format string
	// Dated is set if there is no one Format, but one of the alternatives is a date or a date-time.
	Dated bool
	// Enum lists every value allowed, or is nil if the schema does not.
	Enum []jsonval.Value
	// Items is the shape of an array's elements. It is set if Types has Array.
	Items *Shape
	// MaxItems is the most elements that an array can have, or 0 if that is not known.
	MaxItems int
	// Fields are an object's named members, in the author's order.
	Fields []Field
	// Others is the shape of any other member, or nil if there can be none.
	Others *Shape
}

// Field is a named member of an object.
type Field struct {
	Name     string
	Required bool
	Shape    *Shape
}

// Anything is the shape of a schema that says nothing.
var Anything = func() *Shape {
	s := &Shape{Types: AnyType}
	s.Items, s.Others = s, s
	return s
}()

// Field returns the named field, or nil.
func (s *Shape) Field(name string) *Field {
	for i := range s.Fields {
		if s.Fields[i].Name == name {
			return &s.Fields[i]
		}
	}
	return nil
}

// Member returns the shape of an object's member, or nil if it can have none of that name.
func (s *Shape) Member(name string) *Shape {
	if field := s.Field(name); field != nil {
		return field.Shape
	}
	return s.Others
}

// At returns the shape of the part at a JSON Pointer, which is Anything if there can be no such part.
func (s *Shape) At(pointer string) *Shape {
	for _, step := range jsonval.Tokens(pointer) {
		if field := s.Field(step); field != nil {
			s = field.Shape
		} else {
			s = cmp.Or(s.Items, s.Others, Anything)
		}
	}
	return s
}

// FieldNames returns the names of the fields in order.
func (s *Shape) FieldNames() []string {
	names := make([]string, len(s.Fields))
	for i, field := range s.Fields {
		names[i] = field.Name
	}
	return names
}

// Is reports whether every value other than null is of one of those types.
func (s *Shape) Is(types Types) bool {
	return s.Types&^Null != 0 && s.Types&^(types|Null) == 0
}
