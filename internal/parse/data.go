package parse

import (
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// data reads a JSON value that should have that shape. It does not check the shape.
func (r *reader) data(e entry, shape *schema.Shape) *intentfile.Data {
	if e.IsBlank() {
		r.failEmpty(e)
	}
	value := r.value(e.node, shape)
	return r.located(value, placeOf(e))
}

func (r *reader) value(n *node, shape *schema.Shape) jsonval.Value {
	if shape == nil {
		shape = schema.Anything
	}
	switch n.Kind {
	case jsonval.Array:
		items := make([]jsonval.Value, len(n.Items))
		for i, item := range n.Items {
			items[i] = r.value(item, shape.Items)
		}
		return jsonval.NewArray(items...)
	case jsonval.Object:
		members := make([]jsonval.Member, len(n.Pairs))
		for i, pair := range n.Pairs {
			members[i] = jsonval.Member{Name: pair.Key.Value, Value: r.value(pair.Value, memberShape(shape, pair.Key.Value, i))}
		}
		return jsonval.NewObject(members...)
	default:
		return r.scalar(n, shape.Types)
	}
}

// memberShape looks first where a file in the schema's order has the field.
func memberShape(shape *schema.Shape, name string, index int) *schema.Shape {
	if index < len(shape.Fields) && shape.Fields[index].Name == name {
		return shape.Fields[index].Shape
	}
	return shape.Member(name)
}

// scalar reads unquoted YAML as one of the wanted types if it can be, and anything else as written.
func (r *reader) scalar(n *node, want schema.Types) jsonval.Value {
	kind := n.Kind
	number, isNumber := n.Number()
	boolean, isBoolean := truth(n)
	switch {
	case !n.Plain, kind == jsonval.Null:
	case want&schema.String == 0 && want&schema.Number != 0 && isNumber:
		kind = jsonval.Number
	case want&schema.String == 0 && want&schema.Boolean != 0 && isBoolean:
		kind = jsonval.Bool
	case want&schema.String == 0:
	case kind == jsonval.Number && want&schema.Number == 0, kind == jsonval.Bool && want&schema.Boolean == 0:
		kind = jsonval.String
	}
	if (kind == jsonval.String || n.IsBlank()) && r.RefuseCut(n) {
		kind = jsonval.String
	}
	switch kind {
	case jsonval.Null:
		return jsonval.Value{}
	case jsonval.Bool:
		return jsonval.NewBool(boolean)
	case jsonval.Number:
		return number
	default:
		return jsonval.NewString(n.Value)
	}
}

// place is where a value and its parts were written. It outlives the parse, so it is kept small.
type place struct {
	name       string // of an object's member
	key, value extent
	isList     bool
	parts      []place // an object's are sorted by name
}

type extent struct{ start, end int32 }

func extentOf(span diag.Span) extent { return extent{int32(span.Start), int32(span.End)} }

// spot returns the place of an entry, without its parts.
func spot(e entry) place {
	return place{name: e.name, key: extentOf(e.key), value: extentOf(e.Span), isList: e.Kind == jsonval.Array}
}

func placeOf(e entry) place {
	p := spot(e)
	p.parts = make([]place, 0, len(e.Items)+len(e.Pairs))
	for _, item := range e.Items {
		p.parts = append(p.parts, placeOf(e.item(item)))
	}
	for _, pair := range e.Pairs {
		p.parts = append(p.parts, placeOf(entryOf(pair)))
	}
	p.sortMembers()
	return p
}

func (p place) sortMembers() {
	if !p.isList {
		slices.SortFunc(p.parts, func(a, b place) int { return strings.Compare(a.name, b.name) })
	}
}

// find returns the place at a JSON Pointer, or the nearest one that encloses it.
func (p place) find(pointer string) place {
	for _, token := range jsonval.Tokens(pointer) {
		index, err := strconv.Atoi(token)
		found := err == nil && 0 <= index && index < len(p.parts)
		if !p.isList {
			index, found = slices.BinarySearchFunc(p.parts, token, func(part place, name string) int { return strings.Compare(part.name, name) })
		}
		if !found {
			break
		}
		p = p.parts[index]
	}
	return p
}

func (r *reader) located(value jsonval.Value, root place) *intentfile.Data {
	file := r.File.File
	span := func(e extent) intentfile.Span {
		return intentfile.Span{File: file, Start: int(e.start), End: int(e.end)}
	}
	return &intentfile.Data{Value: value, Locate: func(pointer string) (key, value intentfile.Span) {
		p := root.find(pointer)
		return span(p.key), span(p.value)
	}}
}
