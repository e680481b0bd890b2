package ollama

import (
	"context"
	"errors"
	"slices"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/wire"
)

// facts are what the server says of a model. The zero value knows nothing.
type facts struct {
	maxContext   int
	capabilities []jsonval.Value
}

func (p *Provider) facts(ctx context.Context, req *provider.Request) (facts, error) {
	question := jsonval.Builder{}.Text("model", req.Model).Value().AppendJSON(nil)
	shown, err := p.client.Look(ctx, "/api/show", question, req.HasFallback)
	if failed, ok := errors.AsType[*provider.Error](err); ok && failed.Fault == provider.Misconfigured {
		return facts{}, nil // a proxy may pass on nothing but chats, and a chat reports any other such fault
	}
	info := shown.Get("model_info")
	return facts{
		maxContext:   wire.Count(info.Get(wire.String(info.Get("general.architecture")) + ".context_length")),
		capabilities: shown.Get("capabilities").Items(),
	}, err
}

// checkImages refuses images for a model that cannot see. Ollama would drop
// them, and the model would answer all the same.
func (p *Provider) checkImages(ctx context.Context, req *provider.Request) error {
	p.mu.Lock()
	sighted := p.sighted[req.Model]
	p.mu.Unlock()
	if sighted || !wire.HasFiles(req.Messages) {
		return nil
	}
	known, err := p.facts(ctx, req)
	if err != nil || len(known.capabilities) == 0 {
		return err
	}
	if !slices.ContainsFunc(known.capabilities, func(v jsonval.Value) bool { return v.Text() == "vision" }) {
		return rejected("Ollama's model %s cannot take images; use a model that can", req.Model)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.sighted[req.Model] = true
	return nil
}
