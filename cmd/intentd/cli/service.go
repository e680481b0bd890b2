package cli

import (
	"slices"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server"
	"github.com/intentd/intentd/server/telemetry"
)

// openService opens the intents and returns their service, with metrics.
func (a *app) openService(config server.Config, options ...loader.Option) (*server.Server, *loader.Catalog, error) {
	config.Metrics = telemetry.NewMetrics()
	catalog, err := a.open(append(slices.Clip(options), loader.WithObserver(config.Metrics.Observer()))...)
	if err != nil {
		return nil, nil, err
	}
	config.Metrics.Follow(catalog)
	return server.New(catalog, config), catalog, nil
}
