package loader

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/connect"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/parse"
	"github.com/intentd/intentd/loader/internal/compile"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
)

// Option changes how a catalog is opened.
type Option func(*options)

type options struct {
	config    *spec.Config
	engine    loop.Config
	providers map[string]provider.Provider
	store     Store
	only      []string // nil for every intent
	watching  bool
	noTrials  bool
	deaf      bool // to events, as on some network drives; for tests
	poll      time.Duration
	settle    time.Duration
	quiet     time.Duration // after an event, so that the writes of one save are read together
}

// WithRegistry gives intents the app's Go validators.
func WithRegistry(validators *registry.Registry) Option {
	return func(o *options) { o.engine.Registry = validators }
}

// WithConfig applies the operator's settings; see [ReadConfig]. Other options win over it.
// It does not connect to the Redis server that the settings name; use [WithCache].
func WithConfig(config *spec.Config) Option { return func(o *options) { o.config = config } }

// WithProvider serves the models written as name/model.
func WithProvider(name string, p provider.Provider) Option {
	return func(o *options) { o.providers[name] = p }
}

// WithModels replaces the models of every intent: aliases or provider/model, in fallback order.
func WithModels(names ...string) Option {
	return func(o *options) { o.engine.Models = slices.Clone(names) }
}

// WithJudgeMode says when the judge runs. [spec.Never] overrules every file.
func WithJudgeMode(mode spec.JudgeMode) Option { return func(o *options) { o.engine.JudgeMode = mode } }

// WithJudge has judge give the verdicts in place of a model.
func WithJudge(judge engine.Judge) Option { return func(o *options) { o.engine.Judge = judge } }

// WithCache keeps the answers of intents that set `cache` there, and not in memory.
func WithCache(cache engine.Cache) Option { return func(o *options) { o.engine.Cache = cache } }

// WithObserver adds an observer of every call. It does not see scripted tests.
func WithObserver(observer engine.Observer) Option {
	return func(o *options) { o.engine.Observers = append(o.engine.Observers, observer) }
}

// WithLogger replaces slog.Default.
func WithLogger(logger *slog.Logger) Option { return func(o *options) { o.engine.Logger = logger } }

// WithoutWatching leaves the intents as they were loaded until [Catalog.Reload] is called.
func WithoutWatching() Option { return func(o *options) { o.watching = false } }

// WithoutTrials treats every intent as if it said `rollout: immediate`.
func WithoutTrials() Option { return func(o *options) { o.noTrials = true } }

// WithPollInterval sets how often the files are checked for changes that
// raised no event. The default is 2 s.
func WithPollInterval(interval time.Duration) Option { return func(o *options) { o.poll = interval } }

// WithSettleTime sets how long a new file, a deletion, or an edit that looks
// like a half-written file must stay unchanged before it counts. The default
// is 2 s. Zero is safe only if every file is replaced atomically.
func WithSettleTime(wait time.Duration) Option { return func(o *options) { o.settle = wait } }

// Only loads just those intents and the files that they name, without
// listing the directory. With no names it loads none.
func Only(names ...string) Option {
	return func(o *options) { o.only = append([]string{}, names...) }
}

func newOptions(opts []Option) (*options, error) {
	o := &options{
		providers: map[string]provider.Provider{},
		watching:  true, poll: 2 * time.Second, settle: 2 * time.Second, quiet: 15 * time.Millisecond,
	}
	for _, apply := range opts {
		if apply != nil {
			apply(o)
		}
	}
	o.config = cmp.Or(o.config, new(spec.Config))
	o.engine.Logger = cmp.Or(o.engine.Logger, slog.Default())
	for name, p := range o.providers {
		if p == nil || name == "" || strings.Contains(name, "/") {
			return nil, fmt.Errorf("WithProvider(%q) needs a name without a slash, and a provider", name)
		}
	}
	if err := cmp.Or(loop.CheckLimits(o.config.Limits), loop.CheckLimits(o.config.Ceilings)); err != nil {
		return nil, err
	}
	for model, price := range o.config.Prices {
		if least := min(price.Input, price.Output, *cmp.Or(price.CachedInput, &price.Input), *cmp.Or(price.CacheWrite, &price.Input)); least < 0 || math.IsNaN(least) {
			return nil, fmt.Errorf("the price of %s must be a number that is not below zero", model)
		}
	}
	switch mode := cmp.Or(o.engine.JudgeMode, o.config.JudgeMode); {
	case o.poll <= 0:
		return nil, errors.New("the poll interval must be more than zero; WithoutWatching turns polling off")
	case o.settle < 0:
		return nil, errors.New("the settle time cannot be less than zero")
	case !slices.Contains([]spec.JudgeMode{"", spec.Never, spec.OnRequest, spec.Always}, mode):
		return nil, fmt.Errorf("there is no judge mode `%s`: use never, on_request or always", mode)
	}
	return o, nil
}

