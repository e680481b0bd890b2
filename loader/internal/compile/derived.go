package compile

import (
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// maxDerived bounds the work of typing them, in which each sees all before it.
const maxDerived = 200

// compileOutput compiles the output twice if it has fields with `from`: whole, and as the model is asked for it.
// Those fields are typed last, because they may use the fields that have choices.
func (c *compiler) compileOutput() {
	written := c.Spec.Output
	if written == nil {
		return
	}
	document := eachDerived(written.Value, nil, "", func(field jsonval.Value, path []string, pointer string) jsonval.Value {
		c.addDerived(field.Get("from"), path, pointer+"/from")
		return without(field, "from")
	})
	c.Schemas.Output = c.schema(&intentfile.Data{Value: document, Locate: written.Locate})
	c.typeChoices()
	if c.asked = c.Schemas.Output; c.Schemas.Derived == nil || c.incomplete {
		return
	}
	shapes := celrules.DerivedShapes(c.Spec, c.Schemas)
	whole := eachDerived(written.Value, nil, "", func(field jsonval.Value, path []string, _ string) jsonval.Value {
		i := slices.IndexFunc(c.Schemas.Derived, func(d celrules.Derived) bool { return slices.Equal(d.Path, path) })
		typed := jsonval.NewObject()
		if i >= 0 && shapes[i] != nil {
			typed = shapes[i].Document()
		}
		for _, keyword := range without(field, "from").Members() {
			typed = typed.With(keyword.Name, keyword.Value)
		}
		return typed
	})
	asked := eachDerived(written.Value, nil, "", func(jsonval.Value, []string, string) jsonval.Value { return jsonval.Value{} })
	if c.asked, c.Schemas.Output = c.variantOfOutput(asked), c.variantOfOutput(whole); c.Spec.Prompt.Value == "" {
		return
	}
	if shape := c.asked.Shape(); shape.Is(schema.Object) && len(shape.Fields) == 0 && shape.Others == nil {
		key, _ := written.Locate("")
		c.report(diag.Errorf(key, "every field has `from`, so the model has nothing to answer").WithHelp("add a field without `from`"))
	}
}

func (c *compiler) addDerived(from jsonval.Value, path []string, pointer string) {
	text := textAt(c.Spec.Output, pointer, from.Text())
	switch {
	case from.Kind() != jsonval.String || strings.TrimSpace(text.Value) == "":
		c.report(diag.Errorf(text.Span, "`from` must be an expression").WithHelp("put it in quotes, as in `from: 'output.net + output.tax'`"))
	case len(c.Schemas.Derived) == maxDerived:
		c.report(diag.Errorf(text.Span, "an output can have at most %d fields with `from`", maxDerived).WithHelp("split the intent in two"))
	default:
		c.Schemas.Derived = append(c.Schemas.Derived, celrules.Derived{Path: slices.Clone(path), From: text})
	}
}

// variantOfOutput compiles another form of the output. Any mistakes in it have been reported for the first.
func (c *compiler) variantOfOutput(document jsonval.Value) *schema.Schema {
	first := c.Schemas.Output
	variant, problems := schema.Compile(document, schema.Source{Path: c.Files[0].Path, Load: c.loadSchema})
	if variant != nil && first.Choices() != nil {
		var types []schema.Types
		for _, choice := range first.Choices() {
			if types = append(types, choice.Types); !slices.ContainsFunc(variant.Choices(), func(other schema.Choice) bool { return other.Pointer == choice.Pointer }) {
				c.report(diag.Errorf(c.templateOf(choice, c.Spec.Output).Span, "a field with `from` cannot have choices, since the model does not choose it").
					WithHelp("remove `enum`, and check the value with a rule"))
				return first
			}
		}
		variant, problems = variant.WithChoiceTypes(types)
	}
	if variant != nil {
		return variant
	}
	if !c.Problems.HasErrors() {
		c.reportSchema(c.Spec.Output, jsonval.Value{}, problems)
	}
	return first
}

// eachDerived returns a schema with each field that has `from` replaced, or left out for null.
func eachDerived(doc jsonval.Value, path []string, pointer string, replace func(field jsonval.Value, path []string, pointer string) jsonval.Value) jsonval.Value {
	if items := doc.Get("items"); items.Kind() == jsonval.Object {
		doc = doc.With("items", eachDerived(items, append(path, ""), pointer+"/items", replace))
	}
	if doc.Get("properties").Kind() != jsonval.Object {
		return doc
	}
	var kept []jsonval.Member
	for _, field := range doc.Get("properties").Members() {
		_, derived := field.Value.Lookup("from")
		switch path, pointer := append(path, field.Name), jsonval.Join(pointer+"/properties", field.Name); {
		case field.Name == "": // which in a path means an item
			derived = false
		case derived:
			field.Value = replace(field.Value, path, pointer)
		default:
			field.Value = eachDerived(field.Value, path, pointer, replace)
		}
		if !derived || !field.Value.IsNull() {
			kept = append(kept, field)
		} else if required := doc.Get("required"); required.Kind() == jsonval.Array {
			doc = doc.With("required", jsonval.NewArray(slices.DeleteFunc(slices.Clone(required.Items()), jsonval.NewString(field.Name).Equal)...))
		}
	}
	return doc.With("properties", jsonval.NewObject(kept...))
}

func without(object jsonval.Value, name string) jsonval.Value {
	return object.Without(name)
}

// leavesOutDerived reports the fields with `from` in an example's output.
func (c *compiler) leavesOutDerived(answer *intentfile.Data) bool {
	if c.program == nil {
		return true
	}
	held := c.program.Unasked(answer.Value)
	for _, pointer := range held {
		key, _ := answer.Locate(pointer)
		c.report(diag.Errorf(key, "`%s` has `from`, so the model never writes it", jsonval.Dotted(pointer)).WithHelp("remove it from the example"))
	}
	return held == nil
}
