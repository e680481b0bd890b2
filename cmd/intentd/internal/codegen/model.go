package codegen

import (
	"slices"

	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/schema"
)

type kind int

const (
	anything kind = iota
	boolean
	integer
	number
	text
	file
	date
	dateTime
	enum
	list
	dictionary
	record
)

// dataType is a type as every language has it. A recursive schema gives a cycle, which always passes through a record.
type dataType struct {
	kind      kind
	name      string   // of an enum or a record
	values    []string // of an enum
	constants []string // a name for each of the values
	element   member   // of a list or a dictionary
	fields    []field  // of a record
}

// member is a type in one place, where null may be allowed too.
type member struct {
	*dataType
	nullable bool
}

type field struct {
	member
	name, description string
	optional          bool
	recursive         bool // its type is a record that it is inside
}

type intent struct {
	name, description string
	binder            string // a name for the function that binds it
	// input and context are anything if the intent has no schema for them.
	input, context, output member
	hasInput, hasContext   bool
	declared               []*dataType // its enums and records, each before those that it uses
}

// modeller names the types of one file. Programs use those names, so the order in which they are claimed must stay.
type modeller struct {
	names    names
	opaque   func(field string) bool // reports a name that no record can have; an object with one is anything
	named    map[*schema.Shape]*dataType
	open     map[*schema.Shape]bool // the shapes being read, which a recursive schema comes back to
	declared []*dataType
}

func newModeller() *modeller {
	return &modeller{names: names{}, opaque: func(string) bool { return false }, named: map[*schema.Shape]*dataType{}, open: map[*schema.Shape]bool{}}
}

func (m *modeller) intents(pipelines []*loop.Pipeline) []intent {
	intents := make([]intent, len(pipelines))
	for i, p := range pipelines {
		base := exported(p.Name)
		intents[i] = intent{
			name: p.Name, description: p.Description, hasInput: p.Input != nil, hasContext: p.Context != nil,
			input:   m.member(p.InputShape(), base+"Input"),
			output:  m.member(p.OutputShape(), base+"Output"),
			context: m.member(p.ContextShape(), base+"Context"),
			binder:  m.names.claim("Bind" + base),
		}
		intents[i].declared, m.declared = m.declared, nil
	}
	return intents
}

func (m *modeller) member(shape *schema.Shape, name string) member {
	t := m.typeOf(shape, name)
	return member{t, shape.Types&schema.Null != 0 && t.kind != anything}
}

// typeOf returns a type for the shape's values other than null, under about that name if it needs one.
func (m *modeller) typeOf(shape *schema.Shape, name string) *dataType {
	if named, ok := m.named[shape]; ok {
		return named
	}
	t := &dataType{kind: kindOf(shape)}
	// A list or dictionary of itself has no record to carry a name.
	if m.open[shape] || t.kind == record && slices.ContainsFunc(shape.FieldNames(), m.opaque) {
		return &dataType{kind: anything}
	}
	m.open[shape] = true
	defer delete(m.open, shape)

	if t.kind == enum || t.kind == record {
		t.name, m.named[shape], m.declared = m.names.claim(name), t, append(m.declared, t)
	}
	switch t.kind {
	case list:
		t.element = m.member(shape.Items, name+"Item")
	case dictionary:
		t.element = m.member(shape.Others, name+"Value")
	case enum:
		for _, value := range shape.Enum {
			if !value.IsNull() {
				t.values, t.constants = append(t.values, value.Text()), append(t.constants, m.names.claim(t.name+camel(value.Text())))
			}
		}
	case record:
		suffixes := names{}
		for _, f := range shape.Fields {
			t.fields = append(t.fields, field{
				name: f.Name, description: f.Shape.Description, optional: !f.Required, recursive: m.open[f.Shape],
				member: m.member(f.Shape, t.name+suffixes.claim(exported(f.Name))),
			})
		}
	default:
	}
	return t
}

func kindOf(shape *schema.Shape) kind {
	switch {
	case shape.Is(schema.Boolean):
		return boolean
	case shape.Is(schema.Integer):
		return integer
	case shape.Is(schema.Number):
		return number
	case shape.Is(schema.String) && shape.Format == "date":
		return date
	case shape.Is(schema.String) && shape.Format == "date-time":
		return dateTime
	case shape.Is(schema.String) && shape.Enum != nil:
		return enum
	case shape.Is(schema.String) && shape.Format == schema.FormatFile:
		return file
	case shape.Is(schema.String):
		return text
	case shape.Is(schema.Array):
		return list
	case shape.Is(schema.Object) && len(shape.Fields) == 0 && shape.Others != nil:
		return dictionary
	case shape.Is(schema.Object):
		return record
	default:
		return anything
	}
}
