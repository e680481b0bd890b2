package gemini

import (
	"strings"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/wire"
)

func encode(req *provider.Request, continuation string) wire.Body {
	b := wire.NewBody(req)
	b.Raw("{")
	if req.System != "" {
		b.String(`"systemInstruction":{"parts":[{"text":`, req.System)
		b.Raw("}]}")
	}
	b.Next(`"contents":[`)
	for _, turn := range wire.Turns(req.Messages) {
		writeTurn(&b, turn)
	}
	b.Raw("]")
	writeGenerationConfig(&b, req)
	if continuation != "" {
		b.String(`"continuationToken":`, continuation)
	}
	b.Raw("}")
	return b
}

func writeTurn(b *wire.Body, turn []provider.Message) {
	role := "user"
	if turn[0].Role == provider.Assistant {
		role = "model"
	}
	b.String(`{"role":`, role)
	b.Next(`"parts":[`)
	for _, message := range turn {
		for part := range wire.Parts(message) {
			if part.File == nil {
				b.String(`{"text":`, part.Text)
				b.Raw("}")
				continue
			}
			b.String(`{"inlineData":{"mimeType":`, part.File.MediaType)
			b.String(`"data":`, part.File.Base64)
			b.Raw("}}")
		}
	}
	b.Raw("]}")
}

func writeGenerationConfig(b *wire.Body, req *provider.Request) {
	b.Next(`"generationConfig":{`)
	if req.Schema != nil {
		b.Value(`"responseMimeType":"application/json","responseJsonSchema":`, req.Schema)
	}
	if req.MaxOutputTokens > 0 {
		b.Int(`"maxOutputTokens":`, req.MaxOutputTokens)
	}
	b.Float(`"temperature":`, req.Params.Temperature)
	b.Float(`"topP":`, req.Params.TopP)
	switch effort := req.Params.ReasoningEffort; {
	case effort == "":
	case refusesEffort(strings.TrimPrefix(req.Model, "models/"), effort):
		b.LeaveOutEffort(req)
	default:
		b.String(`"thinkingConfig":{"thinkingLevel":`, strings.ToUpper(effort))
		b.Raw("}")
	}
	b.Raw("}")
}

func refusesEffort(model, effort string) bool {
	return effort == "none" || effort == "max" ||
		effort == "minimal" && wire.HasAnyPrefix(model, "gemini-4", "gemini-3.8-flash")
}
