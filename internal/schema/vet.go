package schema

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
)

// vetter holds keywords to what the meta-schemas ask of them, in plain words.
// Compile and Lint share it, so a mistake that both see reads the same.
type vetter struct {
	file     string // being vetted
	problems []Problem
	reported map[Problem]bool
	patterns map[string]jsonschema.Regexp
	compared int // names tried for "did you mean"
}

// mayCompare reports whether to look among that many names for one that was
// meant. Many mistakes among many names would take quadratic time.
func (v *vetter) mayCompare(names int) bool {
	allowed := v.compared <= mostCompared
	v.compared += names
	return allowed
}

func (v *vetter) suggest(word, plural string, names []string) string {
	if !v.mayCompare(len(names)) {
		return "check its spelling"
	}
	return diag.Suggest(word, plural, names)
}

func (v *vetter) add(p Problem) {
	p.File = v.file
	if v.reported == nil {
		v.reported = map[Problem]bool{}
	}
	if !v.reported[p] {
		v.reported[p] = true
		v.problems = append(v.problems, p)
	}
}

// report adds a problem with a value, and returns false for its caller to return.
func (v *vetter) report(pointer, message, help string) bool {
	v.add(Problem{Pointer: pointer, Message: message, Help: help})
	return false
}

// schema reports whether value can be a schema at all.
func (v *vetter) schema(value jsonval.Value, pointer string) bool {
	switch value.Kind() {
	case jsonval.Object, jsonval.Bool:
		return true
	case jsonval.Array:
		return v.report(pointer, "a schema is wanted here, not a list",
			"write one schema; list alternatives under `anyOf`, allowed values under `enum`, or a schema for each position under `prefixItems`")
	default:
		return v.report(pointer, "a schema is wanted here, not "+value.Brief(), `write keywords with their values, such as {"type": "string"}`)
	}
}

const dateBoundHelp = "a schema cannot limit a date: add a rule, as in `output.due >= date(\"2026-01-01\")`"

// keyword reports whether a keyword has the kind of value that it takes. The
// schemas inside the value are left to the caller.
func (v *vetter) keyword(member jsonval.Member, t takes, pointer string) bool {
	value, kind := member.Value, member.Value.Kind()
	want := func(ok bool, what, help string) bool {
		return ok || v.report(pointer, fmt.Sprintf("`%s` must be %s, not %s", member.Name, what, value.Brief()), help)
	}
	const bareNumber = "write the number alone, with no quotes or unit"
	switch t {
	case aText:
		return want(kind == jsonval.String, "text", "write it as text, in quotes")
	case aFlag:
		return want(kind == jsonval.Bool, "true or false", "write true or false, with no quotes")
	case aNumber:
		if kind == jsonval.Bool {
			return want(false, "a number", fmt.Sprintf("give the bound itself, as in `%s: 0`", member.Name))
		}
		if _, err := time.Parse(time.DateOnly, fmt.Sprintf("%.10s", value.Text())); err == nil {
			return want(false, "a number", dateBoundHelp)
		}
		return want(kind == jsonval.Number, "a number", bareNumber)
	case aStep:
		return want(kind == jsonval.Number, "a number", bareNumber) &&
			want(value.Rat().Sign() > 0, "more than 0", "give the size of a step, such as 0.01 for cents")
	case aCount:
		return want(kind == jsonval.Number, "a whole number", bareNumber) &&
			want(value.IsInteger() && value.Rat().Sign() >= 0, "a whole number of 0 or more", "give a count, or leave the keyword out for no limit")
	case aList:
		if member.Name == "enum" && strings.HasPrefix(strings.TrimLeft(value.Text(), "${ "), "input.") && !isChoice(member) {
			return want(false, "a list", "to take the values from the input, write `enum: '${"+strings.Trim(value.Text(), "${} ")+"}'`")
		}
		return isChoice(member) || want(kind == jsonval.Array, "a list", "put the values in square brackets, with commas between them")
	case aPattern:
		return want(kind == jsonval.String, "text", "put the pattern in quotes") && v.pattern(value.Text(), pointer, false)
	case aDraft:
		return want(draftAt(value.Text()) != 0, "the address of draft 4, 6, 7, 2019-09 or 2020-12",
			"leave `$schema` out to use draft 2020-12, or name a draft, as in http://json-schema.org/draft-07/schema#")
	case aType:
		return v.types(value, pointer)
	case someNames:
		if kind == jsonval.Bool {
			return want(false, "a list of field names",
				"remove it here: under `fields` a field is required unless its name ends in `?`; beside `properties`, write `required: [name]`")
		}
		return v.names(member, pointer)
	case someSchemas:
		return want(len(value.Items()) > 0, "a list of one or more schemas", "put each schema in the list as an item of its own")
	case aMap, schemasByName, namesByName, schemasOrNamesByName:
		return want(kind == jsonval.Object, "a set of `name: value` entries", "write each name, a colon, and what applies to it") &&
			v.entries(member, t, pointer)
	default:
		return true
	}
}

