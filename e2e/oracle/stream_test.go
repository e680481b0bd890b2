package oracle

import (
	"os"
	"path/filepath"
	"testing"

	claude "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/openai/openai-go/v3"
	"google.golang.org/genai"

	"github.com/intentd/intentd/provider"
)

type pieces struct{ text string }

func (p *pieces) Append(text string) { p.text += text }
func (p *pieces) Restart()           { p.text = "" }

// streaming serves one of the maker's fixture streams.
func streaming(t *testing.T, maker, name string) *loopback {
	path := filepath.Join(t.TempDir(), "stream.http")
	response := append([]byte("HTTP/1.1 200 OK\nContent-Type: text/event-stream\n\n"), read(t, "../../provider/"+maker+"/testdata/streams/"+name+".txt")...)
	if err := os.WriteFile(path, response, 0o600); err != nil {
		t.Fatal(err)
	}
	return serve(t, path)
}

// wantSameStream compares the request for a stream, and the text and tokens that are read from it.
func wantSameStream(t *testing.T, theirs, ours *loopback, p provider.Provider, model, text string, outputTokens int, allow ...func(*sent)) {
	req, seen := call(t, "text", model), new(pieces)
	req.Watcher = seen
	reply, err := p.Complete(t.Context(), req)
	if err != nil || text == "" || seen.text != text || reply.Text != text || reply.Usage.OutputTokens != outputTokens {
		t.Errorf("got %+v and the error %v after %q; the SDK read %q and %d tokens", reply, err, seen.text, text, outputTokens)
	}
	wantSameRequests(t, theirs, ours, allow...)
}

func TestOpenAIStream(t *testing.T) {
	theirs, ours := streaming(t, "openai", "answer"), streaming(t, "openai", "answer")
	stream := openAIService(theirs).NewStreaming(t.Context(), openai.ChatCompletionNewParams{
		Model: "gpt-6-luna", Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(hello)},
		StreamOptions: openai.ChatCompletionStreamOptionsParam{IncludeUsage: openai.Bool(true)},
	})
	var whole openai.ChatCompletionAccumulator
	for stream.Next() {
		whole.AddChunk(stream.Current())
	}
	if err := stream.Err(); err != nil {
		t.Fatal(err)
	}
	wantSameStream(t, theirs, ours, ourOpenAI(ours), "gpt-6-luna", whole.Choices[0].Message.Content, int(whole.Usage.CompletionTokens))
}

func TestAnthropicStream(t *testing.T) {
	theirs, ours := streaming(t, "anthropic", "thinking"), streaming(t, "anthropic", "thinking")
	stream := anthropicClient(theirs).Messages.NewStreaming(t.Context(), claude.MessageNewParams{
		Model: claude.ModelClaudeHaiku5_5, MaxTokens: 16384, Messages: []claude.MessageParam{claude.NewUserMessage(claude.NewTextBlock(hello))},
	})
	var whole claude.Message
	for stream.Next() {
		if err := whole.Accumulate(stream.Current()); err != nil {
			t.Fatal(err)
		}
	}
	if err := stream.Err(); err != nil {
		t.Fatal(err)
	}
	var text string
	for _, block := range whole.Content {
		text += block.Text
	}
	wantSameStream(t, theirs, ours, ourAnthropic(ours), "claude-haiku-5-5", text, int(whole.Usage.OutputTokens), keyAsBearer)
}

func TestGeminiStream(t *testing.T) {
	theirs, ours := streaming(t, "gemini", "thinking"), streaming(t, "gemini", "thinking")
	var text string
	var tokens int32
	for response, err := range geminiClient(t, theirs, genai.BackendGeminiAPI).Models.GenerateContentStream(t.Context(), geminiModel, genai.Text(hello), &genai.GenerateContentConfig{}) {
		if err != nil {
			t.Fatal(err)
		}
		text, tokens = text+response.Text(), response.UsageMetadata.CandidatesTokenCount+response.UsageMetadata.ThoughtsTokenCount
	}
	wantSameStream(t, theirs, ours, ourGemini(ours), geminiModel, text, int(tokens), asTheSDKSpellsIt)
}
