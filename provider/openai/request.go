package openai

import (
	"fmt"
	"slices"
	"strings"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/wire"
)

func (p *Provider) encode(req *provider.Request) (wire.Body, error) {
	if err := p.checkFiles(req); err != nil {
		return wire.Body{}, err
	}
	b := wire.NewBody(req)
	b.Raw("{")
	b.String(`"model":`, req.Model)
	p.writeMessages(&b, req)
	if req.Schema != nil {
		b.Value(`"response_format":{"type":"json_schema","json_schema":{"name":"answer","strict":true,"schema":`, req.Schema)
		b.Raw("}}")
		if p.traits.routes {
			b.Next(`"provider":{"require_parameters":true}`)
		}
	}
	switch {
	case req.MaxOutputTokens == 0:
	case p.traits.oldLimitName:
		b.Int(`"max_tokens":`, req.MaxOutputTokens)
	default:
		b.Int(`"max_completion_tokens":`, req.MaxOutputTokens)
	}
	writeParams(&b, req)
	b.Raw("}")
	return b, nil
}

func (p *Provider) checkFiles(req *provider.Request) error {
	for _, message := range req.Messages {
		for _, file := range message.Files {
			if p.traits.noPDF && file.MediaType == wire.PDF {
				return &provider.Error{Fault: provider.Rejected, Message: fmt.Sprintf(
					"the file `%s` is a PDF, which this server cannot take; send its pages as images or its text, or use another provider", file.Name)}
			}
		}
	}
	return nil
}

func (p *Provider) writeMessages(b *wire.Body, req *provider.Request) {
	b.Next(`"messages":[`)
	if req.System != "" {
		b.String(`{"role":"system","content":`, req.System)
		b.Raw("}")
	}
	if p.traits.official {
		for i := range req.Messages {
			writeTurn(b, req.Messages[i:i+1])
		}
	} else {
		for _, turn := range wire.Turns(req.Messages) {
			writeTurn(b, turn)
		}
	}
	b.Raw("]")
}

// writeTurn writes content as one string where it can, as not every server takes parts.
func writeTurn(b *wire.Body, turn []provider.Message) {
	b.String(`{"role":`, string(turn[0].Role))
	if slices.ContainsFunc(turn, func(m provider.Message) bool { return len(m.Files) > 0 }) {
		b.Next(`"content":[`)
		for _, message := range turn {
			for part := range wire.Parts(message) {
				writePart(b, part)
			}
		}
		b.Raw("]}")
		return
	}
	texts := make([]string, 0, 4)
	for _, message := range turn {
		texts = append(texts, message.Text)
	}
	b.String(`"content":`, strings.Join(texts, "\n\n"))
	b.Raw("}")
}

func writePart(b *wire.Body, part wire.Part) {
	file := part.File
	if file == nil {
		b.String(`{"type":"text","text":`, part.Text)
		b.Raw("}")
		return
	}
	dataURL := "data:" + file.MediaType + ";base64," + file.Base64
	if file.MediaType == wire.PDF {
		b.String(`{"type":"file","file":{"filename":`, file.Name+".pdf")
		b.String(`"file_data":`, dataURL)
	} else {
		b.String(`{"type":"image_url","image_url":{"url":`, dataURL)
	}
	b.Raw("}}")
}

// writeParams goes by the model's name on every flavor, since gateways pass
// OpenAI's refusals on.
func writeParams(b *wire.Body, req *provider.Request) {
	model := strings.TrimPrefix(req.Model, "openai/")
	effort := req.Params.ReasoningEffort
	switch {
	case effort == "":
	case refusesEffort(model, effort):
		b.LeaveOutEffort(req)
		effort = ""
	default:
		b.String(`"reasoning_effort":`, effort)
	}

	if reasons(model) && effort != "none" {
		b.LeaveOutSampling(req, "this model refuses it while it reasons")
		return
	}
	b.Float(`"temperature":`, req.Params.Temperature)
	b.Float(`"top_p":`, req.Params.TopP)
}

// reasons reports whether model is one of OpenAI's reasoning models.
func reasons(model string) bool {
	return wire.HasAnyPrefix(model, "gpt-5", "gpt-6", "o1", "o3", "o4")
}

func refusesEffort(model, effort string) bool {
	alwaysReasons := reasons(model) && strings.Contains(model, "-astra") || strings.HasPrefix(model, "gpt-6.1-sol")
	return wire.HasAnyPrefix(model, "gpt-3", "gpt-4") || effort == "none" && alwaysReasons
}
