package openai_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/codectest"
	"github.com/intentd/intentd/provider/internal/playback"
	"github.com/intentd/intentd/provider/openai"
	"github.com/intentd/intentd/provider/providertest"
	"github.com/intentd/intentd/provider/transport"
)

func service(model string, opts ...openai.Option) providertest.Service {
	return providertest.Service{
		New:     func(config transport.Config) provider.Provider { return openai.New(config, opts...) },
		Model:   model,
		Replies: codectest.Replies(),
	}
}

func TestConformance(t *testing.T) { providertest.Run(t, service("gpt-6-luna")) }
func TestReplies(t *testing.T)     { codectest.Readings(t, service("gpt-6-luna")) }
func TestStreams(t *testing.T)     { codectest.Streams(t, service("gpt-6-luna")) }
func FuzzReply(f *testing.F)       { codectest.Fuzz(f, service("gpt-6-luna")) }
func BenchmarkCall(b *testing.B)   { codectest.Benchmark(b, service("gpt-6-luna")) }

func TestRequests(t *testing.T) {
	keyed := transport.Config{APIKey: "KEY"}
	codectest.Requests(t, "openai", service("gpt-6-luna"), keyed,
		"text", "schema", "sampling", "effort", "no-effort", "image", "files", "history")
	codectest.Requests(t, "never-reasons", service("gpt-4.1"), keyed, "sampling", "effort")
	codectest.Requests(t, "always-reasons", service("gpt-6.2-astra"), keyed, "no-effort")
	codectest.Requests(t, "azure", service("orders"), transport.Config{BaseURL: "https://shop.openai.azure.com/", APIKey: "KEY"}, "schema")
	codectest.Requests(t, "openrouter", service("openai/gpt-6-luna", openai.WithFlavor(openai.OpenRouter)), keyed, "schema", "sampling")
	codectest.Requests(t, "compatible", service("qwen"), transport.Config{BaseURL: "http://127.0.0.1:9000/v1"}, "schema", "sampling", "history", "watched")
	codectest.Requests(t, "prefixed", service("us.openai.gpt-6-luna"), transport.Config{BaseURL: "http://127.0.0.1:9000/v1"}, "sampling")
	codectest.Requests(t, "mistral", service("mistral-small"), transport.Config{BaseURL: "https://api.mistral.ai/v1", APIKey: "KEY"}, "schema")
	for _, flavor := range []openai.Flavor{openai.VLLM, openai.LlamaCpp} {
		codectest.Requests(t, string(flavor), service("qwen", openai.WithFlavor(flavor)), transport.Config{}, "schema", "files")
	}
}

func TestBaseURL(t *testing.T) {
	const dated = "https://shop.openai.azure.com/openai/deployments/orders"
	for _, test := range []struct {
		base, url string
		dialect   provider.Dialect
	}{
		{"", "https://api.openai.com/v1/chat/completions", provider.OpenAI},
		{" https://API.openai.com/ ", "https://api.openai.com/v1/chat/completions", provider.OpenAI},
		{"https://eu.api.openai.com/v1", "https://eu.api.openai.com/v1/chat/completions", provider.OpenAI},
		{dated + "?api-version=2024-10-21", dated + "/chat/completions?api-version=2024-10-21", provider.OpenAI},
		{"https://api.openai.com.example.test/v1", "https://api.openai.com.example.test/v1/chat/completions", provider.Compatible},
		{"http://localhost:11434", "http://localhost:11434/v1/chat/completions", provider.Compatible},
		{"http://localhost:9000/v1/chat/completions", "http://localhost:9000/v1/chat/completions", provider.Compatible},
		{"http://sam:hunter2@localhost/v1?key=hunter3", "http://localhost/v1/chat/completions?key=REDACTED", provider.Compatible},
	} {
		p := openai.New(transport.Config{BaseURL: test.base})
		url, _, err := p.Preview(codectest.Request(t, "text", "m"))
		if err != nil || url != test.url || p.Dialect("m") != test.dialect {
			t.Errorf("%q: got %s in the dialect %q and the error %v, want %s in %q", test.base, url, p.Dialect("m"), err, test.url, test.dialect)
		}
	}
}

