package cli

import (
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server"
	"github.com/intentd/intentd/server/telemetry"
)

// ignoreHangUp keeps the command running through SIGHUP, which tools send after
// rotating a log. It has nothing to do: the call log and the intents follow their files.
func (a *app) ignoreHangUp() {
	unheard := make(chan os.Signal, 1)
	signal.Notify(unheard, syscall.SIGHUP)
	a.closeLater(closerFunc(func() error {
		signal.Stop(unheard)
		return nil
	}))
}

// openService opens the intents and returns their service, with metrics. It fills in those, the store and the queue.
func (a *app) openService(config *server.Config, options ...loader.Option) (*server.Server, *loader.Catalog, error) {
	metrics := telemetry.NewMetrics()
	catalog, kept, err := a.openServing(append(slices.Clip(options), loader.WithObserver(metrics.Observer()))...)
	if err != nil {
		return nil, nil, err
	}
	if err := a.openQueue(kept, catalog); err != nil {
		return nil, nil, err
	}
	metrics.Follow(catalog)
	metrics.FollowStore(kept)
	metrics.FollowQueue(a.queue)
	config.Metrics, config.Store, config.Queue = metrics, kept, a.queue
	return server.New(catalog, *config), catalog, nil
}
