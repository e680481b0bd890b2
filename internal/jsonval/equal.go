package jsonval

import "slices"

// Equal reports whether v and w are the same JSON value: numbers compare by
// value, and the order of members does not matter.
func (v Value) Equal(w Value) bool {
	switch {
	case v.kind != w.kind:
		return false
	case v.kind == Number:
		return v.Text() == w.Text() || v.Rat().Cmp(w.Rat()) == 0
	case v.kind == Array:
		return slices.EqualFunc(v.Items(), w.Items(), Value.Equal)
	case v.kind == Object:
		return v.size == w.size && equalMembers(v.Members(), w.Members())
	default:
		return v.size == w.size && v.Text() == w.Text()
	}
}

func equalMembers(a, b []Member) bool {
	var byName map[string]Value // built only once the orders turn out to differ
	for i, member := range a {
		other, found := b[i].Value, true
		if renamed := b[i].Name != member.Name; renamed && len(b) <= fewMembers {
			other, found = NewObject(b...).Lookup(member.Name)
		} else if renamed {
			if byName == nil {
				byName = make(map[string]Value, len(b))
				for _, m := range b {
					byName[m.Name] = m.Value
				}
			}
			other, found = byName[member.Name]
		}
		if !found || !member.Value.Equal(other) {
			return false
		}
	}
	return true
}
