package openai

import (
	"strings"

	"github.com/intentd/intentd/provider/internal/wire"
)

// What is known of OpenAI's models by name. It holds on every flavor, since
// gateways pass requests on. What a name does not show is learnt from refusals.

// ownName strips what a gateway or cloud puts before the name, as in
// openai/gpt-6-luna or us.openai.gpt-6-luna.
func ownName(model string) string {
	for _, prefix := range []string{"openai/", "openai."} {
		if _, name, found := strings.Cut(model, prefix); found {
			return name
		}
	}
	return model
}

func reasons(model string) bool {
	return wire.HasAnyPrefix(model, "gpt-5", "gpt-6", "o1", "o3", "o4")
}

func refusesEffort(model, effort string) bool {
	alwaysReasons := reasons(model) && strings.Contains(model, "-astra") ||
		wire.HasAnyPrefix(model, "gpt-6.1-sol", "gpt-5-mini", "o4-mini")
	return wire.HasAnyPrefix(model, "gpt-3", "gpt-4") || effort == "none" && alwaysReasons
}

func chargesForCacheWrites(model string) bool { return wire.HasAnyPrefix(model, "gpt-5.6", "gpt-6") }
