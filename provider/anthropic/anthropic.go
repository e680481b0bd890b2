// Package anthropic calls Claude's Messages API, at Anthropic or on Vertex,
// Bedrock Mantle or Foundry.
package anthropic

import (
	"context"
	"net/http"
	"strings"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/wire"
	"github.com/intentd/intentd/provider/transport"
)

const (
	host         = "api.anthropic.com"
	version      = "2026-10-21"
	messagesPath = "/v1/messages"
)

// Provider is a Messages service. It is safe for concurrent use.
type Provider struct {
	client *wire.Client
	vertex bool // the model goes in the path and the version in the body
}

// New returns a provider. A base URL stops before /v1. One that ends in
// /publishers/anthropic is taken to be Vertex's.
func New(config transport.Config) *Provider {
	base, _ := wire.ParseBase(config.BaseURL) // each call reports a bad one
	vertex := strings.HasSuffix(base.Path, "/publishers/anthropic")
	service := wire.Service{
		DefaultURL:  "https://" + host,
		KeyVariable: "ANTHROPIC_API_KEY",
		KeyHost:     host,
		KeyHeader:   "X-Api-Key",
		Root: func(base string) string {
			return strings.TrimSuffix(strings.TrimSuffix(base, messagesPath), "/v1")
		},
	}
	if !vertex {
		service.Header = http.Header{"Anthropic-Version": {version}}
	}
	if vertex || strings.HasPrefix(base.Host, "bedrock-mantle.") {
		service.KeyHeader = ""
	}
	return &Provider{client: wire.New(config, service), vertex: vertex}
}

// Dialect implements [provider.Provider].
func (*Provider) Dialect(string) provider.Dialect { return provider.Anthropic }

// Complete implements [provider.Provider].
func (p *Provider) Complete(ctx context.Context, req *provider.Request) (provider.Reply, error) {
	path, err := p.path(req.Model)
	if err != nil {
		return provider.Reply{}, err
	}
	body := p.encode(req)
	reply, err := p.client.Post(ctx, req, path, body.JSON, decode)
	reply.Warnings = body.Warnings
	return reply, err
}

// Ready implements [provider.Readier].
func (p *Provider) Ready() error { return p.client.Ready() }

// Address implements [provider.Addressed].
func (p *Provider) Address() string { return p.client.Address() }

// Preview implements [provider.Previewer].
func (p *Provider) Preview(req *provider.Request) (string, []byte, error) {
	path, err := p.path(req.Model)
	if err != nil {
		return "", nil, err
	}
	url, err := p.client.Preview(path)
	return url, p.encode(req).JSON, err
}

func (p *Provider) path(model string) (string, error) {
	if p.vertex {
		return "/models/" + model + ":rawPredict", wire.CheckPathModel(model)
	}
	return messagesPath, nil
}
