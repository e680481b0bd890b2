package openai

import (
	"fmt"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/wire"
)

func isOllama(envelope jsonval.Value) bool {
	return wire.String(envelope.Get("system_fingerprint")) == "fp_ollama"
}

// unlessCut guards against an Ollama that was taken for another server. Over
// Chat Completions it drops what does not fit its context, and the only sign
// is a count of tokens that is far too low, or as round as a context's size.
func unlessCut(reply provider.Reply, req *provider.Request) (provider.Reply, error) {
	const (
		smallestContext  = 2048
		maxBytesPerToken = 8
		fix              = "give its provider `kind: ollama` in intentd.yaml, or in Go use package ollama"
	)
	size, read := wire.PromptBytes(req.System, req.Messages), reply.Usage.InputTokens
	switch {
	case size <= smallestContext || read == 0:
	case read*maxBytesPerToken < size && !wire.HasFiles(req.Messages) || read >= smallestContext && (read%1024 == 0 || read%1000 == 0):
		return provider.Reply{}, &provider.Error{Fault: provider.Rejected, Usage: reply.Usage, Message: fmt.Sprintf(
			"the server is Ollama, which seems to have cut the input to %d tokens; %s", read, fix)}
	default:
		reply.Warnings = append(reply.Warnings, "the server is Ollama, which may cut a long input without saying so; "+fix)
	}
	return reply, nil
}
