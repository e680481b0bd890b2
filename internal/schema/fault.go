package schema

import (
	"cmp"
	"errors"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/intentd/intentd/internal/jsonval"
)

// fault is one of the library's errors, out of its tree and not yet in words.
type fault struct {
	path []string
	node *node
	// kind is one of the library's error kinds, a *gaveUp, or one of the types below.
	kind any
}

// mismatch is a value that is none of the things that it may be.
type mismatch struct {
	types  Types             // those wanted with no list of values
	lists  [][]jsonval.Value // of the values wanted
	others []any             // the failed limits on whatever else would do
}

func (m *mismatch) add(other *mismatch) {
	m.types |= other.types
	m.lists = append(m.lists, other.lists...)
	m.others = append(m.others, other.others...)
}

// wrongTag is an object that is meant for no branch of a tagged union.
type wrongTag struct {
	name string
	mismatch
}

// missing is an absent field, at the path where it belongs.
type missing struct {
	because string // the field whose presence asks for it, if any
}

// missingOneOf is an object with none of several fields, any of which would do.
type missingOneOf struct{ names []string }

// unknownField is a member that its object may not have.
type unknownField struct{}

// badName is a member whose name is wrong.
type badName struct{ faults []fault }

// faults appends what err holds. The error's parent is at parentPath.
func (s *Schema) faults(list []fault, err *jsonschema.ValidationError, parentPath []string) []fault {
	f := fault{path: err.InstanceLocation, node: cmp.Or(s.nodes[err.SchemaURL], nothing), kind: err.ErrorKind}
	members := func(names []string, kind any) []fault {
		for _, name := range names {
			list = append(list, fault{append(slices.Clip(f.path), name), f.node, kind})
		}
		return list
	}
	switch k := err.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		return s.causes(list, err)
	case *kind.AnyOf:
		return append(list, s.union(f, err.Causes)...)
	case *kind.OneOf:
		if k.Subschemas == nil {
			return append(list, s.union(f, err.Causes)...)
		}
	case *kind.Type:
		var types Types
		for _, name := range k.Want {
			types |= typeNamed(name)
		}
		f.kind = f.node.wanted(types)
	case *kind.Enum, *kind.Const:
		if f.node.enum != nil {
			f.kind = f.node.wanted(0)
		}
	case *kind.Format:
		if errors.Is(k.Err, errWrongTag) {
			f.kind = &wrongTag{f.node.tag.name, *f.node.tag.values.wanted(0)}
		}
	case *kind.Required:
		return members(k.Missing, missing{})
	case *kind.DependentRequired:
		return members(k.Missing, missing{k.Prop})
	case *kind.Dependency:
		return members(k.Missing, missing{k.Prop})
	case *kind.AdditionalProperties:
		return members(k.Properties, unknownField{})
	case *kind.PropertyNames:
		f.path = parentPath // see boundedValidator.relink
		return members([]string{k.Property}, badName{s.causes(nil, err)})
	}
	return append(list, f)
}

func (s *Schema) causes(list []fault, err *jsonschema.ValidationError) []fault {
	for _, cause := range err.Causes {
		list = s.faults(list, cause, err.InstanceLocation)
	}
	return list
}

// wanted says what a node of those types takes.
func (n *node) wanted(types Types) *mismatch {
	if n.enum != nil {
		return &mismatch{lists: [][]jsonval.Value{n.enum}}
	}
	m := &mismatch{types: types}
	if m.types&String != 0 && n.Format != nil {
		m.types, m.others = m.types&^String, []any{&kind.Format{Want: n.format()}}
	}
	return m
}

// union explains a value that fits no branch by the branch that it was most
// likely meant for. If it resembles none, it says what all of them take.
func (s *Schema) union(whole fault, branches []*jsonschema.ValidationError) []fault {
	var (
		wanted     mismatch
		tag        *wrongTag
		candidates [][]fault
	)
	depth := len(whole.path)
	for _, branch := range branches {
		faults := s.faults(nil, branch, whole.path)
		switch k := outright(faults, depth).(type) {
		case nil:
			candidates = append(candidates, faults)
		case *mismatch:
			wanted.add(k)
		case *wrongTag:
			if tag == nil {
				tag = k
			} else if tag.name == k.name {
				tag.add(&k.mismatch)
			}
		}
	}
	switch {
	case candidates != nil:
		return closest(whole, candidates)
	case tag != nil:
		whole.kind = tag
	default:
		whole.kind = &wanted
	}
	return []fault{whole}
}

// outright returns the kind of a fault that dismisses a branch for the value at that depth, or nil.
func outright(faults []fault, depth int) any {
	for _, f := range faults {
		switch f.kind.(type) {
		case *mismatch, *wrongTag, *kind.FalseSchema:
			if len(f.path) == depth {
				return f.kind
			}
		}
	}
	return nil
}

func closest(whole fault, candidates [][]fault) []fault {
	if len(candidates) == 1 {
		return candidates[0]
	}
	// Branches that each want one thing of the value itself are named together.
	var wanted mismatch
	var absent []string
	asked, depth := 0, len(whole.path)
	for _, faults := range candidates {
		if len(faults) != 1 {
			break
		}
		if f := faults[0]; f.kind == (missing{}) && len(f.path) == depth+1 {
			absent = append(absent, f.path[depth])
		} else if requirement(f.kind) != "" && len(f.path) == depth {
			wanted.add(&mismatch{others: []any{f.kind}})
			asked++
		}
	}
	switch len(candidates) {
	case asked:
		return []fault{{whole.path, whole.node, &wanted}}
	case len(absent):
		if slices.Sort(absent); absent[0] != absent[len(absent)-1] {
			return []fault{{whole.path, whole.node, missingOneOf{slices.Compact(absent)}}}
		}
	}
	return slices.MinFunc(candidates, func(a, b []fault) int {
		return cmp.Or(cmp.Compare(unlike(a, depth), unlike(b, depth)), cmp.Compare(len(a), len(b)))
	})
}

// unlike counts the signs that the object at that depth was meant for another branch.
func unlike(faults []fault, depth int) int {
	count := 0
	for _, f := range faults {
		switch f.kind.(type) {
		case missing, unknownField:
			if len(f.path) == depth+1 {
				count++
			}
		case *mismatch:
			if len(f.path) == depth+1 && len(f.node.enum) == 1 {
				count += 2
			}
		}
	}
	return count
}
