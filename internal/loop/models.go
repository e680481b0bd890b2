package loop

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

const defaultAlias = "default"

var defaultModels = []string{defaultAlias}

// ErrNoModel is the cause of a call that needs a model when none is configured.
var ErrNoModel = errors.New("no model is configured. Set INTENTD_MODEL and that provider's key, for example " +
	"INTENTD_MODEL=openai/gpt-6-luna and OPENAI_API_KEY; for a local server set OPENAI_BASE_URL in place of the key")

// UnpricedError is a limit on cost that cannot be kept.
type UnpricedError struct{ Model string }

func (e *UnpricedError) Error() string {
	return fmt.Sprintf("the cost cannot be limited, because `%s` has no price. Add one under `prices` in intentd.yaml, or remove the `cost_usd` or `budget` that needs it", e.Model)
}

// NotReadyError is a provider that lacks something, such as its key.
type NotReadyError struct {
	Provider string
	Cause    error
	Spare    bool // calls can do without it, until the other models fail
}

func (e *NotReadyError) Error() string { return e.Cause.Error() }

// model is one model of one provider, shared by all of an engine's calls.
type model struct {
	fullName           string // provider/model
	providerName, name string
	provider           provider.Provider // nil in a preview with no model
	price              *spec.Price
	health             health
	editing            editing
	// reasonsUnmarked is set if its last watched reply had reasoning with no
	// opening marker. That comes of a model's chat template, so it will again.
	reasonsUnmarked atomic.Bool
}

// lineup is the models of a call, each list in fallback order.
type lineup struct{ answerers, escalation, judges []*model }

// dialect is asked each time, since a provider may learn that its server takes less than it thought.
func (m *model) dialect() dialect {
	if m.provider == nil {
		return provider.PromptOnly
	}
	return m.provider.Dialect(m.name)
}

// request returns a request to m as observers see it.
func (m *model) request(built *request, attempt int) engine.Request {
	return hidden.With(engine.Request{Request: built, Provider: m.providerName, Attempt: attempt}, m.provider)
}

func (c *call) chooseModels() (models lineup, err error) {
	config, p := &c.engine.config, c.pipeline
	if p.Steps != nil {
		return c.stepModels()
	}
	names := firstSet(c.options.Models, config.Models, p.Models, defaultModels)
	if c.supplied == nil {
		if models.answerers, err = c.engine.resolve(names, c.limits); err != nil {
			return models, err
		}
	}
	// Whoever replaces the intent's models does not expect its data to go to one of them after all.
	if c.supplied == nil && firstSet(c.options.Models, config.Models) == nil {
		if models.escalation, err = c.engine.resolve(p.EscalateModels, c.limits); err != nil {
			return models, err
		}
	}
	if c.judging && config.Judge == nil {
		models.judges, err = c.engine.resolve(firstSet(p.JudgeModels, config.JudgeModels, names), c.limits)
	}
	return models, err
}

// usualDialect is that of the first model. With none, it is the one in which null also stands for a field left out.
func (c *call) usualDialect() dialect {
	models, err := c.engine.resolve(firstSet(c.options.Models, c.engine.config.Models, c.pipeline.Models, defaultModels), spec.Limits{})
	if err != nil {
		return provider.OpenAI
	}
	return models[0].dialect()
}

func firstSet[T any](lists ...[]T) []T {
	for _, list := range lists {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}

func notReady(models []*model) (lacking []*NotReadyError) {
	for _, m := range models {
		if readier, knows := m.provider.(provider.Readier); knows {
			if err := readier.Ready(); err != nil {
				lacking = append(lacking, &NotReadyError{Provider: m.providerName, Cause: err})
			}
		}
	}
	return lacking
}

// resolve spells out aliases into models, in fallback order.
func (e *Engine) resolve(names []string, limits spec.Limits) ([]*model, error) {
	models, err := e.expand(nil, names, nil)
	if err != nil {
		return nil, err
	}
	for _, m := range models {
		if limits.CostUSD > 0 && m.price == nil {
			return nil, &UnpricedError{m.fullName}
		}
	}
	return models, nil
}

func (e *Engine) expand(models []*model, names, within []string) (_ []*model, err error) {
	for _, name := range names {
		members := e.config.Aliases[name]
		switch {
		case slices.Contains(within, name):
			return nil, fmt.Errorf("the model alias %s refers to itself. Change it under `models` in intentd.yaml", name)
		case len(members) > 0:
			if models, err = e.expand(models, members, append(within, name)); err != nil {
				return nil, err
			}
		case name == defaultAlias:
			return nil, ErrNoModel
		default:
			m, err := e.model(name)
			if err != nil {
				return nil, err
			}
			models = appendNew(models, m)
		}
	}
	return models, nil
}

func appendNew(models []*model, more ...*model) []*model {
	for _, m := range more {
		if !slices.Contains(models, m) {
			models = append(models, m)
		}
	}
	return models
}

func (e *Engine) model(fullName string) (*model, error) {
	if known, ok := e.models.Load(fullName); ok {
		return known.(*model), nil
	}
	providerName, name, _ := strings.Cut(fullName, "/")
	if name == "" {
		return nil, fmt.Errorf("the model `%s` is neither an alias nor written as provider/model, such as openai/gpt-6-luna; %s",
			fullName, diag.Suggest(fullName, "aliases", slices.Sorted(maps.Keys(e.config.Aliases))))
	}
	p, err := e.config.Providers(providerName)
	if err != nil {
		return nil, err
	}
	m := &model{fullName: fullName, providerName: providerName, name: name, provider: p}
	if price, ok := e.config.Prices[fullName]; ok {
		m.price = &price
	}
	return remember(&e.models, fullName, func() *model { return m }), nil
}
