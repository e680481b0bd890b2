package loader

import (
	"context"
	"errors"
	"fmt"

	"github.com/intentd/intentd/internal/rollout"
	"github.com/intentd/intentd/loader/internal/tree"
)

// ErrNoRevision matches the error for a revision that never went live.
var ErrNoRevision = errors.New("no such revision")

// Source is a file of a revision, as it was.
type Source struct {
	Path string `json:"path"` // a slash path within the directory
	Text string `json:"text"`
}

// Sources returns the files of a revision that once went live, the intent's own first.
// Without a store, only those since the catalog opened are known. The error for any other matches [ErrNoRevision].
func (c *Catalog) Sources(ctx context.Context, name, revision string) ([]Source, error) {
	var files []rollout.File
	if held := c.held(name, revision); held != nil {
		files = held.sources()
	} else if err := c.consult(ctx, 0, func(ctx context.Context) (err error) {
		if err = rollout.ErrUnknown; revision != rollout.Rows {
			files, err = c.ledger.Sources(ctx, name, revision)
		}
		return err
	}); errors.Is(err, rollout.ErrUnknown) {
		return nil, refusal{ErrNoRevision, fmt.Errorf("`%s` has no revision `%s` that went live; `intentd revisions %[1]s` lists those that did, each with all 12 of its characters", name, revision)}
	} else if err != nil {
		return nil, err
	}
	return asSources(files), nil
}

func asSources(files []rollout.File) []Source {
	sources := make([]Source, len(files))
	for i, file := range files {
		sources[i] = Source(file)
	}
	return sources
}

// Revision returns a revision that once went live, compiled from its [Catalog.Sources] if need be.
// It is switched on, whatever its file said, and its tables have today's rows.
func (c *Catalog) Revision(ctx context.Context, name, revision string) (*Revision, error) {
	built, err := c.recall(ctx, name, revision, nil)
	if err != nil {
		return nil, err
	}
	if built.revision == nil {
		return nil, cannotServe(name, revision, built.problems)
	}
	return built.revision.switched(false).copy(), nil
}

// held returns the revision if it serves or stands by.
func (c *Catalog) held(name, revision string) *Revision {
	c.serving.Lock()
	defer c.serving.Unlock()
	if e := c.entries[name]; e != nil {
		if course := e.course.Load(); course != nil && course.newest.ID() == revision {
			return course.newest
		} else if course != nil && course.other != nil && course.other.ID() == revision {
			return course.other
		}
	}
	return nil
}

func (c *Catalog) recall(ctx context.Context, name, revision string, live *Revision) (*candidate, error) {
	if held := c.held(name, revision); held != nil {
		return &candidate{unit: held.unit, revision: held}, nil
	}
	if last, ok := c.recalled.Load(name); ok && last.(*candidate).unit.Revision == revision {
		return last.(*candidate), nil
	}
	sources, err := c.Sources(ctx, name, revision)
	if err != nil {
		return nil, err
	}
	var inUse []*tree.File
	if live != nil {
		inUse = live.unit.Tables
	}
	if c.serving.Lock(); c.entries[name] != nil {
		inUse = withOthers(inUse, c.entries[name].course.Load().tables())
	}
	c.serving.Unlock()
	built := c.recompile(name, sources, c.lastGoodRows(ctx, name, inUse, &err), false)
	if err != nil {
		return nil, err
	}
	if !built.problems.HasErrors() && built.unit.Tables == nil { // it may have lacked only a validator, and rows change
		c.recalled.Store(name, built)
	}
	return built, nil
}

// usable returns an earlier revision if it could go live now in place of live, which may be nil.
func (c *Catalog) usable(ctx context.Context, e *entry, revision string, live *Revision) (*Revision, error) {
	built, err := c.recall(ctx, e.name, revision, live)
	if err != nil {
		return nil, err
	}
	c.serving.Lock()
	before, servedElsewhere := standing{live, e.bindings}, c.entries[e.name] != e
	c.serving.Unlock()
	why := toServe
	if servedElsewhere {
		why = toCheck
	}
	if problems := c.gate(built, before, why); problems.HasErrors() {
		return nil, cannotServe(e.name, revision, problems)
	}
	return built.revision, nil
}

func cannotServe(name, revision string, problems Diagnostics) error {
	return refusal{ErrRefused, fmt.Errorf("the revision %s of `%s` does not load any more; these places are in its files as they were then:\n%w", revision, name, problems.Errors())}
}

// refusal is an error of a kind, in words of its own.
type refusal struct {
	kind error
	error
}

func (r refusal) Unwrap() []error { return []error{r.kind, r.error} }
