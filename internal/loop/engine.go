// Package loop makes checked model calls. Every interface goes through it.
//
// Start at loop.go. Each stage of an attempt (ask, read, check, judge) returns
// a record of what it did and changes nothing else, and record.go turns those
// records into the one result that everyone else reads.
package loop

import (
	"cmp"
	"log/slog"
	"sync"
	"time"

	"github.com/intentd/intentd/engine"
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
	Judge engine.Judge

	// Limits apply where neither the call nor the intent sets one.
	Limits spec.Limits
	// Ceilings cap the limits, whoever sets them.
	Ceilings spec.Limits
	// Timezone decides which day `today` is. The default is UTC.
	Timezone *time.Location

	Registry *registry.Registry
	// Cache keeps the answers of intents that set `cache`. The default is a
	// [NewMemoryCache] of 64 MiB.
	Cache     engine.Cache
	Observers []engine.Observer
	Recorder  engine.Recorder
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
	totals     engine.Totals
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

// Totals returns the running totals.
func (e *Engine) Totals() engine.Totals {
	e.totalsLock.Lock()
	defer e.totalsLock.Unlock()
	return e.totals
}

func (e *Engine) count(r *engine.Report, costUSD float64) {
	e.totalsLock.Lock()
	defer e.totalsLock.Unlock()
	t := &e.totals
	t.Calls++
	switch r.Outcome {
	case engine.Passed:
		t.Passed++
	case engine.Review:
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
