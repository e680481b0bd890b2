package openai

import (
	"strings"

	"github.com/intentd/intentd/provider/internal/wire"
)

// Flavor names a service that speaks Chat Completions.
type Flavor string

// The flavors. The base URL tells OpenAI, Azure, OpenRouter and Ollama on its
// usual port; any other is taken to be Compatible.
const (
	OpenAI     Flavor = "openai"
	Azure      Flavor = "azure"
	OpenRouter Flavor = "openrouter"
	Ollama     Flavor = "ollama"
	VLLM       Flavor = "vllm"
	LlamaCpp   Flavor = "llama.cpp"
	Compatible Flavor = "compatible"
)

const (
	openAIHost     = "api.openai.com"
	openRouterHost = "openrouter.ai"
)

// traits are the ways in which the flavors differ.
type traits struct {
	service  wire.Service
	bareRoot string // the path for a base URL that has none

	official     bool // takes all of strict mode, and turns in any order
	oldLimitName bool // silently ignores max_completion_tokens
	routes       bool // must be told to pick an upstream that takes the schema
	noPDF        bool
}

func traitsOf(flavor Flavor) traits {
	openAI := wire.Service{DefaultURL: "https://" + openAIHost + "/v1", KeyVariable: "OPENAI_API_KEY", KeyHost: openAIHost}
	switch flavor {
	case OpenAI:
		return traits{service: openAI, bareRoot: "/v1", official: true}
	case Azure:
		service := wire.Service{KeyVariable: "AZURE_OPENAI_API_KEY", KeyHeader: "Api-Key"}
		return traits{service: service, bareRoot: "/openai/v1", official: true}
	case OpenRouter:
		service := wire.Service{DefaultURL: "https://" + openRouterHost + "/api/v1", KeyVariable: "OPENROUTER_API_KEY", KeyHost: openRouterHost}
		return traits{service: service, bareRoot: "/api/v1", routes: true}
	case Ollama:
		service := wire.Service{DefaultURL: "http://127.0.0.1:11434", KeyVariable: "OLLAMA_API_KEY", KeyHost: "ollama.com"}
		return traits{service: service, bareRoot: "/v1", oldLimitName: true, noPDF: true}
	case VLLM:
		service := wire.Service{DefaultURL: "http://127.0.0.1:8000", KeyVariable: "VLLM_API_KEY"}
		return traits{service: service, bareRoot: "/v1", noPDF: true}
	case LlamaCpp:
		service := wire.Service{DefaultURL: "http://127.0.0.1:8080", KeyVariable: "LLAMA_API_KEY"}
		return traits{service: service, bareRoot: "/v1", noPDF: true}
	default:
		return traits{service: openAI}
	}
}

func flavorAt(baseURL string) Flavor {
	base, _ := wire.ParseBase(baseURL) // each call reports a bad one
	host := base.Hostname()
	under := func(domain string) bool { return host == domain || strings.HasSuffix(host, "."+domain) }
	switch {
	case baseURL == "" || under(openAIHost):
		return OpenAI
	case under("openai.azure.com") || under("cognitiveservices.azure.com") || under("services.ai.azure.com"):
		return Azure
	case under(openRouterHost):
		return OpenRouter
	case under("ollama.com") || base.Port() == "11434":
		return Ollama
	default:
		return Compatible
	}
}
