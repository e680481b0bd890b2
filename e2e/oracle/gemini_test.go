package oracle

import (
	"encoding/base64"
	"errors"
	"testing"

	"google.golang.org/genai"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/gemini"
)

const geminiModel = "gemini-3.5-flash-lite"

type geminiCall struct {
	contents []*genai.Content
	config   genai.GenerateContentConfig
}

func geminiClient(t *testing.T, l *loopback, backend genai.Backend) *genai.Client {
	// With a key and a client of its own, the SDK looks for no cloud credentials.
	client, err := genai.NewClient(t.Context(), &genai.ClientConfig{APIKey: key, Backend: backend, HTTPClient: l.client()})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func askGemini(t *testing.T, l *loopback, backend genai.Backend, c geminiCall) (*genai.GenerateContentResponse, error) {
	return geminiClient(t, l, backend).Models.GenerateContent(t.Context(), geminiModel, c.contents, &c.config)
}

// ourGemini uses the SDK's version. Our default is v1beta, which reaches more models.
func ourGemini(l *loopback) provider.Provider {
	return gemini.New(l.config(), gemini.WithVersion("v1"))
}

// asTheSDKSpellsIt allows for what Google ignores: our Accept header, and the
// role that the SDK gives the system text.
func asTheSDKSpellsIt(s *sent) {
	s.Header.Del("Accept")
	if system, ok := s.Body.(map[string]any)["systemInstruction"].(map[string]any); ok {
		system["role"] = "user"
	}
}

func TestGeminiRequests(t *testing.T) {
	type contents = []*genai.Content
	text := genai.NewPartFromText
	user := func(parts ...*genai.Part) *genai.Content { return genai.NewContentFromParts(parts, genai.RoleUser) }
	model := func(parts ...*genai.Part) *genai.Content { return genai.NewContentFromParts(parts, genai.RoleModel) }
	file := func(mediaType, encoded string) *genai.Part {
		data, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			t.Fatal(err)
		}
		return genai.NewPartFromBytes(data, mediaType)
	}
	pick := genai.Text("Pick a number.")

	for name, c := range map[string]geminiCall{
		"text": {contents: genai.Text(hello)},
		"schema": {contents{user(text("1 + 1")), model(text(worked)), user(text("6 x 7"))}, genai.GenerateContentConfig{
			SystemInstruction: &genai.Content{Parts: []*genai.Part{text("You do sums.")}},
			ResponseMIMEType:  "application/json", ResponseJsonSchema: schema(), MaxOutputTokens: 200,
		}},
		"sampling": {pick, genai.GenerateContentConfig{Temperature: new(float32(0)), TopP: new(float32(0.9))}},
		"effort":   {pick, genai.GenerateContentConfig{ThinkingConfig: &genai.ThinkingConfig{ThinkingLevel: genai.ThinkingLevelLow}}},
		"image":    {contents: contents{user(file("image/png", png), text("What is this?"))}},
		"files":    {contents: contents{user(text(`File "photo":`), file("image/png", png), text(`File "scan":`), file("application/pdf", pdf))}},
		"shared-files": {contents: contents{
			user(file("application/pdf", pdf)), model(text("A form.")),
			user(text(`File "front":`), file("image/jpeg", jpeg), text(`File "back":`), file("image/webp", webp), text("And these?")),
		}},
		"history": {contents: contents{
			user(text(opening)),
			model(text("Welcome."), text("How can I help?")),
			user(text("My order is late."), text("Which team should read this?")),
		}},
	} {
		for _, backend := range []genai.Backend{genai.BackendGeminiAPI, genai.BackendVertexAI} {
			t.Run(backend.String()+"/"+name, func(t *testing.T) {
				// The reply comes in two segments, so the second request is compared too.
				replies := []string{fixture("gemini", "segment"), fixture("gemini", "answer")}
				theirs, ours := serve(t, replies...), serve(t, replies...)
				if _, err := askGemini(t, theirs, backend, c); err != nil {
					t.Fatal(err)
				}
				p := ourGemini(ours)
				if backend == genai.BackendVertexAI {
					config := ours.config()
					config.BaseURL = "https://aiplatform.googleapis.com/v1beta1/publishers/google"
					p = gemini.New(config)
				}
				complete(t, p, call(t, name, geminiModel))
				wantSameRequests(t, theirs, ours, asTheSDKSpellsIt)
			})
		}
	}
}

func TestGeminiReplies(t *testing.T) { wantSameReadings(t, "gemini", ourGemini, readGemini) }

func readGemini(t *testing.T, l *loopback) reading {
	response, err := askGemini(t, l, genai.BackendGeminiAPI, geminiCall{contents: genai.Text(hello)})
	if failed, ok := errors.AsType[genai.APIError](err); ok {
		return reading{Failed: true, Status: failed.Code, Message: failed.Message}
	} else if err != nil {
		t.Fatal(err)
	}

	got := reading{Text: response.Text(), Model: response.ModelVersion}
	if usage := response.UsageMetadata; usage != nil {
		got.Usage = provider.Usage{
			InputTokens:     int(usage.PromptTokenCount),
			OutputTokens:    int(usage.TotalTokenCount - usage.PromptTokenCount),
			CachedTokens:    int(usage.CachedContentTokenCount),
			ReasoningTokens: int(usage.ThoughtsTokenCount),
		}
	}
	if feedback := response.PromptFeedback; feedback != nil {
		got.Stop, got.Message = provider.Refused, string(feedback.BlockReason)
		return got
	}
	if len(response.Candidates) == 0 {
		return reading{Failed: true, Usage: got.Usage}
	}
	switch response.Candidates[0].FinishReason {
	case genai.FinishReasonStop:
		got.Stop = provider.Complete
	case genai.FinishReasonMaxTokens:
		got.Stop = provider.CutOff
	case genai.FinishReasonSafety, genai.FinishReasonRecitation:
		got.Stop = provider.Refused
	default:
		got.Stop = provider.Interrupted
	}
	return got
}
