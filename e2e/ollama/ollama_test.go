// Package ollama tests against a real Ollama, whose address is in
// INTENTD_OLLAMA_URL. It must have the server's default context of 4,096 tokens,
// and a model named noise that reads text only, makes a token of each byte and
// takes 32,768 of them.
package ollama

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/intentd/intentd/e2e/internal/watched"
	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/ollama"
	"github.com/intentd/intentd/provider/openai"
	"github.com/intentd/intentd/provider/transport"
)

func address(t *testing.T) string {
	t.Helper()
	url := os.Getenv("INTENTD_OLLAMA_URL")
	if url == "" {
		t.Skip("INTENTD_OLLAMA_URL is not set")
	}
	return url
}

// open returns a function that labels a text of that many tokens.
func open(t *testing.T, model string) func(tokens int) engine.Result[json.RawMessage] {
	t.Setenv("OLLAMA_HOST", address(t)+"/v1")
	t.Setenv("OPENAI_BASE_URL", address(t)+"/v1")
	t.Setenv("OLLAMA_API_KEY", "")
	t.Setenv("OPENAI_API_KEY", "")
	catalog, err := loader.OpenFS(os.DirFS("testdata"), loader.WithModels(model))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { catalog.Close() })
	return func(tokens int) engine.Result[json.RawMessage] {
		return catalog.Run(t.Context(), "label", map[string]any{"text": strings.Repeat("a", tokens)})
	}
}

// loadedContext returns the size of the context that the model is loaded with.
func loadedContext(t *testing.T) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address(t)+"/api/ps", nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var running struct {
		Models []struct {
			ContextLength int `json:"context_length"`
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&running); err != nil || len(running.Models) != 1 {
		t.Fatalf("running: %+v, %v", running, err)
	}
	return running.Models[0].ContextLength
}

func TestAnInputIsReadWholeOrNotAtAll(t *testing.T) {
	label := open(t, "ollama/noise")
	for _, step := range []struct{ tokens, context int }{{10, 4096}, {5000, 8192}, {10, 8192}} {
		r := label(step.tokens)
		if !r.Success || r.Attempts[0].Usage.InputTokens < step.tokens || loadedContext(t) != step.context {
			t.Fatalf("%d tokens: %q, with %+v in a context of %d", step.tokens, r.FailureSummary, r.Usage, loadedContext(t))
		}
		if !strings.Contains(fmt.Sprint(r.Warnings), "`reasoning_effort: low` was not sent") {
			t.Errorf("the model cannot think, but the warnings are %q", r.Warnings)
		}
	}
	if r := label(36_000); r.Success || !strings.Contains(r.FailureSummary, "too long for the context of 32768 tokens") {
		t.Errorf("more than the model takes: %q, with %+v", r.FailureSummary, r.Usage)
	}
}

func TestTheOpenAIEndpointCannotCutUnnoticed(t *testing.T) {
	if r := open(t, "openai/noise")(36_000); r.Success || !strings.Contains(r.FailureSummary, "`kind: ollama`") {
		t.Errorf("got %q, with %+v", r.FailureSummary, r.Usage)
	}
}

func asking(tokens int) *provider.Request {
	return &provider.Request{Model: "noise", Messages: []provider.Message{{Role: provider.User, Text: strings.Repeat("a", tokens)}}}
}

func TestALongReplyNeverPushesTheInputOut(t *testing.T) {
	req := asking(4000)
	req.Schema = json.RawMessage(`{"const":"` + strings.Repeat("ab", 50) + `"}`)
	config := transport.Config{BaseURL: address(t)}

	reply, err := ollama.New(config, ollama.WithContextTokens(4096)).Complete(t.Context(), req)
	if err != nil || reply.Stop != provider.CutOff || !strings.Contains(fmt.Sprint(reply.Warnings), "`context_tokens`") {
		t.Errorf("in a fixed context: got %+v and the error %v", reply, err)
	}
	reply, err = ollama.New(config).Complete(t.Context(), req)
	if err != nil || reply.Stop != provider.Complete || !strings.Contains(reply.Text, strings.Repeat("ab", 50)) {
		t.Errorf("in one that grows: got %+v and the error %v", reply, err)
	}
}

func TestErrorsSayWhatToDo(t *testing.T) {
	image, unknown := asking(10), asking(10)
	image.Messages[0].Files = []provider.File{{Name: "photo", MediaType: "image/png", Base64: "iVBORw0KGgo="}}
	unknown.Model = "absent"
	p := ollama.New(transport.Config{BaseURL: address(t)}, ollama.WithContextTokens(4096))
	for words, req := range map[string]*provider.Request{
		"raise or remove `context_tokens`": asking(5000), "cannot take images": image, "check the model name": unknown,
	} {
		if reply, err := p.Complete(t.Context(), req); !strings.Contains(fmt.Sprint(err), words) {
			t.Errorf("got %+v and the error %v, want %q", reply, err, words)
		}
	}
}

func TestStreams(t *testing.T) {
	t.Run("ollama", func(t *testing.T) { watched.Check(t, ollama.New(transport.Config{BaseURL: address(t)})) })
	t.Run("openai", func(t *testing.T) { watched.Check(t, openai.New(transport.Config{BaseURL: address(t) + "/v1"})) })
}
