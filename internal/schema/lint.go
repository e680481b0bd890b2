package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/lazy"
)

// Lint finds what the standard lets pass but an author cannot have meant:
// unknown keywords and formats, and keywords that contradict each other or do
// nothing. It also vets each keyword's value as [Compile] does, giving equal Problems.
func Lint(doc jsonval.Value) []Problem { return new(linter).run(doc).problems }

// Doubts finds what checks less than it seems to, but may be meant so.
func Doubts(doc jsonval.Value) []Problem { return new(linter).run(doc).doubts }

// Slips is [Lint] and [Doubts] for a schema in JSON, less what [Compile] reports. In a file
// that is shared with other tools it passes over their keywords, unless one looks like a check.
func Slips(doc jsonval.Value, shared bool) []Problem {
	l := (&linter{standard: true, shared: shared}).run(doc)
	return append(l.problems, l.doubts...)
}

type linter struct {
	vetter
	standard bool // it is JSON, where a key is switched off by a leading _
	shared   bool // unknown keywords are allowed
	doubts   []Problem
}

func (l *linter) run(doc jsonval.Value) *linter {
	l.lint(doc, "", draft2020, settingOf(doc))
	return l
}

func (l *linter) lint(schema jsonval.Value, pointer string, d draft, around setting) {
	values := &l.vetter
	if l.standard {
		values = &vetter{} // Compile reports these, as errors
	}
	if !values.schema(schema, pointer) {
		return
	}
	if pointer == "" || namesDocument(d.of(schema).id(schema)) {
		d = d.of(schema)
	}
	before, sound := len(l.problems), true
	for _, member := range schema.Members() {
		at := jsonval.Join(pointer, member.Name)
		switch takes, standing := d.lookUp(member); {
		case standing == inForce && d.onlyRefCounts(schema) && member.Name != "$ref" && isCheck(member.Name):
			if member.Name != "type" { // which is commonly repeated from the target
				l.idle(at, fmt.Sprintf("in the draft that `$schema` names, `%s` is ignored beside `$ref`", member.Name), "put the two under `allOf`, each as an item")
			}
		case standing == inForce:
			sound = values.keyword(member, takes, at) && sound
		case standing == ofAnotherDraft:
			if !l.standard || isCheck(member.Name) {
				l.idle(at, fmt.Sprintf("`%s` belongs to another draft of JSON Schema, and would be ignored here", member.Name), otherDraftHelp(member.Name))
			}
		case strings.HasPrefix(member.Name, "x-"), l.standard && strings.HasPrefix(member.Name, "_"), l.shared && !d.looksLikeACheck(member, schema):
		case l.standard && member.Name == "fields":
			l.idle(at, "`fields` checks nothing in a JSON Schema file", "write `properties` and `required`, or make this a YAML file")
		case l.standard && typeNamed(member.Value.Text()) != 0 && d.meantKeyword(member.Name, schema) == "":
			l.idle(at, fmt.Sprintf("`%s` is not a schema keyword", member.Name), "if it is a field, put it under `properties`")
		case member.Name == "from" && typeNamed(member.Value.Text()) == 0 && member.Value.Kind() == jsonval.String:
			l.idle(at, "`from` cannot stand here", "it belongs to a field of `output` that is written out in the intent's file, under `fields` and `items` alone")
		default:
			l.idle(at, fmt.Sprintf("`%s` is not a schema keyword", member.Name), d.suggestKeyword(member, schema))
		}
	}
	l.format(schema, pointer+"/format")
	if implied := around.impliedType(schema); !implied.IsNull() {
		l.untyped(schema, pointer, implied)
		around.made = true
	}
	if sound && len(l.problems) == before { // otherwise these would only echo a mistake
		l.enum(schema, pointer)
		l.required(schema, pointer, around)
		l.ranges(schema, pointer)
		l.misplaced(schema, pointer, around.and(around.states(schema)).types)
		l.unpaired(schema, pointer)
		l.wordEdges(schema.Get("pattern").Text(), pointer+"/pattern")
		l.content(schema, pointer)
		l.looseBranch(schema, pointer)
		if around.asks {
			l.neverAsked(schema, pointer, around)
			l.neverThere(schema, pointer, around)
		}
		if pattern := schema.Get("pattern").Text(); !l.foreignPattern(pattern, pointer+"/pattern") && !around.asks {
			l.loosePattern(pattern, pointer+"/pattern")
		}
	}
	inside := around.inside(schema)
	d.eachSubschema(schema, pointer, func(sub jsonval.Value, at string) { l.lint(sub, at, d, inside(at[len(pointer):])) })
}

// idle reports a key that does nothing.
func (l *linter) idle(pointer, message, help string) {
	l.add(Problem{Pointer: pointer, AtKey: true, Message: message, Help: help})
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
	case "formatMinimum", "formatMaximum", "formatExclusiveMinimum", "formatExclusiveMaximum":
		return dateBoundHelp
	case "optional":
		return "to make a field optional, end its name with `?`"
	}
	if meant := d.meantKeyword(member.Name, schema); meant != "" {
		return fmt.Sprintf("did you mean `%s`?", meant)
	}
	return fmt.Sprintf("if `%s` is a field, put it under `fields`; if it is a note of your own, call it `x-%[1]s`", member.Name)
}

