package compile

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/spec"
)

// DefaultAlias is the model of an intent that names none. Leaving it
// unconfigured is no fault of a file: checks and tests need no model.
const DefaultAlias = "default"

// CheckModel says what is wrong with the name of a model, if anything.
func (s *Settings) CheckModel(name string) (message, help string) {
	if name == DefaultAlias || len(s.Engine.Aliases[name]) > 0 {
		return "", ""
	}
	providerName, model, _ := strings.Cut(name, "/")
	if model == "" {
		aliases := append(slices.Sorted(maps.Keys(s.Engine.Aliases)), DefaultAlias)
		help = "write it as provider/model, such as openai/gpt-6-luna, or define the alias under `models` in intentd.yaml"
		if diag.Closest(name, aliases) != "" {
			help = diag.Suggest(name, "aliases", aliases)
		}
		return fmt.Sprintf("there is no model alias named `%s`", name), help
	}
	if !slices.Contains(s.Providers, providerName) {
		help = diag.Suggest(providerName, "providers", s.Providers)
		if diag.Closest(providerName, s.Providers) == "" {
			help += "; others are added under `providers` in intentd.yaml"
		}
		return fmt.Sprintf("there is no provider named `%s`", providerName), help
	}
	return "", ""
}

// checkModels leaves alone the names that this program will never look up.
func (c *compiler) checkModels() {
	config := &c.settings.Engine
	var written []intentfile.Text
	if len(config.Models) == 0 {
		written = slices.Concat(c.Spec.Models, c.Spec.Escalate.Models)
	}
	if config.Judge == nil && config.JudgeMode != spec.Never {
		written = slices.Concat(written, c.Spec.Judge.Models)
	}
	for _, name := range written {
		if message, help := c.settings.CheckModel(name.Value); message != "" {
			c.report(diag.Errorf(name.Span, "%s", message).WithHelp("%s", help))
		}
	}
}

func (c *compiler) checkCeilings() {
	asked, ceiling := c.Spec.Limits, c.settings.Engine.Ceilings
	checkCeiling(c, "attempts", asked.Attempts, ceiling.Attempts)
	checkCeiling(c, "model_calls", asked.ModelCalls, ceiling.ModelCalls)
	checkCeiling(c, "time", asked.Time, ceiling.Time)
	checkCeiling(c, "request_time", asked.RequestTime, ceiling.RequestTime)
	checkCeiling(c, "output_tokens", asked.OutputTokens, ceiling.OutputTokens)
	checkCeiling(c, "tokens", asked.Tokens, ceiling.Tokens)
	checkCeiling(c, "cost_usd", asked.CostUSD, ceiling.CostUSD)
}

func checkCeiling[T int | float64 | time.Duration](c *compiler, key string, asked, ceiling T) {
	if ceiling > 0 && asked > ceiling {
		c.report(diag.Errorf(c.Spec.LimitSpans[key], "`%s` is %v, but this service allows at most %v", key, asked, ceiling).
			WithHelp("lower it, or ask whoever runs the service to raise `ceilings.%s` in intentd.yaml", key))
	}
}
