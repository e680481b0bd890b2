// Package loader turns a directory of intent files into checked model calls,
// and follows the files as they are edited.
//
// [Open] returns a [Catalog]. [Bind] ties one of its intents to Go types;
// [Catalog.Run] calls one by name, with JSON. An edit goes live only if it
// compiles, passes its own examples and scripted tests, and fits every Go type
// that depends on it. Until then the last good revision serves. An edit to
// how the model is asked then goes on trial, and is rolled back if its calls
// fare clearly worse. An answer meets the checks of one revision, and a call
// takes no lock to find it.
package loader

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/rollout"
	"github.com/intentd/intentd/loader/internal/compile"
	"github.com/intentd/intentd/loader/internal/tree"
	"github.com/intentd/intentd/spec"
)

type (
	// Diagnostic is one problem in a file. Its File starts with the directory as it was given to [Open].
	Diagnostic = spec.Diagnostic
	// Diagnostics is a list of problems, and an error that shows them all.
	Diagnostics = spec.Diagnostics
)

// ErrNotFound matches the error for a name that no intent has.
var ErrNotFound = errors.New("no such intent")

// Catalog is the intents of one directory. It is safe for concurrent use.
type Catalog struct {
	prober
	options  *options
	settings *compile.Settings
	dir      tree.Dir
	engine   *loop.Engine

	// served is all that calls read. It is replaced whole, so that intents that change together swap together.
	served atomic.Pointer[map[string]*served]

	// changing is held by a scan and by Bind, so that no revision goes live without fitting every binding.
	changing    sync.Mutex
	files       *tree.Cache
	listing     tree.Listing
	vanished    bool
	brokenUsers []*entry // those whose last good revision has steps, and whose files do not load

	// serving is held briefly, and last of all locks, to change what serves.
	serving sync.Mutex
	entries map[string]*entry // written under both locks
	shared
	recalled sync.Map // intent to the *candidate last compiled from the ledger
	records  sync.Map // revisionKey to *rollout.Record

	subscribers subscribers
	closed      chan struct{}
	closing     sync.Once
	watcher     sync.WaitGroup
}

// Open loads the intents in dir and below it, and follows changes until the
// catalog is closed. It fails only if dir cannot be read or an option is
// wrong: a broken file costs only its own intent.
//
// Providers are set up from their usual variables, such as OPENAI_API_KEY,
// and INTENTD_MODEL lists the default models, separated by commas.
func Open(dir string, opts ...Option) (*Catalog, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return open(tree.Dir{FS: os.DirFS(root), Root: root}, dir, opts)
}

// OpenFS is [Open] for the root of a file system, such as an embed.FS. It does not watch.
func OpenFS(fsys fs.FS, opts ...Option) (*Catalog, error) {
	return open(tree.Dir{FS: fsys}, "", append(slices.Clip(opts), WithoutWatching()))
}

func open(dir tree.Dir, shown string, opts []Option) (*Catalog, error) {
	o, err := newOptions(opts)
	if err != nil {
		return nil, err
	}
	settings, err := o.settings(shown)
	if err != nil {
		return nil, err
	}
	c := &Catalog{
		options: o, settings: settings, dir: dir,
		engine:  loop.New(settings.Engine),
		entries: map[string]*entry{}, files: tree.NewCache(dir), closed: make(chan struct{}),
	}
	c.prober = hidden.With(c.prober, c.probe)
	c.ledger, c.states, c.unsaved = new(rollout.Memory), map[string]rollout.State{}, map[string]unsaved{}
	if o.store != nil {
		c.ledger = hidden.Get(o.store.Ledger())
	}
	if _, err := c.scan(tree.Doubt{}); err != nil {
		return nil, err
	}
	if o.watching {
		c.watcher.Go(c.watch)
	}
	if o.store != nil {
		c.watcher.Go(c.keepInSync)
	}
	return c, nil
}

// Close stops following the files and the store, and waits for a reload that is under way.
// Calls go on working, with the revisions that are live.
func (c *Catalog) Close() error {
	c.closing.Do(func() { close(c.closed) })
	c.watcher.Wait()
	return nil
}

// Dir returns the directory as it was given to [Open], or "" after [OpenFS].
func (c *Catalog) Dir() string { return c.settings.Dir }

// Totals sums up the calls so far. Scripted tests do not count.
func (c *Catalog) Totals() engine.Totals { return c.engine.Totals() }

// Lookup returns an intent's live revision. The error matches [ErrNotFound],
// or wraps the [Diagnostics] of a file that has never loaded.
func (c *Catalog) Lookup(name string) (*Revision, error) {
	live, err := c.live(name)
	return live.copy(), err
}

func (c *Catalog) live(name string) (*Revision, error) {
	statuses := *c.served.Load()
	switch status := statuses[name]; {
	case status == nil && c.options.only != nil:
		return nil, notFoundError{name, c.Names}
	case status == nil:
		return nil, notFoundError{name, func() []string { return slices.Sorted(maps.Keys(statuses)) }}
	case status.Live == nil:
		return nil, fmt.Errorf("the intent `%s` does not load:\n%w", name, status.Problems)
	default:
		return status.Live, nil
	}
}

// notFoundError looks for a similar name only when someone reads it.
type notFoundError struct {
	name  string
	names func() []string
}

func (e notFoundError) Is(target error) bool { return target == ErrNotFound }

func (e notFoundError) WithoutHints() string { return "there is no intent named `" + e.name + "`" }

func (e notFoundError) Error() string {
	names := e.names()
	if slices.Contains(names, e.name) {
		return fmt.Sprintf("the intent `%s` is not among those that this program loads", e.name)
	}
	return e.WithoutHints() + "; " + diag.Suggest(e.name, "intents", names)
}

// intent returns the live revision, or one that fails every call with the reason why there is none.
func (c *Catalog) intent(name string) loop.Intent {
	revision, err := c.live(name)
	intents := *c.served.Load()
	switch s := intents[name]; {
	case err == nil:
		return c.link(intents, revision)
	case s != nil && s.Disabled:
		return c.refusing(loop.Definition{Name: name, Disabled: true})
	}
	return c.refusing(loop.Definition{Name: name, Unavailable: err})
}

func (c *Catalog) refusing(why loop.Definition) loop.Intent {
	return loop.Intent{Pipeline: &loop.Pipeline{Definition: why}, Engine: c.engine}
}

// Run calls an intent by name. The input is any Go value that fits the
// intent's input; a json.RawMessage is read as JSON.
func (c *Catalog) Run(ctx context.Context, name string, input any, opts ...engine.Option) engine.Result[json.RawMessage] {
	return run[json.RawMessage](ctx, c, name, input, opts)
}

// Verify puts a reply obtained elsewhere through an intent's checks.
func (c *Catalog) Verify(ctx context.Context, name string, input any, reply string, opts ...engine.Option) engine.Result[json.RawMessage] {
	return loop.Verify[json.RawMessage](ctx, c.intent(name), input, reply, opts...)
}

// Names returns the names of the intent files that are in the directory now, loaded or not, sorted.
func (c *Catalog) Names() []string { return c.dir.Names() }
