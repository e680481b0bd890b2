package projection

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/intentd/intentd/internal/jsonval"
)

// fillObject gives f its fields, and the values of a map if it is one.
func (b *builder) fillObject(f *form, ps parts, path string) (possible bool) {
	if ps.has("patternProperties") {
		b.refuse("%s has fields named by a pattern, which this provider cannot express", place(path))
		return false
	}
	names, required := ps.fieldNames()
	texts := ps.propertyTexts()
	f.places = make(map[string]int, len(names))
	for _, name := range names {
		below := name
		if path != "" {
			below = path + "." + name
		}
		n := b.node(b.member(ps, texts, name), below)
		switch {
		case !n.impossible() || b.building[n]:
			f.places[name] = len(f.fields)
			f.fields = append(f.fields, field{name: name, node: n, required: required[name]})
		case required[name]:
			return false
		}
	}

	others := append(ps.values("additionalProperties"), ps.values("unevaluatedProperties")...)
	f.open = !slices.ContainsFunc(others, isFalse)
	tooFew := slices.ContainsFunc(ps.values("minProperties"), func(v jsonval.Value) bool { return !wholeUpTo(int64(len(f.fields)))(v) })
	if f.open && (len(f.fields) == 0 || len(others) > 0 || tooFew || ps.has("propertyNames")) {
		if !b.dialect.freeForm || ps.has("unevaluatedProperties") {
			b.refuse("%s is a map, whose field names are free, which this provider cannot express", place(path))
		}
		var values parts
		for _, p := range ps {
			values = b.withOthers(values, p)
		}
		f.others = b.node(values, path+".*")
	}
	return true
}

// fieldNames returns the names that the parts declare or require, in the author's order.
func (ps parts) fieldNames() (names []string, required map[string]bool) {
	required = map[string]bool{}
	add := func(name string, needed bool) {
		if _, seen := required[name]; !seen {
			names = append(names, name)
		}
		required[name] = needed
	}
	for _, properties := range ps.values("properties") {
		for _, property := range properties.Members() {
			add(property.Name, false)
		}
	}
	for _, list := range ps.values("required") {
		for _, name := range list.Items() {
			add(name.Text(), true)
		}
	}
	return names, required
}

// propertyTexts indexes the properties of each part by their compiled form.
func (ps parts) propertyTexts() map[*jsonschema.Schema]jsonval.Value {
	texts := map[*jsonschema.Schema]jsonval.Value{}
	for _, p := range ps {
		for _, property := range p.text.Get("properties").Members() {
			texts[p.compiled.Properties[property.Name]] = property.Value
		}
	}
	return texts
}

// member returns the parts that apply to the member with that name.
func (b *builder) member(ps parts, texts map[*jsonschema.Schema]jsonval.Value, name string) (below parts) {
	for _, p := range ps {
		if compiled := p.compiled.Properties[name]; compiled != nil {
			below = b.with(below, part{texts[compiled], compiled})
		} else {
			below = b.withOthers(below, p)
		}
	}
	return below
}

// withOthers returns ps and what owner asks of the members that it does not name.
func (b *builder) withOthers(ps parts, owner part) parts {
	text := owner.text.Get("additionalProperties")
	if compiled, ok := owner.compiled.AdditionalProperties.(*jsonschema.Schema); ok {
		return b.with(ps, part{text, compiled})
	}
	if isFalse(text) {
		return append(slices.Clip(ps), part{text, &jsonschema.Schema{Bool: new(false)}})
	}
	return ps
}

// planUndo decides how each optional field is left out, and marks where Undo has work.
func (b *builder) planUndo() {
	for _, n := range b.nodes {
		for _, f := range n.forms {
			for i := range f.fields {
				b.chooseAbsence(&f.fields[i])
			}
		}
	}
	for changed := b.err == nil; changed; { // more than two rounds only for cycles
		changed = false
		for _, n := range b.nodes {
			if !n.rewritten && !n.anything && slices.ContainsFunc(n.forms, (*form).rewritten) {
				n.rewritten, changed = true, true
			}
		}
	}
	for _, n := range b.nodes {
		if !b.dialect.allRequired || !n.rewritten {
			continue
		}
		for i, f := range n.forms {
			if b.steps += i; b.proceed() && slices.ContainsFunc(n.forms[:i], func(g *form) bool { return confusable(f, g) }) {
				b.refuse("%s has alternatives with optional fields, which would look alike to this provider", place(n.path))
			}
		}
	}
}

func (b *builder) chooseAbsence(f *field) {
	switch {
	case f.required || !b.dialect.allRequired:
	case !f.node.has(jsonval.Null):
		f.absence = asNull
	case !b.dialect.marksAbsence:
		b.refuse("%s is optional and may also be null", place(f.node.path))
	case slices.ContainsFunc(f.node.forms, func(g *form) bool { return g.field(markerField, 0) != nil }):
		b.refuse("%s is optional, may be null and has a field named `%s`", place(f.node.path), markerField)
	default:
		f.absence = asMarker
	}
}
