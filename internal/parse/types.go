package parse

import (
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

var typeNames = []string{"string", "integer", "number", "boolean", "date", "date-time", "file", "array", "object", "null"}

// formatOf returns the format of a type name that stands for a kind of string.
func formatOf(typeName string) string {
	switch typeName {
	case "date", "date-time":
		return typeName
	case "file":
		return schema.FormatFile
	}
	return ""
}

// typeKeyword spells out one type name or a list of them: `type`, then `format` if they imply one.
func (x *expander) typeKeyword(e entry) []part {
	written := []entry{e}
	if e.Kind == jsonval.Array {
		written = x.list(e, "string")
	}
	var types []jsonval.Value
	var format []part
	for _, item := range written {
		name := x.typeName(item)
		if implied := formatOf(name); implied != "" {
			name, format = "string", []part{derived("format", jsonval.NewString(implied), item)}
		}
		if name != "" && slices.ContainsFunc(types, jsonval.NewString(name).Equal) {
			x.Fail(item.Span, "`type` lists "+code(name)+" twice", "keep one; `date`, `date-time` and `file` are kinds of `string`, so to allow several use `anyOf`")
			break
		}
		if name != "" {
			types = append(types, jsonval.NewString(name))
		}
	}
	keyword := derived("type", jsonval.NewArray(types...), e)
	if e.Kind != jsonval.Array && len(types) == 1 {
		keyword.value = types[0]
	}
	return append([]part{keyword}, format...)
}

func (x *expander) typeName(e entry) string {
	switch {
	case e.Faulty:
		x.unsure = true
	case e.Kind == jsonval.Null && !e.IsBlank():
		return "null"
	case e.Kind == jsonval.Number:
		x.mismatch(e, "a type such as `number`", "a schema says what kind of value a field holds; the value itself comes with each call or test")
	case e.Kind != jsonval.String:
		x.mismatch(e, "a type such as `string`", "a field that is itself called `type` goes under `fields`")
	case e.Value == "file" && !x.allowFiles:
		x.Fail(e.Span, "only `input` can hold a `file`", "use `string` for a file's name or text")
	case !slices.Contains(typeNames, e.Value):
		x.Fail(e.Span, "unknown type "+code(e.Value), typeHelp(e.Value))
	default:
		return e.Value
	}
	return ""
}

func typeHelp(written string) string {
	const listHelp = "for a list, name the type of its items: `{items: string}`"
	name := strings.ToLower(written)
	switch name {
	case "str", "text", "varchar", "char":
		return didYouMean("string")
	case "int", "long", "int32", "int64", "bigint":
		return didYouMean("integer")
	case "float", "double", "decimal", "num", "numeric", "real", "money", "currency", "amount", "percent", "percentage", "float64":
		return didYouMean("number")
	case "bool", "yes/no", "true/false", "checkbox":
		return didYouMean("boolean")
	case "timestamp":
		return didYouMean("date-time")
	case "image", "pdf":
		return didYouMean("file")
	case "list":
		return listHelp
	case "dict", "map", "struct":
		return "for a group of fields, write `fields:` with the fields indented below it"
	case "enum", "choice", "dropdown", "select":
		return "list the allowed values: `{enum: [low, high]}`"
	case "any":
		return "for any value at all, write `{}`"
	case "email", "uri", "uuid", "time", "duration":
		return "write " + code("{type: string, format: "+name+"}")
	case "url":
		return "write `{type: string, format: uri}`"
	}
	switch {
	case strings.HasSuffix(name, "?"):
		return "to make a field optional, put the `?` after its name, as in `note?: string`"
	case strings.Contains(name, "required"), strings.Contains(name, "optional"):
		return "write the type alone: a field is required unless its name ends in `?`, as in `note?: string`"
	case strings.HasPrefix(name, "list"), strings.HasPrefix(name, "array"):
		return listHelp
	case strings.HasSuffix(name, "[]"):
		return "for a list, write " + code("{items: "+strings.TrimSuffix(name, "[]")+"}")
	case strings.HasSuffix(name, ".json"), strings.HasSuffix(name, ".yaml"):
		return "to use a schema from a file, write " + code("{$ref: "+written+"}")
	case strings.ContainsAny(name, "|,"):
		return "for a choice of values write `{enum: [low, high]}`, and for a choice of types `{type: [string, null]}`"
	}
	return diag.Suggest(written, "types", typeNames)
}

// listAsSchemaHelp guesses what `tags: [string]` or `size: [small, large]` was meant to be.
func listAsSchemaHelp(e entry) string {
	isType := func(n *node) bool { return slices.Contains(typeNames, n.Value) }
	switch {
	case !e.Flow || len(e.Items) == 0 || !e.Items[0].IsScalar():
		return "for a list write `items:`, and for named fields `fields:`, with no `- ` in front of what follows"
	case len(e.Items) == 1 && isType(e.Items[0]):
		return "for a list, write " + code("{items: "+e.Items[0].Value+"}")
	case isType(e.Items[0]):
		return "for a choice of types, write " + code("{type: "+e.Source()+"}")
	default:
		return "for a choice of values, write " + code("{enum: "+e.Source()+"}")
	}
}

// impliedType returns the `type` that `fields`, `items` or `enum` stands for, if any.
func impliedType(e entry) []part {
	for _, pair := range e.Pairs {
		var implied jsonval.Value
		switch pair.Key.Value {
		case "fields":
			implied = jsonval.NewString("object")
		case "items":
			implied = jsonval.NewString("array")
		case "enum":
			if pair.Value.Kind != jsonval.String { // choices per call are typed by their expression
				implied = enumType(pair.Value.Items)
			}
		}
		if !implied.IsNull() {
			return []part{derived("type", implied, entryOf(pair))}
		}
	}
	return nil
}

// enumType returns the one type that the members have, null aside, or null if they have several.
func enumType(members []*node) jsonval.Value {
	kind, whole, nullable := jsonval.Null, true, false
	for _, member := range members {
		switch {
		case member.Kind == jsonval.Null:
			nullable = true
		case kind != jsonval.Null && member.Kind != kind:
			return jsonval.Value{}
		default:
			number, _ := member.Number()
			kind, whole = member.Kind, whole && number.IsInteger()
		}
	}
	name := jsonval.NewString(kind.String())
	if kind == jsonval.Number && whole {
		name = jsonval.NewString("integer")
	}
	if nullable && kind != jsonval.Null {
		return jsonval.NewArray(name, jsonval.NewString("null"))
	}
	return name
}
