// Package ollama calls Ollama's own chat API, in version 0.12.6 or later.
//
// Ollama's OpenAI-style endpoint silently drops whatever does not fit its
// context. Here an input is read whole or the call fails, and the context
// grows as far as the model allows.
package ollama

import (
	"context"
	"strconv"
	"strings"
	"sync"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/wire"
	"github.com/intentd/intentd/provider/transport"
)

const chatPath = "/api/chat"

// Provider is an Ollama server. It is safe for concurrent use.
type Provider struct {
	client       *wire.Client
	fixedContext int // 0 grows the context to fit

	mu       sync.Mutex
	contexts map[string]int  // by model, the size that it has grown to
	sighted  map[string]bool // the models that are known to take images
}

// Option changes how a Provider is made.
type Option func(*Provider)

// WithContextTokens sets the size of the context, for input and reply
// together. By default it starts as the server has it, and grows to fit.
func WithContextTokens(tokens int) Option {
	return func(p *Provider) { p.fixedContext = max(tokens, 0) }
}

// New returns a provider. A base URL is the server's root, as in
// http://127.0.0.1:11434; a final /v1 or /api is ignored.
func New(config transport.Config, opts ...Option) *Provider {
	p := &Provider{contexts: map[string]int{}, sighted: map[string]bool{}}
	for _, opt := range opts {
		opt(p)
	}
	service := wire.Service{
		DefaultURL:  "http://127.0.0.1:11434",
		KeyVariable: "OLLAMA_API_KEY",
		KeyHost:     "ollama.com",
		Root: func(base string) string {
			for _, suffix := range []string{"/v1", "/v1/chat/completions", "/api", chatPath} {
				if root, ok := strings.CutSuffix(base, suffix); ok {
					return root
				}
			}
			return base
		},
	}
	if p.fixedContext > 0 {
		service.Settings = strconv.Itoa(p.fixedContext)
	}
	p.client = wire.New(config, service)
	return p
}

// Dialect implements [provider.Provider].
func (p *Provider) Dialect(string) provider.Dialect { return p.client.Dialect(provider.Compatible) }

// Complete implements [provider.Provider].
func (p *Provider) Complete(ctx context.Context, req *provider.Request) (provider.Reply, error) {
	if err := wire.RefusePDF(req); err != nil {
		return provider.Reply{}, err
	}
	if err := p.checkImages(ctx, req); err != nil {
		return provider.Reply{}, err
	}
	return p.completeWhole(ctx, req)
}

// Ready implements [provider.Readier].
func (p *Provider) Ready() error { return p.client.Ready() }

// Address implements [provider.Addressed].
func (p *Provider) Address() string { return p.client.Address() }

// Preview implements [provider.Previewer].
func (p *Provider) Preview(req *provider.Request) (string, []byte, error) {
	if err := wire.RefusePDF(req); err != nil {
		return "", nil, err
	}
	return p.client.Preview(call(req, p.firstContext(req)))
}

// call asks with a context of that size, or with the server's own if it is 0.
func call(req *provider.Request, contextTokens int) wire.Call {
	return wire.Call{
		Request: req, Path: chatPath, Decode: decode, Stream: stream,
		Encode: func(b *wire.Body, req *provider.Request) { encode(b, req, contextTokens) },
	}
}
