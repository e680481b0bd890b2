// Package gemini calls Google's generateContent API, directly or on Vertex.
package gemini

import (
	"context"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/wire"
	"github.com/intentd/intentd/provider/transport"
)

const (
	host = "generativelanguage.googleapis.com"
	// maxSegments bounds what a reply that never ends can cost. At 65,536
	// tokens a segment, it is about the limit on a reply's size.
	maxSegments = 64
)

// Provider is a generateContent service. It is safe for concurrent use.
type Provider struct {
	client *wire.Client
}

// Option changes how a Provider is made.
type Option func(*options)

type options struct{ version string }

// WithVersion sets the API version for a base URL that names none. The
// default, v1beta, reaches more models than v1. As in Google's SDK, beta is v1beta.
func WithVersion(version string) Option {
	if version == "beta" {
		version = "v1beta"
	}
	return func(o *options) { o.version = version }
}

// New returns a provider. A base URL stops before /models; on Vertex it ends
// in /publishers/google.
func New(config transport.Config, opts ...Option) *Provider {
	chosen := options{version: "v1beta"}
	for _, opt := range opts {
		opt(&chosen)
	}
	return &Provider{client: wire.New(config, wire.Service{
		DefaultURL:  "https://" + host,
		KeyVariable: "GEMINI_API_KEY",
		KeyHost:     host,
		KeyHeader:   "X-Goog-Api-Key",
		Root: func(base string) string {
			last := base[strings.LastIndexByte(base, '/')+1:]
			if slices.Contains([]string{"v1", "v1alpha", "v1beta"}, last) || strings.HasSuffix(base, "/publishers/google") {
				return base
			}
			return base + "/" + chosen.version
		},
	})}
}

// Dialect implements [provider.Provider].
func (p *Provider) Dialect(string) provider.Dialect { return p.client.Dialect(provider.Gemini) }

// Complete implements [provider.Provider]. Gemini sends a long reply in
// segments, which are fetched and joined.
func (p *Provider) Complete(ctx context.Context, req *provider.Request) (provider.Reply, error) {
	call, err := callOf(req)
	if err != nil {
		return provider.Reply{}, err
	}
	var (
		texts        []string
		size         int
		usage        provider.Usage
		continuation string
	)
	for {
		next := ""
		call.Decode = func(envelope jsonval.Value) (provider.Reply, jsonval.Value) {
			next = continuationOf(envelope)
			return decode(envelope)
		}
		reply, err := p.client.Complete(ctx, call)
		if err != nil {
			return provider.Reply{}, wire.Billed(err, usage)
		}
		usage.Add(reply.Usage)
		texts = append(texts, reply.Text)
		if size += len(reply.Text); size > provider.MaxReplyBytes {
			return provider.Reply{}, wire.Billed(wire.TooLarge(), usage)
		}

		spent := len(texts) == maxSegments || req.MaxOutputTokens > 0 && usage.OutputTokens >= req.MaxOutputTokens
		if reply.Stop != provider.CutOff || next == "" || next == continuation || spent {
			reply.Text, reply.Usage = strings.Join(texts, ""), usage
			return reply, nil
		}
		continuation, call.Encode, call.Request = next, encoder(next), after(texts, req)
	}
}

// Ready implements [provider.Readier].
func (p *Provider) Ready() error { return p.client.Ready() }

// Address implements [provider.Addressed].
func (p *Provider) Address() string { return p.client.Address() }

// Preview implements [provider.Previewer].
func (p *Provider) Preview(req *provider.Request) (string, []byte, error) {
	call, err := callOf(req)
	if err != nil {
		return "", nil, err
	}
	return p.client.Preview(call)
}

// callOf returns the call for the first segment.
func callOf(req *provider.Request) (wire.Call, error) {
	model := strings.TrimPrefix(req.Model, "models/")
	return wire.Call{
		Request: req, Path: "/models/" + model + ":generateContent", Encode: encoder(""),
		Stream: wire.Stream{Path: "/models/" + model + ":streamGenerateContent?alt=sse", Join: newJoiner},
	}, wire.CheckPathModel(model)
}
