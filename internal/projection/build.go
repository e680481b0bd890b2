package projection

import (
	"fmt"
	"slices"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// maxSteps bounds the work on one schema: unions multiply, and shared parts are written out at each use.
const maxSteps = 50_000

// refusal keeps the first reason why a schema must go by the prompt.
type refusal struct {
	err   error
	steps int
}

func (r *refusal) refuse(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

// proceed counts a step, and reports whether there is any point in taking it.
func (r *refusal) proceed() bool {
	if r.steps++; r.steps > maxSteps {
		r.refuse("the schema is too large once its references and alternatives are written out")
	}
	return r.err == nil
}

// builder works a schema out into nodes.
type builder struct {
	refusal
	dialect  *dialect
	document jsonval.Value
	byParts  map[string]*node
	building map[*node]bool
	nodes    []*node // those below before those above, cycles aside
}

func build(s *schema.Schema, d *dialect) (*node, error) {
	b := &builder{dialect: d, document: s.Document(), byParts: map[string]*node{}, building: map[*node]bool{}}
	whole := b.node(b.with(nil, part{s.Document(), s.Compiled()}), "")
	b.planUndo()

	// The root is a copy: an answer is never null, though the same schema below it may be.
	root := *whole
	root.recursive = false
	root.forms = slices.DeleteFunc(slices.Clone(root.forms), func(f *form) bool { return f.kind == jsonval.Null })
	if root.impossible() {
		b.refuse("no answer can fit the schema")
	}
	return &root, b.err
}

// place names a node in a message.
func place(path string) string {
	if path == "" {
		return "the answer"
	}
	return "`" + path + "`"
}

func (b *builder) node(ps parts, path string) *node {
	key := ps.key()
	if n := b.byParts[key]; n != nil {
		if b.building[n] {
			n.recursive = true
			if !b.dialect.recursion {
				b.refuse("%s is recursive, which this provider cannot enforce", place(n.path))
			}
		}
		return n
	}
	n := &node{path: path, description: ps.description()}
	b.byParts[key], b.building[n] = n, true
	b.addForms(n, ps, nil, "")
	delete(b.building, n)
	b.nodes = append(b.nodes, n)
	return n
}

// addForms adds a form to n for each type that each choice of branches allows.
func (b *builder) addForms(n *node, ps parts, decided []union, description string) {
	types := ps.types()
	if !b.proceed() || types == 0 {
		return
	}
	if u, branches := ps.nextUnion(decided); branches != nil {
		for _, branch := range branches {
			chosen := b.with(ps, branch)
			b.addForms(n, chosen, append(slices.Clip(decided), u), sentences(description, chosen[len(ps):].description()))
		}
		return
	}
	enum, listed := ps.enum()
	if !listed && !ps.has("type") {
		if n.path != "" || !ps.has("properties") {
			b.allowAnything(n, ps)
			return
		}
		types = schema.Object
	}
	for _, choice := range [...]struct {
		kind  jsonval.Kind
		types schema.Types
	}{
		{jsonval.Object, schema.Object}, {jsonval.Array, schema.Array}, {jsonval.String, schema.String},
		{jsonval.Number, schema.Number}, {jsonval.Bool, schema.Boolean}, {jsonval.Null, schema.Null},
	} {
		if types&choice.types == 0 {
			continue
		}
		f := &form{kind: choice.kind, whole: types&schema.Fraction == 0, description: description, sources: ps.sources()}
		if listed && b.fillEnum(f, enum, n.path) || !listed && b.fill(f, ps, n.path) {
			if f.kind != jsonval.Null || !n.has(jsonval.Null) {
				n.forms = append(n.forms, f)
			}
		}
	}
}

func (b *builder) allowAnything(n *node, ps parts) {
	n.anything = true
	switch {
	case slices.ContainsFunc(ps, part.constrains):
		b.refuse("%s has no `type`, so it may be a value of any type", place(n.path))
	case !b.dialect.freeForm:
		b.refuse("%s may be any value, which this provider cannot express", place(n.path))
	}
}

// fillEnum gives f the listed values that are of its form, and reports whether there are any.
func (b *builder) fillEnum(f *form, listed []jsonval.Value, path string) bool {
	// The library scans an enum for each value, so a long one is not checked against itself.
	const maxChecked = 200
	for _, v := range listed {
		if v.Kind() == f.kind && (len(listed) > maxChecked || f.accepts(v)) {
			f.enum = append(f.enum, v)
		}
	}
	switch {
	case f.enum == nil:
		return false
	case f.kind == jsonval.Array, f.kind == jsonval.Object:
		b.refuse("%s must equal a given list or object, which this provider cannot express", place(path))
	case f.kind == jsonval.Number:
		f.whole = !slices.ContainsFunc(f.enum, func(v jsonval.Value) bool { return !v.IsInteger() })
	case f.kind == jsonval.String && b.dialect.changesCase:
		f.spellings = map[string]bool{}
		for _, v := range f.enum {
			f.spellings[v.Text()] = true
		}
	}
	return true
}

// fill completes f, and reports whether a value can have that form.
func (b *builder) fill(f *form, ps parts, path string) bool {
	f.constraints = ps.constraints(f.kind)
	possible := true
	switch f.kind {
	case jsonval.Array:
		b.fillArray(f, ps, path)
	case jsonval.Object:
		possible = b.fillObject(f, ps, path)
	}
	for _, c := range f.constraints {
		if isCondition(c.Name) && !f.covers(c) {
			b.refuse("the `%s` of %s cannot be put in a description", c.Name, place(path))
		}
	}
	return possible
}

func (b *builder) fillArray(f *form, ps parts, path string) {
	if ps.has("prefixItems", "unevaluatedItems") {
		b.refuse("%s has a schema for each position, which is not sent to providers", place(path))
		return
	}
	var items parts
	for _, p := range ps {
		if p.has("items") {
			items = b.with(items, part{p.text.Get("items"), p.compiled.Items2020})
		}
	}
	if f.items = b.node(items, path+"[]"); f.items.impossible() && !b.building[f.items] {
		b.refuse("%s can only be an empty list", place(path))
	}
}
