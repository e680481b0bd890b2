package loader

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/rollout"
	"github.com/intentd/intentd/loader/internal/compile"
	"github.com/intentd/intentd/loader/internal/tree"
)

// Revision is one version of an intent, compiled. It never changes, and stays
// usable after a newer one has gone live.
type Revision struct {
	runnable
	unit   *compile.Unit
	record *rollout.Record // set as it is accepted or recalled
}

type revisionKey struct{ intent, id string }

type runnable = hidden.Part[loop.Intent]

// File is a file that went into a revision.
type File struct {
	Path    string // a slash path within the directory
	GitBlob string // what `git hash-object` prints for it
}

func (c *Catalog) newRevision(unit *compile.Unit) *Revision {
	return new(hidden.With(Revision{unit: unit}, loop.Intent{Pipeline: unit.Pipeline, Engine: c.engine}))
}

func (c *Catalog) recordOf(r *Revision) *rollout.Record {
	record, _ := c.records.LoadOrStore(revisionKey{r.Name(), r.ID()}, new(rollout.Record))
	return record.(*rollout.Record)
}

// switched returns the revision switched off or on, whatever its own file said.
func (r *Revision) switched(off bool) *Revision {
	if r.Disabled() == off {
		return r
	}
	intent := loop.Of(r)
	intent.Pipeline = intent.Variant()
	intent.Disabled = off
	return new(hidden.With(*r, intent))
}

func (r *Revision) sources() (files []rollout.File) {
	for _, read := range r.unit.Files {
		if file := (rollout.File{Path: read.Path, Text: read.Text}); read.Fault == "" && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// copy is what leaves the catalog, so that not even an assignment through the pointer reaches what serves.
func (r *Revision) copy() *Revision {
	if r == nil {
		return nil
	}
	return new(*r)
}

// Name returns the intent's name.
func (r *Revision) Name() string { return r.unit.Name }

// ID returns the hash of the revision's files other than tables, which results give as their Revision.
func (r *Revision) ID() string { return r.unit.Revision }

// Description returns the intent's `description`.
func (r *Revision) Description() string { return r.unit.Pipeline.Description }

// Disabled reports whether the intent is switched off.
func (r *Revision) Disabled() bool { return loop.Of(r).Disabled }

// Checks returns the names of the rules and validators, in the order in which they run.
func (r *Revision) Checks() []string { return r.unit.Checks() }

// Files returns the intent's own file, then the others that it names.
func (r *Revision) Files() (files []File) {
	for _, read := range slices.Concat(r.unit.Files, r.unit.Tables) {
		if file := (File{read.Path, read.Blob}); !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// Content returns the bytes that one of [Revision.Files] had.
func (r *Revision) Content(path string) (content []byte, found bool) {
	if file := tree.WithPath(slices.Concat(r.unit.Files, r.unit.Tables), path); file != nil {
		return []byte(file.Text), true
	}
	return nil, false
}

// Run is [Catalog.Run] on this revision, apart from any trial.
func (r *Revision) Run(ctx context.Context, input any, opts ...engine.Option) engine.Result[json.RawMessage] {
	return loop.Run[json.RawMessage](ctx, loop.Of(r), input, opts...)
}

// Verify is [Catalog.Verify] on this revision.
func (r *Revision) Verify(ctx context.Context, input any, reply string, opts ...engine.Option) engine.Result[json.RawMessage] {
	return loop.Verify[json.RawMessage](ctx, loop.Of(r), input, reply, opts...)
}
