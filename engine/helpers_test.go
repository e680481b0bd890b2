package engine_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type result = engine.Result[json.RawMessage]

// orders is the intent that most tests add to.
const orders = `
prompt: Extract the order from ${input}
output:
  fields:
    sku: string
    quantity: {type: integer, minimum: 1}
`

type order struct {
	SKU      string `json:"sku"`
	Quantity int16  `json:"quantity"`
}

const (
	good    = `{"sku":"A-1","quantity":2}`
	other   = `{"sku":"B-2","quantity":3}`
	invalid = `{"sku":"A-1","quantity":0}`
	passes  = `{"passes":true,"problems":[]}`
	objects = `{"passes":false,"problems":["Wrong SKU."]}`
)

// step is what a fake model does with one request.
type step func(ctx context.Context) (provider.Reply, error)

var billed = provider.Usage{InputTokens: 100, OutputTokens: 10, CachedTokens: 20, ReasoningTokens: 5}

func stops(stop provider.Stop, text string) step {
	return func(context.Context) (provider.Reply, error) {
		return provider.Reply{Text: text, Stop: stop, Model: "m-2027", Usage: billed}, nil
	}
}

func says(text string) step { return stops(provider.Complete, text) }

func fails(fault provider.Fault) step {
	return func(context.Context) (provider.Reply, error) {
		return provider.Reply{}, &provider.Error{Fault: fault, Message: "PROVIDER-SECRET"}
	}
}

func stalls(ctx context.Context) (provider.Reply, error) {
	<-ctx.Done()
	return provider.Reply{}, ctx.Err()
}

// fake is a model that takes its steps in turn and then repeats the last.
type fake struct {
	dialect  provider.Dialect
	steps    []step
	lock     sync.Mutex
	requests []provider.Request
}

func model(steps ...step) *fake { return &fake{steps: steps} }

func (f *fake) Dialect(string) provider.Dialect { return f.dialect }

func (f *fake) Complete(ctx context.Context, request *provider.Request) (provider.Reply, error) {
	f.lock.Lock()
	f.requests = append(f.requests, *request)
	next := f.steps[min(len(f.requests), len(f.steps))-1]
	f.lock.Unlock()
	return next(ctx)
}

// lastTurn returns the end of the nth request, from 1.
func (f *fake) lastTurn(n int) string {
	messages := f.requests[n-1].Messages
	return messages[len(messages)-1].Text
}

func (f *fake) heard(text string) bool { return strings.Contains(fmt.Sprint(f.requests), text) }

// open loads one intent, named "it", whose default model is a/m.
func open(t testing.TB, intent string, a provider.Provider, config spec.Config, options ...loader.Option) *loader.Catalog {
	t.Helper()
	if config.Models == nil {
		config.Models = map[string][]string{"default": {"a/m"}}
	}
	t.Setenv("INTENTD_MODEL", "")
	options = slices.Concat([]loader.Option{
		loader.WithConfig(&config), loader.WithProvider("a", a), loader.WithLogger(slog.New(slog.DiscardHandler)),
	}, options)
	catalog, err := loader.OpenFS(fstest.MapFS{"it.yaml": {Data: []byte(intent)}}, options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = catalog.Close() })
	if _, err := catalog.Lookup("it"); err != nil {
		t.Fatal(err)
	}
	return catalog
}

func run(t *testing.T, intent string, a provider.Provider, options ...engine.Option) result {
	t.Helper()
	return open(t, intent, a, spec.Config{}).Run(t.Context(), "it", "2 x A-1", options...)
}

// expect compares a result with its outline: the outcome, the number of
// attempts and model calls, then each issue as attempt:source/check.
func expect(t *testing.T, r result, want string) {
	t.Helper()
	got := fmt.Sprintf("%s attempts=%d calls=%d", r.Outcome, len(r.Attempts), r.ModelCalls)
	for _, issue := range r.Issues {
		got += fmt.Sprintf(" %d:%s/%s", issue.Attempt, issue.Source, issue.Check)
	}
	if got != want {
		t.Errorf("got  %s\nwant %s\n%s", got, want, r.FailureSummary)
	}
	if r.Success != (r.Outcome == engine.Passed) || r.Success != (r.Value != nil) || r.Success != (r.FailureSummary == "") ||
		(r.Outcome == engine.Review) != (r.Held != nil) {
		t.Errorf("the result contradicts itself: %+v", r)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
