package openai

import (
	"strings"

	"github.com/intentd/intentd/provider/internal/wire"
)

// Flavor names a service that speaks Chat Completions.
type Flavor string

// The flavors. The base URL tells OpenAI, Azure and OpenRouter; any other is
// taken to be a compatible server of no special kind.
const (
	OpenAI     Flavor = "openai"
	Azure      Flavor = "azure"
	OpenRouter Flavor = "openrouter"
	VLLM       Flavor = "vllm"
	LlamaCpp   Flavor = "llama.cpp"

	compatible Flavor = "compatible"
	maxTokens  Flavor = "max_tokens" // compatible, but for the name of the output limit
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
	oldLimitName bool // refuses or ignores max_completion_tokens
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
		// Held to a request's parameters, it passes over upstreams that list only max_tokens.
		return traits{service: service, bareRoot: "/api/v1", routes: true, oldLimitName: true}
	case VLLM:
		service := wire.Service{DefaultURL: "http://127.0.0.1:8000", KeyVariable: "VLLM_API_KEY"}
		return traits{service: service, bareRoot: "/v1", noPDF: true}
	case LlamaCpp:
		service := wire.Service{DefaultURL: "http://127.0.0.1:8080", KeyVariable: "LLAMA_API_KEY"}
		return traits{service: service, bareRoot: "/v1", noPDF: true}
	case maxTokens:
		return traits{service: openAI, bareRoot: "/v1", oldLimitName: true}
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
	case under("mistral.ai") || under("deepseek.com") || under("ollama.com") || base.Port() == "11434":
		return maxTokens
	default:
		return compatible
	}
}
