package loader_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
)

const stocked = `prompt: Read the order.
output:
  fields:
    sku: string
    quantity: integer
    note?: string
rules:
  - {name: some, rule: output.quantity > 0, message: Order at least one.}
  - {name: large, rule: output.quantity < 100, message: Ask a person., on_fail: review}
  - {name: even, rule: output.quantity % 2 == 0, message: An odd number., on_fail: warn}
validators: [in-stock]
`

func stock() loader.Option {
	validators := registry.New()
	registry.Add(validators, "in-stock", func(_ context.Context, o Order, _ registry.Call) ([]string, error) {
		if o.SKU == "gone" {
			return []string{"Sold out: pick another.", "Really # sold out."}, nil
		}
		return nil, nil
	})
	return loader.WithRegistry(validators)
}

func TestScriptedTestsIgnoreTheOperator(t *testing.T) {
	const tests = `cache: 1h
model: cheap
judge: {model: cheap}
limits: {time: 1ms, cost_usd: 1}
tests:
  - judge: true
    replies:
      - answer: {sku: A, quantity: 1}
        findings: {in-stock: [Sold out.]}
      - answer: {sku: gone, quantity: 2}
      - judge: []
    expect:
      failed: [in-stock, even]
      output: {sku: gone, note: null}
      that: ['today == date("2026-01-01")', result.judged]
  - name: needs a model
`
	touched := func() { t.Error("the test reached outside") }
	catalog := openFS(t, files{"a.yaml": stocked + tests}, stock(),
		loader.WithConfig(&spec.Config{
			Models: map[string][]string{"cheap": {"local/small"}}, Prices: map[string]spec.Price{"local/small": {Input: 1e9}},
			Limits: spec.Limits{Attempts: 1}, JudgeMode: spec.Never, Timezone: time.FixedZone("west", -8*3600),
		}),
		loader.WithProvider("local", scripted.New()),
		loader.WithObserver(engine.Observer{OnResult: func(context.Context, engine.Call, engine.Result[json.RawMessage]) { touched() }}),
	)
	revision := lookup(t, catalog, "a")
	for range 2 {
		if got := revision.RunTest(t.Context(), revision.Tests()[0]); !got.Passed || got.Name != "test 1" || got.Result.FromCache {
			t.Errorf("got %+v", got)
		}
	}
	wantText(t, revision.RunTest(t.Context(), revision.Tests()[1]).Failures[0].Diagnostic.Detail(), "--live")
}

func TestRunLive(t *testing.T) {
	const tests = `tests:
  - replies: [{answer: {sku: A, quantity: 0}}, {answer: {sku: A, quantity: 2}}]
    expect: {attempts: 2, failed: [some], output: {sku: A}, that: [output.quantity == 2, result.model_calls == 2]}
  - replies: [{refusal: No.}]
    expect: {outcome: failed}
  - expect: {attempts: 2}
`
	right := scripted.Answer(`{"sku": "A", "quantity": 2}`)
	for _, live := range []struct {
		test  int
		reply scripted.Reply
		want  string // expected/actual of each failure
	}{
		{0, right, ""},
		{0, scripted.Answer(`{"sku": "B", "quantity": 4}`), `"A"/"B" true/false `},
		{1, right, ""},
		{1, scripted.Error("down"), "an answer/none "},
		{2, right, "2/1 "},
	} {
		catalog := openFS(t, files{"a.yaml": stocked + tests}, stock(), loader.WithProvider("local", scripted.New(live.reply)), loader.WithModels("local/small"))
		revision := lookup(t, catalog, "a")
		result, got := revision.RunLive(t.Context(), revision.Tests()[live.test]), ""
		for _, failure := range result.Failures {
			got += failure.Expected + "/" + failure.Actual + " "
		}
		if got != live.want || result.Passed != (got == "") {
			t.Errorf("test %d: got %q, want %q", live.test, got, live.want)
		}
	}
}

// dialect has a script answer in a provider's dialect.
type dialect struct {
	*scripted.Provider
	name provider.Dialect
}

func (d dialect) Dialect(string) provider.Dialect { return d.name }

type recordedCall struct {
	intent  string
	input   any
	dialect provider.Dialect
	replies []scripted.Reply
	opts    []engine.Option
	config  spec.Config
	shows   []string
}

