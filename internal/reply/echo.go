package reply

import (
	"slices"

	"github.com/intentd/intentd/internal/jsonval"
)

// echoedBy reports whether v is the schema sent back, whole or with data
// filled in. An open schema whose fields are all optional would accept that.
func (w Want) echoedBy(v jsonval.Value) bool {
	if len(v.Members()) == 0 {
		return false
	}
	if w.Schema.Kind() == jsonval.Object {
		return w.echoes(v, w.Schema)
	}
	return slices.ContainsFunc(w.Schema.Items(), func(doc jsonval.Value) bool { return w.echoes(v, doc) })
}

func (w Want) echoes(v, doc jsonval.Value) bool {
	fields := doc.Get("properties")
	if v.Equal(doc) || v.Equal(fields) {
		return true
	}
	declared := func(m jsonval.Member) bool {
		_, found := fields.Lookup(m.Name)
		return found || w.Shape != nil && w.Shape.Field(m.Name) != nil
	}
	for _, member := range v.Members() {
		switch member.Name {
		case "properties":
			inner := member.Value.Members()
			if len(inner) > 0 && member.Value.Equal(fields) || !declared(member) && slices.ContainsFunc(inner, declared) {
				return true
			}
		case "schema", "$defs", "definitions":
			if len(member.Value.Members()) > 0 && (member.Value.Equal(doc) || member.Value.Equal(doc.Get(member.Name))) {
				return true
			}
		case "type", "$ref", "$schema":
			// In a map any name is data; elsewhere a keyword alone answers nothing.
			keyword, found := doc.Lookup(member.Name)
			isMap := member.Name == "type" && member.Value.Text() == "object" && len(fields.Members()) == 0
			if found && !isMap && member.Value.Equal(keyword) && !slices.ContainsFunc(v.Members(), declared) {
				return true
			}
		}
	}
	return false
}

// allowsNesting reports whether v has real data under an undeclared
// `properties`, in a schema that takes any field and requires none that v
// lacks. That is valid by the author's own words, so the schema has the say.
func (w Want) allowsNesting(v jsonval.Value) bool {
	if w.Shape == nil || w.Shape.Others == nil {
		return false
	}
	for _, field := range w.Shape.Fields {
		if _, given := v.Lookup(field.Name); field.Required && !given {
			return false
		}
	}
	return slices.ContainsFunc(v.Get("properties").Members(), func(m jsonval.Member) bool {
		return w.Shape.Field(m.Name) != nil && m.Value.Kind() != jsonval.Object // as a subschema would be
	})
}
