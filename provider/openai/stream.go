package openai

import (
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider/internal/wire"
)

var stream = wire.Stream{EndsWithDone: true, Join: func() wire.Joiner { return new(joiner) }}

// joiner joins the chunks of a completion.
type joiner struct {
	envelope, choice jsonval.Value
	refusal          strings.Builder
	spoke, reasoned  bool
}

func (j *joiner) Add(chunk jsonval.Value) (string, wire.Stage) {
	choice := wire.First(chunk.Get("choices"))
	j.envelope = wire.Keep(j.envelope, chunk, "model", "usage", "system_fingerprint")
	j.choice = wire.Keep(j.choice, choice, "finish_reason", "native_finish_reason", "error")

	delta := choice.Get("delta")
	text, refusal, reasoned := contentOf(delta)
	j.refusal.WriteString(refusal)
	j.spoke, j.reasoned = j.spoke || delta.Kind() == jsonval.Object, j.reasoned || reasoned
	// Not every server sends [DONE], and nothing that matters follows the usage.
	if len(j.choice.Members()) > 0 && !chunk.Get("usage").IsNull() {
		return text, wire.MayEnd
	}
	return text, wire.Writing
}

func (j *joiner) Envelope(text string) jsonval.Value {
	choice := j.choice
	if j.spoke {
		message := jsonval.Builder{}.Text("content", text).Text("refusal", j.refusal.String())
		if j.reasoned {
			message = message.Text("reasoning", wire.Reasoning)
		}
		choice = choice.With("message", message.Value())
	}
	return j.envelope.With("choices", jsonval.NewArray(choice))
}
