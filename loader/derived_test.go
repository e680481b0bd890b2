package loader_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
)

// script is a model that gives its replies in turn, and keeps all it is sent.
type script struct {
	replies []string
	sent    []string
}

func (*script) Dialect(string) (none provider.Dialect) { return none }

func (s *script) Complete(_ context.Context, req *provider.Request) (provider.Reply, error) {
	text := req.System + string(req.Schema)
	for _, message := range req.Messages {
		text += "\n" + message.Text
	}
	s.sent = append(s.sent, text)
	return provider.Reply{Stop: provider.Complete, Text: s.replies[min(len(s.sent), len(s.replies))-1]}, nil
}

func (s *script) options() []loader.Option {
	return []loader.Option{loader.WithProvider("script", s), loader.WithModels("script/m")}
}

const derivedIntent = `prompt: Read the lines of ${input.text}
cache: 1h
input:
  fields: {text: string, kinds: {items: string}}
context:
  fields: {'rate?': number}
let:
  net: output.lines.map(l, l.amount).sum()
output:
  fields:
    gross: {from: 'net * 1.5', maximum: 100}
    kind: {enum: '${input.kinds}'}
    same: {from: output.kind}
    lines:
      items:
        fields:
          quote: string
          amount: number
          at: {from: input.text.locate(item.quote)}
          position: {type: integer, from: index + 1}
    converted?:
      from: >
        output.gross
          * context.rate
adjust:
  - {each: output.lines, set: {amount: '${math.abs(item.amount)}'}}
rules:
  - {name: quoted, each: output.lines, rule: input.text.quotes(item.quote), message: Copy the quote.}
  - {name: small, rule: output.gross < 50, message: 'It comes to ${output.gross}.'}
examples:
  - input: {text: tea, kinds: [food]}
    output: {kind: food, lines: [{quote: tea, amount: 1}]}
`

func TestFieldsWithFrom(t *testing.T) {
	const right = `{"kind": "food", "lines": [{"quote": "café", "amount": -2}]}`
	const whole = `{"gross":3,"kind":"food","same":"food","lines":[{"quote":"café","amount":2,"at":{"start":5,"end":9,"page":2},"position":1}]`
	input := map[string]any{"text": "thé \fcafé", "kinds": []string{"food"}}
	for first, told := range map[string]string{
		strings.Replace(right, "{", `{"gross": 3, `, 1): "`gross` is filled in afterwards",
		strings.Replace(right, "café", "milk", 1):       "Copy the quote.",
		strings.Replace(right, "-2", "40", 1):           "It comes to 60.",
		strings.Replace(right, "food", "drink", 1):      "kind",
	} {
		model := &script{replies: []string{first, right}}
		catalog := openFS(t, files{"x.yaml": derivedIntent}, model.options()...)
		for _, cached := range []bool{false, true} {
			result := catalog.Run(t.Context(), "x", input, engine.WithFacts(map[string]any{"rate": 2}))
			if string(result.Value) != whole+`,"converted":6}` || result.FromCache != cached || len(result.Adjustments) != 6 {
				t.Fatalf("%s: %s %+v", first, result.Value, result.Report)
			}
		}
		if wantText(t, model.sent[1], told); strings.Contains(model.sent[0], "gross") || strings.Contains(model.sent[0], "position") {
			t.Errorf("the model is asked for a field with `from`: %s", model.sent[0])
		}
		if result := catalog.Verify(t.Context(), "x", input, right); string(result.Value) != whole+"}" {
			t.Errorf("with no rate: %s %s", result.Value, result.FailureSummary)
		}
		wantText(t, catalog.Verify(t.Context(), "x", input, strings.Replace(right, "-2", "90", 1)).FailureSummary, "gross", "100")
	}
}

func TestAnAnswerThatCannotBeAdjustedIsNotHeld(t *testing.T) {
	catalog := openFS(t, files{"x.yaml": `prompt: Read.
context: {fields: {prices: {type: object, additionalProperties: number}}}
output: {fields: {sku: string, price: number}}
adjust: [{set: {price: '${context.prices[output.sku]}'}}]
rules: [{name: known, rule: output.sku in context.prices, message: Unknown., on_fail: review}]
`})
	result := catalog.Verify(t.Context(), "x", "text", `{"sku": "a", "price": 1}`, engine.WithFacts(map[string]any{"prices": map[string]int{}}))
	if result.Ending != engine.EndStopped || result.FailureSummary != "Unknown." {
		t.Errorf("%s: %s", result.Ending, result.FailureSummary)
	}
}

func TestACorrectionReworksWhatItLeavesAlone(t *testing.T) {
	catalog := openFS(t, files{"_items.csv": "sku,account\na,10\nb,20\n", "x.yaml": `prompt: Read.
tables: {items: _items.csv}
output:
  fields:
    lines: {items: {fields: {sku: string, n: integer, 'account?': {from: 'tables.items.find("sku", item.sku).account'}, each: {from: 12 / item.n}}}}
    total: {from: 'output.lines.map(l, l.each).sum()', maximum: 20}
rules: [{rule: 'false', message: Look., on_fail: review}]
`})
	const first = `{"sku":"a","n":1,"account":"10","each":12},`
	result := catalog.Verify(t.Context(), "x", "text", `{"lines": [{"sku": "a", "n": 1}, {"sku": "b", "n": 2}]}`)
	for _, c := range []struct {
		edits []string
		want  string
	}{
		{[]string{`"n":1`, `"n":4`}, `{"lines":[{"sku":"a","n":4,"account":"10","each":3},{"sku":"b","n":2,"account":"20","each":6}],"total":9}`},
		{[]string{`"b"`, `"new"`}, `{"sku":"new","n":2,"each":6}],"total":18}`},
		{[]string{`"20"`, `"10"`, `"each":6`, `"each":1`}, `{"sku":"b","n":2,"account":"10","each":1}],"total":13}`},
		{[]string{`"account":"20",`, ``, `18`, `5`}, `{"sku":"b","n":2,"each":6}],"total":5}`},
		{[]string{first, ``, `"n":2`, `"n":3`}, `{"lines":[{"sku":"b","n":3,"account":"20","each":4}],"total":4}`},
		{[]string{`"n":2`, `"n":1`}, "total must be at most 20"},
		{[]string{`"n":2`, `"n":0`}, "could not be worked out"},
	} {
		corrected := json.RawMessage(strings.NewReplacer(c.edits...).Replace(string(*result.Held)))
		got, err := catalog.CheckCorrection(t.Context(), engine.Call{Intent: "x", Revision: result.Revision}, *result.Held, corrected)
		must(t, err)
		value, err := json.Marshal(got.Value)
		must(t, err)
		wantText(t, fmt.Sprint(string(value), got.Refusals), c.want)
	}
}
