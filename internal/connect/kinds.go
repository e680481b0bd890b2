package connect

import (
	"cmp"
	"net"
	"net/url"
	"strings"

	"github.com/intentd/intentd/provider/anthropic"
	"github.com/intentd/intentd/provider/gemini"
	"github.com/intentd/intentd/provider/ollama"
	"github.com/intentd/intentd/provider/openai"
	"github.com/intentd/intentd/provider/transport"
	"github.com/intentd/intentd/spec"
)

// kind is a service and its usual environment variables.
type kind struct {
	name         string
	urlVariable  string
	needsURL     bool
	keyVariables []string // the first that is set wins
	build        builder
}

type builder func(config transport.Config, settings spec.Provider, getenv func(string) string) service

func kinds() []kind {
	return []kind{
		{name: "openai", urlVariable: "OPENAI_BASE_URL", keyVariables: []string{"OPENAI_API_KEY"}, build: buildOpenAI},
		{name: "azure", urlVariable: "AZURE_OPENAI_ENDPOINT", needsURL: true, keyVariables: []string{"AZURE_OPENAI_API_KEY"}, build: flavored(openai.Azure)},
		{name: "openrouter", urlVariable: "OPENROUTER_BASE_URL", keyVariables: []string{"OPENROUTER_API_KEY"}, build: flavored(openai.OpenRouter)},
		{name: "ollama", urlVariable: "OLLAMA_HOST", keyVariables: []string{"OLLAMA_API_KEY"}, build: buildOllama},
		{name: "vllm", urlVariable: "VLLM_BASE_URL", keyVariables: []string{"VLLM_API_KEY"}, build: flavored(openai.VLLM)},
		{name: "llama.cpp", urlVariable: "LLAMA_BASE_URL", keyVariables: []string{"LLAMA_API_KEY"}, build: flavored(openai.LlamaCpp)},
		{name: "anthropic", urlVariable: "ANTHROPIC_BASE_URL", keyVariables: []string{"ANTHROPIC_API_KEY"}, build: buildAnthropic},
		{name: "gemini", urlVariable: "GOOGLE_GEMINI_BASE_URL", keyVariables: []string{"GOOGLE_API_KEY", "GEMINI_API_KEY"}, build: buildGemini},
	}
}

func (k kind) usualKey(config *transport.Config, getenv func(string) string) {
	for _, name := range k.keyVariables {
		if key := getenv(name); key != "" {
			config.APIKey, config.KeySource = key, variable(name)
			return
		}
	}
}

func flavored(flavor openai.Flavor) builder {
	return func(config transport.Config, _ spec.Provider, _ func(string) string) service {
		return openai.New(config, openai.WithFlavor(flavor))
	}
}

func buildOpenAI(config transport.Config, settings spec.Provider, getenv func(string) string) service {
	// Ollama's OpenAI-style endpoint cuts long inputs, so it is never used knowingly.
	if base, err := url.Parse(strings.TrimSpace(config.BaseURL)); err == nil && (base.Port() == ollamaPort || base.Hostname() == "ollama.com") {
		return ollama.New(config)
	}
	for header, name := range map[string]string{"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"} {
		// These go with the usual key; another may be of another account.
		if id := getenv(name); id != "" && config.Header.Get(header) == "" && cmp.Or(settings.APIKeyEnv, "OPENAI_API_KEY") == "OPENAI_API_KEY" {
			config.Header.Set(header, id)
		}
	}
	return openai.New(config)
}

func buildOllama(config transport.Config, settings spec.Provider, _ func(string) string) service {
	if settings.BaseURL == "" && config.BaseURL != "" {
		config.BaseURL = ollamaURL(config.BaseURL)
	}
	return ollama.New(config, ollama.WithContextTokens(settings.ContextTokens))
}

const ollamaPort = "11434"

// ollamaURL reads OLLAMA_HOST, which may leave out the scheme, host or port,
// and which is often the address that the server listens on.
func ollamaURL(host string) string {
	if host = strings.TrimSpace(host); strings.Contains(host, "://") {
		return host
	}
	address, err := url.Parse("http://" + host)
	if err != nil {
		return host // the provider's calls report it
	}
	name := address.Hostname()
	if name == "" || net.ParseIP(name).IsUnspecified() {
		name = "127.0.0.1"
	}
	address.Host = net.JoinHostPort(name, cmp.Or(address.Port(), ollamaPort))
	return address.String()
}

func buildAnthropic(config transport.Config, settings spec.Provider, getenv func(string) string) service {
	const tokenVariable = "ANTHROPIC_AUTH_TOKEN"
	if token := strings.TrimSpace(getenv(tokenVariable)); token != "" && config.APIKey == "" && settings.APIKeyEnv == "" &&
		config.Header.Get("Authorization") == "" {
		config.Header.Set("Authorization", "Bearer "+token)
		config.KeySource = variable(tokenVariable)
	}
	return anthropic.New(config)
}

func buildGemini(config transport.Config, _ spec.Provider, getenv func(string) string) service {
	if version := getenv("GOOGLE_GENAI_API_VERSION"); version != "" {
		return gemini.New(config, gemini.WithVersion(version))
	}
	return gemini.New(config)
}
