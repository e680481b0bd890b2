package oracle

import (
	"errors"
	"strings"
	"testing"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/anthropic"
)

func anthropicClient(l *loopback) *sdk.Client {
	client := sdk.NewClient(option.WithoutEnvironmentDefaults(), option.WithEnvironmentProduction(),
		option.WithHTTPClient(l.client()), option.WithAPIKey(key))
	return &client
}

func askAnthropic(t *testing.T, l *loopback, params sdk.MessageNewParams) (*sdk.Message, error) {
	params.Model = sdk.ModelClaudeHaiku5_5
	if params.MaxTokens == 0 {
		params.MaxTokens = 16384
	}
	return anthropicClient(l).Messages.New(t.Context(), params)
}

func ourAnthropic(l *loopback) provider.Provider { return anthropic.New(l.config()) }

// keyAsBearer allows for our use of x-api-key, which Anthropic documents and
// Foundry needs, where the SDK sends a bearer token.
func keyAsBearer(s *sent) {
	s.Header.Set("Authorization", "Bearer "+s.Header.Get("X-Api-Key"))
	s.Header.Del("X-Api-Key")
}

func TestAnthropicRequests(t *testing.T) {
	type messages = []sdk.MessageParam
	user, assistant, text := sdk.NewUserMessage, sdk.NewAssistantMessage, sdk.NewTextBlock
	image, document := sdk.NewImageBlockBase64("image/png", png), sdk.NewDocumentBlock(sdk.Base64PDFSourceParam{Data: pdf})
	lastShared := text("A form.")
	lastShared.OfText.CacheControl = sdk.NewCacheControlEphemeralParam()

	for name, params := range map[string]sdk.MessageNewParams{
		"text": {Messages: messages{user(text(hello))}},
		"schema": {
			System:       []sdk.TextBlockParam{{Text: "You do sums."}},
			Messages:     messages{user(text("1 + 1")), assistant(text(worked)), user(text("6 x 7"))},
			MaxTokens:    200,
			OutputConfig: sdk.OutputConfigParam{Format: sdk.JSONOutputFormatParam{Schema: schema()}},
		},
		"sampling": {Messages: messages{user(text("Pick a number."))}}, // the SDK has no field for it
		"effort":   {Messages: messages{user(text("Pick a number."))}, OutputConfig: sdk.OutputConfigParam{Effort: sdk.OutputConfigEffortLow}},
		"image":    {Messages: messages{user(image, text("What is this?"))}},
		"files":    {Messages: messages{user(text(`File "photo":`), image, text(`File "scan":`), document)}},
		"shared-files": {Messages: messages{
			user(document), assistant(lastShared),
			user(text(`File "front":`), sdk.NewImageBlockBase64("image/jpeg", jpeg), text(`File "back":`), sdk.NewImageBlockBase64("image/webp", webp), text("And these?")),
		}},
		"history": {Messages: messages{
			user(text(opening)),
			assistant(text("Welcome."), text("How can I help?")),
			user(text("My order is late."), text("Which team should read this?")),
		}},
	} {
		t.Run(name, func(t *testing.T) { compareAnthropic(t, params, call(t, name, "claude-haiku-5-5")) })
	}

	t.Run("cached", func(t *testing.T) {
		req := call(t, "text", "claude-haiku-5-5")
		req.System = strings.Repeat("House rules. ", 200)
		compareAnthropic(t, sdk.MessageNewParams{
			System:   []sdk.TextBlockParam{{Text: req.System, CacheControl: sdk.NewCacheControlEphemeralParam()}},
			Messages: messages{user(text(hello))},
		}, req)
	})
}

func compareAnthropic(t *testing.T, params sdk.MessageNewParams, req *provider.Request) {
	theirs, ours := serve(t, fixture("anthropic", "answer")), serve(t, fixture("anthropic", "answer"))
	if _, err := askAnthropic(t, theirs, params); err != nil {
		t.Fatal(err)
	}
	complete(t, ourAnthropic(ours), req)
	wantSameRequests(t, theirs, ours, keyAsBearer)
}

func TestAnthropicReplies(t *testing.T) {
	wantSameReadings(t, "anthropic", ourAnthropic, readAnthropic)
}

func readAnthropic(t *testing.T, l *loopback) reading {
	message, err := askAnthropic(t, l, sdk.MessageNewParams{Messages: []sdk.MessageParam{sdk.NewUserMessage(sdk.NewTextBlock(hello))}})
	if failed, ok := errors.AsType[*sdk.Error](err); ok {
		var body sdk.ErrorResponse
		if err := body.UnmarshalJSON([]byte(failed.RawJSON())); err != nil {
			t.Fatal(err)
		}
		return reading{Failed: true, Status: failed.StatusCode, Message: body.Error.Message}
	} else if err != nil {
		t.Fatal(err)
	}
	if !message.JSON.Content.Valid() {
		return reading{Failed: true}
	}

	usage := message.Usage
	got := reading{Model: message.Model, Message: message.StopDetails.Explanation, Usage: provider.Usage{
		InputTokens:      int(usage.InputTokens + usage.CacheReadInputTokens + usage.CacheCreationInputTokens),
		OutputTokens:     int(usage.OutputTokens),
		CachedTokens:     int(usage.CacheReadInputTokens),
		CacheWriteTokens: int(usage.CacheCreationInputTokens),
		ReasoningTokens:  int(usage.OutputTokensDetails.ThinkingTokens),
	}}
	for _, block := range message.Content {
		if text, ok := block.AsAny().(sdk.TextBlock); ok {
			got.Text += text.Text
		}
	}
	switch message.StopReason {
	case sdk.StopReasonEndTurn, sdk.StopReasonStopSequence:
		got.Stop = provider.Complete
	case sdk.StopReasonMaxTokens, sdk.StopReasonModelContextWindowExceeded:
		got.Stop = provider.CutOff
	case sdk.StopReasonRefusal:
		got.Stop = provider.Refused
	case sdk.StopReasonSchemaEnforcementFailed:
		got.Stop = provider.BrokeSchema
	default:
		got.Stop = provider.Interrupted
	}
	return got
}
