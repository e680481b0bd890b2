package parse

import (
	"strings"

	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// outline returns enough of a schema's shape to tell `zip: 10115` the text
// from 10115 the number. The true shape needs the schema compiled, which
// needs other files and comes later.
func outline(data *intentfile.Data) *schema.Shape {
	if data == nil {
		return schema.Anything
	}
	o := outliner{root: data.Value, byRef: map[string]*schema.Shape{}}
	return o.shape(data.Value)
}

type outliner struct {
	root  jsonval.Value
	byRef map[string]*schema.Shape
}

func (o outliner) shape(doc jsonval.Value) *schema.Shape {
	if doc.Kind() != jsonval.Object {
		return schema.Anything
	}
	if pointer, local := strings.CutPrefix(doc.Get("$ref").Text(), "#"); local {
		if o.byRef[pointer] == nil {
			target, _ := o.root.At(pointer)
			o.byRef[pointer] = &schema.Shape{Types: schema.AnyType} // for a schema that contains itself
			*o.byRef[pointer] = *o.shape(target)
		}
		return o.byRef[pointer]
	}
	shape := &schema.Shape{Types: typesOf(doc.Get("type")), Items: o.shape(doc.Get("items")), Others: o.shape(doc.Get("additionalProperties"))}
	for _, property := range doc.Get("properties").Members() {
		shape.Fields = append(shape.Fields, schema.Field{Name: property.Name, Shape: o.shape(property.Value)})
	}
	return shape
}

// typesOf returns the types that a `type` keyword allows.
func typesOf(keyword jsonval.Value) (types schema.Types) {
	for _, name := range keyword.Items() {
		types |= typesOf(name)
	}
	switch keyword.Text() {
	case "string":
		return schema.String
	case "integer", "number":
		return schema.Number
	case "boolean":
		return schema.Boolean
	case "null":
		return schema.Null
	case "array", "object":
		return schema.Array | schema.Object
	}
	if types == 0 {
		return schema.AnyType
	}
	return types
}
