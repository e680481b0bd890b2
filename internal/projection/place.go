package projection

import "github.com/intentd/intentd/internal/jsonval"

// Place is a place in an answer that is still being written, for undoing the
// projection part by part. At the zero Place there is nothing to undo.
type Place struct {
	node  *node
	field *field // if it is a field's
}

// Root returns the place of the answer, and the field that it is wrapped in, or "".
func (p *Projection) Root() (_ Place, wrapper string) {
	if p.wrapped {
		wrapper = wrapperField
	}
	return Place{node: p.root}, wrapper
}

// Inside returns the places within a string, list or object that starts here.
// It reports false if only the whole value can tell what is to be undone.
func (p Place) Inside(kind jsonval.Kind) (inside Inside, inParts bool) {
	if kind == jsonval.Object && p.field != nil && p.field.absence == asMarker {
		return inside, false
	}
	if p.node == nil || !p.node.rewritten {
		return inside, true
	}
	for _, f := range p.node.forms {
		if f.kind == kind {
			if inside.form != nil || f.spellings != nil {
				return Inside{}, false
			}
			inside.form = f
		}
	}
	return inside, true
}

// Undo is [Projection.Undo] for the whole value at this place, which may stand for none.
func (p Place) Undo(v jsonval.Value) (_ jsonval.Value, present bool) {
	if p.field != nil && p.field.standsForAbsent(v) {
		return v, false
	}
	if p.node != nil {
		v, _ = new(undoer).undo(p.node, v)
	}
	return v, true
}

// Inside is the places within one list or object.
type Inside struct{ form *form }

// At returns the place of the part with that index, and in an object that name.
func (in Inside) At(index int, name string) Place {
	if in.form == nil {
		return Place{}
	}
	if field := in.form.field(name, index); field != nil {
		return Place{field.node, field}
	}
	return Place{node: in.form.items}
}
