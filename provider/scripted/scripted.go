// Package scripted is a provider that plays back prepared replies, so that
// intents and the code around them can be tested with no model.
package scripted

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/intentd/intentd/provider"
)

// Model is the model that every scripted reply names.
const Model = "scripted"

// Provider answers each call with its next reply. It is safe for concurrent use.
type Provider struct {
	replies []Reply

	mu       sync.Mutex
	used     int
	requests []provider.Request
	misfit   error // the first call that the script had no reply for
}

// New returns a provider that plays the replies once, in order.
func New(replies ...Reply) *Provider {
	return &Provider{replies: slices.Clone(replies)}
}

// Dialect is PromptOnly, so a scripted answer is written as the schema has it.
func (*Provider) Dialect(string) provider.Dialect { return provider.PromptOnly }

// Complete plays the next reply, word by word for a watcher. If there is none,
// or it is of the wrong kind, the call fails and [Provider.Err] says so too.
func (p *Provider) Complete(ctx context.Context, req *provider.Request) (provider.Reply, error) {
	if err := ctx.Err(); err != nil {
		return provider.Reply{}, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()

	p.requests = append(p.requests, clone(req))
	if err := p.checkNext(req); err != nil {
		if p.misfit == nil {
			p.misfit = err
		}
		return provider.Reply{}, &provider.Error{Fault: provider.Rejected, Message: err.Error()}
	}
	next := p.replies[p.used]
	p.used++
	return next.play(req)
}

// checkNext reports why the next reply cannot answer req.
func (p *Provider) checkNext(req *provider.Request) error {
	asked := answer
	if req.Judge {
		asked = verdict
	}
	if p.used == len(p.replies) {
		return fmt.Errorf("model call %d asked for %s, but the script has only %s",
			len(p.requests), asked, countReplies(len(p.replies)))
	}
	if next := p.replies[p.used].fits; next != either && next != asked {
		return fmt.Errorf("model call %d asked for %s, but reply %d of the script is %s",
			len(p.requests), asked, p.used+1, next)
	}
	return nil
}

// Requests returns the requests received so far.
func (p *Provider) Requests() []provider.Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

// Err reports a reply that was missing, of the wrong kind or never used.
// It is nil once the calls have matched the script exactly.
func (p *Provider) Err() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.misfit != nil {
		return p.misfit
	}
	if unused := len(p.replies) - p.used; unused > 0 {
		return fmt.Errorf("the script has %s, of which %d went unused", countReplies(len(p.replies)), unused)
	}
	return nil
}

func countReplies(n int) string {
	if n == 1 {
		return "1 reply"
	}
	return fmt.Sprintf("%d replies", n)
}

func clone(req *provider.Request) provider.Request {
	kept := *req
	kept.Watcher = nil
	kept.Schema = slices.Clone(req.Schema)
	kept.Messages = slices.Clone(req.Messages)
	for i := range kept.Messages {
		kept.Messages[i].Files = slices.Clone(kept.Messages[i].Files)
	}
	return kept
}
