package loader

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader/internal/compile"
	"github.com/intentd/intentd/loader/internal/testrun"
	"github.com/intentd/intentd/spec"
)

// Revision is one version of an intent, compiled. It never changes, and stays
// usable after a newer one has gone live.
type Revision struct {
	*engine.Pipeline
	Files  []File   // the intent's own first
	Checks []string // the names of its rules and validators
	Tests  []Test

	catalog   *Catalog
	unit      *compile.Unit
	filesOnly func() *engine.Pipeline
}

// File is a file that went into a revision.
type File struct {
	Path    string // a slash path within the directory
	GitBlob string // what `git hash-object` prints for it
}

func (c *Catalog) newRevision(unit *compile.Unit) *Revision {
	r := &Revision{Pipeline: unit.Pipeline, Checks: unit.Checks(), catalog: c, unit: unit}
	for _, read := range unit.Files {
		if file := (File{read.Path, read.Blob}); !slices.Contains(r.Files, file) {
			r.Files = append(r.Files, file)
		}
	}
	for _, test := range unit.Tests {
		r.Tests = append(r.Tests, newTest(test))
	}
	r.filesOnly = sync.OnceValue(func() *engine.Pipeline {
		p := testrun.Variant(r.Pipeline)
		p.Validators, p.JudgeMode = nil, spec.Never
		return p
	})
	return r
}

// Run is [Catalog.Run] on this revision.
func (r *Revision) Run(ctx context.Context, input any, opts ...engine.Option) engine.Result[json.RawMessage] {
	return engine.Run[json.RawMessage](ctx, r.catalog.engine, r.Pipeline, input, opts...)
}

// Verify is [Catalog.Verify] on this revision.
func (r *Revision) Verify(ctx context.Context, input any, reply string, opts ...engine.Option) engine.Result[json.RawMessage] {
	return engine.Verify[json.RawMessage](ctx, r.catalog.engine, r.Pipeline, input, reply, opts...)
}

// Preview returns the first request that Run would send, and sends nothing.
func (r *Revision) Preview(ctx context.Context, input any, opts ...engine.Option) (engine.Request, error) {
	return engine.Preview(ctx, r.catalog.engine, r.Pipeline, input, opts...)
}

// ResolveModels returns the models that Run would ask, as provider/model in fallback order.
func (r *Revision) ResolveModels() ([]string, error) { return r.catalog.engine.Models(r.Pipeline) }

// Recheck is Verify with only the checks that the files spell out: the judge
// and Go validators count as passed. No observer sees it, it adds nothing to
// the totals, and it works on an intent that is switched off.
func (r *Revision) Recheck(ctx context.Context, input any, reply string, opts ...engine.Option) engine.Result[json.RawMessage] {
	return engine.Verify[json.RawMessage](ctx, r.catalog.offline, r.filesOnly(), input, reply, opts...)
}
