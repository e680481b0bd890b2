package projection

import (
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
)

// apply fills in the stand-ins for absent fields, with members in the wire's order.
func (n *node) apply(v jsonval.Value) jsonval.Value {
	if !n.rewritten || v.Kind() < jsonval.Array {
		return v
	}
	// Of the forms that v is valid for, the one that names most of its members.
	var best *form
	for _, f := range n.forms {
		if f.kind == v.Kind() && (len(n.forms) == 1 || f.accepts(v)) && (best == nil || f.named(v) > best.named(v)) {
			best = f
		}
	}
	switch {
	case best == nil:
		return v
	case best.kind == jsonval.Array:
		items := make([]jsonval.Value, len(v.Items()))
		for i, item := range v.Items() {
			items[i] = best.items.apply(item)
		}
		return jsonval.NewArray(items...)
	default:
		return best.applyToObject(v)
	}
}

func (f *form) applyToObject(v jsonval.Value) jsonval.Value {
	var members jsonval.Builder
	for _, field := range f.fields {
		switch value, found := v.Lookup(field.name); {
		case found:
			members = members.With(field.name, field.node.apply(value))
		case field.absence == asNull:
			members = members.With(field.name, jsonval.Value{})
		case field.absence == asMarker:
			members = members.With(field.name, marker())
		}
	}
	for i, member := range v.Members() {
		if f.field(member.Name, i) == nil {
			members = append(members, member)
		}
	}
	return members.Value()
}

// named counts the members of v that f names.
func (f *form) named(v jsonval.Value) (count int) {
	for i, member := range v.Members() {
		if f.field(member.Name, i) != nil {
			count++
		}
	}
	return count
}

// undoer walks an answer, and copies only what it changes.
type undoer struct{ recased []Recased }

func (u *undoer) undo(n *node, v jsonval.Value) (undone jsonval.Value, changed bool) {
	if !n.rewritten {
		return v, false
	}
	if v.Kind() == jsonval.String {
		return u.recase(n, v)
	}
	f, rivalled := n.formOf(v)
	first := len(u.recased)
	switch {
	case f == nil:
		return v, false
	case f.kind == jsonval.Array:
		undone, changed = u.items(f, v)
	default:
		undone, changed = u.members(f, v)
	}
	// What is a misspelling in one alternative may be right as it stands in another.
	if rivalled && len(u.recased) > first && slices.ContainsFunc(n.forms, func(g *form) bool { return g.accepts(v) }) {
		u.recased = u.recased[:first]
		return v, false
	}
	return undone, changed
}

func (u *undoer) items(f *form, v jsonval.Value) (jsonval.Value, bool) {
	var copied []jsonval.Value
	for i, item := range v.Items() {
		first := len(u.recased)
		if undone, changed := u.undo(f.items, item); changed {
			if copied == nil {
				copied = slices.Clone(v.Items())
			}
			copied[i] = undone
			if len(u.recased) > first {
				u.below(first, strconv.Itoa(i))
			}
		}
	}
	if copied == nil {
		return v, false
	}
	return jsonval.NewArray(copied...), true
}

func (u *undoer) members(f *form, v jsonval.Value) (jsonval.Value, bool) {
	members := v.Members()
	var kept []jsonval.Member // nil until something changes
	for i, member := range members {
		absent, changed := false, false
		if field := f.field(member.Name, i); field != nil {
			if absent = field.standsForAbsent(member.Value); !absent {
				first := len(u.recased)
				member.Value, changed = u.undo(field.node, member.Value)
				u.below(first, member.Name)
			}
		}
		if kept == nil && (absent || changed) {
			kept = append(make([]jsonval.Member, 0, len(members)), members[:i]...)
		}
		if kept != nil && !absent {
			kept = append(kept, member)
		}
	}
	if kept == nil {
		return v, false
	}
	return jsonval.NewObject(kept...), true
}

// below puts the paths of the changes from first on under token.
func (u *undoer) below(first int, token string) {
	for i := first; i < len(u.recased); i++ {
		u.recased[i].Path = jsonval.Join("", token) + u.recased[i].Path
	}
}

// recase respells a string that is in no enum of n, if exactly one member differs from it by case alone.
func (u *undoer) recase(n *node, v jsonval.Value) (jsonval.Value, bool) {
	for _, f := range n.forms {
		if f.kind == jsonval.String && (f.spellings == nil || f.spellings[v.Text()]) {
			return v, false
		}
	}
	var match jsonval.Value
	for _, f := range n.forms {
		for _, member := range f.enum {
			if f.kind != jsonval.String || !strings.EqualFold(member.Text(), v.Text()) {
				continue
			}
			if !match.IsNull() && !match.Equal(member) {
				return v, false
			}
			match = member
		}
	}
	if match.IsNull() {
		return v, false
	}
	u.recased = append(u.recased, Recased{From: v.Text(), To: match.Text()})
	return match, true
}

// formOf returns the form of an array or object as the model wrote it, or nil
// if that is not clear. It also reports whether there were several to choose from.
func (n *node) formOf(v jsonval.Value) (best *form, rivalled bool) {
	if v.Kind() < jsonval.Array {
		return nil, false
	}
	for _, f := range n.forms {
		if f.kind == v.Kind() {
			best, rivalled = f, best != nil
		}
	}
	if !rivalled {
		return best, false
	}
	best, highest := nil, 0
	for _, f := range n.forms {
		if score := f.likeness(v); score > highest {
			best, highest = f, score
		} else if score == highest {
			best = nil
		}
	}
	return best, true
}

// likeness scores how well v looks like f from its own members alone, so that
// Undo never backtracks. Zero is not at all; a value with just f's fields scores highest.
func (f *form) likeness(v jsonval.Value) int {
	if f.kind != v.Kind() {
		return 0
	}
	named, missing := 0, 0
	for i := range f.fields {
		if f.fields[i].required {
			missing++
		}
	}
	for i, member := range v.Members() {
		field := f.field(member.Name, i)
		if field == nil && f.open {
			continue
		}
		if field == nil || !field.standsForAbsent(member.Value) &&
			!slices.ContainsFunc(field.node.forms, func(g *form) bool { return g.resembles(member.Value) }) {
			return 0
		}
		if named++; field.required {
			missing--
		}
	}
	switch {
	case missing > 0:
		return 0
	case named == len(f.fields):
		return 2*named + 2
	default:
		return 2*named + 1
	}
}

// resembles reports whether v has the type of f and is in its enum, if any.
func (f *form) resembles(v jsonval.Value) bool {
	return f.kind == v.Kind() && (f.enum == nil || slices.ContainsFunc(f.enum, func(member jsonval.Value) bool {
		return member.Equal(v) || f.spellings != nil && strings.EqualFold(member.Text(), v.Text())
	}))
}
