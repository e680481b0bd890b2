package loop

import (
	"fmt"
	"strings"

	"github.com/intentd/intentd/internal/projection"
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
}

func (p *Pipeline) format(dialect dialect) *format {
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

func jsonFormat(output *schema.Schema, dialect dialect) *format {
	projected := projection.New(output, string(dialect))
	f := &format{projection: projected, native: projected.Native}
	if projected.InPrompt != "" {
		f.instruction = "Reply with one JSON value and nothing else. It must fit this JSON Schema:\n" + projected.InPrompt
	}
	return f
}

// textFormat puts the schema of a text answer into words. Shown a JSON Schema, a model tends to answer in JSON.
func textFormat(output *schema.Schema) *format {
	if output == nil {
		return &format{}
	}
	var demands []string
	for _, demand := range []struct{ keyword, words string }{
		{"description", "%s"},
		{"minLength", "Write at least %s characters."},
		{"maxLength", "Write at most %s characters."},
		{"pattern", "The text must match the regular expression %s"},
	} {
		if text := output.Document().Get(demand.keyword).Text(); text != "" {
			demands = append(demands, fmt.Sprintf(demand.words, strings.TrimSpace(text)))
		}
	}
	if len(demands) == 0 {
		return &format{}
	}
	return &format{instruction: "Reply with plain text, not JSON.\n" + strings.Join(demands, "\n")}
}

func (f *format) system(authors string) string {
	if authors == "" || f.instruction == "" {
		return authors + f.instruction
	}
	return strings.TrimRight(authors, "\n") + "\n\n" + f.instruction
}
