package anthropic

import (
	"cmp"
	"strings"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/wire"
)

const (
	// defaultMaxTokens stands in for a limit that the API requires. It leaves
	// room for thinking, and is short enough to arrive without streaming.
	defaultMaxTokens = 16384
	// minCachedBytes is about 512 tokens. No model caches a shorter prefix,
	// and one that needs a longer ignores the mark at no charge.
	minCachedBytes = 2048
	cacheMark      = `"cache_control":{"type":"ephemeral"}`
)

func (p *Provider) encode(req *provider.Request) wire.Body {
	b := wire.NewBody(req)
	b.Raw("{")
	if p.vertex {
		b.String(`"anthropic_version":`, version)
	} else {
		b.String(`"model":`, req.Model)
	}
	b.Int(`"max_tokens":`, cmp.Or(req.MaxOutputTokens, defaultMaxTokens))

	cached := worthCaching(req)
	if strings.TrimSpace(req.System) != "" {
		b.String(`"system":[{"type":"text","text":`, req.System)
		if cached && req.Stable == 0 {
			b.Next(cacheMark)
		}
		b.Raw("}]")
	}
	b.Next(`"messages":[`)
	for first, turn := range wire.Turns(req.Messages) {
		b.String(`{"role":`, string(turn[0].Role))
		b.Next(`"content":[`)
		for i, message := range turn {
			writeMessage(&b, message, cached && first >= 0 && first+i+1 == req.Stable)
		}
		b.Raw("]}")
	}
	b.Raw("]")

	writeOutputConfig(&b, req)
	b.LeaveOutSampling(req, "Anthropic's API refuses it")
	b.Raw("}")
	return b
}

// worthCaching reports whether the part that every call shares is long enough
// to be cached. The rest is never marked: writing it would only cost extra.
func worthCaching(req *provider.Request) bool {
	if req.Stable < 0 {
		return false
	}
	size := len(req.System)
	for _, message := range req.Messages[:min(req.Stable, len(req.Messages))] {
		size += len(message.Text) + len(message.Files)*minCachedBytes
	}
	return size >= minCachedBytes
}

func writeMessage(b *wire.Body, message provider.Message, endsCache bool) {
	// Each block is left open until the next, so that the last can take the mark.
	closing := ""
	for part := range wire.Parts(message) {
		b.Raw(closing)
		closing = "}"
		if part.File == nil {
			b.String(`{"type":"text","text":`, part.Text)
			continue
		}
		kind := "image"
		if part.File.MediaType == wire.PDF {
			kind = "document"
		}
		b.String(`{"type":`, kind)
		b.String(`"source":{"type":"base64","media_type":`, part.File.MediaType)
		b.String(`"data":`, part.File.Base64)
		b.Raw("}")
	}
	if endsCache {
		b.Next(cacheMark)
	}
	b.Raw(closing)
}

func writeOutputConfig(b *wire.Body, req *provider.Request) {
	effort := req.Params.ReasoningEffort
	if effort == "none" || effort == "minimal" {
		b.LeaveOutEffort(req)
		effort = ""
	}
	if req.Schema == nil && effort == "" {
		return
	}
	b.Next(`"output_config":{`)
	if req.Schema != nil {
		b.Value(`"format":{"type":"json_schema","schema":`, req.Schema)
		b.Raw("}")
	}
	if effort != "" {
		b.String(`"effort":`, effort)
	}
	b.Raw("}")
}
