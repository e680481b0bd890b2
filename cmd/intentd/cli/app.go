package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/intentd/intentd/engine/calllog"
	"github.com/intentd/intentd/engine/rediscache"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/queue"
	"github.com/intentd/intentd/spec"
)

const defaultConfigPath = "intentd.yaml"

// app is what every command shares: the streams, the common flags and the operator's settings.
type app struct {
	options        []loader.Option
	stdin          io.Reader
	stdout, stderr io.Writer

	dir, configPath string
	models          []string
	json            bool

	callLogPath string
	callLog     *calllog.Writer // once opened
	storeChoice storeChoice

	queueWorkers int
	queue        *queue.Queue // once opened

	config  *spec.Config // once read
	closers []io.Closer
}

// closeLater has closer closed when the command ends, the latest first.
func (a *app) closeLater(closer io.Closer) { a.closers = append(a.closers, closer) }

func (a *app) close() (err error) {
	for _, closer := range slices.Backward(a.closers) {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// settings reads intentd.yaml and settles the intents folder.
func (a *app) settings() (*spec.Config, error) {
	if a.config != nil {
		return a.config, nil
	}
	config := &spec.Config{}
	if _, err := os.Stat(defaultConfigPath); a.configPath != "" || !errors.Is(err, fs.ErrNotExist) {
		if config, err = loader.ReadConfig(cmp.Or(a.configPath, defaultConfigPath)); err != nil {
			return nil, err
		}
	}
	a.config, a.dir = config, cmp.Or(a.dir, config.Intents, "intents")
	return config, nil
}

// open opens the intents folder. Unless options say otherwise, the catalog
// loads every intent, follows edits and logs to standard error.
func (a *app) open(options ...loader.Option) (*loader.Catalog, error) {
	if _, err := a.settings(); err != nil {
		return nil, err
	}
	return a.openDir(a.dir, options...)
}

func (a *app) openDir(dir string, options ...loader.Option) (*loader.Catalog, error) {
	config, err := a.settings()
	if err != nil {
		return nil, err
	}
	if err := checkDir(dir); err != nil {
		return nil, err
	}
	if err := a.openCallLog(); err != nil {
		return nil, err
	}
	common := []loader.Option{loader.WithConfig(config), loader.WithLogger(a.logger(slog.LevelInfo))}
	if variable := config.Cache.RedisURLEnv; variable != "" && os.Getenv(variable) != "" {
		cache, err := rediscache.Open(os.Getenv(variable))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", variable, err)
		}
		a.closeLater(cache)
		common = append(common, loader.WithCache(cache))
	}
	if len(a.models) > 0 {
		options = append(options, loader.WithModels(a.models...))
	}
	catalog, err := loader.Open(dir, slices.Concat(common, a.options, options)...)
	if err != nil {
		return nil, err
	}
	a.closeLater(catalog)
	return catalog, nil
}

func checkDir(dir string) error {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no folder %s. Name the folder of intent files with --dir, or start one with `intentd init`", dir)
	}
	return nil
}

// openOnce opens only the named intents, for a command that reports their problems itself.
func (a *app) openOnce(dir string, names []string, options ...loader.Option) (*loader.Catalog, error) {
	quiet := []loader.Option{loader.Only(names...), loader.WithoutWatching(), loader.WithLogger(a.warningsLogger())}
	return a.openDir(dir, append(quiet, options...)...)
}

// openIntent loads the one intent that an argument names.
func (a *app) openIntent(argument string, options ...loader.Option) (*loader.Revision, error) {
	dir, name, err := a.locateIntent(argument)
	if err != nil {
		return nil, err
	}
	catalog, err := a.openOnce(dir, []string{name}, options...)
	if err != nil {
		return nil, err
	}
	return catalog.Lookup(name)
}

// locateIntent takes an intent's name or, as shell completion tends to give, the path of its file.
func (a *app) locateIntent(argument string) (dir, name string, err error) {
	if _, err := a.settings(); err != nil {
		return "", "", err
	}
	dir, name = a.dir, argument
	if extension := filepath.Ext(argument); slices.Contains([]string{".yaml", ".yml", ".json"}, extension) {
		if _, err := os.Stat(argument); err == nil {
			dir, name = a.locateFile(argument)
		}
		name = strings.TrimSuffix(name, extension)
	}
	return dir, name, nil
}

// locateFile returns the intents folder that a file belongs to, which for a
// file elsewhere is its own folder, and its slash path in there.
func (a *app) locateFile(path string) (dir, within string) {
	root, rootErr := filepath.Abs(a.dir)
	file, fileErr := filepath.Abs(path)
	if relative, err := filepath.Rel(root, file); errors.Join(rootErr, fileErr, err) == nil && filepath.IsLocal(relative) {
		return a.dir, filepath.ToSlash(relative)
	}
	return filepath.Dir(path), filepath.Base(path)
}

// completeIntents offers the names of the intents to a shell.
func (a *app) completeIntents(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	catalog, err := a.open(loader.Only(), loader.WithoutWatching())
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return catalog.Names(), cobra.ShellCompDirectiveNoFileComp
}

func (a *app) logger(level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	if a.json {
		return slog.New(slog.NewJSONHandler(a.stderr, options))
	}
	return slog.New(slog.NewTextHandler(a.stderr, options))
}

// warningsLogger leaves out the errors of loading, which a command shows in full.
func (a *app) warningsLogger() *slog.Logger {
	return slog.New(warningsOnly{a.logger(slog.LevelWarn).Handler()})
}

type warningsOnly struct{ slog.Handler }

func (warningsOnly) Enabled(_ context.Context, level slog.Level) bool { return level == slog.LevelWarn }

func (w warningsOnly) WithAttrs(attrs []slog.Attr) slog.Handler {
	return warningsOnly{w.Handler.WithAttrs(attrs)}
}

func (a *app) printJSON(value any) error {
	encoded, err := jsonv2.Marshal(value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), jsonv2.Deterministic(true))
	if err == nil {
		_, err = a.stdout.Write(append(encoded, '\n'))
	}
	return err
}
