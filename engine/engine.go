// Package engine makes checked model calls.
//
// [Run] renders a [Pipeline]'s prompt, asks a model, and puts the reply
// through seven checks: not refused, not cut off, not empty, one JSON value,
// the schema, the rules and validators, and the judge. Findings go back to
// the model until an answer passes or a limit is reached. The [Result] says
// what was checked; a call never returns an error and never panics.
//
// Apps usually reach the engine through package loader, which builds
// pipelines from intent files. They use this package for its call options,
// results and observers.
package engine

import (
	"cmp"
	"log/slog"
	"sync"
	"time"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
)

// Config holds the operator's settings. Every field is optional.
type Config struct {
	// Providers finds the provider named before the slash in provider/model.
	Providers func(name string) (provider.Provider, error)
	// Aliases name lists of models, in fallback order. An intent that names
	// no model uses the alias "default".
	Aliases map[string][]string
	// Models, if set, replace the models of every intent.
	Models []string
	// Prices are keyed by provider/model.
	Prices map[string]spec.Price

	JudgeMode   spec.JudgeMode
	JudgeModels []string
	// Judge, if set, gives verdicts in place of a model.
	Judge Judge

	// Limits apply where neither the call nor the intent sets one.
	Limits spec.Limits
	// Ceilings cap the limits, whoever sets them.
	Ceilings spec.Limits
	// Timezone decides which day `today` is. The default is UTC.
	Timezone *time.Location

	Registry *registry.Registry
	// Cache keeps the answers of intents that set `cache`. The default is a
	// [NewMemoryCache] of 64 MiB.
	Cache     Cache
	Observers []Observer
	// Logger defaults to slog.Default. Inputs and replies are never logged.
	Logger *slog.Logger
}

// Engine holds what calls share: settings, the health of models, the cache
// and running totals. It is safe for concurrent use.
type Engine struct {
	config  Config
	models  sync.Map // provider/model to *model
	flights sync.Map // cache key to *flight

	totalsLock sync.Mutex
	totals     Totals
}

// New returns an engine. The caller must not change config's maps or slices afterwards.
func New(config Config) *Engine {
	config.Timezone = cmp.Or(config.Timezone, time.UTC)
	config.Logger = cmp.Or(config.Logger, slog.Default())
	if config.Cache == nil {
		config.Cache = NewMemoryCache(64 << 20)
	}
	return &Engine{config: config}
}

// Totals sum up the calls that an engine has finished.
type Totals struct {
	Calls, Passed, Held, Failed int
	ModelCalls, CacheHits       int
	Usage                       provider.Usage
	CostUSD                     float64 // of the models that have a price
}

// Totals returns the running totals.
func (e *Engine) Totals() Totals {
	e.totalsLock.Lock()
	defer e.totalsLock.Unlock()
	return e.totals
}

func (e *Engine) count(r *Report, costUSD float64) {
	e.totalsLock.Lock()
	defer e.totalsLock.Unlock()
	t := &e.totals
	t.Calls++
	switch r.Outcome {
	case Passed:
		t.Passed++
	case Review:
		t.Held++
	default:
		t.Failed++
	}
	if r.FromCache {
		t.CacheHits++
	}
	t.ModelCalls += r.ModelCalls
	t.Usage.Add(r.Usage)
	t.CostUSD += costUSD
}
