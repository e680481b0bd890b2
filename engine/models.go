package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

const defaultAlias = "default"

var defaultModels = []string{defaultAlias}

// model is one model of one provider, shared by all of an engine's calls.
type model struct {
	fullName           string // provider/model
	providerName, name string
	provider           provider.Provider
	dialect            provider.Dialect
	price              *spec.Price
	health
}

// Models returns the models that a call of p would ask, as provider/model in fallback order.
func (e *Engine) Models(p *Pipeline) ([]string, error) {
	c := newCall(e, p, nil)
	err := c.chooseModels()
	names := make([]string, len(c.candidates))
	for i, m := range c.candidates {
		names[i] = m.fullName
	}
	return names, err
}

// Ready returns why no call of p could reach a model or its judge, or nil. It sends nothing.
func (e *Engine) Ready(p *Pipeline) error {
	c := newCall(e, p, nil)
	c.judging = c.wantsJudge()
	if err := c.chooseModels(); err != nil {
		return err
	}
	return cmp.Or(noneReady(c.candidates), noneReady(c.judges))
}

func noneReady(models []*model) (err error) {
	for _, m := range models {
		readier, knows := m.provider.(provider.Readier)
		if !knows {
			return nil
		}
		if err = readier.Ready(); err == nil {
			return nil
		}
	}
	return err
}

// resolve spells out aliases into models, in fallback order.
func (e *Engine) resolve(names []string, limits spec.Limits) ([]*model, error) {
	models, err := e.expand(nil, names, nil)
	if err != nil {
		return nil, err
	}
	for _, m := range models {
		if limits.CostUSD > 0 && m.price == nil {
			return nil, fmt.Errorf("limits.cost_usd is set, but %s has no price. Add one under `prices` in intentd.yaml", m.fullName)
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
			if !slices.Contains(models, m) {
				models = append(models, m)
			}
		}
	}
	return models, nil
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
	if e.config.Providers == nil {
		return nil, errors.New("the engine has no providers: set Config.Providers")
	}
	p, err := e.config.Providers(providerName)
	if err != nil {
		return nil, err
	}
	m := &model{fullName: fullName, providerName: providerName, name: name, provider: p, dialect: p.Dialect(name)}
	if price, ok := e.config.Prices[fullName]; ok {
		m.price = &price
	}
	return remember(&e.models, fullName, func() *model { return m }), nil
}

func (m *model) cost(usage provider.Usage) float64 {
	cachedPrice := m.price.Input
	if m.price.CachedInput != nil {
		cachedPrice = *m.price.CachedInput
	}
	return (float64(usage.InputTokens-usage.CachedTokens)*m.price.Input +
		float64(usage.CachedTokens)*cachedPrice + float64(usage.OutputTokens)*m.price.Output) / 1e6
}

const (
	failuresBeforeRest = 3
	restFor            = 30 * time.Second
)

// health moves a model that keeps failing to the back of the line for a while.
type health struct {
	failures  atomic.Int64 // in a row
	restUntil atomic.Int64 // Unix nanoseconds
}

// resting reports whether to pass the model over. When a rest is up, one
// caller gets to try the model while the others wait out another.
func (h *health) resting() bool {
	if h.failures.Load() < failuresBeforeRest {
		return false
	}
	now, until := time.Now(), h.restUntil.Load()
	return now.UnixNano() < until || !h.restUntil.CompareAndSwap(until, now.Add(restFor).UnixNano())
}

func (h *health) failed() {
	h.restUntil.Store(time.Now().Add(restFor).UnixNano())
	h.failures.Add(1)
}

func (h *health) answered() { h.failures.Store(0) }
