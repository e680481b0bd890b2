package ollama

import (
	"strconv"
	"strings"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/wire"
)

func encode(b *wire.Body, req *provider.Request, contextTokens int) {
	b.Raw("{")
	b.String(`"model":`, req.Model)
	b.Next(`"messages":[`)
	if req.System != "" {
		b.String(`{"role":"system","content":`, req.System)
		b.Raw("}")
	}
	for _, turn := range wire.Turns(req.Messages) {
		writeTurn(b, turn)
	}
	b.Raw("]")
	b.Stream(true)
	// Truncating drops input that does not fit, and shifting drops it to make room for the reply.
	b.Next(`"truncate":false,"shift":false`)

	if req.Schema != nil {
		b.Value(`"format":`, req.Schema)
	} else if b.WantsJSON {
		b.Next(`"format":"json"`)
	}
	switch effort := b.Effort(req, false); effort {
	case "":
	case "none":
		b.Next(`"think":false`)
	default:
		b.String(`"think":`, effort)
	}

	b.Next(`"options":{`)
	if contextTokens > 0 {
		b.Int(`"num_ctx":`, contextTokens)
	}
	if req.MaxOutputTokens > 0 {
		b.Int(`"num_predict":`, req.MaxOutputTokens)
	}
	b.Sampling(req, `"top_p":`)
	b.Raw("}}")
}

// writeTurn names several images in the text, which Ollama puts after them all.
func writeTurn(b *wire.Body, turn []provider.Message) {
	b.String(`{"role":`, string(turn[0].Role))
	var names []string
	if wire.HasFiles(turn) {
		b.Next(`"images":[`)
		for _, message := range turn {
			for _, file := range message.Files {
				b.String("", file.Base64)
				names = append(names, strconv.Quote(file.Name))
			}
		}
		b.Raw("]")
	}
	text := wire.JoinedText(turn)
	if len(names) > 1 {
		text = "The files, in order: " + strings.Join(names, ", ") + "\n\n" + text
	}
	b.String(`"content":`, text)
	b.Raw("}")
}