// meantKeyword returns the keyword that an unknown one stands for, or "".
func (d draft) meantKeyword(word string, schema jsonval.Value) string {
	switch word {
	case "min", "max":
		switch declaredTypes(schema) &^ Null {
		case String:
			return word + "Length"
		case Array:
			return word + "Items"
		}
		return word + "imum"
	case "values", "options", "choices", "allowed":
		return "enum"
	case "regex", "regexp", "matches":
		return "pattern"
	case "unique":
		return "uniqueItems"
	case "desc":
		return "description"
	case "ge", "gte", "minValue", "min_value":
		return "minimum"
	case "le", "lte", "maxValue", "max_value", "limit":
		return "maximum"
	case "gt", "greaterThan":
		return "exclusiveMinimum"
	case "lt", "lessThan":
		return "exclusiveMaximum"
	}
	names := []string{"fields"}
	for _, k := range keywords {
		if k.since <= d && d <= k.until {
			names = append(names, k.name)
		}
	}
	return diag.Closest(word, names)
}

func (l *linter) format(schema jsonval.Value, pointer string) {
	format := schema.Get("format")
	if format.Kind() != jsonval.String || DescribeFormat(format.Text()) != "" ||
		l.standard && (isOpenAPIFormat(format.Text()) || declaredTypes(schema)&String == 0 || !schema.Get("pattern").IsNull()) {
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
		if !types.Admits(value) {
			l.report(at, fmt.Sprintf("%s can never be given, because `type` asks for %s", value.Brief(), types), retypeHelp(value, types))
		}
	}
	if only, found := schema.Lookup("const"); found {
		check(only, pointer+"/const")
	}
	enum := schema.Get("enum")
	if enum.Kind() == jsonval.Array && len(enum.Items()) == 0 {
		l.report(pointer+"/enum", "`enum` is empty, so no value can fit", "list the allowed values")
	}
	for i, value := range enum.Items() {
		at := pointer + "/enum/" + strconv.Itoa(i)
		if check(value, at); strings.HasPrefix(value.Text(), "${input.") {
			l.doubt(at, false, "inside a list this is one value as it stands, and is not filled in",
				"leave out the brackets, as in `enum: '${input.categories}'` or `enum: '${input.categories + [\"other\"]}'`")
		}
	}
}

func retypeHelp(value jsonval.Value, types Types) string {
	switch {
	case value.IsNull():
		return "to allow null, add it to the type, as in `type: [string, null]`"
	case types&String != 0 && value.Kind() < jsonval.String:
		return fmt.Sprintf("put it in quotes: \"%s\"", value)
	}
	return "change the value or the `type`"
}

func (l *linter) required(schema jsonval.Value, pointer string, around setting) {
	required := schema.Get("required").Items()
	if len(required) == 0 || !schema.Get("patternProperties").IsNull() {
		return
	}
	listed, declared := map[string]bool{}, map[string]bool{}
	for _, name := range required {
		listed[name.Text()] = true
	}
	var names, optional []string
	for _, property := range schema.Get("properties").Members() {
		names, declared[property.Name] = append(names, property.Name), true
		if !listed[property.Name] {
			optional = append(optional, property.Name)
		}
	}
	others := schema.Get("additionalProperties")
	for i, name := range required {
		switch at := pointer + "/required/" + strconv.Itoa(i); {
		case declared[name.Text()]:
		case others.Kind() == jsonval.Bool && !others.Bool():
			l.report(at, fmt.Sprintf("`%s` is required but is not one of the fields, so no value can fit", name.Text()), l.suggest(name.Text(), "fields", names))
		case len(optional) > 0 && others.IsNull() && len(around.peers) == 0 && !slices.ContainsFunc(schema.Members(), addsFields):
			l.doubt(at, false, fmt.Sprintf("`%s` is required but is not one of the fields, so it may hold anything", name.Text()), l.suggest(name.Text(), "fields", optional))
		}
	}
}

func addsFields(keyword jsonval.Member) bool {
	return slices.Contains([]string{"$ref", "allOf", "anyOf", "oneOf", "if"}, keyword.Name)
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

func (l *linter) misplaced(schema jsonval.Value, pointer string, types Types) {
	help := "remove it, or change the `type`"
	for _, limit := range limits {
		if types&limit.types != 0 {
			help = limit.instead
		}
	}
	for _, member := range schema.Members() {
		if member.Name == "additionalProperties" && types&Array == 0 {
			continue // often put on every schema, for providers that ask for it
		}
		if applies := limited(member); types != 0 && applies != 0 && types&applies == 0 {
			l.idle(pointer+"/"+member.Name, fmt.Sprintf("`%s` applies only to %s, so it checks nothing on %s", member.Name, applies, types), help)
		}
	}
}

// unpaired finds the keywords that work only together with another.
func (l *linter) unpaired(schema jsonval.Value, pointer string) {
	has := func(name string) bool { _, found := schema.Lookup(name); return found }
	for _, member := range schema.Members() {
		var needs string
		switch name := member.Name; {
		case (name == "then" || name == "else") && !has("if"):
			needs = "`if`"
		case name == "if" && !has("then") && !has("else"):
			needs = "`then` or `else`"
		case (name == "minContains" || name == "maxContains") && !has("contains"):
			needs = "`contains`"
		case name == "additionalItems" && len(member.Value.Members()) > 0 && schema.Get("items").Kind() != jsonval.Array:
			needs = "a list of schemas under `items`"
		default:
			continue
		}
		l.idle(pointer+"/"+member.Name, fmt.Sprintf("`%s` checks nothing without %s beside it", member.Name, needs), "add that, check the indentation, or remove it")
	}
}

var edgeAtAccent = lazy.Regexp(`\\b\(*[^\P{L}\x00-\x7f]|[^\P{L}\x00-\x7f]\)*\\b`)

func (l *linter) wordEdges(pattern, pointer string) {
	if strings.Contains(pattern, `\b`) && edgeAtAccent().MatchString(pattern) {
		l.report(pointer, "in a schema `\\b` knows only the letters A to Z, so it finds no edge of this word",
			"write `(^|\\P{L})` before the word and `(\\P{L}|$)` after it, or use `mentions` in a rule")
	}
}
