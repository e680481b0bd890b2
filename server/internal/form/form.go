// Package form describes the form in which a person fills in a value.
package form

import (
	"slices"

	"github.com/intentd/intentd/internal/schema"
)

// maxControls bounds a form, which references can make far larger than its schema.
const maxControls = 500

// Control is how the page asks for one value.
type Control struct {
	// Kind is text, date, date-time, file, number, choice, list, object or, for anything else, json.
	Kind        string   `json:"kind"`
	Name        string   `json:"name,omitempty"` // within an object
	Required    bool     `json:"required,omitzero"`
	Nullable    bool     `json:"nullable,omitzero"`
	Description string   `json:"description,omitempty"`
	Choices     []string `json:"choices,omitempty"` // each as JSON

	Item   *Control   `json:"item,omitempty"`
	Fields []*Control `json:"fields,omitempty"`
}

// For returns the form for a schema, or nil if there is none.
func For(s *schema.Schema) *Control {
	if s == nil {
		return nil
	}
	return new(builder).control(s.Shape(), nil)
}

type builder struct{ controls int }

func (b *builder) control(shape *schema.Shape, within []*schema.Shape) *Control {
	c := &Control{Kind: "json", Nullable: shape.Types&schema.Null != 0, Description: shape.Description}
	b.controls++
	switch {
	case shape.Enum != nil:
		c.Kind = "choice"
		for _, value := range shape.Enum {
			c.Choices = append(c.Choices, value.String())
		}
	case shape.Is(schema.Boolean):
		c.Kind, c.Choices = "choice", []string{"true", "false"}
	case shape.Is(schema.Number):
		c.Kind = "number"
	case shape.Is(schema.String):
		c.Kind = textKind(shape.Format)
	case slices.Contains(within, shape) || b.controls > maxControls:
	case shape.Is(schema.Array):
		c.Kind, c.Item = "list", b.control(shape.Items, append(within, shape))
	case shape.Is(schema.Object) && len(shape.Fields) > 0:
		c.Kind = "object"
		for _, field := range shape.Fields {
			member := b.control(field.Shape, append(within, shape))
			member.Name, member.Required = field.Name, field.Required
			c.Fields = append(c.Fields, member)
		}
	}
	return c
}

func textKind(format string) string {
	switch format {
	case "date", "date-time":
		return format
	case schema.FormatFile:
		return "file"
	default:
		return "text"
	}
}
