package engine

import (
	"context"
	"maps"
	"time"

	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
)

// Option changes one call.
type Option func(*Options)

// Options are what the [Option] values of a call add up to.
type Options struct {
	Facts      any
	Tags       map[string]string
	UseJudge   bool
	SkipCache  bool
	HideErrors bool
	Models     []string
	Limits     spec.Limits
	Now        time.Time
	Checks     []registry.Validator
	Observers  []Observer
	Watcher    func(Event)
	// WantsDrafts has the result say so if the intent's file allows none.
	WantsDrafts bool
	Caller      string
	// NeedsCost has the call refuse a model with no price, and estimate the tokens of one that reports none.
	NeedsCost bool

	// ID and Recorder are for a queue, which names a call before it runs, and
	// records it in place of the catalog's store. ID is one that intentd made.
	ID       string
	Recorder Recorder
}

// WithFacts gives the checks the intent's `context`: a struct, map or
// json.RawMessage of trusted facts. No model sees it.
func WithFacts(facts any) Option { return func(o *Options) { o.Facts = facts } }

// WithTags puts up to 16 short texts on the result, such as the customer whom
// the call is for. No model sees them.
func WithTags(tags map[string]string) Option {
	return func(o *Options) {
		if o.Tags == nil && len(tags) > 0 {
			o.Tags = make(map[string]string, len(tags))
		}
		maps.Copy(o.Tags, tags)
	}
}

// WithCaller names who makes the call, for the store, logs and metrics. Use few
// names, such as those of services; [WithTags] is for customers.
func WithCaller(name string) Option { return func(o *Options) { o.Caller = name } }

// UseJudge asks for the judge, unless the intent or the catalog says never.
func UseJudge() Option { return func(o *Options) { o.UseJudge = true } }

// WithModels replaces the intent's models: aliases or provider/model, in fallback order.
func WithModels(names ...string) Option { return func(o *Options) { o.Models = names } }

// WithLimits replaces those of the intent's limits that limits sets.
func WithLimits(limits spec.Limits) Option {
	return func(o *Options) { o.Limits = limits.Or(o.Limits) }
}

// At sets the clock that templates and rules see.
func At(now time.Time) Option { return func(o *Options) { o.Now = now } }

// SkipCache makes the call neither read nor write the cache.
func SkipCache() Option { return func(o *Options) { o.SkipCache = true } }

// HideErrors is for a result that will leave the app. The text of an error or
// a panic in the app's own code, such as a validator's, then goes to the log
// under the call's id, and not into the result's messages.
func HideErrors() Option { return func(o *Options) { o.HideErrors = true } }

// Observe adds an observer for this call.
func Observe(observer Observer) Option {
	return func(o *Options) { o.Observers = append(o.Observers, observer) }
}

// Watch has watcher told the call's events in order, with drafts of the answer
// if the intent's file has `stream: true`. It runs on a goroutine of its own,
// so it may be slow, and the call returns once it has had the last event.
func Watch(watcher func(Event)) Option {
	return func(o *Options) { o.Watcher, o.WantsDrafts = watcher, true }
}

// Validate adds a check for this call, run after the intent's validators.
// T must be the call's answer type or, in an untyped call, fit the output
// schema; otherwise the call fails before any model is asked.
func Validate[T any](check registry.Func[T]) Option {
	return func(o *Options) { o.Checks = append(o.Checks, registry.NewValidator(check)) }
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