func (v *vetter) entries(member jsonval.Member, t takes, pointer string) bool {
	ok := true
	for _, entry := range member.Value.Members() {
		switch {
		case member.Name == "patternProperties":
			ok = v.pattern(entry.Name, jsonval.Join(pointer, entry.Name), true) && ok
		case t == namesByName, t == schemasOrNamesByName && entry.Value.Kind() == jsonval.Array:
			ok = v.names(entry, jsonval.Join(pointer, entry.Name)) && ok
		}
	}
	return ok
}

func (v *vetter) names(member jsonval.Member, pointer string) bool {
	if member.Value.Kind() != jsonval.Array {
		return v.report(pointer, fmt.Sprintf("`%s` must be a list of field names, not %s", member.Name, member.Value.Brief()),
			"put the names in square brackets, with commas between them")
	}
	ok, seen := true, map[string]bool{}
	for i, name := range member.Value.Items() {
		switch {
		case name.Kind() != jsonval.String:
			ok = v.report(pointer+"/"+strconv.Itoa(i), "a field name must be text, not "+name.Brief(), "put the name in quotes")
		case seen[name.Text()]:
			ok = v.report(pointer+"/"+strconv.Itoa(i), fmt.Sprintf("`%s` is listed twice", name.Text()), "remove one of them")
		}
		seen[name.Text()] = true
	}
	return ok
}

func (v *vetter) types(value jsonval.Value, pointer string) bool {
	if len(value.Items()) == 0 {
		return v.typeName(value, pointer)
	}
	ok := true
	for i, name := range value.Items() {
		ok = v.typeName(name, pointer+"/"+strconv.Itoa(i)) && ok
	}
	return ok && v.names(jsonval.Member{Name: "type", Value: value}, pointer)
}

func (v *vetter) typeName(name jsonval.Value, pointer string) bool {
	switch {
	case name.IsNull():
		return v.report(pointer, "`type` needs the name of a type", `for the type null, write "null" in quotes`)
	case name.Kind() != jsonval.String:
		return v.report(pointer, "`type` must be the name of a type or a list of such names, not "+name.Brief(), suggestType(""))
	case typeNamed(name.Text()) == 0:
		return v.report(pointer, fmt.Sprintf("there is no type `%s`", name.Text()), suggestType(name.Text()))
	}
	return true
}

func suggestType(word string) string {
	switch word {
	case "text", "str":
		word = "string"
	case "int", "long":
		word = "integer"
	case "float", "double", "decimal":
		word = "number"
	case "bool":
		word = "boolean"
	case "list":
		word = "array"
	case "dict", "map":
		word = "object"
	case "none", "None", "nil":
		word = "null"
	case "datetime", "timestamp":
		return "write `type: string` with `format: date-time`"
	case "any":
		return "leave `type` out to allow any value"
	}
	if DescribeFormat(word) != "" {
		return fmt.Sprintf("write `type: string` with `format: %s`", word)
	}
	return diag.Suggest(word, "types", []string{"string", "integer", "number", "boolean", "array", "object", "null"})
}

func (v *vetter) pattern(source, pointer string, atKey bool) bool {
	if v.patterns[source] != nil {
		return true
	}
	pattern, err := compilePattern(source)
	if err != nil {
		v.add(Problem{
			Pointer: pointer, AtKey: atKey,
			Message: "this pattern is not a regular expression: " + patternMistake(err),
			Help:    "to match one of ( ) [ ] { } * + ? . \\ itself, put a backslash before it",
		})
		return false
	}
	if v.patterns == nil {
		v.patterns = map[string]jsonschema.Regexp{}
	}
	v.patterns[source] = pattern
	return true
}
