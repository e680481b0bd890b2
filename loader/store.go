package loader

import (
	"log/slog"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/spec"
)

// Store is what a catalog needs of a store. A *store.Store is one.
type Store interface {
	// Start is called as the catalog opens, with the operator's settings.
	Start(keeping spec.Keeping, logger *slog.Logger)
	engine.Recorder
}

// WithStore records the catalog's calls, but not its scripted tests. Close the store after the catalog.
func WithStore(store Store) Option { return func(o *options) { o.store = store } }
