package gemini

import (
	"cmp"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/wire"
)

func decode(envelope jsonval.Value) (reply provider.Reply, problem jsonval.Value) {
	reply.Model = wire.String(envelope.Get("modelVersion"))
	reply.Usage = usageOf(envelope.Get("usageMetadata"))
	problem = envelope.Get("error")

	candidate := wire.First(envelope.Get("candidates"))
	if candidate.Kind() != jsonval.Object {
		feedback := envelope.Get("promptFeedback")
		if reason := wire.String(feedback.Get("blockReason")); reason != "" {
			reply.Stop = provider.Refused
			reply.Detail = cmp.Or(wire.String(feedback.Get("blockReasonMessage")), wire.StoppedBy(reason))
		}
		return reply, problem
	}

	text, reasoned := textOf(candidate)
	reason := wire.String(candidate.Get("finishReason"))
	reply.Text, reply.Stop = text, stopOf(reason)
	switch {
	case continuationOf(envelope) != "":
		reply.Stop = provider.CutOff
	case reply.Stop == provider.Refused || reply.Stop == provider.Interrupted:
		reply.Detail = cmp.Or(wire.String(candidate.Get("finishMessage")), wire.StoppedBy(reason))
	}
	return wire.NoteReasoning(reply, reasoned), problem
}

func textOf(candidate jsonval.Value) (text string, reasoned bool) {
	return wire.JoinText(candidate.Get("content").Get("parts"), func(part jsonval.Value) bool { return !part.Get("thought").Bool() })
}

// continuationOf returns the token that fetches the next segment, or "".
func continuationOf(envelope jsonval.Value) string {
	candidate := wire.First(envelope.Get("candidates"))
	switch candidate.Get("finishReason").Text() {
	case "CONTINUATION", "FINISH_REASON_UNSPECIFIED", "":
		return wire.String(candidate.Get("continuationToken"))
	default:
		return ""
	}
}

func stopOf(reason string) provider.Stop {
	switch reason {
	case "STOP":
		return provider.Complete
	case "MAX_TOKENS", "CONTINUATION":
		return provider.CutOff
	case "SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR",
		"ESCALATION", "IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION":
		return provider.Refused
	default:
		return provider.Interrupted
	}
}

// usageOf adds thoughts to the output, which Gemini counts without them.
func usageOf(usage jsonval.Value) provider.Usage {
	thoughts := wire.Count(usage.Get("thoughtsTokenCount"))
	return provider.Usage{
		InputTokens:     wire.Count(usage.Get("promptTokenCount")),
		OutputTokens:    wire.Count(usage.Get("candidatesTokenCount")) + thoughts,
		CachedTokens:    wire.Count(usage.Get("cachedContentTokenCount")),
		ReasoningTokens: thoughts,
	}
}
