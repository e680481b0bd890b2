package schema

import (
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
)

var typeNames = []struct {
	types         Types
	keyword, word string
}{
	{String, "string", "text"},
	{Number, "number", "a number"},
	{Integer, "integer", "a whole number"},
	{Fraction, "", "a number with decimals"},
	{Boolean, "boolean", "true or false"},
	{Array, "array", "a list"},
	{Object, "object", "an object"},
	{Null, "null", "null"},
}

// String names the types in plain words: "text", "a whole number or null".
func (t Types) String() string {
	switch t {
	case 0:
		return "nothing"
	case AnyType:
		return "any value"
	}
	return series(t.words(), "or")
}

func (t Types) words() []string {
	var words []string
	for _, name := range typeNames {
		if t&name.types == name.types {
			words = append(words, name.word)
			t &^= name.types
		}
	}
	return words
}

// typeNamed returns the types that a name in `type` stands for, or none.
func typeNamed(keyword string) Types {
	for _, name := range typeNames {
		if name.keyword == keyword && keyword != "" {
			return name.types
		}
	}
	return 0
}

// declaredTypes reads the `type` of a schema.
func declaredTypes(schema jsonval.Value) Types {
	declared, found := schema.Lookup("type")
	if !found {
		return AnyType
	}
	types := typeNamed(declared.Text())
	for _, name := range declared.Items() {
		types |= typeNamed(name.Text())
	}
	return types
}

var typesOfKind = [...]Types{
	jsonval.Null: Null, jsonval.Bool: Boolean, jsonval.Number: Number,
	jsonval.String: String, jsonval.Array: Array, jsonval.Object: Object,
}

// TypeOf returns the one type of v. The number 2.0 is an Integer.
func TypeOf(v jsonval.Value) Types {
	switch {
	case v.Kind() != jsonval.Number:
		return typesOfKind[v.Kind()]
	case v.IsInteger():
		return Integer
	default:
		return Fraction
	}
}

// Admits reports whether v is of one of the types.
func (t Types) Admits(v jsonval.Value) bool {
	kind := typesOfKind[v.Kind()]
	return t&kind == kind || t&kind != 0 && t&TypeOf(v) != 0
}

// series joins words as a sentence does: "a, b or c".
func series(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}
