package oracle

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/openai"
)

func openAIService(l *loopback) *sdk.ChatCompletionService {
	// A service made on its own reads nothing from the environment.
	service := sdk.NewChatCompletionService(option.WithEnvironmentProduction(), option.WithHTTPClient(l.client()),
		option.WithAPIKey(key), option.WithOrganization("org-1234"), option.WithProject("proj_5678"))
	return &service
}

func askOpenAI(t *testing.T, l *loopback, params sdk.ChatCompletionNewParams) (*sdk.ChatCompletion, error) {
	params.Model = "gpt-6-luna"
	return openAIService(l).New(t.Context(), params)
}

func ourOpenAI(l *loopback) provider.Provider {
	config := l.config()
	config.Header = http.Header{"OpenAI-Organization": {"org-1234"}, "OpenAI-Project": {"proj_5678"}}
	return openai.New(config)
}

func TestOpenAIRequests(t *testing.T) {
	type messages = []sdk.ChatCompletionMessageParamUnion
	type parts = []sdk.ChatCompletionContentPartUnionParam
	picture := func(mediaType, data string) sdk.ChatCompletionContentPartUnionParam {
		return sdk.ImageContentPart(sdk.ChatCompletionContentPartImageImageURLParam{URL: "data:" + mediaType + ";base64," + data})
	}
	file := func(name string) sdk.ChatCompletionContentPartUnionParam {
		return sdk.FileContentPart(sdk.ChatCompletionContentPartFileFileParam{Filename: sdk.String(name), FileData: sdk.String("data:application/pdf;base64," + pdf)})
	}
	text, image, document, lastShared := sdk.TextContentPart, picture("image/png", png), file("scan.pdf"), file("form.pdf")
	lastShared.OfFile.PromptCacheBreakpoint = sdk.NewChatCompletionContentPartFilePromptCacheBreakpointParam()
	explicit := sdk.ChatCompletionNewParamsPromptCacheOptions{Mode: "explicit"}
	pick := messages{sdk.UserMessage("Pick a number.")}

	for name, params := range map[string]sdk.ChatCompletionNewParams{
		"text": {Messages: messages{sdk.UserMessage(hello)}},
		"schema": {
			Messages:            messages{sdk.SystemMessage("You do sums."), sdk.UserMessage("1 + 1"), sdk.AssistantMessage(worked), sdk.UserMessage("6 x 7")},
			MaxCompletionTokens: sdk.Int(200),
			ResponseFormat: sdk.ChatCompletionNewParamsResponseFormatUnion{OfJSONSchema: &sdk.ResponseFormatJSONSchemaParam{
				JSONSchema: sdk.ResponseFormatJSONSchemaJSONSchemaParam{Name: "answer", Strict: sdk.Bool(true), Schema: schema()},
			}},
		},
		"effort":    {Messages: pick, ReasoningEffort: sdk.ReasoningEffortLow},
		"no-effort": {Messages: pick, ReasoningEffort: sdk.ReasoningEffortNone, Temperature: sdk.Float(0.2)},
		"image":     {Messages: messages{sdk.UserMessage(parts{image, text("What is this?")})}, PromptCacheOptions: explicit},
		"files":     {Messages: messages{sdk.UserMessage(parts{text(`File "photo":`), image, text(`File "scan":`), document})}, PromptCacheOptions: explicit},
		"shared-files": {PromptCacheOptions: explicit, Messages: messages{
			sdk.UserMessage(parts{lastShared}), sdk.AssistantMessage("A form."),
			sdk.UserMessage(parts{text(`File "front":`), picture("image/jpeg", jpeg), text(`File "back":`), picture("image/webp", webp), text("And these?")}),
		}},
		"history": {Messages: messages{
			sdk.AssistantMessage("Welcome."), sdk.AssistantMessage("How can I help?"),
			sdk.UserMessage("My order is late."), sdk.UserMessage("Which team should read this?"),
		}},
	} {
		t.Run(name, func(t *testing.T) {
			theirs, ours := serve(t, fixture("openai", "answer")), serve(t, fixture("openai", "answer"))
			if _, err := askOpenAI(t, theirs, params); err != nil {
				t.Fatal(err)
			}
			complete(t, ourOpenAI(ours), call(t, name, "gpt-6-luna"))
			wantSameRequests(t, theirs, ours)
		})
	}
}

func TestOpenAIReplies(t *testing.T) {
	wantSameReadings(t, "openai", ourOpenAI, readOpenAI, "azure-filter", "openrouter-moderation")
}

func readOpenAI(t *testing.T, l *loopback) reading {
	completion, err := askOpenAI(t, l, sdk.ChatCompletionNewParams{Messages: []sdk.ChatCompletionMessageParamUnion{sdk.UserMessage(hello)}})
	if failed, ok := errors.AsType[*sdk.Error](err); ok {
		return reading{Failed: true, Status: failed.StatusCode, Message: failed.Message}
	} else if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		t.Skip("the SDK cannot read an error that is a string, as Ollama's own are")
	} else if err != nil {
		t.Fatal(err)
	}
	usage := provider.Usage{
		InputTokens:      int(completion.Usage.PromptTokens),
		OutputTokens:     int(completion.Usage.CompletionTokens),
		CachedTokens:     int(completion.Usage.PromptTokensDetails.CachedTokens),
		CacheWriteTokens: int(completion.Usage.PromptTokensDetails.CacheWriteTokens),
		ReasoningTokens:  int(completion.Usage.CompletionTokensDetails.ReasoningTokens),
	}
	if len(completion.Choices) == 0 || completion.Choices[0].JSON.ExtraFields["error"].Raw() != "" {
		return reading{Failed: true, Usage: usage}
	}

	choice := completion.Choices[0]
	got := reading{Text: choice.Message.Content, Message: choice.Message.Refusal, Model: completion.Model, Usage: usage}
	if raw := choice.Message.JSON.Content.Raw(); strings.HasPrefix(raw, "[") {
		got.Text = textOfParts(t, raw)
	}
	switch reason := choice.FinishReason; {
	case choice.Message.Refusal != "" || reason == "content_filter":
		got.Stop = provider.Refused
	case reason == "stop":
		got.Stop = provider.Complete
	case reason == "length":
		got.Stop = provider.CutOff
	default:
		got.Stop = provider.Interrupted
	}
	return got
}

// textOfParts reads content as other servers send it, which the SDK leaves raw.
func textOfParts(t *testing.T, raw string) string {
	var parts []sdk.ChatCompletionContentPartText
	if err := json.Unmarshal([]byte(raw), &parts); err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(part.Text)
	}
	return text.String()
}
