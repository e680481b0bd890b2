package cli

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/store"
)

const storeVariable = "INTENTD_STORE"

// storeChoice is the store that the command line names.
type storeChoice struct {
	location string
	dev      bool // the default is the playground's
}

func (a *app) storeFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.storeChoice.location, "store", "",
		"where calls are kept: a `file`, a postgres:// URL, or off (default: "+storeVariable+", or a file of this user's for the intents folder)")
}

// storeLocation returns "" if the store is off.
func (a *app) storeLocation() (location string, named bool, err error) {
	switch location = cmp.Or(a.storeChoice.location, os.Getenv(storeVariable)); strings.ToLower(location) {
	case "off":
		return "", true, nil
	case "":
	default:
		return location, true, nil
	}
	state, err := stateDir()
	if err != nil {
		return "", false, err
	}
	intents, err := filepath.Abs(a.dir)
	name := "store.db"
	if a.storeChoice.dev {
		name = "dev.db"
	}
	hash := sha256.Sum256([]byte(intents))
	return filepath.Join(state, "intentd", fmt.Sprintf("%.40s-%x", filepath.Base(filepath.Dir(intents)), hash[:6]), name), false, err
}

func stateDir() (string, error) {
	switch dir := os.Getenv("XDG_STATE_HOME"); {
	case filepath.IsAbs(dir):
		return dir, nil
	case runtime.GOOS == "windows":
		return os.UserCacheDir() // LocalAppData, which does not roam
	case runtime.GOOS == "darwin":
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state"), err
}

// openServing opens the intents and the store of a command that serves.
func (a *app) openServing(options ...loader.Option) (*loader.Catalog, *store.Store, error) {
	kept, err := a.keepStore()
	if err != nil {
		return nil, nil, err
	}
	if kept != nil {
		options = append(slices.Clip(options), loader.WithStore(kept))
	}
	catalog, err := a.open(options...)
	return catalog, kept, err
}

// keepStore returns nil if the store is off, or if the default cannot be had.
func (a *app) keepStore() (*store.Store, error) {
	if _, err := a.settings(); err != nil {
		return nil, err
	}
	if err := checkDir(a.dir); err != nil {
		return nil, err
	}
	location, named, err := a.storeLocation()
	if named && location == "" {
		return nil, nil
	}
	if err == nil && !named {
		err = os.MkdirAll(filepath.Dir(location), 0o700)
	}
	var kept *store.Store
	if err == nil {
		kept, err = store.Open(location)
	}
	logger := a.logger(slog.LevelInfo)
	if err != nil && named {
		return nil, fmt.Errorf("%w\nTo serve without it for now, add --store off. No calls are then kept, and each file is served as it is, even one that was rolled back", err)
	} else if err != nil {
		logger.Warn("running without a store, so no calls, reviews or revisions are kept; name one with --store, or say --store off", "error", err)
		return nil, nil
	}
	logger.Info("keeping calls", "store", kept.String())
	a.closeLater(kept)
	return kept, nil
}