func TestAzureHasNoDefaultAddress(t *testing.T) {
	p := openai.New(transport.Config{APIKey: "KEY"}, openai.WithFlavor(openai.Azure))
	if url, _, err := p.Preview(codectest.Request(t, "text", "m")); err == nil || !strings.Contains(err.Error(), "base URL is missing") {
		t.Errorf("got %q and the error %v", url, err)
	}
}

func answered(t *testing.T, req *provider.Request, body string) (provider.Reply, error) {
	server := playback.New(playback.Response{Status: 200, Body: body})
	return openai.New(transport.Config{BaseURL: "http://service.test/v1", HTTPClient: server.Client()}).Complete(t.Context(), req)
}

func TestADoubtfulEndAtTheLimitIsACutOff(t *testing.T) {
	for reason, want := range map[string]provider.Stop{"stop": provider.Complete, "eos": provider.CutOff, "": provider.CutOff} {
		req := codectest.Request(t, "text", "m")
		req.MaxOutputTokens = 5
		reply, err := answered(t, req, `{"choices":[{"message":{"content":"[1]"},"finish_reason":"`+reason+`"}],"usage":{"completion_tokens":5}}`)
		if err != nil || reply.Stop != want {
			t.Errorf("%q: got %+v and the error %v, want %s", reason, reply, err, want)
		}
	}
}

func TestOnlyTheSharedPrefixIsWrittenToTheCache(t *testing.T) {
	long := strings.Repeat("House rules. ", 200)
	for name, test := range map[string]struct {
		model, system, example, input string
		stable                        int
		want                          []string
	}{
		"too short to be cached": {"gpt-6-luna", "Be brief.", "example", "input", 2, nil},
		"free writes":            {"gpt-5.5", long, "example", long, 2, nil},
		"a long input":           {"gpt-5.6-sol", "Be brief.", "example", long, 2, []string{"/prompt_cache_options"}},
		"a system that varies":   {"gpt-6-luna", long, "example", "input", -1, []string{"/prompt_cache_options"}},
		"a long system":          {"openai/gpt-6-luna", long, "example", long, 0, []string{"/prompt_cache_options", "/messages/0/content/0/prompt_cache_breakpoint"}},
		"long examples":          {"gpt-6-luna", "Be brief.", long, long, 2, []string{"/prompt_cache_options", "/messages/1/content/0/prompt_cache_breakpoint"}},
	} {
		for _, base := range []string{"", "http://gateway.test/v1"} {
			_, body, err := openai.New(transport.Config{BaseURL: base}).Preview(&provider.Request{
				Model: test.model, System: test.system, Stable: test.stable,
				Messages: []provider.Message{
					{Role: provider.User, Text: test.example}, {Role: provider.Assistant, Text: "its answer"}, {Role: provider.User, Text: test.input},
				},
			})
			sent, parseErr := jsonval.Parse(string(body))
			if err != nil || parseErr != nil {
				t.Fatal(err, parseErr)
			}
			missing := slices.ContainsFunc(test.want, func(place string) bool {
				mode, _ := sent.At(place + "/mode")
				return mode.Text() != "explicit"
			})
			if missing || strings.Count(string(body), "prompt_cache_") != len(test.want) {
				t.Errorf("%s at %q: want marks at %v in %s", name, base, test.want, strings.ReplaceAll(string(body), long, "LONG"))
			}
		}
	}
}

func TestAnOllamaInDisguiseCannotCutTheInput(t *testing.T) {
	for _, test := range []struct {
		bytes, tokens   int
		refused, warned bool
	}{
		{bytes: 100, tokens: 30},
		{bytes: 9000, tokens: 2222, warned: true},
		{bytes: 20_000, tokens: 4096, refused: true},
		{bytes: 150_000, tokens: 2051, refused: true},
	} {
		req := codectest.Request(t, "text", "m")
		req.Messages[0].Text = strings.Repeat("a", test.bytes)
		reply, err := answered(t, req, fmt.Sprintf(
			`{"system_fingerprint":"fp_ollama","choices":[{"message":{"content":"Yes."},"finish_reason":"stop"}],"usage":{"prompt_tokens":%d}}`, test.tokens))
		failed, _ := errors.AsType[*provider.Error](err)
		refused := failed != nil && strings.Contains(failed.Message, "`kind: ollama`") && failed.Usage.InputTokens == test.tokens
		if refused != test.refused || (len(reply.Warnings) > 0) != test.warned {
			t.Errorf("%+v: got %+v and the error %v", test, reply, err)
		}
	}
}
