package openai

import (
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/wire"
)

func (p *Provider) encode(b *wire.Body, req *provider.Request) {
	model := ownName(req.Model)
	b.Raw("{")
	b.String(`"model":`, req.Model)
	p.writeMessages(b, req, writeCacheOptions(b, req, model))
	if req.Schema != nil || b.WantsJSON {
		p.writeFormat(b, req)
	}
	if p.traits.oldLimitName {
		b.Limit(req.MaxOutputTokens, "max_tokens", "max_completion_tokens")
	} else {
		b.Limit(req.MaxOutputTokens, "max_completion_tokens", "max_tokens")
	}
	writeParams(b, req, model)
	if b.Stream(!p.traits.official); b.Streams && b.TakesStreamOptions() {
		b.Next(`"stream_options":{"include_usage":true}`)
	}
	b.Raw("}")
}

func (p *Provider) writeFormat(b *wire.Body, req *provider.Request) {
	if req.Schema == nil {
		b.Next(`"response_format":{"type":"json_object"}`)
	} else {
		b.Value(`"response_format":{"type":"json_schema","json_schema":{"name":"answer","strict":true,"schema":`, req.Schema)
		b.Raw("}}")
	}
	if p.traits.routes {
		b.Next(`"provider":{"require_parameters":true}`)
	}
}

// Where a cached prefix ends, if not with the message of some index.
const (
	atSystem = -1
	nowhere  = -2
)

// writeCacheOptions stops a model that charges for cache writes from writing
// the whole prompt, which no later call shares. It returns where the shared part ends.
func writeCacheOptions(b *wire.Body, req *provider.Request, model string) (cacheEnd int) {
	const minCachedTokens = 1024 // and no token is less than a byte
	if !chargesForCacheWrites(model) || wire.PromptBytes(req.System, req.Messages)+len(req.Schema) < minCachedTokens || !b.TakesCacheOptions() {
		return nowhere
	}
	b.Next(`"prompt_cache_options":{"mode":"explicit"}`)
	if !wire.WorthCaching(req) {
		return nowhere
	}
	cacheEnd = min(req.Stable, len(req.Messages)) - 1
	for cacheEnd >= 0 && req.Messages[cacheEnd].Role == provider.Assistant { // whose turns may not take the mark
		cacheEnd--
	}
	return cacheEnd
}

func (p *Provider) writeMessages(b *wire.Body, req *provider.Request, cacheEnd int) {
	b.Next(`"messages":[`)
	if req.System != "" {
		writeTurn(b, atSystem, []provider.Message{{Role: "system", Text: req.System}}, cacheEnd)
	}
	if p.traits.official {
		for i := range req.Messages {
			writeTurn(b, i, req.Messages[i:i+1], cacheEnd)
		}
	} else {
		for first, turn := range wire.Turns(req.Messages) {
			if first < 0 {
				writeTurn(b, first, turn, nowhere)
			} else {
				writeTurn(b, first, turn, cacheEnd)
			}
		}
	}
	b.Raw("]")
}

// writeTurn writes content as one string where it can, as not every server
// takes parts. The turn starts with the message of index first.
func writeTurn(b *wire.Body, first int, turn []provider.Message, cacheEnd int) {
	b.String(`{"role":`, string(turn[0].Role))
	if !wire.HasFiles(turn) && (cacheEnd < first || cacheEnd >= first+len(turn)) {
		b.String(`"content":`, wire.JoinedText(turn))
		b.Raw("}")
		return
	}
	b.Next(`"content":[`)
	for i, message := range turn {
		mark := ""
		if first+i == cacheEnd {
			mark = `"prompt_cache_breakpoint":{"mode":"explicit"}`
		}
		b.Parts(message, writePart, mark)
	}
	b.Raw("]}")
}

func writePart(b *wire.Body, part wire.Part) {
	file := part.File
	if file == nil {
		b.String(`{"type":"text","text":`, part.Text)
		return
	}
	dataURL := "data:" + file.MediaType + ";base64," + file.Base64
	if file.MediaType == wire.PDF {
		b.String(`{"type":"file","file":{"filename":`, file.Name+".pdf")
		b.String(`"file_data":`, dataURL)
	} else {
		b.String(`{"type":"image_url","image_url":{"url":`, dataURL)
	}
	b.Raw("}")
}

func writeParams(b *wire.Body, req *provider.Request, model string) {
	effort := b.Effort(req, refusesEffort(model, req.Params.ReasoningEffort))
	if effort != "" {
		b.String(`"reasoning_effort":`, effort)
	}
	if reasons(model) && effort != "none" {
		b.LeaveOutSampling(req, "this model refuses it while it reasons")
	} else {
		b.Sampling(req, `"top_p":`)
	}
}
