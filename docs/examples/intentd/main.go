// Intentd, built this way, has the app's own validator and every command of the stock one.
package main

import (
	"context"
	"strings"

	"github.com/intentd/intentd/cmd/intentd/cli"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/registry"
)

func main() {
	validators := registry.New()
	registry.Add(validators, "no-shouting", noShouting)
	cli.Main(loader.WithRegistry(validators))
}

func noShouting(_ context.Context, reply string, _ registry.Call) ([]string, error) {
	if strings.Contains(reply, "!!") {
		return []string{"Use one exclamation mark at most."}, nil
	}
	return nil, nil
}
