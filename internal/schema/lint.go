package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
)

// Lint finds what the standard lets pass but an author cannot have meant:
// unknown keywords and formats, and keywords that contradict each other. It
// also vets each keyword's value as [Compile] does, giving equal Problems.
func Lint(doc jsonval.Value) []Problem {
	var l linter
	l.lint(doc, "", draft2020)
	return l.problems
}

type linter struct{ vetter }

func (l *linter) lint(schema jsonval.Value, pointer string, d draft) {
	if !l.schema(schema, pointer) {
		return
	}
	if pointer == "" || namesDocument(d.of(schema).id(schema)) {
		d = d.of(schema)
	}
	before := len(l.problems)
	for _, member := range schema.Members() {
		at := jsonval.Join(pointer, member.Name)
		switch takes, standing := d.lookUp(member); {
		case standing == inForce:
			l.keyword(member, takes, at)
		case standing == ofAnotherDraft:
			l.add(Problem{
				Pointer: at, AtKey: true,
				Message: fmt.Sprintf("`%s` belongs to another draft of JSON Schema, and would be ignored here", member.Name),
				Help:    otherDraftHelp(member.Name),
			})
		case !strings.HasPrefix(member.Name, "x-"):
			l.add(Problem{Pointer: at, AtKey: true, Message: fmt.Sprintf("`%s` is not a schema keyword", member.Name), Help: d.suggestKeyword(member, schema)})
		}
	}
	l.format(schema.Get("format"), pointer+"/format")
	if len(l.problems) == before { // otherwise these would only echo a mistake
		l.enum(schema, pointer)
		l.required(schema, pointer)
		l.ranges(schema, pointer)
		l.misplaced(schema, pointer)
	}
	d.eachSubschema(schema, pointer, func(sub jsonval.Value, at string) { l.lint(sub, at, d) })
}

func otherDraftHelp(name string) string {
	switch name {
	case "id":
		return "if `id` is a field, put it under `fields`; to identify the schema, write `$id`"
	case "additionalItems":
		return "list the first items under `prefixItems`, and describe the rest with `items`"
	}
	return "remove it, or set `$schema` to a draft that has it"
}

func (d draft) suggestKeyword(member jsonval.Member, schema jsonval.Value) string {
	switch member.Name {
	case "nullable":
		return "to allow null, add it to the type, as in `type: [string, null]`"
	case "optional":
		return "to make a field optional, end its name with `?`"
	case "min", "max":
		suffix := "imum"
		if types := declaredTypes(schema) &^ Null; types == String {
			suffix = "Length"
		} else if types == Array {
			suffix = "Items"
		}
		return fmt.Sprintf("did you mean `%s%s`?", member.Name, suffix)
	}
	word := member.Name
	switch word {
	case "values", "options", "choices":
		word = "enum"
	case "regex", "regexp", "matches":
		word = "pattern"
	case "unique":
		word = "uniqueItems"
	case "desc":
		word = "description"
	}
	names := []string{"fields"}
	for _, k := range keywords {
		if k.since <= d && d <= k.until {
			names = append(names, k.name)
		}
	}
	if diag.Closest(word, names) != "" {
		return diag.Suggest(word, "keywords", names)
	}
	return fmt.Sprintf("if `%s` is a field, put it under `fields`; if it is a note of your own, call it `x-%[1]s`", member.Name)
}

func (l *linter) format(format jsonval.Value, pointer string) {
	if format.Kind() != jsonval.String || describeFormat(format.Text()) != "" {
		return
	}
	names := make([]string, len(formats))
	for i, known := range formats {
		names[i] = known.name
	}
	l.report(pointer, fmt.Sprintf("there is no format `%s`, so nothing would be checked", format.Text()), diag.Suggest(format.Text(), "formats", names))
}

