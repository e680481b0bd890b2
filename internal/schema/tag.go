package schema

import (
	"slices"

	"github.com/intentd/intentd/internal/jsonval"
)

// tag is the field whose value tells which branch of a union an object is
// meant for. An object that misses a branch's tag cannot fit that branch, so
// neither the quick pass nor the library need look deeper.
type tag struct {
	name     string
	values   *node
	required bool
}

// misses reports whether an object with that value for the field, if it has one, misses the tag.
func (t *tag) misses(value jsonval.Value, present bool) bool {
	if present {
		return !t.values.lists(value)
	}
	return t.required
}

// rulesOut reports whether v is an object that misses the node's tag.
func (n *node) rulesOut(v jsonval.Value) bool {
	return n.tag != nil && v.Kind() == jsonval.Object && n.tag.misses(v.Lookup(n.tag.name))
}

// tagBranches finds the field that tells the most branches apart, if any does.
func tagBranches(branches []*node) {
	var names []string
	byName := map[string]map[*node]*tag{}
	for _, branch := range branches {
		for _, t := range branch.possibleTags() {
			if byName[t.name] == nil {
				byName[t.name], names = map[*node]*tag{}, append(names, t.name)
			}
			// Of a base's list and a branch's own value, the shorter says more.
			if old := byName[t.name][branch]; old == nil || len(t.values.enum) < len(old.values.enum) {
				byName[t.name][branch] = t
			}
		}
	}
	var best map[*node]*tag
	for _, name := range names {
		if tags := byName[name]; len(tags) > max(1, len(best)) && disjoint(tags) {
			best = tags
		}
	}
	for branch, t := range best {
		branch.tag = t
	}
}

func disjoint(tags map[*node]*tag) bool {
	seen := valueSet{}
	for _, t := range tags {
		for _, value := range t.values.enum {
			if !seen.add(value) {
				return false
			}
		}
	}
	return true
}

func (n *node) possibleTags() []*tag {
	var tags []*tag
	parts := n.conjuncts()
	for _, part := range parts {
		for _, f := range part.fields {
			for _, values := range f.node.conjuncts() {
				if values.enum != nil {
					required := slices.ContainsFunc(parts, func(part *node) bool { return part.field(f.name).required })
					tags = append(tags, &tag{f.name, values, required})
				}
			}
		}
	}
	return tags
}

// conjuncts returns n, which may be nil, and the nearest schemas that $ref and allOf add to it.
func (n *node) conjuncts() []*node {
	const enough = 32
	if n == nil {
		return nil
	}
	found := []*node{n}
	for i := 0; i < len(found) && len(found) < enough; i++ {
		found = append(found, found[i].all...)
	}
	return found
}

// field returns the named field, or the zero field.
func (n *node) field(name string) field {
	if i, found := n.fieldIndex[name]; found {
		return n.fields[i]
	}
	return field{}
}
