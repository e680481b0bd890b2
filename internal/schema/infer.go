package schema

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/intentd/intentd/internal/jsonval"
)

// term is a set of values: those of one node, or those that all or any of
// several terms admit. Equal terms are one pointer, which is what lets a
// recursive schema close into a cyclic Shape.
type term struct {
	id      int
	node    *node
	parts   []*term
	union   bool
	outline *outline
	shape   *Shape
}

// outline is one level of a Shape, with the levels below still as terms.
type outline struct {
	types               Types
	description, format string
	dated               bool
	maxItems            int
	enum                []jsonval.Value
	items, others       *term
	fields              []outlineField
}

type outlineField struct {
	name     string
	required bool
	term     *term
}

type inference struct {
	always, never *term
	ofNode        map[*node]*term
	combined      map[string]*term
	terms         int
	// budget is the work left for combining terms. Recursive unions can combine
	// without end; past the budget the deeper levels are only known less well.
	budget  int
	pending []*term
}

// shapeOf works breadth first, so that the budget goes to the upper levels.
func shapeOf(root *node, nodes int) (*Shape, fieldPlaces) {
	in := &inference{ofNode: map[*node]*term{}, combined: map[string]*term{}, terms: 2, budget: 20_000 + 100*nodes}
	in.always, in.never = &term{id: 0, shape: Anything}, &term{id: 1}
	in.always.outline = &outline{types: AnyType, items: in.always, others: in.always}
	in.never.outline = &outline{items: in.never, others: in.never}

	shape, places := in.shape(in.term(root)), fieldPlaces{}
	for len(in.pending) > 0 { // filling one may add more
		t := in.pending[0]
		in.pending = in.pending[1:]
		in.fill(t.shape, in.outline(t))
		places.add(t.shape)
	}
	return shape, places
}

func (in *inference) shape(t *term) *Shape {
	if t.shape == nil {
		t.shape = &Shape{}
		in.pending = append(in.pending, t)
	}
	return t.shape
}

func (in *inference) fill(s *Shape, o *outline) {
	s.Types, s.Description, s.Enum = o.types, o.description, o.enum
	if o.types&String != 0 {
		s.Format, s.Dated = o.format, o.dated && o.format == ""
	}
	if o.types&Array != 0 {
		s.Items, s.MaxItems = in.shape(o.items), o.maxItems
	}
	if o.types&Object == 0 {
		return
	}
	if o.others != in.never {
		s.Others = in.shape(o.others)
	}
	for _, f := range o.fields {
		if f.term != in.never || s.Others != nil {
			s.Fields = append(s.Fields, Field{Name: f.name, Required: f.required, Shape: in.shape(f.term)})
		}
	}
}

func (in *inference) term(n *node) *term {
	for n != nil && n.isAlias() {
		n = n.all[0]
	}
	switch {
	case n == nil, n.Bool != nil && *n.Bool:
		return in.always
	case n.types == 0:
		return in.never
	case in.ofNode[n] == nil:
		in.ofNode[n] = &term{id: in.terms, node: n}
		in.terms++
	}
	return in.ofNode[n]
}

// isAlias reports whether the node is a $ref and no more.
func (n *node) isAlias() bool {
	keywords := len(n.source.Members())
	return n.Ref != nil && n.all != nil && (keywords == 1 || keywords == 2 && !n.source.Get("$defs").IsNull())
}

// combine returns the union or the intersection of terms.
func (in *inference) combine(union bool, terms ...*term) *term {
	neutral, absorbing, key := in.always, in.never, []byte{'&'}
	if union {
		neutral, absorbing, key = in.never, in.always, []byte{'|'}
	}
	var parts []*term
	for _, t := range terms {
		switch {
		case t == absorbing:
			return absorbing
		case t.parts != nil && t.union == union:
			parts = append(parts, t.parts...)
		case t != neutral:
			parts = append(parts, t)
		}
	}
	slices.SortFunc(parts, func(a, b *term) int { return cmp.Compare(a.id, b.id) })
	switch parts = slices.Compact(parts); len(parts) {
	case 0:
		return neutral
	case 1:
		return parts[0]
	}
	for _, part := range parts {
		key = binary.AppendUvarint(key, uint64(part.id))
	}
	if in.combined[string(key)] == nil {
		if in.budget -= len(parts); in.budget < 0 {
			return in.always
		}
		in.combined[string(key)] = &term{id: in.terms, parts: parts, union: union}
		in.terms++
	}
	return in.combined[string(key)]
}

// outline ends because Compile refuses references that loop on one value.
func (in *inference) outline(t *term) *outline {
	if t.outline != nil {
		return t.outline
	}
	if t.node == nil {
		if in.budget < 0 {
			return in.always.outline
		}
		t.outline = in.merge(t.union, in.outlines(t.parts))
		return t.outline
	}
	n := t.node
	parts := append([]*outline{in.own(n)}, in.outlines(in.termsOf(n.all))...)
	for _, branches := range [][]*node{n.anyOf, n.oneOf} {
		if branches != nil {
			parts = append(parts, in.merge(true, in.outlines(in.termsOf(branches))))
		}
	}
	t.outline = in.merge(false, parts)
	return t.outline
}

func (in *inference) termsOf(nodes []*node) []*term {
	var terms []*term
	for _, n := range nodes {
		terms = append(terms, in.term(n))
	}
	return terms
}

func (in *inference) outlines(terms []*term) []*outline {
	var outlines []*outline
	for _, t := range terms {
		outlines = append(outlines, in.outline(t))
	}
	return outlines
}

// own is what a node says without its references and combinators.
func (in *inference) own(n *node) *outline {
	o := &outline{types: n.types, description: n.Description, format: n.format(), enum: n.enum, items: in.term(n.items), others: in.term(n.others)}
	if n.MaxItems != nil {
		o.maxItems = *n.MaxItems
	}
	if n.prefix != nil {
		if n.MaxItems != nil && *n.MaxItems <= len(n.prefix) {
			o.items = in.never
		}
		o.items = in.combine(true, append(in.termsOf(n.prefix), o.items)...)
	}
	if n.patterned != nil {
		others := []*term{o.others}
		for _, p := range n.patterned {
			others = append(others, in.term(p.node))
		}
		o.others = in.combine(true, others...)
	}
	for _, f := range n.fields {
		t := o.others
		if f.node != nil {
			t = in.term(f.node)
		}
		o.fields = append(o.fields, outlineField{f.name, f.required, t})
	}
	o.settleEnum()
	return o
}

// settleEnum leaves only values of the types, and only types of the values.
func (o *outline) settleEnum() {
	if o.enum == nil {
		return
	}
	values, types := make([]jsonval.Value, 0, len(o.enum)), Types(0)
	for _, value := range o.enum {
		if t := TypeOf(value); o.types&t != 0 {
			values, types = append(values, value), types|t
		}
	}
	o.enum, o.types = values, types
}
