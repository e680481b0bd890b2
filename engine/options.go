package engine

import (
	"context"
	"time"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
)

// Option changes one call.
type Option func(*options)

type options struct {
	context   any
	useJudge  bool
	noCache   bool
	models    []string
	limits    spec.Limits
	now       time.Time
	checks    []registry.Validator
	observers observers
	dialect   provider.Dialect
}

// WithFacts gives the checks the intent's `context`: a struct, map or
// json.RawMessage of trusted facts. No model sees it.
func WithFacts(facts any) Option { return func(o *options) { o.context = facts } }

// UseJudge asks for the judge, unless the intent or the engine says never.
func UseJudge() Option { return func(o *options) { o.useJudge = true } }

// WithModels replaces the intent's models: aliases or provider/model, in fallback order.
func WithModels(names ...string) Option { return func(o *options) { o.models = names } }

// WithLimits replaces those of the intent's limits that limits sets.
func WithLimits(limits spec.Limits) Option { return func(o *options) { o.limits = limits } }

// At sets the clock that templates and rules see.
func At(now time.Time) Option { return func(o *options) { o.now = now } }

// SkipCache makes the call neither read nor write the cache.
func SkipCache() Option { return func(o *options) { o.noCache = true } }

// Observe adds an observer for this call.
func Observe(observer Observer) Option {
	return func(o *options) { o.observers = append(o.observers, observer) }
}

// WrittenFor tells [Verify] that its reply answers a schema projected into
// that dialect, as the RawOutput of an earlier call does.
func WrittenFor(dialect provider.Dialect) Option { return func(o *options) { o.dialect = dialect } }

// Validate adds a check for this call, run after the intent's validators.
// T must be the call's answer type or, in an untyped call, fit the output
// schema; otherwise the call fails before any model is asked.
func Validate[T any](check registry.Func[T]) Option {
	return func(o *options) { o.checks = append(o.checks, registry.NewValidator(check)) }
}

// Require is [Validate] for one condition. The message goes to the model.
func Require[T any](condition func(T) bool, message string) Option {
	return Validate(func(_ context.Context, answer T, _ registry.Call) ([]string, error) {
		if condition(answer) {
			return nil, nil
		}
		return []string{message}, nil
	})
}
