package edit

import (
	"slices"
	"strconv"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

type object = jsonval.Builder

// Schema returns the JSON Schema of an edit to an answer of that shape, for
// providers that hold a model to one. A value may be any part of such an
// answer, or all of it; the checks decide whether it is in the right place.
// A mostChanges of zero sets no limit.
func Schema(answer *schema.Shape, mostChanges int) jsonval.Value {
	d := definitions{names: make(map[*schema.Shape]string)}
	d.schemaOf(answer)
	values := []jsonval.Value{typed("string").Value(), typed("number").Value(), typed("boolean").Value(), typed("null").Value()}
	for _, definition := range d.all {
		values = append(values, reference(definition.Name))
	}
	ops := func(ops ...jsonval.Value) object {
		return object{}.Nest("op", typed("string").With("enum", jsonval.NewArray(ops...))).Nest("path", typed("string"))
	}
	sets := ops(jsonval.NewString(string(replace)), jsonval.NewString(string(add))).With("value", anyOf(values))
	change := anyOf([]jsonval.Value{closed(sets, nil).Value(), closed(ops(jsonval.NewString(string(remove))), nil).Value()})
	changes := typed("array").With("items", change)
	if mostChanges > 0 {
		changes = changes.With("maxItems", jsonval.NewInt(int64(mostChanges)))
	}
	return closed(object{}.Nest(field, changes), nil).Nest("$defs", d.all).Value()
}

// definitions name the lists and objects of a shape, which may contain themselves.
type definitions struct {
	names map[*schema.Shape]string
	all   object
}

func (d *definitions) schemaOf(shape *schema.Shape) jsonval.Value {
	if shape.Types&(schema.Object|schema.Array) == 0 {
		return d.spellOut(shape)
	}
	name, named := d.names[shape]
	if !named {
		name = "part" + strconv.Itoa(len(d.names))
		d.names[shape] = name
		spelled := d.spellOut(shape)
		d.all = d.all.With(name, spelled)
	}
	return reference(name)
}

func (d *definitions) spellOut(shape *schema.Shape) jsonval.Value {
	if shape.Enum != nil {
		return object{}.With("enum", jsonval.NewArray(shape.Enum...)).Text("description", shape.Description).Value()
	}
	var forms []jsonval.Value
	allow := func(types schema.Types, form func() object) {
		if shape.Types&types != 0 {
			forms = append(forms, form().Value())
		}
	}
	allow(schema.Object, func() object { return d.objectOf(shape) })
	allow(schema.Array, func() object { return typed("array").With("items", d.schemaOf(shape.Items)) })
	allow(schema.String, func() object { return typed("string").Text("format", shape.Format) })
	allow(schema.Number, func() object {
		if shape.Types&schema.Fraction == 0 {
			return typed("integer")
		}
		return typed("number")
	})
	allow(schema.Boolean, func() object { return typed("boolean") })
	allow(schema.Null, func() object { return typed("null") })
	return object(slices.Clone(anyOf(forms).Members())).Text("description", shape.Description).Value()
}

func (d *definitions) objectOf(shape *schema.Shape) object {
	if len(shape.Fields) == 0 && shape.Others != nil {
		return typed("object").With("additionalProperties", d.schemaOf(shape.Others))
	}
	var fields object
	optional := make(map[string]bool)
	for _, field := range shape.Fields {
		fields, optional[field.Name] = fields.With(field.Name, d.schemaOf(field.Shape)), !field.Required
	}
	return closed(fields, optional)
}

func closed(fields object, optional map[string]bool) object {
	var required []jsonval.Value
	for _, field := range fields {
		if !optional[field.Name] {
			required = append(required, jsonval.NewString(field.Name))
		}
	}
	return typed("object").Nest("properties", fields).With("required", jsonval.NewArray(required...)).With("additionalProperties", jsonval.NewBool(false))
}

func typed(name string) object { return object{}.Text("type", name) }

func reference(name string) jsonval.Value { return object{}.Text("$ref", "#/$defs/"+name).Value() }

func anyOf(forms []jsonval.Value) jsonval.Value {
	if len(forms) == 1 {
		return forms[0]
	}
	return object{}.With("anyOf", jsonval.NewArray(forms...)).Value()
}
