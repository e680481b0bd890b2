// Validated is the goopenai driver plus a JSON Schema validator compiled once.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	openai "github.com/sashabaranov/go-openai"

	"github.com/intentd/intentd/e2e/peers/bench"
)

func main() {
	e := bench.Setup("validated")
	if e.Base == "small" {
		run[bench.TicketInput, bench.Ticket](e)
	} else {
		run[bench.InvoiceInput, bench.Invoice](e)
	}
}

func run[I bench.Input, O bench.Output[O]](e *bench.Env) {
	in := bench.Decode[I](e.Input)
	config := openai.DefaultConfig("mock")
	config.BaseURL, config.HTTPClient = e.URL, e.HTTP
	client := openai.NewClientWithConfig(config)
	compact := json.RawMessage(bench.Must(json.Marshal(json.RawMessage(e.Schema))))
	format := &openai.ChatCompletionResponseFormat{
		Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
		JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "output", Strict: true, Schema: compact},
	}
	compiler := jsonschema.NewCompiler()
	bench.Must(0, compiler.AddResource("urn:output", bench.Decode[any](e.Schema)))
	schema := compiler.MustCompile("urn:output")
	e.Run(bench.Asserting(e, func(ctx context.Context) (zero O, _ error) {
		messages := []openai.ChatCompletionMessage{{Role: "system", Content: in.System()}, {Role: "user", Content: in.User()}}
		var findings []string
		for range bench.Attempts {
			resp, err := client.CreateChatCompletion(ctx, openai.ChatCompletionRequest{Model: e.Workload, Messages: messages, ResponseFormat: format})
			if err != nil {
				return zero, err
			}
			if len(resp.Choices) == 0 {
				return zero, errors.New("no choices")
			}
			text := resp.Choices[0].Message.Content
			doc, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
			if err != nil {
				return zero, err
			}
			if err := schema.Validate(doc); err != nil {
				return zero, err
			}
			var out O
			if err := json.Unmarshal([]byte(text), &out); err != nil {
				return zero, err
			}
			if findings = out.Check(); findings == nil {
				return out, nil
			}
			messages = append(messages,
				openai.ChatCompletionMessage{Role: "assistant", Content: text},
				openai.ChatCompletionMessage{Role: "user", Content: bench.Feedback(findings)})
		}
		return zero, bench.Rejected(findings)
	}))
}
