package celrules

import (
	"cmp"
	"slices"

	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// stepFit reports what a step passes that its intent could never take. What it may take is checked in each call.
type stepFit struct {
	*compiler
	intent, key string
	help        string // in place of any other
}

func (f stepFit) value(v stepValue, wanted *schema.Shape, path string) {
	if !f.shape(v.shape, wanted, path, v.Span, 0) {
		return
	}
	for _, part := range v.parts {
		if v.Kind == jsonval.Array {
			f.value(part, eval.ItemsOf(wanted), path+"[]")
		} else {
			f.value(part, cmp.Or(wanted.Member(part.Name), schema.Anything), path+"."+part.Name)
		}
	}
}

func (f stepFit) shape(given, wanted *schema.Shape, path string, at diag.Span, depth int) bool {
	const deepest = 6 // shapes can be cyclic
	fail := func(help, format string, args ...any) bool {
		f.errorf(at, cmp.Or(f.help, help), format, args...)
		return false
	}
	types := given.Types &^ schema.Null
	switch {
	case depth == deepest || types == 0 || eval.IsOpen(given) || eval.IsOpen(wanted):
		return true
	case types&wanted.Types == 0:
		help := "pass a value of that type; `string(...)` makes text of a number"
		if i := slices.IndexFunc(given.Fields, func(field schema.Field) bool { return field.Shape.Types&wanted.Types != 0 }); i >= 0 {
			help = "pass one of its fields, such as `." + given.Fields[i].Name + "`"
		}
		return fail(help, "`%s` takes %s as `%s`, but this gives %s", f.intent, wanted.Types&^schema.Null, path, types)
	case types == schema.Array:
		return f.shape(eval.ItemsOf(given), eval.ItemsOf(wanted), path+"[]", at, depth+1)
	case types != schema.Object:
		return true
	}
	var names []string
	for _, field := range wanted.Fields {
		names = append(names, field.Name)
	}
	for _, field := range given.Fields {
		if member := wanted.Member(field.Name); member == nil {
			return fail(diag.Suggest(field.Name, "fields", names), "`%s` has no field `%s.%s`", f.intent, path, field.Name)
		} else if !f.shape(field.Shape, member, path+"."+field.Name, at, depth+1) {
			return false
		}
	}
	if i := slices.IndexFunc(wanted.Fields, func(field schema.Field) bool { return field.Required && given.Member(field.Name) == nil }); i >= 0 {
		return fail("add it under the step's `"+f.key+"`", "`%s` needs `%s.%s`, which this step does not give it", f.intent, path, names[i])
	}
	return true
}
