package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/spf13/cobra"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/store"
)

// visitFlags are for a command that looks into a service's store.
func (a *app) visitFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.storeChoice.location, "store", "",
		"the service's store: a `file` or a postgres:// URL (default: "+storeVariable+", or where serve and mcp keep that of the intents folder)")
	cmd.Flags().BoolVar(&a.storeChoice.dev, "dev", false, "use the store that the playground keeps for the intents folder")
	cmd.MarkFlagsMutuallyExclusive("store", "dev")
}

// visitStore opens a service's store, which has to be there.
func (a *app) visitStore() (*store.Store, error) {
	if _, err := a.settings(); err != nil {
		return nil, err
	}
	location, named, err := a.storeLocation()
	switch {
	case err != nil:
		return nil, fmt.Errorf("there is no default place for a store: %w. Name the service's with --store", err)
	case location == "":
		return nil, errors.New("the store is off, so nothing is kept. Name the service's store with --store or " + storeVariable)
	}
	kept, err := store.OpenExisting(location)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && named:
		return nil, fmt.Errorf("there is no store at %s. The service logs where its store is as it starts", location)
	case missing:
		return nil, fmt.Errorf("no calls are kept for the folder %s yet. `intentd serve` and `mcp` keep them, and `run`, `batch` and `eval` do not.\n"+
			"Add --dev for the playground's calls, or name the service's store with --store", a.dir)
	case err != nil:
		return nil, err
	}
	a.closeLater(kept)
	return kept, nil
}

// onStore makes a command's RunE from work on a service's store.
func (a *app) onStore(run func(ctx context.Context, kept *store.Store, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		kept, err := a.visitStore()
		if err != nil {
			return err
		}
		return run(cmd.Context(), kept, args)
	}
}

// storedIntent returns the intent that an argument names, if any, so that a misspelling is not taken for an intent with no calls.
func (a *app) storedIntent(ctx context.Context, kept *store.Store, argument string) (string, error) {
	dir, name, err := a.locateIntent(argument)
	if err != nil || argument == "" {
		return "", err
	}
	if page, err := kept.Calls(ctx, store.CallQuery{Intent: name, Limit: 1}); err != nil || len(page.Calls) > 0 {
		return name, err
	}
	catalog, err := a.openDir(dir, loader.Only(), loader.WithoutWatching())
	if err != nil {
		return "", fmt.Errorf("the store has no call to `%s`", name)
	} else if names := catalog.Names(); !slices.Contains(names, name) {
		return "", fmt.Errorf("there is no intent named `%s`; %s", name, diag.Suggest(name, "intents", names))
	}
	return name, nil
}
