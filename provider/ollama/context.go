package ollama

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/wire"
)

// Ollama loads a model anew for each change in the size of its context, and
// the size costs memory. So it is left alone until a call needs more, then
// grows to a power of two, and never shrinks.
const (
	// usualContext is the least that a server has unless it is told otherwise.
	usualContext = 4096
	// usualReply is the room for a reply that has no limit. Without a bound, a
	// model that never ends would grow the context to the largest there is.
	usualReply = 4096
	// bytesPerToken is on the low side for prose. Too small a guess costs one more request.
	bytesPerToken = 3
)

// firstContext returns the size to try first, or 0 for the server's own.
func (p *Provider) firstContext(req *provider.Request) int {
	if p.fixedContext > 0 {
		return p.fixedContext
	}
	p.mu.Lock()
	grown := p.contexts[req.Model]
	p.mu.Unlock()
	if guess := wire.PromptBytes(req.System, req.Messages) / bytesPerToken; grown == 0 && guess > usualContext {
		return roundUp(guess + usualReply)
	}
	return grown
}

// completeWhole makes the call in a context that holds all of its input, and has room for the reply.
func (p *Provider) completeWhole(ctx context.Context, req *provider.Request) (provider.Reply, error) {
	var billed provider.Usage
	for size := p.firstContext(req); ; {
		reply, err := p.client.Complete(ctx, call(req, size))
		billed.Add(reply.Usage)
		// A server older than `truncate` cuts the input to fill the context.
		tooLong := errors.Is(err, wire.ErrTooLong) || err == nil && reply.Usage.InputTokens == cmp.Or(size, usualContext)
		cramped := reply.Stop == provider.CutOff && reply.Usage.OutputTokens < cmp.Or(req.MaxOutputTokens, usualReply)

		largest := p.fixedContext
		if largest == 0 && (tooLong || cramped) {
			known, err := p.facts(ctx, req)
			if err != nil {
				return provider.Reply{}, wire.Billed(err, billed)
			}
			largest = known.maxContext
			if next := nextContext(req, size, largest, reply.Usage, tooLong); next > 0 {
				if size = next; req.Watcher != nil {
					req.Watcher.Restart()
				}
				continue
			}
		}

		switch {
		case tooLong:
			return provider.Reply{}, wire.Billed(p.tooLong(req, largest), billed)
		case errors.Is(err, wire.ErrOutOfMemory) && p.fixedContext == 0 && size > p.grown(req.Model, 0):
			return provider.Reply{}, wire.Billed(rejected(
				"Ollama has too little memory to give %s the context of %d tokens that this call needs; shorten the input, or use a smaller model", req.Model, size), billed)
		case err != nil:
			return provider.Reply{}, wire.Billed(err, billed)
		case cramped:
			reply.Warnings = append(reply.Warnings, fmt.Sprintf(
				"the input and the reply filled the context of %s at %d tokens; %s", req.Model, reply.Usage.Total(), p.advice()))
		}
		p.grown(req.Model, size)
		reply.Usage = billed
		return reply, nil
	}
}

// nextContext returns the size to try after one that was too small, or 0 if no
// other would help. The largest that the model takes is 0 if it is not known.
func nextContext(req *provider.Request, size, largest int, used provider.Usage, tooLong bool) int {
	room := cmp.Or(req.MaxOutputTokens, usualReply)
	had, next := max(size, used.Total()), roundUp(used.InputTokens+room)
	if tooLong {
		const template = 2048 // what the model's own template may add
		promptBytes := wire.PromptBytes(req.System, req.Messages)
		had = size
		next = roundUp(max(size+1, usualContext+1, promptBytes/bytesPerToken+min(room, usualReply)))
		if largest == 0 && had > promptBytes+len(req.Schema)+template {
			return 0 // no token is less than a byte, so the server gave less than was asked
		}
	}
	if next = min(next, cmp.Or(largest, next)); next <= had {
		return 0
	}
	return next
}

// grown notes a size that has served a model, and returns the largest so far.
func (p *Provider) grown(model string, size int) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if size > p.contexts[model] {
		p.contexts[model] = size
	}
	return p.contexts[model]
}

func (p *Provider) tooLong(req *provider.Request, largest int) error {
	limit := "largest context"
	if largest > 0 {
		limit = fmt.Sprintf("context of %d tokens", largest)
	}
	return rejected("the input is too long for the %s that Ollama gives %s; %s", limit, req.Model, p.advice())
}

func (p *Provider) advice() string {
	if p.fixedContext > 0 {
		return "shorten the input, or raise or remove `context_tokens` for the provider in intentd.yaml"
	}
	return "shorten the input, or use a model that takes more"
}

func rejected(format string, args ...any) error {
	return &provider.Error{Fault: provider.Rejected, Message: fmt.Sprintf(format, args...)}
}

func roundUp(tokens int) int { return 1 << bits.Len(uint(tokens-1)) }
