package openai

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/wire"
)

func decode(envelope jsonval.Value, req *provider.Request) (reply provider.Reply, problem jsonval.Value) {
	reply.Model = wire.String(envelope.Get("model"))
	reply.Usage = usageOf(envelope.Get("usage"))
	choice := wire.First(envelope.Get("choices"))
	if problem = choice.Get("error"); problem.IsNull() {
		problem = envelope.Get("error")
	}
	message := choice.Get("message")
	text, refusal, reasoned := contentOf(message)
	reason, nativeReason := wire.String(choice.Get("finish_reason")), wire.String(choice.Get("native_finish_reason"))
	atLimit := req.MaxOutputTokens > 0 && reply.Usage.OutputTokens >= req.MaxOutputTokens
	stop := stopOf(cmp.Or(reason, nativeReason), text, atLimit)
	switch {
	case reason == "error" && problem.IsNull(): // as Mistral ends a generation that failed
		problem = jsonval.Builder{}.With("code", jsonval.NewInt(http.StatusBadGateway)).Text("message", "the generation ended in an error").Value()
	case stop == provider.Complete && stopOf(nativeReason, "", false) == provider.CutOff: // a router may call any end `stop`
		stop = provider.CutOff
	case stop == provider.Complete && len(message.Get("tool_calls").Items()) > 0:
		stop, nativeReason = provider.Interrupted, "tool_calls"
	}
	if message.Kind() != jsonval.Object && stop != provider.Refused {
		return reply, problem
	}

	reply.Text, reply.Stop = text, stop
	switch {
	case refusal != "":
		reply.Stop, reply.Detail = provider.Refused, refusal
	case stop == provider.Refused || stop == provider.Interrupted:
		reply.Detail = wire.StoppedBy(cmp.Or(nativeReason, reason))
	}
	return wire.NoteReasoning(reply, reasoned), problem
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

// stopOf takes only OpenAI's own word for a normal end on trust. Another word
// does not count for a reply that used all its tokens, and none at all counts
// only for a reply that shows by itself that it is whole.
func stopOf(reason, text string, atLimit bool) provider.Stop {
	switch strings.ToLower(reason) {
	case "stop":
		return provider.Complete
	case "length", "max_tokens", "model_length":
		return provider.CutOff
	case "content_filter", "sensitive", "safety", "recitation", "refusal":
		return provider.Refused
	case "eos", "eos_token", "end_turn", "stop_sequence":
	case "":
		if !atLimit && !isClosedJSON(text) {
			return provider.Interrupted
		}
	default:
		return provider.Interrupted
	}
	if atLimit {
		return provider.CutOff
	}
	return provider.Complete
}

// isClosedJSON reports whether text is one object or list, bare or in a JSON
// fence. A number, a string or prose could have gone on.
func isClosedJSON(text string) bool {
	if fenced, ok := strings.CutPrefix(strings.TrimSpace(text), "```json"); ok {
		text = strings.TrimSuffix(fenced, "```")
	}
	value, err := jsonval.Parse(text)
	return err == nil && (value.Kind() == jsonval.Object || value.Kind() == jsonval.Array)
}

// usageOf also reads the names that some gateways take from other APIs.
func usageOf(usage jsonval.Value) provider.Usage {
	count := func(v jsonval.Value, name string) int { return wire.Count(v.Get(name)) }
	in, out := usage.Get("prompt_tokens_details"), usage.Get("completion_tokens_details")
	read, written := count(usage, "cache_read_input_tokens"), count(usage, "cache_creation_input_tokens")
	u := provider.Usage{InputTokens: count(usage, "prompt_tokens"), OutputTokens: count(usage, "completion_tokens")}
	if u.Total() == 0 {
		// Under these names, as at Anthropic, the input leaves out the two counts above.
		u.InputTokens, u.OutputTokens = count(usage, "input_tokens")+read+written, count(usage, "output_tokens")
		in, out = usage.Get("input_tokens_details"), usage.Get("output_tokens_details")
	}
	u.CachedTokens = cmp.Or(count(in, "cached_tokens"), read)
	u.CacheWriteTokens = cmp.Or(count(in, "cache_write_tokens"), written)
	u.ReasoningTokens = count(out, "reasoning_tokens")

	// xAI and Gemini leave reasoning out of the output, and bill it all the same.
	if uncounted := count(usage, "total_tokens") - u.Total(); uncounted > 0 {
		if u.Total() > 0 {
			u.ReasoningTokens = cmp.Or(u.ReasoningTokens, uncounted)
		}
		u.OutputTokens += uncounted
	} else if u.ReasoningTokens > u.OutputTokens {
		u.OutputTokens += u.ReasoningTokens
	}
	return u
}
