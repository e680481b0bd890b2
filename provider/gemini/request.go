package gemini

import (
	"strings"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/wire"
)

func encoder(continuation string) func(*wire.Body, *provider.Request) {
	return func(b *wire.Body, req *provider.Request) { encode(b, req, continuation) }
}

func encode(b *wire.Body, req *provider.Request, continuation string) {
	b.Raw("{")
	if req.System != "" {
		b.String(`"systemInstruction":{"parts":[{"text":`, req.System)
		b.Raw("}]}")
	}
	b.Next(`"contents":[`)
	for _, turn := range wire.Turns(req.Messages) {
		writeTurn(b, turn)
	}
	b.Raw("]")
	writeGenerationConfig(b, req)
	if continuation != "" {
		b.String(`"continuationToken":`, continuation)
	}
	b.Raw("}")
}

func writeTurn(b *wire.Body, turn []provider.Message) {
	role := "user"
	if turn[0].Role == provider.Assistant {
		role = "model"
	}
	b.String(`{"role":`, role)
	b.Next(`"parts":[`)
	for _, message := range turn {
		b.Parts(message, writePart, "")
	}
	b.Raw("]}")
}

func writePart(b *wire.Body, part wire.Part) {
	if part.File == nil {
		b.String(`{"text":`, part.Text)
		return
	}
	b.String(`{"inlineData":{"mimeType":`, part.File.MediaType)
	b.String(`"data":`, part.File.Base64)
	b.Raw("}")
}

func writeGenerationConfig(b *wire.Body, req *provider.Request) {
	b.Next(`"generationConfig":{`)
	if req.Schema != nil {
		b.Value(`"responseMimeType":"application/json","responseJsonSchema":`, req.Schema)
	} else if b.WantsJSON {
		b.Next(`"responseMimeType":"application/json"`)
	}
	if req.MaxOutputTokens > 0 {
		b.Int(`"maxOutputTokens":`, req.MaxOutputTokens)
	}
	effort := b.Effort(req, refusesEffort(strings.TrimPrefix(req.Model, "models/"), req.Params.ReasoningEffort))
	b.Sampling(req, `"topP":`)
	if effort != "" {
		b.String(`"thinkingConfig":{"thinkingLevel":`, strings.ToUpper(effort))
		b.Raw("}")
	}
	b.Raw("}")
}

func refusesEffort(model, effort string) bool {
	return effort == "none" || effort == "max" ||
		effort == "minimal" && wire.HasAnyPrefix(model, "gemini-4", "gemini-3.8-flash")
}