// keep makes the call, appends it to its file as a test, and runs that.
func (c recordedCall) keep(t *testing.T) {
	t.Helper()
	var asked engine.Call
	catalog := openFS(t, files{"a.yaml": c.intent}, stock(), loader.WithConfig(&c.config), loader.WithModels("local/small"),
		loader.WithProvider("local", dialect{scripted.New(c.replies...), c.dialect}),
		loader.WithObserver(engine.Observer{OnResult: func(_ context.Context, call engine.Call, _ engine.Result[json.RawMessage]) { asked = call }}))
	original := lookup(t, catalog, "a").Run(t.Context(), c.input, c.opts...)
	text, err := lookup(t, catalog, "a").FormatTest("kept: #1", asked, original)
	must(t, err)
	wantText(t, string(text), c.shows...)

	draft, problems := catalog.Draft("a", fmt.Appendf(nil, "%stests:\n%s", c.intent, text))
	if problems.HasErrors() {
		t.Fatalf("%s\n%v", text, problems)
	}
	again := draft.RunTest(t.Context(), draft.Tests()[0]).Result
	if again.Outcome != original.Outcome || string(again.Value) != string(original.Value) {
		t.Errorf("%s\ngives %s %s, but the call gave %s %s", text, again.Outcome, again.Value, original.Outcome, original.Value)
	}
	var input any
	if c.input != nil {
		must(t, json.Unmarshal(draft.Tests()[0].Input, &input))
	}
	if fmt.Sprintf("%#v", input) != fmt.Sprintf("%#v", c.input) {
		t.Errorf("%s\nhas the input %#v, but the call had %#v", text, input, c.input)
	}
}

func TestFormatTest(t *testing.T) {
	answer := func(sku string, quantity int) scripted.Reply {
		return scripted.Answer(fmt.Sprintf(`{"sku": %q, "quantity": %d}`, sku, quantity))
	}
	script := func(replies ...scripted.Reply) []scripted.Reply { return replies }
	judged := []engine.Option{engine.UseJudge()}
	berlin := time.FixedZone("Berlin", 3600)
	for name, call := range map[string]recordedCall{
		"repair":     {intent: stocked, replies: script(answer("A", 0), answer("A", 3)), shows: []string{"attempts: 2", "failed: [even, some]"}},
		"judge":      {intent: stocked, opts: judged, replies: script(answer("A", 2), scripted.Verdict("Wrong: SKU."), answer("B", 2), scripted.Verdict()), shows: []string{"judge: true", "judge: []"}},
		"review":     {intent: stocked, opts: judged, replies: script(answer("A", 200), scripted.Verdict()), shows: []string{"outcome: review"}},
		"validator":  {intent: stocked, replies: script(answer("gone", 2), answer("A", 2)), shows: []string{"findings:", "Really # sold out."}},
		"refusal":    {intent: stocked, replies: script(scripted.Refusal("No.")), shows: []string{"refusal:", "outcome: failed"}},
		"unusable":   {intent: stocked, replies: script(scripted.CutOff(`{"sku`), scripted.Text(""), scripted.Text("null")), shows: []string{"cut_off:", `text: ""`}},
		"error":      {intent: stocked + "fallback: {sku: none, quantity: 0}\n", replies: script(answer("A", 0), scripted.Error("down")), shows: []string{"error:"}},
		"fenced":     {intent: stocked, replies: script(scripted.Text("```json\n{\"sku\": \"007\", \"quantity\": 2}\n```")), shows: []string{`sku: "007"`}},
		"no verdict": {intent: stocked, opts: judged, replies: script(answer("A", 2), scripted.Text("Hm."), scripted.Text("Hm.")), shows: []string{"failed: [judge]"}},
		"excused judge": {
			intent: stocked + "judge: {mode: always, on_unreadable: pass}\n", replies: script(answer("A", 2), scripted.Text("Hm."), scripted.Text("Hm.")),
		},
		"judge is off":    {intent: stocked + "judge: always\n", config: spec.Config{JudgeMode: spec.Never}, replies: script(answer("A", 2))},
		"fewer attempts":  {intent: stocked, config: spec.Config{Limits: spec.Limits{Attempts: 1}}, replies: script(answer("A", 0))},
		"bad input":       {intent: greeting + "input: integer\n", input: "many", shows: []string{"replies: []"}},
		"text":            {intent: greeting, input: "Sam\nSmith\n", replies: script(scripted.Text("<think>hm</think>Dear Sam,\n\n  hello.")), shows: []string{"input: |"}},
		"projected nulls": {intent: stocked, dialect: provider.OpenAI, replies: script(scripted.Answer(`{"sku": "A", "quantity": 2, "note": null}`))},
		"projected root":  {intent: greeting + "output: {items: number}\n", dialect: provider.OpenAI, replies: script(scripted.Answer(`{"value": [1.10, 1e3, -0, 12345678901234567890123]}`))},
		"context and day": {
			intent: greeting + "context: {fields: {day: date}}\nrules: [{rule: today == context.day, message: Wrong day., on_fail: stop}]\n",
			config: spec.Config{Timezone: berlin}, replies: script(scripted.Text("Hello.")),
			opts: []engine.Option{engine.WithFacts(map[string]string{"day": "2026-05-02"}), engine.At(time.Date(2026, 5, 2, 0, 30, 0, 0, berlin))},
		},
	} {
		t.Run(name, call.keep)
	}
}

