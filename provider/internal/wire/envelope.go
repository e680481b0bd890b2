package wire

import (
	"math"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
)

// NoteReasoning explains a reply that has reasoning and no text, unless something else does.
func NoteReasoning(reply provider.Reply, reasoned bool) provider.Reply {
	if reasoned && reply.Detail == "" && strings.TrimSpace(reply.Text) == "" {
		reply.Detail = "the model wrote only reasoning, and no answer"
	}
	return reply
}

// First returns the first item of an array, or null.
func First(v jsonval.Value) jsonval.Value {
	if items := v.Items(); len(items) > 0 {
		return items[0]
	}
	return jsonval.Value{}
}

// String returns the contents of a string, and "" for any other value.
func String(v jsonval.Value) string {
	if v.Kind() != jsonval.String {
		return ""
	}
	return v.Text()
}

// Count returns a number of tokens, and 0 for what cannot be one. A negative
// or huge count would otherwise undo a call's limit on tokens.
func Count(v jsonval.Value) int {
	n, _ := v.Int64()
	return int(min(max(n, 0), math.MaxInt32))
}

// JoinText joins the "text" members of the parts that are the answer, and
// reports whether any other part was passed over.
func JoinText(parts jsonval.Value, isAnswer func(part jsonval.Value) bool) (text string, others bool) {
	texts := make([]string, 0, 4)
	for _, part := range parts.Items() {
		if isAnswer(part) {
			texts = append(texts, String(part.Get("text")))
		} else {
			others = true
		}
	}
	return strings.Join(texts, ""), others
}

// StoppedBy returns the Detail for a reply that ended for an unusual reason.
func StoppedBy(reason string) string {
	if reason == "" {
		return "the provider gave no reason for stopping"
	}
	return "the provider gave the reason `" + reason + "`"
}
