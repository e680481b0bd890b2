package celrules

import (
	"slices"
	"strconv"

	"github.com/intentd/intentd/internal/celrules/internal/check"
	"github.com/intentd/intentd/internal/jsonval"
)

// draft is a JSON value with pending changes, so that changing every item of
// a list copies the list once.
type draft struct {
	value   jsonval.Value
	dropped bool
	changed bool // here or below
	parts   map[string]*draft
	order   []string // of parts
}

// set puts a value at a path, making any objects that are missing on the way.
// It returns the value that was there, and whether there is such a place.
func (d *draft) set(steps []string, to jsonval.Value, dropNull bool) (from jsonval.Value, ok bool) {
	if len(steps) == 0 {
		if from = d.result(); !from.Equal(to) {
			*d = draft{value: to, dropped: dropNull && to.IsNull(), changed: true}
		}
		return from, true
	}
	step := steps[0]
	if d.value.Kind() == jsonval.Array {
		step = check.PlainStep(step)
	}
	part := d.parts[step]
	if part == nil {
		old, found := d.value.At(jsonval.Join("", step))
		if !found && d.value.Kind() != jsonval.Object && !d.value.IsNull() {
			return from, false
		}
		if d.parts == nil {
			d.parts = map[string]*draft{}
		}
		part = &draft{value: old}
		d.parts[step], d.order = part, append(d.order, step)
	}
	from, ok = part.set(steps[1:], to, dropNull)
	if part.changed {
		d.changed, d.dropped = true, false
	}
	return from, ok
}

func (d *draft) result() jsonval.Value {
	if !d.changed || len(d.parts) == 0 {
		return d.value
	}
	if d.value.Kind() == jsonval.Array {
		items := slices.Clone(d.value.Items())
		for step, part := range d.parts {
			i, _ := strconv.Atoi(step) // set has found an item there
			items[i] = part.result()
		}
		return jsonval.NewArray(items...)
	}
	object := jsonval.NewObject(d.value.Members()...)
	for _, name := range d.order {
		switch part := d.parts[name]; {
		case part.dropped:
			object = object.Without(name)
		case part.changed:
			object = object.With(name, part.result())
		}
	}
	return object
}
