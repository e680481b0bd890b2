// Package projection turns a schema into one that a provider accepts, and
// turns the answer back.
//
// A projection may admit more than the schema, since every answer is checked
// against the whole schema anyway, but it must leave the model able to say all
// that the author asked for. Where it cannot, the schema goes in the prompt.
//
// Two things are taken as meant though not written. An object that lists its
// properties and is silent about others is closed on the wire, which loses
// nothing that the author named; one that says `additionalProperties: true`,
// or lists none, is a map. And a whole answer with `properties` but no `type`
// is an object.
package projection

import (
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/reply"
	"github.com/intentd/intentd/internal/schema"
)

// Projection is a schema as one provider is given it. It is safe for concurrent use.
type Projection struct {
	Native   []byte // compact schema for the request; nil when it goes by the prompt only
	InPrompt string // compact schema that the system text must show; "" when not needed
	Reason   string // why Native is nil for a real dialect, in plain words

	want    reply.Want
	root    *node // nil when it goes by the prompt
	wrapped bool
}

// wrapperField holds an answer that is not an object, for providers that take only objects.
const wrapperField = "value"

// New projects s into the named dialect. An unknown or empty name goes by the prompt.
func New(s *schema.Schema, dialect string) *Projection {
	p := &Projection{want: reply.Want{Types: s.Shape().Types, Schema: s.Document(), Shape: s.Shape()}}
	if d := dialectNamed(dialect); d != nil {
		if err := p.project(s, d); err != nil {
			p.Reason = err.Error()
		}
	}
	if p.Native == nil {
		p.InPrompt = s.Document().String()
	}
	return p
}

func (p *Projection) project(s *schema.Schema, d *dialect) error {
	root, err := build(s, d)
	if err != nil {
		return err
	}
	wrapped := len(root.forms) != 1 || root.forms[0].kind != jsonval.Object
	wire, err := write(root, wrapped, d)
	if err != nil {
		return err
	}
	p.root, p.wrapped, p.Native = root, wrapped, wire.AppendJSON(nil)
	p.want.Schema = jsonval.NewArray(s.Document(), wire)
	if wrapped {
		p.want.Types |= schema.Object
	}
	if d.alsoInPrompt {
		p.InPrompt = string(p.Native)
	}
	return nil
}

// Want describes the reply to look for. It admits a bare value in place of a
// wrapped one, which is what a server that ignores the schema may send.
func (p *Projection) Want() reply.Want { return p.want }

// Apply returns a valid value as the model would write it.
func (p *Projection) Apply(v jsonval.Value) jsonval.Value {
	if p.root != nil {
		v = p.root.apply(v)
	}
	if p.wrapped {
		return jsonval.NewObject(jsonval.Member{Name: wrapperField, Value: v})
	}
	return v
}

// Recased is an enum value whose letter case was put right.
type Recased struct{ Path, From, To string }

// Undo reverses what the projection did to an answer, and nothing else. The
// answer need not be valid. Undo allocates only if it changes something.
func (p *Projection) Undo(v jsonval.Value) (jsonval.Value, []Recased) {
	if members := v.Members(); p.wrapped && len(members) == 1 && members[0].Name == wrapperField {
		v = members[0].Value
	}
	if p.root == nil {
		return v, nil
	}
	var u undoer
	if undone, changed := u.undo(p.root, v); changed {
		return undone, u.recased
	}
	return v, nil
}
