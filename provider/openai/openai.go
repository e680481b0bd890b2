// Package openai calls the Chat Completions API of OpenAI, Azure OpenAI,
// OpenRouter, vLLM, llama.cpp and other compatible servers. For Ollama, use
// package ollama.
package openai

import (
	"context"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/wire"
	"github.com/intentd/intentd/provider/transport"
)

const path = "/chat/completions"

// Provider is a Chat Completions service. It is safe for concurrent use.
type Provider struct {
	client *wire.Client
	traits traits
}

// Option changes how a Provider is made.
type Option func(*options)

type options struct{ flavor Flavor }

// WithFlavor says which service is at the base URL, where the URL does not tell.
func WithFlavor(flavor Flavor) Option {
	return func(o *options) { o.flavor = flavor }
}

// New returns a provider. A base URL includes the version, as in
// http://127.0.0.1:8080/v1; for Azure the resource's address is enough.
func New(config transport.Config, opts ...Option) *Provider {
	chosen := options{flavor: flavorAt(config.BaseURL)}
	for _, opt := range opts {
		opt(&chosen)
	}
	traits := traitsOf(chosen.flavor)
	service := traits.service
	service.Root = func(base string) string {
		if base == "" {
			return traits.bareRoot
		}
		return strings.TrimSuffix(base, path)
	}
	return &Provider{client: wire.New(config, service), traits: traits}
}

// Dialect is strict mode for OpenAI and Azure, and its portable part for the rest.
func (p *Provider) Dialect(string) provider.Dialect {
	if p.traits.official {
		return p.client.Dialect(provider.OpenAI)
	}
	return p.client.Dialect(provider.Compatible)
}

// Complete implements [provider.Provider].
func (p *Provider) Complete(ctx context.Context, req *provider.Request) (provider.Reply, error) {
	if err := p.checkFiles(req); err != nil {
		return provider.Reply{}, err
	}
	fromOllama := false
	reply, err := p.client.Complete(ctx, wire.Call{
		Request: req, Path: path, Encode: p.encode, Stream: stream,
		Decode: func(envelope jsonval.Value) (provider.Reply, jsonval.Value) {
			fromOllama = isOllama(envelope)
			return decode(envelope, req)
		},
	})
	if err == nil && fromOllama {
		return unlessCut(reply, req)
	}
	return reply, err
}

// Ready implements [provider.Readier].
func (p *Provider) Ready() error { return p.client.Ready() }

// Address implements [provider.Addressed].
func (p *Provider) Address() string { return p.client.Address() }

// Preview implements [provider.Previewer].
func (p *Provider) Preview(req *provider.Request) (string, []byte, error) {
	if err := p.checkFiles(req); err != nil {
		return "", nil, err
	}
	return p.client.Preview(wire.Call{Request: req, Path: path, Encode: p.encode})
}

func (p *Provider) checkFiles(req *provider.Request) error {
	if p.traits.noPDF {
		return wire.RefusePDF(req)
	}
	return nil
}
