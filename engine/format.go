package engine

import (
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/projection"
	"github.com/intentd/intentd/internal/reply"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/provider"
)

// format is how to ask for an answer in one dialect, and read it back. It is
// worked out once per revision.
type format struct {
	projection  *projection.Projection // nil for text
	native      []byte
	instruction string // follows the author's system text
	examples    []provider.Message
	fixedSystem atomic.Pointer[string] // the whole system text, once known, if it is the same in every call
}

func (p *Pipeline) format(dialect provider.Dialect) *format {
	return remember(&p.formats, dialect, func() *format {
		f := textFormat(p.Output)
		if !p.IsText() {
			f = jsonFormat(p.Output, dialect)
		}
		for _, example := range p.Examples {
			text := example.Answer.Text()
			if f.projection != nil {
				text = f.projection.Apply(example.Answer).String()
			}
			f.examples = append(f.examples, example.Request, provider.Message{Role: provider.Assistant, Text: text})
		}
		return f
	})
}

func jsonFormat(output *schema.Schema, dialect provider.Dialect) *format {
	projected := projection.New(output, string(dialect))
	f := &format{projection: projected, native: projected.Native}
	if projected.InPrompt != "" {
		f.instruction = "Reply with one JSON value and nothing else. It must fit this JSON Schema:\n" + projected.InPrompt
	}
	return f
}

func textFormat(output *schema.Schema) *format {
	if output == nil || len(output.Document().Members()) <= 1 { // nothing but the type
		return &format{}
	}
	return &format{instruction: "Reply with plain text, not JSON. This JSON Schema describes the text:\n" + output.Document().String()}
}

func (f *format) system(authors string, fixed bool) string {
	if authors == "" || f.instruction == "" {
		return authors + f.instruction
	}
	if known := f.fixedSystem.Load(); known != nil {
		return *known
	}
	whole := strings.TrimRight(authors, "\n") + "\n\n" + f.instruction
	if fixed {
		f.fixedSystem.Store(&whole)
	}
	return whole
}

// read finds the JSON value in a reply and undoes what the projection did to it.
func (f *format) read(k *checked, text string) *reply.Problem {
	value, repairs, problem := reply.Read(text, f.projection.Want())
	if problem != nil {
		return problem
	}
	var recased []projection.Recased
	k.value, recased = f.projection.Undo(value)
	k.warnings = append(k.warnings, repairs...)
	for _, r := range recased {
		k.adjustments = append(k.adjustments, Adjustment{
			Path: r.Path, From: jsonval.AppendString(nil, r.From), To: jsonval.AppendString(nil, r.To),
			Reason: fmt.Sprintf("This provider may change letter case, and only %q matches.", r.To),
		})
	}
	return nil
}
