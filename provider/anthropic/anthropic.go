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
	// mayStream is a gateway or local server. Some stream unless told not to.
	mayStream bool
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
	cloud := vertex || strings.HasPrefix(base.Host, "bedrock-mantle.")
	if cloud {
		service.KeyHeader = ""
	}
	return &Provider{client: wire.New(config, service), vertex: vertex, mayStream: !cloud && base.Host != "" && base.Host != host}
}

// Dialect implements [provider.Provider].
func (p *Provider) Dialect(string) provider.Dialect { return p.client.Dialect(provider.Anthropic) }

// Complete implements [provider.Provider].
func (p *Provider) Complete(ctx context.Context, req *provider.Request) (provider.Reply, error) {
	call, err := p.call(req)
	if err != nil {
		return provider.Reply{}, err
	}
	return p.client.Complete(ctx, call)
}

// Ready implements [provider.Readier].
func (p *Provider) Ready() error { return p.client.Ready() }

// Address implements [provider.Addressed].
func (p *Provider) Address() string { return p.client.Address() }

// Preview implements [provider.Previewer].
func (p *Provider) Preview(req *provider.Request) (string, []byte, error) {
	call, err := p.call(req)
	if err != nil {
		return "", nil, err
	}
	return p.client.Preview(call)
}

func (p *Provider) call(req *provider.Request) (wire.Call, error) {
	call := wire.Call{Request: req, Path: messagesPath, Encode: p.encode, Decode: decode, Stream: wire.Stream{Join: newJoiner}}
	if p.vertex {
		call.Path, call.Stream.Path = "/models/"+req.Model+":rawPredict", "/models/"+req.Model+":streamRawPredict"
		return call, wire.CheckPathModel(req.Model)
	}
	return call, nil
}
