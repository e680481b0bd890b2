package loader

import (
	"log/slog"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/rollout"
	"github.com/intentd/intentd/spec"
)

// Store is what a catalog needs of a store. A *store.Store is one.
type Store interface {
	// Start is called as the catalog opens, with the operator's settings.
	Start(keeping spec.Keeping, logger *slog.Logger)
	engine.Recorder
	Ledger() Ledger
}

// Ledger is where a [Store] keeps revisions. Only a catalog can read it.
type Ledger struct{ ledger } //nolint:unused // package hidden reads it

type ledger = hidden.Part[rollout.Ledger] //nolint:unused // as its field

// WithStore records the catalog's calls, but not its scripted tests, and keeps its
// revisions across restarts and in step with its replicas. Close the store after the catalog.
func WithStore(store Store) Option { return func(o *options) { o.store = store } }
