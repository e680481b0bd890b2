package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
)

func TestFailedCallHoldsNoValue(t *testing.T) {
	catalog := open(t, orders+"fallback: {sku: none, quantity: 1}\nrules: [{rule: output.quantity > 5, message: \"Too\\nfew.\"}]", model(says(good)), spec.Config{})
	bound, err := loader.Bind[string, order](catalog, "it")
	if err != nil {
		t.Fatal(err)
	}
	r := bound.Run(t.Context(), "x")
	value, err := r.Get()
	equal(t, "values", []order{r.Value, value, *r.Fallback, r.Or(order{SKU: "mine"})}, []order{{}, {}, {"none", 1}, {SKU: "mine"}})
	equal(t, "error", err.Error(), "it failed: Too few.")
	if failure, ok := errors.AsType[*engine.Error](err); !ok || len(failure.Issues) != 3 {
		t.Errorf("the error lacks the issues: %#v", err)
	}
	encoded, _ := json.Marshal(r)
	contains(t, string(encoded), `"value":null,"held":null,"fallback":{"sku":"none","quantity":1}`, `"adjustments":[]`, `"cost_usd":null`)
}

func TestResultSurvivesJSON(t *testing.T) {
	const exact = `{"sku":"<A>","quantity":9007199254740993}`
	encoded, err := run(t, orders, model(says(exact))).MarshalJSON()
	contains(t, string(encoded), `"value":`+exact, `"issues":[]`, `"warnings":[]`, `"failure_summary":null`)
	var decoded result
	if err := errors.Join(err, json.Unmarshal(encoded, &decoded)); err != nil {
		t.Fatal(err)
	}
	again, _ := decoded.MarshalJSON()
	equal(t, "JSON", string(again), string(encoded))
}

func TestDisabled(t *testing.T) {
	expect(t, run(t, orders+"disabled: true", model(says(good))), "failed attempts=0 calls=0 0:guardrail/disabled")
}

func TestVerifyIsOneAttemptAndNeedsNoModel(t *testing.T) {
	catalog := open(t, orders, model(says(good)), spec.Config{Models: map[string][]string{}})
	expect(t, catalog.Verify(t.Context(), "it", "x", good), "passed attempts=1 calls=0")
	expect(t, catalog.Verify(t.Context(), "it", "x", invalid), "failed attempts=1 calls=0 1:verification/schema")
	expect(t, catalog.Verify(t.Context(), "it", "x", good, engine.UseJudge()), "failed attempts=0 calls=0 0:guardrail/setup")
	judged := open(t, orders+"judge: always", model(says(objects)), spec.Config{})
	expect(t, judged.Verify(t.Context(), "it", "x", good), "failed attempts=1 calls=1 1:judge/judge")
}

func TestTodayIsInTheConfiguredZone(t *testing.T) {
	m := model(says("Fine."))
	catalog := open(t, "prompt: Today is ${today}. Summarise ${input}", m, spec.Config{Timezone: time.FixedZone("", 2*3600)})
	catalog.Run(t.Context(), "it", "x", engine.At(time.Date(2026, 3, 1, 23, 0, 0, 0, time.UTC)))
	contains(t, m.lastTurn(1), "2026-03-02")
}

func TestObserverSeesEveryStepInOrder(t *testing.T) {
	type key struct{}
	var seen []string
	enter := func(ctx context.Context, step string) context.Context {
		return context.WithValue(ctx, key{}, fmt.Sprint(ctx.Value(key{}), "/", step))
	}
	leave := func(ctx context.Context, what any) { seen = append(seen, fmt.Sprint(ctx.Value(key{}), " ", what)) }
	observer := engine.Observer{
		OnCall: func(ctx context.Context, c engine.Call) context.Context {
			return context.WithValue(ctx, key{}, c.Intent)
		},
		OnAttempt:    func(ctx context.Context, n int) context.Context { return enter(ctx, fmt.Sprint(n)) },
		OnRequest:    func(ctx context.Context, r engine.Request) context.Context { return enter(ctx, r.Provider) },
		OnJudge:      func(ctx context.Context) context.Context { return enter(ctx, "judge") },
		OnReply:      func(ctx context.Context, _ engine.Request, r provider.Reply, _ error) { leave(ctx, r.Text) },
		OnJudgeEnd:   func(ctx context.Context, problems []engine.Issue) { leave(ctx, len(problems)) },
		OnAttemptEnd: func(ctx context.Context, a engine.Attempt) { leave(ctx, a.Passed) },
		OnResult:     func(ctx context.Context, c engine.Call, r result) { leave(ctx, c.Input.String()+string(r.Value)) },
	}
	open(t, orders+"judge: always", model(says(invalid), says(good), says(passes)), spec.Config{}, loader.WithObserver(observer)).Run(t.Context(), "it", "x")
	equal(t, "steps", seen, []string{
		"it/1/a " + invalid, "it/1 false", "it/2/a " + good, "it/2/judge/a " + passes, "it/2/judge 0", "it/2 true", `it "x"` + good,
	})
}

func TestTypedDateIsWrittenAsADate(t *testing.T) {
	bound, err := loader.Bind[string, time.Time](open(t, "prompt: When is ${input} due?\noutput: date", model(says(`"2026-11-15"`)), spec.Config{}), "it")
	if err != nil {
		t.Fatal(err)
	}
	encoded, _ := json.Marshal(bound.Run(t.Context(), "x", nil))
	contains(t, string(encoded), `"value":"2026-11-15"`)
}

func TestJSONLosesNothingOfTheRecord(t *testing.T) {
	r := open(t, orders+"adjust: [{set: {sku: Z}, reason: Why.}]\nrules: [{rule: output.quantity > 5, message: Few., on_fail: warn}]",
		model(says(invalid), says(good)), priced).Run(t.Context(), "it", "x", engine.WithTags(map[string]string{"customer": "c-17"}))
	var read result
	encoded, err := json.Marshal(r)
	if err := errors.Join(err, json.Unmarshal(encoded, &read)); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(r.Report, read.Report, cmp.Transformer("JSON", registry.Data.String)); diff != "" {
		t.Errorf("(-written +read):\n%s", diff)
	}
	equal(t, "value", string(read.Value), `{"sku":"Z","quantity":2}`)
	equal(t, "answer before the adjustment", read.Attempts[1].Answer.String(), good)
	equal(t, "tags", read.Tags, map[string]string{"customer": "c-17"})
}

func TestATypedResultWithADateIsReadBack(t *testing.T) {
	type due struct {
		On time.Time `json:"on"`
	}
	want := due{time.Date(2026, 11, 15, 0, 0, 0, 0, time.UTC)}
	var read engine.Result[due]
	err := json.Unmarshal([]byte(`{"id":"c1","value":{"on":"2026-11-15"},"held":{"on":"2026-11-15"},"fallback":null}`), &read)
	equal(t, "read", []any{err, read.ID, read.Value, read.Held, read.Fallback}, []any{nil, "c1", want, &want, (*due)(nil)})
	contains(t, fmt.Sprint(json.Unmarshal([]byte(`{"value":{"on":"soon"}}`), &read)), `on is "soon"`)
}
