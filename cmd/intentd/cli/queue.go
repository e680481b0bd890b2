package cli

import (
	"context"
	"log/slog"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/queue"
	"github.com/intentd/intentd/store"
)

// openQueue leaves a.queue nil if the store is off.
func (a *app) openQueue(kept *store.Store, catalog *loader.Catalog) (err error) {
	config := queue.Config{Workers: a.queueWorkers, Logger: a.logger(slog.LevelInfo)}
	if !a.storeChoice.dev { // the app must not hear of an author's experiments
		config.Webhooks = a.config.Webhooks
	}
	if kept == nil {
		if len(config.Webhooks) > 0 {
			config.Logger.Warn("no webhooks will be sent, since they need a store; name one with --store")
		}
		return nil
	}
	if a.queue, err = queue.Open(kept, catalog, config); err == nil {
		a.closeLater(a.queue)
	}
	return err
}

// workQueue starts queued calls until ctx is done.
func (a *app) workQueue(ctx context.Context) error {
	if a.queue == nil {
		return nil
	}
	if err := a.queue.Start(); err != nil {
		return err
	}
	context.AfterFunc(ctx, a.queue.Drain)
	return nil
}
