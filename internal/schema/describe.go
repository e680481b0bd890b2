package schema

import (
	"slices"

	"github.com/intentd/intentd/internal/jsonval"
)

// Document returns a schema that takes every value of the shape.
func (s *Shape) Document() jsonval.Value {
	room := 10_000 // shapes share their parts, which a document has to repeat
	return s.document(nil, &room)
}

func (s *Shape) document(within []*Shape, room *int) jsonval.Value {
	if *room--; *room < 0 || s.Types == 0 || s.Types|Null == AnyType || slices.Contains(within, s) {
		return jsonval.NewObject()
	}
	within = append(within, s)
	doc := jsonval.Builder{}.With("type", s.Types.names())
	if s.Description != "" {
		doc = doc.Text("description", s.Description)
	}
	if enum := s.Enum; enum != nil {
		if enum = slices.DeleteFunc(slices.Clone(enum), jsonval.Value.IsNull); s.Types&Null != 0 {
			enum = append(enum, jsonval.Value{})
		}
		doc = doc.With("enum", jsonval.NewArray(enum...))
	}
	switch format := func(name string) jsonval.Value { return jsonval.Builder{}.Text("format", name).Value() }; {
	case s.Format != "date" && s.Format != "date-time":
	case s.Dated:
		doc = doc.With("anyOf", jsonval.NewArray(format("date"), format("date-time")))
	default:
		doc = doc.Text("format", s.Format)
	}
	if s.Types&Array != 0 && s.Items != nil {
		doc = doc.With("items", s.Items.document(within, room))
	}
	if s.Types&Object == 0 {
		return doc.Value()
	}
	var properties []jsonval.Member
	var required []jsonval.Value
	for _, field := range s.Fields {
		if properties = append(properties, jsonval.Member{Name: field.Name, Value: field.Shape.document(within, room)}); field.Required {
			required = append(required, jsonval.NewString(field.Name))
		}
	}
	others := jsonval.NewBool(false)
	if s.Others != nil {
		others = s.Others.document(within, room)
	}
	return doc.With("properties", jsonval.NewObject(properties...)).With("required", jsonval.NewArray(required...)).With("additionalProperties", others).Value()
}

// names returns the value of `type` that stands for t.
func (t Types) names() jsonval.Value {
	if t&Fraction != 0 {
		t &^= Integer
	}
	var names []jsonval.Value
	for i, name := range []string{"null", "boolean", "integer", "number", "string", "array", "object"} {
		if t&(1<<i) != 0 {
			names = append(names, jsonval.NewString(name))
		}
	}
	if len(names) == 1 {
		return names[0]
	}
	return jsonval.NewArray(names...)
}