func (l *linter) enum(schema jsonval.Value, pointer string) {
	types := declaredTypes(schema)
	check := func(value jsonval.Value, at string) {
		if types.Admits(value) {
			return
		}
		help := "change the value or the `type`"
		if value.IsNull() {
			help = "to allow null, add it to the type, as in `type: [string, null]`"
		} else if types&String != 0 && value.Kind() < jsonval.String {
			help = fmt.Sprintf("put it in quotes: \"%s\"", value)
		}
		l.report(at, fmt.Sprintf("%s can never be given, because `type` asks for %s", value.Brief(), types), help)
	}
	if only, found := schema.Lookup("const"); found {
		check(only, pointer+"/const")
	}
	enum, found := schema.Lookup("enum")
	if found && len(enum.Items()) == 0 {
		l.report(pointer+"/enum", "`enum` is empty, so no value can fit", "list the allowed values")
	}
	for i, value := range enum.Items() {
		check(value, pointer+"/enum/"+strconv.Itoa(i))
	}
}

func (l *linter) required(schema jsonval.Value, pointer string) {
	others := schema.Get("additionalProperties")
	if others.Kind() != jsonval.Bool || others.Bool() || !schema.Get("patternProperties").IsNull() {
		return
	}
	var names []string
	declared := map[string]bool{}
	for _, property := range schema.Get("properties").Members() {
		names, declared[property.Name] = append(names, property.Name), true
	}
	for i, name := range schema.Get("required").Items() {
		if !declared[name.Text()] {
			l.report(pointer+"/required/"+strconv.Itoa(i),
				fmt.Sprintf("`%s` is required but is not one of the fields, so no value can fit", name.Text()), diag.Suggest(name.Text(), "fields", names))
		}
	}
}

func (l *linter) ranges(schema jsonval.Value, pointer string) {
	for _, pair := range [...][2]string{
		{"minimum", "maximum"}, {"exclusiveMinimum", "maximum"}, {"minimum", "exclusiveMaximum"}, {"exclusiveMinimum", "exclusiveMaximum"},
		{"minLength", "maxLength"}, {"minItems", "maxItems"}, {"minProperties", "maxProperties"}, {"minContains", "maxContains"},
	} {
		low, high := schema.Get(pair[0]), schema.Get(pair[1])
		if low.Kind() != jsonval.Number || high.Kind() != jsonval.Number {
			continue
		}
		if order := low.Rat().Cmp(high.Rat()); order > 0 || order == 0 && strings.Contains(pair[0]+pair[1], "exclusive") {
			l.report(pointer+"/"+pair[0], fmt.Sprintf("`%s` is %s and `%s` is %s, so no value can fit", pair[0], low, pair[1], high),
				"lower the first or raise the second")
		}
	}
}

// limits are the keywords that constrain one type and silently pass all others.
var limits = []struct {
	types    Types
	keywords []string
	instead  string
}{
	{String, []string{"minLength", "maxLength", "pattern", "format"}, "text is limited by `minLength`, `maxLength`, `pattern` and `format`"},
	{Number, []string{"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}, "a number is limited by `minimum`, `maximum` and `multipleOf`"},
	{Array, []string{"items", "minItems", "maxItems", "uniqueItems"}, "a list is limited by `minItems` and `maxItems`; what applies to each item goes under `items`"},
	{Object, []string{"properties", "minProperties", "maxProperties"}, "an object's members are described under `fields`"},
}

func (l *linter) misplaced(schema jsonval.Value, pointer string) {
	types, help := declaredTypes(schema), "remove it, or change the `type`"
	for _, limit := range limits {
		if types&limit.types != 0 {
			help = limit.instead
		}
	}
	for _, member := range schema.Members() {
		for _, limit := range limits {
			if types&limit.types == 0 && slices.Contains(limit.keywords, member.Name) {
				l.add(Problem{
					Pointer: pointer + "/" + member.Name, AtKey: true, Help: help,
					Message: fmt.Sprintf("`%s` applies only to %s, so it checks nothing on %s", member.Name, limit.types, types),
				})
			}
		}
	}
}
