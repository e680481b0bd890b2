package parse

import (
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// The JSON Schema keywords that hold further schemas, or text.
var (
	schemaKeywords = []string{
		"items", "additionalItems", "unevaluatedItems", "contains", "additionalProperties", "unevaluatedProperties",
		"propertyNames", "not", "if", "then", "else", "contentSchema",
	}
	schemaListKeywords = []string{"allOf", "anyOf", "oneOf", "prefixItems"}
	schemaMapKeywords  = []string{"properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"}
	textKeywords       = []string{"description", "title", "pattern", "$comment"}
)

func holdsSchemas(keyword string) bool {
	return slices.Contains(schemaKeywords, keyword) || slices.Contains(schemaListKeywords, keyword) || slices.Contains(schemaMapKeywords, keyword)
}

// part is a piece of a spelled-out schema, and the shorthand that it came from.
type part struct {
	value jsonval.Value
	place place
}

// derived is a keyword that the author did not write; it is placed at what implies it.
func derived(name string, value jsonval.Value, from entry) part {
	p := part{value, spot(from)}
	p.place.name = name
	return p
}

func object(e entry, parts []part) part {
	members, p := make([]jsonval.Member, len(parts)), spot(e)
	p.isList, p.parts = false, make([]place, len(parts))
	for i, member := range parts {
		members[i], p.parts[i] = jsonval.Member{Name: member.place.name, Value: member.value}, member.place
	}
	p.sortMembers()
	return part{jsonval.NewObject(members...), p}
}

// expander spells out the shorthand of one schema.
type expander struct {
	*reader
	allowFiles bool
	unsure     bool // the innermost schema being read has a part that could not be
	contained  int  // problems of inner schemas, which take any value instead
	loosened   int  // such schemas
}

// schema reads a schema. A part that could not be read takes any value,
// so that rules and tests are still checked against the rest.
func (r *reader) schema(e entry, allowFiles bool) *intentfile.Data {
	x := expander{reader: r, allowFiles: allowFiles}
	p := x.expand(e)
	return r.located(schema.ImplyTypes(p.value), p.place)
}

func (x *expander) expand(e entry) part {
	before, outer := x.Count()-x.contained, x.unsure
	x.unsure = e.Faulty
	p := x.spellOut(e)
	if own := x.Count() - x.contained - before; own > 0 || x.unsure || x.Full() {
		p = object(e, nil)
		x.contained += own
		x.loosened++
	}
	x.unsure = outer
	return p
}

func (x *expander) spellOut(e entry) part {
	switch e.Kind {
	case jsonval.Object:
		return x.keywords(e)
	case jsonval.Bool:
		return x.verbatim(e, schema.Anything)
	case jsonval.Array:
		x.mismatch(e, "a type or a schema", listAsSchemaHelp(e))
		return part{place: spot(e)}
	default:
		return object(e, x.typeKeyword(e))
	}
}

func (x *expander) verbatim(e entry, shape *schema.Shape) part {
	value := x.value(e.node, shape)
	return part{value, placeOf(e)}
}

func (x *expander) keywords(e entry) part {
	parts := make([]part, 0, len(e.Pairs)+3)
	literal := schema.Anything // what `enum`, `const` and `default` hold
	for _, pair := range e.Pairs {
		if pair.Key.Value == "type" {
			parts = append(parts, x.typeKeyword(entryOf(pair))...)
			literal = &schema.Shape{Types: typesOf(parts[0].value)}
		}
	}
	if len(parts) == 0 {
		parts = append(parts, impliedType(e)...)
	}
	takesNotes := x.json && isDescribed(e)
	for _, pair := range e.Pairs {
		keyword := entryOf(pair)
		x.unsure = x.unsure || keyword.Faulty
		switch name := keyword.name; {
		case name == "type":
		case name == "format" && len(parts) > 1 && parts[1].place.name == "format":
			if implied := parts[1].value.Text(); implied != keyword.Value {
				help := "remove it: this type is always " + schema.DescribeFormat(implied)
				if schema.DescribeFormat(keyword.Value) != "" {
					help = "remove it, or write `type: string`"
				}
				x.Fail(keyword.key, "`format` contradicts the format that `type` already sets", help)
			}
		case name == "fields":
			parts = append(parts, x.fields(keyword, e)...)
		case x.json && !holdsSchemas(name): // what follows is about the traps of YAML
			if !takesNotes && !slices.Contains(textKeywords, name) && name != "const" && name != "default" {
				x.checkStray(keyword)
			}
			parts = append(parts, x.verbatim(keyword, literal))
		case name == "const", name == "default":
			x.RefuseCurlyQuotes(keyword.node)
			parts = append(parts, x.verbatim(keyword, literal))
		case keyword.IsBlank():
			x.failEmpty(keyword)
		case name == "enum", name == "examples":
			for _, item := range keyword.Items {
				x.RefuseCurlyQuotes(item)
			}
			parts = append(parts, x.verbatim(keyword, &schema.Shape{Types: schema.Array, Items: literal}))
		default:
			before := x.loosened
			parts = append(parts, x.keyword(keyword))
			// Below these, a part that takes more makes the whole take less.
			x.unsure = x.unsure || x.loosened > before && (name == "not" || name == "if" || name == "oneOf")
		}
	}
	for i, p := range parts {
		if p.place.name == "pattern" && p.value.Kind() == jsonval.String {
			parts[i].value = jsonval.NewString(schema.RestoreWordEdges(p.value.Text()))
		}
	}
	return object(e, parts)
}

// keyword spells out the shorthand below a standard keyword.
func (x *expander) keyword(e entry) part {
	switch {
	case slices.Contains(textKeywords, e.name):
		if e.IsScalar() && e.Value == "" {
			return x.verbatim(e, schema.Anything)
		}
		if e.name == "pattern" {
			x.RefuseCurlyQuotes(e.node)
		}
		return derived(e.name, jsonval.NewString(x.text(e).Value), e)
	case slices.Contains(schemaListKeywords, e.name), e.name == "items" && e.Kind == jsonval.Array:
		p := spot(e)
		var schemas []jsonval.Value
		for _, item := range x.list(e, "string") {
			expanded := x.expand(item)
			schemas, p.parts = append(schemas, expanded.value), append(p.parts, expanded.place)
		}
		return part{jsonval.NewArray(schemas...), p}
	case slices.Contains(schemaKeywords, e.name):
		return x.expand(e)
	case slices.Contains(schemaMapKeywords, e.name):
		var parts []part
		for _, member := range x.named(e, "name: string") {
			switch {
			case e.name == "dependencies" && member.Kind == jsonval.Array:
				parts = append(parts, x.verbatim(member, &schema.Shape{Items: textShape}))
			case e.name == "properties" && strings.HasSuffix(member.name, "?") && member.Plain:
				x.Fail(member.key, "`?` makes a field optional only under `fields`", "change `properties` to `fields`, and remove any `required`")
			default:
				parts = append(parts, x.expand(member))
			}
		}
		return object(e, parts)
	case e.name == "required" && e.Kind == jsonval.Array:
		return x.verbatim(e, &schema.Shape{Items: textShape})
	case e.name == "format", e.name == "$ref" && e.Value != "":
		return derived(e.name, jsonval.NewString(x.word(e).Value), e)
	}
	x.checkStray(e)
	return x.verbatim(e, schema.Anything)
}

var textShape = &schema.Shape{Types: schema.String}

// checkStray reports the unknown keywords that are slips in the shorthand. The rest are left to schema.Lint.
func (x *expander) checkStray(e entry) {
	switch {
	case strings.HasPrefix(e.name, "x-"):
	case e.Kind == jsonval.Object && diag.Closest(e.name, []string{"fields"}) != "":
		x.Fail(e.key, "unknown schema keyword "+code(e.name), didYouMean("fields"))
	case e.Kind == jsonval.String && slices.Contains(typeNames, e.Value) && diag.Closest(e.name, []string{"type", "items", "format"}) == "":
		help := "write `fields:` on the line above, and indent the fields below it"
		if x.json {
			help = `write {"fields": {…}} around the fields`
		}
		x.Fail(e.key, code(e.name)+" looks like a field, but it is not under `fields`", help)
	case slices.Contains(intentKeys.keys, e.name) && !x.json:
		x.Fail(e.key, code(e.name)+" is not a part of a schema", "a field goes under `fields`; the intent's own "+code(e.name)+" starts at the left edge")
	}
}

// isDescribed reports whether a schema is whole without its unknown keywords, which other tools may have added.
func isDescribed(e entry) bool {
	has := func(keyword string) bool { return e.Get(keyword) != nil }
	return has("type") && e.Get("type").Value != "object" ||
		slices.ContainsFunc([]string{"properties", "additionalProperties", "fields", "items", "enum", "$ref", "allOf", "anyOf", "oneOf"}, has)
}

// fields spells out a closed object whose members are required unless their names end in "?".
func (x *expander) fields(e, parent entry) []part {
	for _, pair := range parent.Pairs {
		switch pair.Key.Value {
		case "properties":
			x.Fail(pair.Key.Span, "`properties` cannot stand beside `fields`", "move these under `fields`")
		case "required":
			x.Fail(pair.Key.Span, "`required` cannot stand beside `fields`", "remove it: every field is required unless its name ends in `?`")
		}
	}
	var properties []part
	var required []jsonval.Value
	requiredAt := place{isList: true}
	seen := names{}
	for _, field := range x.named(e, "name: string") {
		name, optional := strings.CutSuffix(field.name, "?")
		field.name = name
		seen.claim(x.reader, field.keyText(), "fields")
		properties = append(properties, x.expand(field))
		if !optional {
			required = append(required, jsonval.NewString(name))
			requiredAt.parts = append(requiredAt.parts, place{key: extentOf(field.key), value: extentOf(field.key)})
		}
	}
	e.name = "properties"
	parts := []part{object(e, properties)}
	if len(required) > 0 {
		list := derived("required", jsonval.NewArray(required...), e)
		list.place.isList, list.place.parts = true, requiredAt.parts
		parts = append(parts, list)
	}
	if parent.Get("additionalProperties") == nil {
		parts = append(parts, derived("additionalProperties", jsonval.NewBool(false), e))
	}
	return parts
}
