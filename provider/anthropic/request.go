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
	cacheMark        = `"cache_control":{"type":"ephemeral"}`
)

func (p *Provider) encode(b *wire.Body, req *provider.Request) {
	b.Raw("{")
	if p.vertex {
		b.String(`"anthropic_version":`, version)
	} else {
		b.String(`"model":`, req.Model)
	}
	b.Int(`"max_tokens":`, cmp.Or(req.MaxOutputTokens, defaultMaxTokens))
	b.Stream(p.mayStream)

	cached := wire.WorthCaching(req)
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
			mark := ""
			if cached && first >= 0 && first+i+1 == req.Stable {
				mark = cacheMark
			}
			b.Parts(message, writePart, mark)
		}
		b.Raw("]}")
	}
	b.Raw("]")

	writeOutputConfig(b, req)
	b.LeaveOutSampling(req, "Anthropic's API refuses it")
	b.Raw("}")
}

func writePart(b *wire.Body, part wire.Part) {
	if part.File == nil {
		b.String(`{"type":"text","text":`, part.Text)
		return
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

func writeOutputConfig(b *wire.Body, req *provider.Request) {
	effort := b.Effort(req, req.Params.ReasoningEffort == "none" || req.Params.ReasoningEffort == "minimal")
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
