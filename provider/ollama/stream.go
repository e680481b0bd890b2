package ollama

import (
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider/internal/wire"
)

var stream = wire.Stream{Lines: true, Join: func() wire.Joiner { return new(joiner) }}

// joiner joins lines that each hold the next piece of the message. The last has all the rest.
type joiner struct {
	last            jsonval.Value
	spoke, reasoned bool
}

func (j *joiner) Add(line jsonval.Value) (string, wire.Stage) {
	message := line.Get("message")
	j.last, j.spoke, j.reasoned = line, j.spoke || message.Kind() == jsonval.Object, j.reasoned || wire.String(message.Get("thinking")) != ""
	text := wire.String(message.Get("content"))
	if line.Get("done").Bool() {
		return text, wire.Ended
	}
	return text, wire.Writing
}

func (j *joiner) Envelope(text string) jsonval.Value {
	if !j.spoke {
		return j.last
	}
	message := jsonval.Builder{}.Text("content", text)
	if j.reasoned {
		message = message.Text("thinking", wire.Reasoning)
	}
	return j.last.With("message", message.Value())
}
