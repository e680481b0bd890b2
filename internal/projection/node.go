package projection

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/intentd/intentd/internal/jsonval"
)

// node is a place in an answer (the root, a field, the items of a list), with
// references and combinators worked out into the forms that its value may take.
// A recursive schema gives a cyclic graph.
type node struct {
	path        string // where it was first met, for messages
	description string
	forms       []*form // none if no value is valid here
	anything    bool    // every form is allowed
	recursive   bool    // it is met again below itself
	rewritten   bool    // Undo may have work at or below it
}

// form is one alternative of a node: a single JSON type and what is asked of it.
type form struct {
	kind        jsonval.Kind
	whole       bool // a number must be an integer
	description string
	enum        []jsonval.Value
	constraints []jsonval.Member
	sources     []*jsonschema.Schema // all of which a value of this form satisfies

	spellings map[string]bool // of a string enum whose case the model may change
	items     *node
	fields    []field
	places    map[string]int // of the fields, by name
	others    *node          // the values of a map
	open      bool           // the schema allows members that it does not name
}

type field struct {
	name     string
	node     *node
	required bool
	absence  absence
}

// absence is how the wire says that an optional field is left out.
type absence uint8

const (
	omitted absence = iota // as the schema does
	asNull
	// asMarker is for a field in which null is an answer of its own. In a
	// change to a record, say, null clears a value and absence keeps it.
	asMarker
)

const markerField = "leave_out"

func marker() jsonval.Value {
	return jsonval.NewObject(jsonval.Member{Name: markerField, Value: jsonval.NewBool(true)})
}

// standsForAbsent reports whether v is the wire's way of leaving f out.
func (f *field) standsForAbsent(v jsonval.Value) bool {
	return f.absence == asNull && v.IsNull() || f.absence == asMarker && len(v.Members()) == 1 && v.Get(markerField).Bool()
}

// absenceResembles reports whether the wire's way of leaving f out may look right for other.
func (f *field) absenceResembles(other *field) bool {
	return f.absence != omitted && (other.absence != omitted || other.node.has(jsonval.Null)) ||
		f.absence == asMarker && other.node.has(jsonval.Object)
}

// field returns the field with that name, or nil. It is likely to be at index guess.
func (f *form) field(name string, guess int) *field {
	if guess < len(f.fields) && f.fields[guess].name == name {
		return &f.fields[guess]
	}
	if i, found := f.places[name]; found {
		return &f.fields[i]
	}
	return nil
}

// children returns the nodes directly below f.
func (f *form) children() []*node {
	nodes := []*node{f.items, f.others}
	for _, field := range f.fields {
		nodes = append(nodes, field.node)
	}
	return slices.DeleteFunc(nodes, func(n *node) bool { return n == nil })
}

// rewritten reports whether Undo may have work in a value of this form.
func (f *form) rewritten() bool {
	return f.spellings != nil ||
		slices.ContainsFunc(f.fields, func(field field) bool { return field.absence != omitted }) ||
		slices.ContainsFunc(f.children(), func(n *node) bool { return n.rewritten })
}

// accepts reports whether v, as the schema has it, is of this form.
func (f *form) accepts(v jsonval.Value) bool {
	if v.Kind() != f.kind {
		return false
	}
	decoded := v.Any()
	return !slices.ContainsFunc(f.sources, func(s *jsonschema.Schema) bool { return s.Validate(decoded) != nil })
}

func (n *node) has(kind jsonval.Kind) bool {
	return n.anything || slices.ContainsFunc(n.forms, func(f *form) bool { return f.kind == kind })
}

func (n *node) impossible() bool { return !n.anything && len(n.forms) == 0 }

// confusable reports whether Undo could take a value of one form for the
// other. It goes by the names of members and by their types and enums.
func confusable(a, b *form) bool {
	if a.kind != b.kind || len(a.fields) != len(b.fields) || !a.rewritten() && !b.rewritten() {
		return false
	}
	for i := range a.fields {
		ours, theirs := &a.fields[i], b.field(a.fields[i].name, i)
		if theirs == nil || !overlap(ours, theirs) {
			return false
		}
	}
	return true
}

// overlap reports whether some value on the wire looks right for both fields.
func overlap(a, b *field) bool {
	if a.absenceResembles(b) || b.absenceResembles(a) {
		return true
	}
	for _, ours := range a.node.forms {
		for _, theirs := range b.node.forms {
			if ours.kind == theirs.kind && (ours.enum == nil || slices.ContainsFunc(ours.enum, theirs.resembles)) {
				return true
			}
		}
	}
	return false
}
