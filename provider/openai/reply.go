package openai

import (
	"cmp"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/wire"
)

func decode(envelope jsonval.Value) (reply provider.Reply, problem jsonval.Value) {
	reply.Model = wire.String(envelope.Get("model"))
	reply.Usage = usageOf(envelope.Get("usage"))
	choice := wire.First(envelope.Get("choices"))
	if problem = choice.Get("error"); problem.IsNull() {
		problem = envelope.Get("error")
	}
	message, reason := choice.Get("message"), wire.String(choice.Get("finish_reason"))
	reply.Stop = stopOf(reason)
	if message.Kind() != jsonval.Object && reply.Stop != provider.Refused {
		reply.Stop = ""
		return reply, problem
	}

	text, refusal, reasoned := contentOf(message)
	reply.Text = text
	switch {
	case refusal != "":
		reply.Stop, reply.Detail = provider.Refused, refusal
	case reply.Stop == provider.Refused || reply.Stop == provider.Interrupted:
		reply.Detail = wire.StoppedBy(cmp.Or(wire.String(choice.Get("native_finish_reason")), reason))
	case reasoned && strings.TrimSpace(text) == "":
		reply.Detail = wire.OnlyReasoning
	}
	return reply, problem
}

// contentOf reads content that is a string or a list of parts. Reasoning is
// never taken for the answer, even where there is nothing else.
func contentOf(message jsonval.Value) (text, refusal string, reasoned bool) {
	content := message.Get("content")
	text, refusal = wire.String(content), wire.String(message.Get("refusal"))
	if content.Kind() == jsonval.Array {
		text, reasoned = wire.JoinText(content, func(part jsonval.Value) bool { return part.Get("type").Text() == "text" })
		for _, part := range content.Items() {
			refusal = cmp.Or(refusal, wire.String(part.Get("refusal")))
		}
	}
	reasoned = reasoned || wire.String(message.Get("reasoning")) != "" || wire.String(message.Get("reasoning_content")) != ""
	return text, refusal, reasoned
}

func stopOf(reason string) provider.Stop {
	switch reason {
	case "stop":
		return provider.Complete
	case "length":
		return provider.CutOff
	case "content_filter":
		return provider.Refused
	default:
		return provider.Interrupted
	}
}

func usageOf(usage jsonval.Value) provider.Usage {
	return provider.Usage{
		InputTokens:     wire.Count(usage.Get("prompt_tokens")),
		OutputTokens:    wire.Count(usage.Get("completion_tokens")),
		CachedTokens:    wire.Count(usage.Get("prompt_tokens_details").Get("cached_tokens")),
		ReasoningTokens: wire.Count(usage.Get("completion_tokens_details").Get("reasoning_tokens")),
	}
}
