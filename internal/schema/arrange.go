package schema

import (
	"cmp"
	"slices"

	"github.com/intentd/intentd/internal/jsonval"
)

// Arrange returns v with the members of its objects in the schema's order, and
// any others after them. It allocates nothing for a value already in order.
func (s *Schema) Arrange(v jsonval.Value) jsonval.Value {
	arranged, _ := s.places.arrange(v, s.shape)
	return arranged
}

// fieldPlaces indexes the fields of the shapes that have too many to scan.
type fieldPlaces map[*Shape]map[string]int

const longestFieldScan = 16

func (p fieldPlaces) add(s *Shape) {
	if len(s.Fields) > longestFieldScan {
		p[s] = make(map[string]int, len(s.Fields))
		for i, f := range s.Fields {
			p[s][f.Name] = i
		}
	}
}

// find returns a member's place and shape. Others come after all the fields.
func (p fieldPlaces) find(s *Shape, name string, likely int) (int, *Shape) {
	if likely < len(s.Fields) && s.Fields[likely].Name == name {
		return likely, s.Fields[likely].Shape
	}
	if len(s.Fields) <= longestFieldScan {
		for i := range s.Fields {
			if s.Fields[i].Name == name {
				return i, s.Fields[i].Shape
			}
		}
	} else if i, found := p[s][name]; found {
		return i, s.Fields[i].Shape
	}
	return len(s.Fields), s.Others
}

func (p fieldPlaces) arrange(v jsonval.Value, s *Shape) (_ jsonval.Value, changed bool) {
	switch {
	case v.Kind() < jsonval.Array || s == nil || s == Anything:
		return v, false
	case v.Kind() == jsonval.Object:
		return p.arrangeObject(v, s)
	}
	items := v.Items()
	for i, item := range items {
		if arranged, moved := p.arrange(item, s.Items); moved {
			if !changed {
				items, changed = slices.Clone(items), true
			}
			items[i] = arranged
		}
	}
	return jsonval.NewArray(items...), changed
}

func (p fieldPlaces) arrangeObject(v jsonval.Value, s *Shape) (_ jsonval.Value, changed bool) {
	members, last, inOrder := v.Members(), -1, true
	for i, member := range members {
		place, shape := p.find(s, member.Name, last+1)
		inOrder, last = inOrder && place >= last, place
		if arranged, moved := p.arrange(member.Value, shape); moved || !inOrder {
			if !changed {
				members, changed = slices.Clone(members), true
			}
			members[i].Value = arranged
		}
	}
	if !inOrder {
		slices.SortStableFunc(members, func(a, b jsonval.Member) int {
			first, _ := p.find(s, a.Name, 0)
			second, _ := p.find(s, b.Name, 0)
			return cmp.Compare(first, second)
		})
	}
	return jsonval.NewObject(members...), changed
}