func TestFormatTestKeepsOddText(t *testing.T) {
	pieces := []string{
		"a", "No", "null", "~", "007", "1e3", "2026-01-01", " ", "\n", "\r\n", "\t", " #x", ": ", "- ", "? ", "!", "&a", "*a", "<<", "---", "|", ">",
		`"`, "'", `\`, "${input}", "{{ x }}", "[", "{", ",", "é", "😀", "\u2028", "\u0085", "\uFEFF", "\u00a0", "\x00", "\x1b", "\x7f", "sk-" + strings.Repeat("a1B2", 10),
	}
	random := rand.New(rand.NewPCG(1, 2))
	odd := func() (text string) {
		for range random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 300 {
		value := map[string]any{odd(): odd(), "list": []any{odd(), nil, map[string]any{}}}
		encoded, err := json.Marshal(value)
		must(t, err)
		replies := []scripted.Reply{scripted.Text("x" + odd()), scripted.Answer(string(encoded))}
		recordedCall{intent: greeting + "output: {type: object}\n", input: value, replies: replies}.keep(t)
		recordedCall{intent: greeting, input: odd(), replies: []scripted.Reply{scripted.Text(odd() + "x" + odd())}}.keep(t)
	}
}

// kept returns the test that a call of the intent a becomes.
func kept(t *testing.T, catalog *loader.Catalog, call func(engine.Option)) (text string, err error) {
	call(engine.Observe(engine.Observer{OnResult: func(_ context.Context, call engine.Call, result engine.Result[json.RawMessage]) {
		written, failure := lookup(t, catalog, "a").FormatTest("kept", call, result)
		text, err = string(written), failure
	}}))
	return text, err
}

func TestFormatTestRefusesWhatNoScriptReproduces(t *testing.T) {
	catalog := openFS(t, files{"a.yaml": counter(1)}, loader.WithModels("local/small"), loader.WithProvider("local", scripted.New(scripted.Answer(`{"count": 2}`))))
	_, err := kept(t, catalog, func(observe engine.Option) {
		catalog.Verify(t.Context(), "a", "apples", `{"count": 1}`, observe, engine.Require(func(any) bool { return false }, "No."))
	})
	wantText(t, err, "cannot script")

	// Had it gone on, the call might have passed, so it is no case of three wrong answers.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	leave := engine.Observe(engine.Observer{OnAttemptEnd: func(context.Context, engine.Attempt) { cancel() }})
	_, err = kept(t, catalog, func(observe engine.Option) { catalog.Run(ctx, "a", "apples", leave, observe) })
	wantText(t, err, "`cancelled`")
}

func TestFormatTestReadsEachReplyAsItsOwnModelWroteIt(t *testing.T) {
	const intent = "prompt: List them.\noutput: {items: integer}\nrules: [{name: two, rule: size(output) == 2, message: Give two.}]\n"
	first := dialect{scripted.New(scripted.Answer(`{"value":[1]}`), scripted.Error("Down.")), provider.OpenAI}
	catalog := openFS(t, files{"a.yaml": intent}, loader.WithModels("first/m", "second/m"),
		loader.WithProvider("first", first), loader.WithProvider("second", scripted.New(scripted.Answer(`[1,2]`))))
	text, err := kept(t, catalog, func(observe engine.Option) { catalog.Run(t.Context(), "a", "x", observe) })
	must(t, err)
	wantText(t, text, "- answer:\n          - 1\n", "failed: [two]")
}
