// Package registry holds validators, in Go or behind a web address, under the
// names that intent files use for them.
package registry

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/intentd/intentd/internal/gotype"
	"github.com/intentd/intentd/internal/hidden"
)

// Func checks an answer that has passed the schema, and returns what is
// wrong with it. Each finding goes to the model, so it should read as an
// instruction and hold no secrets.
//
// An error or a panic also fails the answer, but its text stays on the result
// and never reaches a model. Wrap an error in [Abort] to end the call instead.
//
// A Func gets its own copy of the answer and may run concurrently with
// itself. When ctx is done the call ends without waiting for it.
type Func[T any] func(ctx context.Context, answer T, call Call) ([]string, error)

// Registry is a set of named validators. It is safe for concurrent use, and
// a nil *Registry is an empty one.
type Registry struct {
	writing sync.Mutex
	byName  atomic.Pointer[map[string]Validator] // replaced whole, so that calls take no lock
	base    *Registry
}

// New returns an empty registry.
func New() *Registry { return new(Registry) }

// Extend returns a registry that has whatever r has, now or later. What is added to it stays out of r.
func (r *Registry) Extend() *Registry { return &Registry{base: r} }

// Add registers a validator. T may be any type that the intent's output fits,
// including a struct with only the fields that check needs. Add validators
// before opening the intents that name them. Like http.Handle, Add panics on
// an empty or repeated name.
func Add[T any](r *Registry, name string, check Func[T]) {
	r.writing.Lock()
	defer r.writing.Unlock()
	if _, taken := r.Lookup(name); taken {
		panic(fmt.Sprintf("registry: validator %q is already registered", name))
	}
	if name == "" || check == nil {
		panic("registry: a validator needs a name and a function")
	}
	next := map[string]Validator{name: NewValidator(check)}
	maps.Copy(next, r.own())
	r.byName.Store(&next)
}

// Lookup returns the validator with that name.
func (r *Registry) Lookup(name string) (Validator, bool) {
	for ; r != nil; r = r.base {
		if validator, ok := r.own()[name]; ok {
			return validator, true
		}
	}
	return Validator{}, false
}

// Names returns the registered names, sorted.
func (r *Registry) Names() (names []string) {
	for ; r != nil; r = r.base {
		names = slices.AppendSeq(names, maps.Keys(r.own()))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (r *Registry) own() map[string]Validator {
	if byName := r.byName.Load(); byName != nil {
		return *byName
	}
	return nil
}

// Validator is a [Func] with its type erased, as the engine runs it.
type Validator struct {
	// Type is the Go type that the answer is read into.
	Type reflect.Type
	// Check reads the answer into Type and calls the Func. An answer that
	// does not fit the type is an error.
	Check Func[Data]
}

// NewValidator erases the type of check.
func NewValidator[T any](check Func[T]) Validator {
	return Validator{
		Type: reflect.TypeFor[T](),
		Check: func(ctx context.Context, data Data, call Call) ([]string, error) {
			var answer T
			if mismatch := gotype.Decode(hidden.Get(data), &answer); mismatch != nil {
				return nil, mismatch
			}
			return check(ctx, answer, call)
		},
	}
}
