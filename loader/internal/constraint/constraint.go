// Package constraint compares what two versions of a schema ask of a value.
package constraint

import (
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// Constraint is one keyword of a schema that can refuse a value.
type Constraint struct {
	Pointer string // unique within the schema
	Keyword string
	Value   jsonval.Value
	// Field leads to the value that is constrained, with "" for any element.
	Field []string
}

var (
	descriptions = []string{"description", "title", "examples", "$comment"}
	annotations  = append([]string{"default", "deprecated", "readOnly", "writeOnly"}, descriptions...)
	namedParts   = []string{"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
	wholeValues  = []string{"type", "enum", "const", "dependentRequired"}
)

// List returns the constraints of a schema and of those that it refers to. A nil schema has none.
func List(s *schema.Schema) []Constraint {
	var all list
	if s != nil {
		all.add(Constraint{Value: s.Document()})
	}
	return all
}

// Undescribed returns a schema's document without the keywords that only describe a value.
func Undescribed(document jsonval.Value) jsonval.Value {
	if document.Kind() == jsonval.Array {
		items := slices.Clone(document.Items())
		for i, item := range items {
			items[i] = Undescribed(item)
		}
		return jsonval.NewArray(items...)
	}
	if document.Kind() != jsonval.Object {
		return document
	}
	var kept jsonval.Builder
	for _, keyword := range document.Members() {
		switch {
		case slices.Contains(descriptions, keyword.Name):
		case slices.Contains(wholeValues, keyword.Name), keyword.Name == "default":
			kept = append(kept, keyword)
		case slices.Contains(namedParts, keyword.Name):
			var parts jsonval.Builder
			for _, part := range keyword.Value.Members() {
				parts = parts.With(part.Name, Undescribed(part.Value))
			}
			kept = kept.Nest(keyword.Name, parts)
		default:
			kept = kept.With(keyword.Name, Undescribed(keyword.Value))
		}
	}
	return kept.Value()
}

type list []Constraint

func (c Constraint) below(token string, value jsonval.Value) Constraint {
	c.Pointer, c.Value = jsonval.Join(c.Pointer, token), value
	return c
}

func (c Constraint) within(field string) Constraint {
	c.Field = append(slices.Clip(c.Field), field)
	return c
}

// add takes apart c.Value, which is a schema, a list of schemas or a keyword's value.
func (l *list) add(c Constraint) {
	switch c.Value.Kind() {
	case jsonval.Object:
		for _, member := range c.Value.Members() {
			keyword := c.below(member.Name, member.Value)
			keyword.Keyword = member.Name
			l.addKeyword(keyword)
		}
	case jsonval.Array:
		for i, item := range c.Value.Items() {
			l.add(c.below(strconv.Itoa(i), item))
		}
	default:
		*l = append(*l, c)
	}
}

func (l *list) addKeyword(c Constraint) {
	switch {
	case slices.Contains(annotations, c.Keyword) || strings.HasPrefix(c.Keyword, "x-"):
	case slices.Contains(wholeValues, c.Keyword):
		*l = append(*l, c)
	case c.Keyword == "required":
		for _, name := range c.Value.Items() {
			*l = append(*l, c.below(name.Text(), name))
		}
	case slices.Contains(namedParts, c.Keyword):
		for _, member := range c.Value.Members() {
			part := c.below(member.Name, member.Value)
			if c.Keyword == "properties" {
				part = part.within(member.Name)
			}
			l.add(part)
		}
	case c.Keyword == "items" || c.Keyword == "additionalProperties":
		l.add(c.within(""))
	default:
		l.add(c)
	}
}
