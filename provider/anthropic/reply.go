package anthropic

import (
	"cmp"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/wire"
)

func decode(envelope jsonval.Value) (reply provider.Reply, problem jsonval.Value) {
	reply.Model = wire.String(envelope.Get("model"))
	reply.Usage = usageOf(envelope.Get("usage"))
	problem = envelope.Get("error")
	content, reason := envelope.Get("content"), wire.String(envelope.Get("stop_reason"))
	if content.Kind() != jsonval.Array && reason == "" {
		return reply, problem
	}

	text, reasoned := wire.JoinText(content, func(block jsonval.Value) bool { return block.Get("type").Text() == "text" })
	reply.Text = text
	switch reason {
	case "end_turn", "stop_sequence":
		reply.Stop = provider.Complete
	case "max_tokens", "model_context_window_exceeded":
		reply.Stop = provider.CutOff
	case "schema_enforcement_failed":
		reply.Stop, reply.Detail = provider.BrokeSchema, wire.StoppedBy(reason)
	case "refusal":
		details := envelope.Get("stop_details")
		reply.Stop = provider.Refused
		reply.Detail = cmp.Or(wire.String(details.Get("explanation")), wire.StoppedBy(cmp.Or(wire.String(details.Get("category")), reason)))
	default:
		reply.Stop, reply.Detail = provider.Interrupted, wire.StoppedBy(reason)
	}
	return wire.NoteReasoning(reply, reasoned), problem
}

// usageOf adds the cache's tokens to the input, which Anthropic counts without them.
func usageOf(usage jsonval.Value) provider.Usage {
	read := wire.Count(usage.Get("cache_read_input_tokens"))
	written := wire.Count(usage.Get("cache_creation_input_tokens"))
	return provider.Usage{
		InputTokens:      wire.Count(usage.Get("input_tokens")) + read + written,
		OutputTokens:     wire.Count(usage.Get("output_tokens")),
		CachedTokens:     read,
		CacheWriteTokens: written,
		ReasoningTokens:  wire.Count(usage.Get("output_tokens_details").Get("thinking_tokens")),
	}
}
