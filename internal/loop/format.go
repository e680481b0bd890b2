package loop

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/intentd/intentd/internal/edit"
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
	nativeEdits sync.Map // the most changes allowed, to the schema of such an edit
	instruction string   // follows the author's system text
	examples    []provider.Message
	lastSystem  atomic.Pointer[systemText] // which as a rule the next call needs too
}

type systemText struct{ authors, whole string }

func (p *Pipeline) format(dialect dialect) *format {
	return remember(&p.formats, dialect, func() *format {
		f := textFormat(p.Output)
		if !p.IsText() {
			f = jsonFormat(p.asked(), dialect)
		}
		for _, example := range p.Examples {
			f.examples = append(f.examples, example.Request, provider.Message{Role: provider.Assistant, Text: f.write(example.Answer)})
		}
		return f
	})
}

func jsonFormat(output *schema.Schema, dialect dialect) *format {
	projected := projection.New(output, string(dialect))
	f := &format{projection: projected, native: projected.Native}
	if projected.InPrompt != "" {
		f.instruction = "Reply with JSON on one line, without spaces or indentation, and nothing else. The answer must fit this JSON Schema:\n" + projected.InPrompt
	}
	return f
}

// nativeEdit takes the place of the native schema when edits are asked for.
func (p *Pipeline) nativeEdit(dialect dialect, mostChanges int) []byte {
	f := p.format(dialect)
	if f.native == nil { // then nothing would undo what the dialect does to an edit's values
		return nil
	}
	// Small models go on to edit every line. Hosted ones do not need the bound, and pay for each new schema.
	if dialect != provider.Compatible {
		mostChanges = 0
	}
	return remember(&f.nativeEdits, mostChanges, func() []byte {
		edits, _ := schema.Compile(edit.Schema(p.asked().Shape(), mostChanges), schema.Source{})
		if edits == nil {
			return nil
		}
		return projection.New(edits, string(dialect)).Native
	})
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

// write returns an answer as the model is asked to write it.
func (f *format) write(answer jsonval.Value) string {
	if f.projection == nil {
		return answer.Text()
	}
	return reply.Write(f.projection.Apply(answer))
}

func (f *format) system(authors string) string {
	if authors == "" || f.instruction == "" {
		return authors + f.instruction
	}
	last := f.lastSystem.Load()
	if last == nil || last.authors != authors {
		last = &systemText{authors, strings.TrimRight(authors, "\n") + "\n\n" + f.instruction}
		f.lastSystem.Store(last)
	}
	return last.whole
}