func (o *options) configures(provider string) bool {
	_, configured := o.config.Providers[provider]
	return configured
}

// settings joins the options, the config and the environment.
func (o *options) settings(dir string) (*compile.Settings, error) {
	config, e := o.config, o.engine
	e.Prices, e.JudgeModels, e.Limits, e.Ceilings, e.Timezone = maps.Clone(config.Prices), slices.Clone(config.JudgeModels), config.Limits, config.Ceilings, config.Timezone
	e.JudgeMode = cmp.Or(e.JudgeMode, config.JudgeMode)
	if e.Cache == nil && config.Cache.RedisURLEnv != "" {
		e.Logger.Warn("answers are cached in this process only: set the variable that cache.redis_url_env names or, in a Go app, pass loader.WithCache",
			"variable", config.Cache.RedisURLEnv)
	}
	if e.Cache == nil && config.Cache.MaxBytes > 0 {
		e.Cache = loop.NewMemoryCache(config.Cache.MaxBytes)
	}
	if o.store != nil {
		o.store.Start(config.Store, e.Logger)
		e.Recorder = o.store
	}
	e.Aliases = map[string][]string{}
	for alias, models := range config.Models {
		e.Aliases[alias] = slices.Clone(models)
	}
	if models := strings.Fields(strings.ReplaceAll(os.Getenv("INTENTD_MODEL"), ",", " ")); len(models) > 0 {
		e.Aliases[compile.DefaultAlias] = models
	}
	e.Registry = e.Registry.Extend()
	for name, remote := range config.Validators {
		if _, taken := e.Registry.Lookup(name); taken || name == "" {
			return nil, fmt.Errorf("the validator `%s` under `validators` in intentd.yaml needs a name that none of this program's own has; rename it there, or remove it", name)
		}
		registry.Add(e.Registry, name, registry.Remote(remote))
	}
	connected := connect.Providers(config.Providers, os.Getenv)
	e.Providers = func(name string) (provider.Provider, error) {
		if p, given := o.providers[name]; given {
			return p, nil
		}
		return connected(name)
	}

	providers := slices.AppendSeq(slices.Clone(connect.Names(config.Providers)), maps.Keys(o.providers))
	slices.Sort(providers)
	settings := &compile.Settings{Dir: dir, Engine: e, Providers: slices.Compact(providers), AppValidators: config.AppValidators}
	for _, name := range e.Models {
		if message, help := settings.CheckModel(name); message != "" {
			return nil, fmt.Errorf("%s: %s", message, help)
		}
	}
	return settings, nil
}

// ReadConfig reads an intentd.yaml. Its paths are made relative to where the
// program runs, and Intents defaults to the folder "intents" beside the file.
//
// The error holds [Diagnostics]. For a file that is not there it also matches fs.ErrNotExist.
func ReadConfig(path string) (*spec.Config, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		problem := Diagnostic{Severity: diag.Error, File: path, Message: "the file cannot be read: " + cause(err).Error()}
		return nil, unreadableError{Diagnostics{problem}, err}
	}
	config, problems := parse.Config(path, data)
	if problems.HasErrors() {
		return nil, problems.Sorted()
	}
	beside := func(written string) string {
		if written = filepath.FromSlash(written); written == "" || filepath.IsAbs(written) {
			return written
		}
		return filepath.Join(filepath.Dir(path), written)
	}
	config.Intents = beside(cmp.Or(config.Intents, "intents"))
	for i, token := range config.Tokens {
		config.Tokens[i].SecretFile = beside(token.SecretFile)
	}
	return config, nil
}

type unreadableError struct {
	Diagnostics
	cause error
}

func (e unreadableError) Unwrap() []error { return []error{e.Diagnostics, e.cause} }

// cause drops the system call and the path from an error of the file system.
func cause(err error) error { return cmp.Or(errors.Unwrap(err), err) }
