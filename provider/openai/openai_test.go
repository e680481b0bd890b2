package openai_test

import (
	"strings"
	"testing"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/codectest"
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
	codectest.Requests(t, "compatible", service("qwen"), transport.Config{BaseURL: "http://127.0.0.1:9000/v1"}, "schema", "sampling", "history")
	for _, flavor := range []openai.Flavor{openai.Ollama, openai.VLLM, openai.LlamaCpp} {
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
