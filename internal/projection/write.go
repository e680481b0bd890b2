package projection

import (
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
)

// size is what providers count in a schema.
type size struct {
	fields, optionals, unions, depth int
	enumValues, longestEnum          int
	characters                       int // of names and enum values
	longEnumCharacters               int // in one enum of more than longEnum values
}

const longEnum = 250

// writer spells nodes in a dialect. It writes a shared part out at each use,
// as providers refuse a description beside a $ref; only recursion needs $defs.
type writer struct {
	refusal
	dialect *dialect
	size    size
	defined []*node
}

func write(root *node, wrapped bool, d *dialect) (jsonval.Value, error) {
	if wrapped {
		root = &node{forms: []*form{{kind: jsonval.Object, fields: []field{{name: wrapperField, node: root, required: true}}}}}
	}
	w := &writer{dialect: d}
	wire := w.inline(root, omitted, 0)
	var definitions jsonval.Builder
	for len(definitions) < len(w.defined) { // writing one may define more
		i := len(definitions)
		definitions = definitions.With(definitionName(i), w.inline(w.defined[i], omitted, 1))
	}
	if definitions != nil {
		wire = wire.With("$defs", definitions.Value())
	}
	w.checkSize()
	return wire, w.err
}

func definitionName(index int) string { return "part" + strconv.Itoa(index+1) }

func (w *writer) checkSize() {
	got, limit := w.size, w.dialect.limits
	for _, count := range []struct {
		got, limit int
		what       string
	}{
		{got.fields, limit.fields, "fields"},
		{got.optionals, limit.optionals, "optional fields"},
		{got.unions, limit.unions, "places that allow several types or null"},
		{got.depth, limit.depth, "levels of nesting"},
		{got.enumValues, limit.enumValues, "enum values"},
		{got.longestEnum, limit.longestEnum, "values in one enum"},
		{got.characters, limit.characters, "characters of names and enum values"},
		{got.longEnumCharacters, limit.longEnumCharacters, "characters in one long enum"},
	} {
		if count.limit > 0 && count.got > count.limit {
			w.refuse("the schema has %d %s, and this provider takes at most %d", count.got, count.what, count.limit)
		}
	}
}

// node writes n, as a reference if it is recursive.
func (w *writer) node(n *node, absent absence, depth int) jsonval.Value {
	if !n.recursive {
		return w.inline(n, absent, depth)
	}
	if !slices.Contains(w.defined, n) {
		w.size.characters += len(definitionName(len(w.defined)))
		w.defined = append(w.defined, n)
	}
	ref := jsonval.Builder{}.Text("$ref", "#/$defs/"+definitionName(slices.Index(w.defined, n))).Value()
	return w.choice([]jsonval.Value{ref}, "", absent, depth)
}

func (w *writer) inline(n *node, absent absence, depth int) jsonval.Value {
	if !w.proceed() || n.anything {
		return jsonval.Builder{}.Text("description", n.description).Value()
	}
	// What is said of the only form that is not null is said of the place as a whole.
	single := len(n.forms) == 1 || len(n.forms) == 2 && n.has(jsonval.Null)
	description := n.description
	var choices []jsonval.Value
	for _, f := range n.forms {
		spelled, words := w.form(f, n.path, depth)
		if single {
			description, words = sentences(description, words), ""
		}
		choices = append(choices, describe(spelled.Value(), words))
	}
	return w.choice(choices, description, absent, depth)
}

