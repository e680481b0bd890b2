package schema

import (
	"slices"
	"strconv"

	"github.com/intentd/intentd/internal/jsonval"
)

// Finding is one way in which a value misses its schema.
type Finding struct {
	// Path is a JSON Pointer. For a missing field it is where the field belongs.
	Path string
	// Message is an instruction, for a model or a person.
	Message string
	// AtKey says that the mistake is the name of the field at Path, not its value.
	AtKey bool
	// Wanted are the types that would do, if the value is of none of them.
	Wanted Types
	// Format is the format that the text at Path lacks, if that is the mistake.
	Format string
}

// Check returns nil if v is valid, and otherwise findings sorted by path.
//
// The subject is what the messages call v: "answer", "input", "context". A
// path starts with it (input.email), except for a field of an answer (email).
// A value that cannot be checked in reasonable time is not valid.
func (s *Schema) Check(v jsonval.Value, subject string) []Finding {
	quick := pass{schema: s, value: v}
	verdict := quick.check(s.root, v)
	if verdict == yes {
		return nil
	}
	whole := part{node: s.root, value: v}
	if verdict == no {
		if first := s.narrow(whole); first.path != nil || len(first.value.Members()) < len(v.Members()) {
			if findings := s.explain(first, subject); findings != nil {
				return findings
			}
		}
	}
	return s.explain(whole, subject)
}

// part is a value within the one being checked, and a schema that it must fit.
type part struct {
	node  *node
	value jsonval.Value
	path  []string
}

// explain returns the library's verdict on a part.
func (s *Schema) explain(p part, subject string) []Finding {
	r, _ := s.validators.Get().(*boundedValidator)
	if r == nil {
		r = s.newBoundedValidator()
	}
	plain := p.value.Any()
	invalid, stopped := r.validate(p.node, p.value, plain)
	s.validators.Put(r)

	w := writer{schema: s, subject: subject, base: p.path, plain: plain}
	switch {
	case stopped != nil:
		return w.findings([]fault{{node: p.node, kind: stopped}})
	case invalid != nil:
		return w.findings(s.faults(nil, invalid, nil))
	}
	return nil
}

// mostExplained is the size past which only the first wrong part of a value is
// explained. The library keeps some hundreds of bytes for each mistake.
const mostExplained = 100_000

func (s *Schema) narrow(p part) part {
	for size(p.value, mostExplained) > mostExplained {
		quick := pass{schema: s, value: p.value}
		inner, found := quick.firstWrong(p.node, p.value)
		if found && inner.node == nothing && p.value.Kind() == jsonval.Object { // of the fields that do not belong, keep the first
			p.value = jsonval.NewObject(slices.DeleteFunc(slices.Clone(p.value.Members()), func(m jsonval.Member) bool {
				return m.Name != inner.path[0] && p.node.field(m.Name).node == nil
			})...)
		}
		if !found || inner.node == nothing {
			break
		}
		p = part{inner.node, inner.value, slices.Concat(p.path, inner.path)}
	}
	return p
}

// firstWrong looks for an element or member of v that is surely wrong.
func (p *pass) firstWrong(n *node, v jsonval.Value) (part, bool) {
	if !n.types.Admits(v) || n.rulesOut(v) || p.exhausted() {
		return part{}, false
	}
	for i, item := range v.Items() {
		if p.check(n.item(i), item) == no {
			return part{n.item(i), item, []string{strconv.Itoa(i)}}, true
		}
	}
	for _, member := range v.Members() {
		schema := n.field(member.Name).node
		if schema == nil && n.patterned == nil {
			schema = n.others
		}
		if p.check(schema, member.Value) == no {
			return part{schema, member.Value, []string{member.Name}}, true
		}
	}
	others := n.all
	for _, branches := range [][]*node{n.anyOf, n.oneOf} {
		if p.anyOf(branches, v) == no {
			others = slices.Concat(others, branches)
		}
	}
	for _, other := range others {
		if wrong, found := p.firstWrong(other, v); found {
			return wrong, true
		}
	}
	return part{}, false
}
