package engine_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
)

func withValidator(name string, check registry.Func[order]) loader.Option {
	validators := registry.New()
	registry.Add(validators, name, check)
	return loader.WithRegistry(validators)
}

func TestRulesThenValidatorsAllReportAtOnce(t *testing.T) {
	validators := registry.New()
	for _, name := range []string{"first", "second"} {
		registry.Add(validators, name, func(_ context.Context, o order, call registry.Call) ([]string, error) {
			return []string{fmt.Sprint(name, " saw ", o, call.With, call.Input, call.Context, call.Attempt)}, nil
		})
	}
	m := model(says(good))
	catalog := open(t, orders+`
rules: [{name: rule, rule: output.quantity > 2, message: More.}]
validators: [{name: second, with: {list: a}}, first]
limits: {attempts: 1}`, m, spec.Config{}, loader.WithRegistry(validators))

	r := catalog.Run(t.Context(), "it", "hi", engine.WithFacts(7), engine.Require(func(o order) bool { return o.SKU == "" }, "No SKU."))
	expect(t, r, "failed attempts=1 calls=1 1:validator/rule 1:validator/second 1:validator/first 1:validator/caller")
	equal(t, "message", r.Issues[1].Message, `second saw {A-1 2} {"list":"a"} "hi" 7 1`)
}

func TestStopSparesLaterValidators(t *testing.T) {
	later := withValidator("later", func(context.Context, order, registry.Call) ([]string, error) { return []string{"Ran."}, nil })
	catalog := open(t, orders+"rules: [{name: no, rule: output.quantity > 2, message: No., on_fail: stop}]\nvalidators: [later]", model(says(good)), spec.Config{}, later)
	expect(t, catalog.Run(t.Context(), "it", "x"), "failed attempts=1 calls=1 1:validator/no")
}

func TestValidatorFaultsFailTheAnswerAndStayFromTheModel(t *testing.T) {
	for name, fault := range map[string]func() error{
		"error": func() error { return errors.New("DSN-SECRET") },
		"panic": func() error { panic("DSN-SECRET") },
		"exit":  func() error { runtime.Goexit(); return nil },
	} {
		t.Run(name, func(t *testing.T) {
			m := model(says(other), says(good))
			r := open(t, orders+"validators: [stock]", m, spec.Config{}, withValidator("stock", func(_ context.Context, o order, _ registry.Call) ([]string, error) {
				if o.SKU == "B-2" {
					return nil, fault()
				}
				return nil, nil
			})).Run(t.Context(), "it", "x")
			expect(t, r, "passed attempts=2 calls=2 1:validator/stock")
			if name != "exit" {
				contains(t, r.Issues[0].Message, "DSN-SECRET")
			}
			equal(t, "leaked", m.heard("DSN-SECRET"), false)
		})
	}
}

func TestAbortEndsTheCallEvenForAWarning(t *testing.T) {
	down := errors.New("the database is down")
	r := open(t, orders+"validators: [{name: stock, on_fail: warn}]", model(says(good)), spec.Config{},
		withValidator("stock", func(context.Context, order, registry.Call) ([]string, error) { return nil, registry.Abort(down) }),
	).Run(t.Context(), "it", "x")
	expect(t, r, "failed attempts=0 calls=1 1:validator/stock")
	if _, err := r.Get(); !errors.Is(err, down) {
		t.Errorf("Get: %v", err)
	}
}

func TestTimeLimitCoversAValidatorThatIgnoresIt(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	stuck := withValidator("stuck", func(context.Context, order, registry.Call) ([]string, error) { <-release; return nil, nil })
	catalog := open(t, orders+"validators: [{name: stuck, on_fail: warn}]\nlimits: {time: 200ms}", model(says(good)), spec.Config{}, stuck)
	r := catalog.Verify(t.Context(), "it", "x", good)
	expect(t, r, "failed attempts=0 calls=0 1:guardrail/time")
}

func TestValidatorCannotChangeTheAnswer(t *testing.T) {
	bound, err := loader.Bind[string, []int](open(t, "prompt: List the numbers in ${input}\noutput: {items: integer}", model(says("[1]")), spec.Config{}), "it")
	if err != nil {
		t.Fatal(err)
	}
	r := bound.Run(t.Context(), "x", engine.Require(func(list []int) bool { list[0] = 9; return true }, ""))
	equal(t, "value", r.Value, []int{1})
}

func TestCheckOfTheWrongTypeFailsBeforeAnyModelCall(t *testing.T) {
	m := model(says(good))
	catalog := open(t, orders, m, spec.Config{})
	type renamed struct {
		Qty int `json:"qty"`
	}
	expect(t, catalog.Run(t.Context(), "it", "x", engine.Require(func(renamed) bool { return true }, "")), "failed attempts=0 calls=0 0:guardrail/setup")

	bound, err := loader.Bind[string, order](catalog, "it")
	if err != nil {
		t.Fatal(err)
	}
	r := bound.Run(t.Context(), "x", engine.Require(func(*order) bool { return true }, ""))
	contains(t, r.FailureSummary, "*engine_test.order")
	equal(t, "requests", len(m.requests), 0)
}

func TestCancellingEndsTheCallAtOnce(t *testing.T) {
	catalog := open(t, orders, model(stalls), spec.Config{})
	synctest.Test(t, func(t *testing.T) { // which also fails on any goroutine left behind
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		r := catalog.Run(ctx, "it", "x")
		expect(t, r, "failed attempts=0 calls=0 1:guardrail/cancelled")
		equal(t, "elapsed", r.ElapsedMS, 1000)
		equal(t, "cause", errors.Is(r.Err(), context.Canceled), true)
	})
}

func TestValidatorCannotPassOnWhatAnAdjustmentTookFromContext(t *testing.T) {
	m := model(says(good))
	r := open(t, orders+"context: string\nadjust: [{set: {sku: '${context}'}, reason: Ours.}]\nvalidators: [stock]\nlimits: {attempts: 2}", m, spec.Config{},
		withValidator("stock", func(_ context.Context, o order, _ registry.Call) ([]string, error) {
			return []string{o.SKU + " is sold out."}, nil
		}),
	).Run(t.Context(), "it", "x", engine.WithFacts("SECRET"))
	equal(t, "summary", r.FailureSummary, "SECRET is sold out.")
	equal(t, "leaked", m.heard("SECRET"), false)
}