// choice writes a union of the choices and the stand-in for absence.
func (w *writer) choice(choices []jsonval.Value, description string, absent absence, depth int) jsonval.Value {
	switch absent {
	case asNull:
		choices = append(choices, jsonval.Builder{}.Text("type", "null").Value())
		description = sentences(description, "Optional: null leaves it out.")
	case asMarker:
		yes := &node{forms: []*form{{kind: jsonval.Bool, enum: []jsonval.Value{jsonval.NewBool(true)}}}}
		spelled, _ := w.form(&form{kind: jsonval.Object, fields: []field{{name: markerField, node: yes, required: true}}}, "", depth)
		choices = append(choices, spelled.Value())
		description = sentences(description, "Optional: "+marker().String()+" leaves it out.")
	}
	if len(choices) == 1 {
		return describe(choices[0], description)
	}
	w.size.unions++
	var types []jsonval.Value
	for _, choice := range choices {
		name, typed := choice.Lookup("type")
		if !typed || len(choice.Members()) > 1 || slices.ContainsFunc(types, name.Equal) {
			return describe(jsonval.Builder{}.With("anyOf", jsonval.NewArray(choices...)).Value(), description)
		}
		types = append(types, name)
	}
	return describe(jsonval.Builder{}.With("type", jsonval.NewArray(types...)).Value(), description)
}

// describe puts a description first, where a model reads it before the details.
func describe(spelled jsonval.Value, description string) jsonval.Value {
	return append(jsonval.Builder{}.Text("description", description), spelled.Members()...).Value()
}

// form writes f, and returns what is left to say in words.
func (w *writer) form(f *form, path string, depth int) (spelled jsonval.Builder, words string) {
	name := f.kind.String()
	if f.kind == jsonval.Number && f.whole {
		name = "integer"
	}
	spelled, words = spelled.Text("type", name), f.description
	switch {
	case f.kind == jsonval.Object:
		spelled = w.fields(spelled, f, path, depth+1)
	case f.kind == jsonval.Array:
		w.size.depth = max(w.size.depth, depth+1)
		spelled = spelled.With("items", w.node(f.items, omitted, depth+1))
	case f.enum == nil || f.kind == jsonval.Null:
	case f.kind != jsonval.Bool || w.dialect.booleanEnums:
		spelled = spelled.With("enum", w.enum(f.enum, path))
	case len(f.enum) == 1:
		words = sentences(words, "Must be "+f.enum[0].String()+".")
	}
	for _, c := range f.constraints {
		_, taken := spelled.Value().Lookup(c.Name)
		if keeps := w.dialect.keeps[c.Name]; keeps != nil && keeps(c.Value) && !taken {
			spelled = append(spelled, c)
		} else {
			words = sentences(words, inWords(c))
		}
	}
	return spelled, words
}

func (w *writer) fields(spelled jsonval.Builder, f *form, path string, depth int) jsonval.Builder {
	w.size.depth = max(w.size.depth, depth)
	w.size.fields += len(f.fields)
	var properties jsonval.Builder
	var required []jsonval.Value
	for _, field := range f.fields {
		w.literal(field.name, path)
		if field.name == "$ref" { // llama.cpp takes it for a reference, and refuses the request
			w.refuse("%s has a field named `$ref`, which providers mistake for a reference", place(path))
		}
		properties = properties.With(field.name, w.node(field.node, field.absence, depth))
		if field.required || field.absence != omitted {
			required = append(required, jsonval.NewString(field.name))
		} else {
			w.size.optionals++
		}
	}
	others := jsonval.NewBool(f.others != nil)
	if f.others != nil && (!f.others.anything || f.others.description != "") {
		others = w.node(f.others, omitted, depth)
	}
	if f.others != nil && len(f.fields) == 0 {
		return spelled.With("additionalProperties", others)
	}
	return spelled.With("properties", properties.Value()).With("required", jsonval.NewArray(required...)).With("additionalProperties", others)
}

func (w *writer) enum(values []jsonval.Value, path string) jsonval.Value {
	before := w.size.characters
	for _, v := range values {
		w.literal(v.Text(), path)
	}
	w.steps += len(values)
	w.size.enumValues += len(values)
	w.size.longestEnum = max(w.size.longestEnum, len(values))
	if len(values) > longEnum {
		w.size.longEnumCharacters = max(w.size.longEnumCharacters, w.size.characters-before)
	}
	return jsonval.NewArray(values...)
}

func (w *writer) literal(text, path string) {
	w.size.characters += len(text)
	if w.dialect.plainLiterals && strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		w.refuse("%s has a name or enum value with a quote, backslash or line break, which this provider may refuse", place(path))
	}
}
