package loader

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/loop"
)

// Intent is an intent tied to Go types. It is safe for concurrent use, and
// each call runs on the revision that is live when it starts.
type Intent[In, Out any] struct {
	catalog *Catalog
	name    string
}

// binding is what an app has been promised about an intent.
type binding struct {
	in, out, context reflect.Type
	// known is the revision at the time of binding. The app is taken to satisfy
	// it, where its Go types cannot tell.
	known *loop.Pipeline
}

func (b binding) sameTypes(other binding) bool {
	return b.in == other.in && b.out == other.out && b.context == other.context
}

// BindOption tells [Bind] more about how the app calls an intent.
type BindOption func(*binding)

// ContextType says that the app passes a C to engine.WithFacts. Without it,
// later edits must accept every context that the intent accepts now.
func ContextType[C any]() BindOption { return func(b *binding) { b.context = reflect.TypeFor[C]() } }

// Bind checks that In and Out fit the intent, and from then on refuses every
// edit that they would not fit. A bound intent outlives its file.
//
// Each field of Out must be in the output schema with a fitting type, and be
// required there unless it can be nil or is omitempty. Each required input
// must be a field of In. The error is that of [Catalog.Lookup], or wraps the
// [Diagnostics] of what does not fit.
func Bind[In, Out any](c *Catalog, name string, opts ...BindOption) (*Intent[In, Out], error) {
	b := binding{in: reflect.TypeFor[In](), out: reflect.TypeFor[Out]()}
	for _, apply := range opts {
		apply(&b)
	}
	if err := c.bind(name, b); err != nil {
		return nil, err
	}
	return &Intent[In, Out]{c, name}, nil
}

func (c *Catalog) bind(name string, b binding) error {
	c.changing.Lock()
	defer c.changing.Unlock()
	live, err := c.Lookup(name)
	if err != nil {
		return err
	}
	b.known = live.unit.Pipeline
	if problems := live.unit.Show(b.misfits(live.unit)); len(problems) > 0 {
		return fmt.Errorf("the intent `%s` does not fit its Go types:\n%w", name, problems)
	}
	c.serving.Lock()
	defer c.serving.Unlock()
	if e := c.entries[name]; !slices.ContainsFunc(e.bindings, b.sameTypes) {
		e.bindings = append(e.bindings, b)
	}
	return nil
}

// Run makes one checked call.
func (i *Intent[In, Out]) Run(ctx context.Context, in In, opts ...engine.Option) engine.Result[Out] {
	return run[Out](ctx, i.catalog, i.name, in, opts)
}

// Verify puts a reply obtained elsewhere through the intent's checks.
func (i *Intent[In, Out]) Verify(ctx context.Context, in In, reply string, opts ...engine.Option) engine.Result[Out] {
	return loop.Verify[Out](ctx, i.catalog.intent(i.name), in, reply, opts...)
}
