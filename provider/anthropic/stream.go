package anthropic

import (
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider/internal/wire"
)

// joiner joins the events of a message.
type joiner struct {
	message, usage jsonval.Value
	reasoned       bool
}

func newJoiner() wire.Joiner { return new(joiner) }

func (j *joiner) Add(event jsonval.Value) (text string, _ wire.Stage) {
	switch event.Get("type").Text() {
	case "message_start":
		j.update(event.Get("message"), event.Get("message").Get("usage"))
	case "content_block_start":
		if block := event.Get("content_block"); block.Get("type").Text() == "text" {
			text = wire.String(block.Get("text"))
		} else {
			j.reasoned = true
		}
	case "content_block_delta":
		if delta := event.Get("delta"); delta.Get("type").Text() == "text_delta" {
			text = wire.String(delta.Get("text"))
		}
	case "message_delta":
		j.update(event.Get("delta"), event.Get("usage"))
	case "message_stop":
		return "", wire.Ended
	}
	return text, wire.Writing
}

// update overwrites counts, since each is a running total.
func (j *joiner) update(message, usage jsonval.Value) {
	j.message = wire.Keep(j.message, message, "model", "stop_reason", "stop_details")
	j.usage = wire.Keep(j.usage, usage, "input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens_details")
}

func (j *joiner) Envelope(text string) jsonval.Value {
	content := []jsonval.Value{jsonval.Builder{}.Text("type", "text").Text("text", text).Value()}
	if j.reasoned {
		content = append(content, jsonval.Builder{}.Text("type", "thinking").Value())
	}
	return j.message.With("usage", j.usage).With("content", jsonval.NewArray(content...))
}
