package ollama

import (
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/wire"
)

func decode(envelope jsonval.Value) (reply provider.Reply, problem jsonval.Value) {
	reply.Model = wire.String(envelope.Get("model"))
	reply.Usage = provider.Usage{
		InputTokens:  wire.Count(envelope.Get("prompt_eval_count")),
		OutputTokens: wire.Count(envelope.Get("eval_count")),
		CachedTokens: wire.Count(envelope.Get("prompt_eval_cached_count")),
	}
	message := envelope.Get("message")
	if message.Kind() != jsonval.Object {
		return reply, envelope.Get("error")
	}

	reply.Text = wire.String(message.Get("content"))
	switch reason := wire.String(envelope.Get("done_reason")); reason {
	case "stop":
		reply.Stop = provider.Complete
	case "length":
		reply.Stop = provider.CutOff
	default: // Ollama gives none when it breaks off a model that repeats itself
		reply.Stop, reply.Detail = provider.Interrupted, wire.StoppedBy(reason)
	}
	return wire.NoteReasoning(reply, wire.String(message.Get("thinking")) != ""), envelope.Get("error")
}
