package engine_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

func TestEachCheckStopsAnAnswerAndAsksForARepair(t *testing.T) {
	const intent = orders + "rules: [{name: known, rule: output.sku != 'Z', message: Z is no SKU.}]"
	for name, c := range map[string]struct {
		first         step
		issue, advice string
		resent        bool
	}{
		"cut off, though it parses": {stops(provider.CutOff, good), "provider/cut_off", "leave out no entry", false},
		"interrupted":               {stops("tool_calls", good), "provider/cut_off", "whole answer", false},
		"empty":                     {says(" \n"), "verification/empty", "JSON", false},
		"only reasoning":            {says("<think>" + good + "</think>"), "verification/empty", "JSON", false},
		"rivals":                    {says(good + other), "verification/json", "one", true},
		"huge number":               {says(`{"sku":"A-1","quantity":1e1000000000}`), "verification/json", "400", true},
		"deep":                      {says(`{"sku":` + strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000) + "}"), "verification/json", "200", true},
		"oversized":                 {says(good + strings.Repeat(" ", provider.MaxReplyBytes)), "verification/size", "too large", false},
		"null":                      {says("null"), "verification/schema", "null", true},
		"schema":                    {says(invalid), "verification/schema", "quantity must be at least 1, but it is 0", true},
		"not coerced":               {says(`{"sku":"A-1","quantity":"2"}`), "verification/schema", `"2"`, true},
		"rule":                      {says(`{"sku":"Z","quantity":1}`), "validator/known", "Z is no SKU.", true},
	} {
		t.Run(name, func(t *testing.T) {
			m := model(c.first, says(good))
			r := run(t, intent, m)
			expect(t, r, "passed attempts=2 calls=2 1:"+c.issue)
			equal(t, "value", string(r.Value), good)
			contains(t, m.lastTurn(2), c.advice)
			equal(t, "reply sent back", len(m.requests[1].Messages) == 3, c.resent)
		})
	}
}

func TestRefusalEndsTheCall(t *testing.T) {
	r := run(t, orders, model(stops(provider.Refused, "I cannot help."), says(good)))
	expect(t, r, "failed attempts=1 calls=1 1:provider/refusal")
	contains(t, r.FailureSummary, "I cannot help.")
}

func TestPackagingCostsNoRetry(t *testing.T) {
	r := run(t, orders, model(says("Here:\n```json\n{\"quantity\": 2, \"sku\": \"A-1\",}\n```")))
	expect(t, r, "passed attempts=1 calls=1")
	equal(t, "value in the file's order", string(r.Value), good)
	if len(r.Warnings) == 0 {
		t.Error("the repairs left no warning")
	}
}

func TestNullIsNoAnswerEvenWhereTheSchemaAllowsIt(t *testing.T) {
	r := run(t, "prompt: Count the items in ${input}\noutput: {type: [integer, 'null']}\nlimits: {attempts: 1}", model(says("null")))
	expect(t, r, "failed attempts=1 calls=1 1:verification/schema")
}

func TestTextOutput(t *testing.T) {
	m := model(says("<think>hm</think>  "), says("<think>hm</think>\n Far too long. "), says(" {Short} \n"))
	r := run(t, "prompt: Summarise ${input}\noutput: {type: string, maxLength: 8}", m)
	expect(t, r, "passed attempts=3 calls=3 1:verification/empty 2:verification/schema")
	equal(t, "value", string(r.Value), `"{Short}"`)
	equal(t, "schema sent", m.requests[0].Schema, nil)
	contains(t, m.requests[0].System, "at most 8 characters")
}

func TestProjectionIsUndoneAndTheWholeSchemaStillHolds(t *testing.T) {
	const intent = `
prompt: List the lines of ${input}
output:
  items:
    fields:
      kind: {enum: [Goods, Fee]}
      count: {type: integer, minimum: 1}
      note?: string
`
	m := model(says(`{"value":[{"kind":"Fee","count":0,"note":null}]}`), says(`{"value":[{"kind":"Fee","count":1,"note":null}]}`))
	m.dialect = provider.OpenAI
	r := run(t, intent, m)
	expect(t, r, "passed attempts=2 calls=2 1:verification/schema")
	equal(t, "value", string(r.Value), `[{"kind":"Fee","count":1}]`)
	equal(t, "path", r.Issues[0].Path, "/0/count")

	equal(t, "the first answer as read", r.Attempts[0].Answer.String(), `[{"kind":"Fee","count":0}]`)

	m = model(says(`{"value":[{"kind":"goods","count":1}]}`))
	m.dialect = provider.Anthropic
	r = run(t, intent, m)
	equal(t, "value", string(r.Value), `[{"kind":"Goods","count":1}]`)
	equal(t, "recorded", fmt.Sprintf("%s %s %s", r.Adjustments[0].Path, r.Adjustments[0].From, r.Adjustments[0].To), `/0/kind "goods" "Goods"`)
}

func TestSchemaThatCannotBeProjectedGoesInThePrompt(t *testing.T) {
	m := model(says(`{"a":1}`))
	m.dialect = provider.OpenAI
	r := run(t, "prompt: Count the words of ${input}\noutput: {type: object, additionalProperties: integer}", m)
	expect(t, r, "passed attempts=1 calls=1")
	equal(t, "schema sent", m.requests[0].Schema, nil)
	contains(t, m.requests[0].System, `"additionalProperties":{"type":"integer"}`)
}

func TestAdjustedValueMustFitTheSchemaAgain(t *testing.T) {
	r := run(t, orders+"adjust: [{set: {quantity: '${output.quantity - 2}'}, reason: Two are samples.}]", model(says(good), says(other)))
	expect(t, r, "passed attempts=2 calls=2 1:verification/schema")
	equal(t, "adjustments", r.Adjustments, []engine.Adjustment{{Path: "/quantity", From: []byte("3"), To: []byte("1"), Reason: "Two are samples."}})
}

func TestAnswerMustFitTheGoType(t *testing.T) {
	m := model(says(`{"sku":"A-1","quantity":40000}`), says(`{"sku":"A-1","quantity":40.0}`))
	bound, err := loader.Bind[string, order](open(t, orders, m, spec.Config{}), "it")
	if err != nil {
		t.Fatal(err)
	}
	r := bound.Run(t.Context(), "40 x A-1")
	equal(t, "value", r.Value, order{"A-1", 40})
	equal(t, "check", r.Issues[0].Check, engine.CheckGoType)
	contains(t, m.lastTurn(2), "quantity is 40000", "32767")
}

func TestOnFail(t *testing.T) {
	rule := func(onFail string) string {
		return orders + "rules:\n- {name: small, rule: output.quantity < 3, message: TOO-MANY, on_fail: " + onFail + "}\n"
	}
	const known = "- {name: known, rule: output.sku != 'Z', message: Z is no SKU.}\n"
	const unknownAndLarge = `{"sku":"Z","quantity":3}`
	for name, c := range map[string]struct {
		intent  string
		steps   []step
		want    string
		coached bool
	}{
		"retry runs out":             {rule("retry"), []step{says(other)}, "failed attempts=3 calls=3 1:validator/small 2:validator/small 3:validator/small", true},
		"retry_then_review repaired": {rule("retry_then_review"), []step{says(other), says(good)}, "passed attempts=2 calls=2 1:validator/small", true},
		"retry_then_review again":    {rule("retry_then_review"), []step{says(other)}, "review attempts=2 calls=2 1:validator/small 2:validator/small", true},
		"retry_then_review, last":    {rule("retry_then_review") + "limits: {attempts: 1}", []step{says(other)}, "review attempts=1 calls=1 1:validator/small", false},
		"retry_then_review, no call": {rule("retry_then_review") + "limits: {model_calls: 1}", []step{says(other)}, "review attempts=1 calls=1 1:validator/small", false},
		"stop":                       {rule("stop") + known, []step{says(unknownAndLarge)}, "failed attempts=1 calls=1 1:validator/small 1:validator/known", false},
		"review":                     {rule("review"), []step{says(other)}, "review attempts=1 calls=1 1:validator/small", false},
		"review waits for the rest": {rule("review") + known, []step{says(unknownAndLarge), says(other)},
			"review attempts=2 calls=2 1:validator/small 1:validator/known 2:validator/small", false},
		"review waits for the judge": {rule("review") + "judge: always\nlimits: {attempts: 1}", []step{says(other), says(objects)},
			"failed attempts=1 calls=2 1:validator/small 1:judge/judge", false},
		"warn": {rule("warn"), []step{says(other)}, "passed attempts=1 calls=1", false},
	} {
		t.Run(name, func(t *testing.T) {
			m := model(c.steps...)
			r := run(t, c.intent, m)
			expect(t, r, c.want)
			equal(t, "message sent to the model", m.heard("TOO-MANY"), c.coached)
			equal(t, "warned", strings.Contains(fmt.Sprint(r.Warnings), "TOO-MANY"), name == "warn")
			if r.Held != nil {
				equal(t, "held", string(*r.Held), other)
			}
		})
	}
}

func TestRuleThatCannotBeEvaluatedFails(t *testing.T) {
	for name, rule := range map[string]string{
		"division by zero": "10 / (output.quantity - 2) > 0",
		"chained replace":  "input" + strings.Repeat(`.replace("a", input)`, 4) + ".size() > 0",
	} {
		t.Run(name, func(t *testing.T) {
			catalog := open(t, orders+"input: string\nlimits: {attempts: 1}\nrules: [{name: r, message: No., rule: '"+rule+"'}]", model(says(good)), spec.Config{})
			expect(t, catalog.Run(t.Context(), "it", strings.Repeat("a", 10_000)), "failed attempts=1 calls=1 1:validator/r")
		})
	}
}

func TestRepairTurnIsBounded(t *testing.T) {
	const intent = `
prompt: List the numbers in ${input}
output: {items: integer}
rules:
  - {name: positive, each: output, rule: item > 0, message: "${item} is not positive."}
  - {name: short, rule: output.size() < 10, message: The list is too long.}
`
	negatives, _ := json.Marshal(func() (list []int) {
		for n := range 1000 {
			list = append(list, -n)
		}
		return list
	}())
	m := model(says(string(negatives)), says("[-5000]"), says("[1]"))
	r := run(t, intent, m)
	equal(t, "issues", len(r.Issues), 1002)
	contains(t, m.lastTurn(2), "[18]: -18 is not positive.", "The list is too long.", "981 more")
	equal(t, "lines of advice", strings.Count(m.lastTurn(2), "\n- "), 21)
	contains(t, m.lastTurn(3), "-5000 is not positive.", "Earlier answers", "The list is too long.")
	equal(t, "only the latest reply is resent", m.requests[2].Messages[1:2], []provider.Message{{Role: provider.Assistant, Text: "[-5000]"}})
	equal(t, "turns", len(m.requests[2].Messages), 3)
}

func TestEveryRepairRequestDiffers(t *testing.T) {
	m := model(says(""))
	run(t, orders, m)
	if m.lastTurn(2) == m.lastTurn(3) {
		t.Error("a gateway could answer the third request from its cache of the second")
	}
}

func TestBadInputCostsNoModelCall(t *testing.T) {
	catalog := open(t, strings.Replace(orders, "${input}", "${input.email}", 1)+
		"input: {fields: {email: string}}\ncontext: {fields: {most: integer}}", model(says(good)), spec.Config{})
	facts := engine.WithFacts(map[string]int{"most": 1})
	type cycle struct{ Next *cycle }
	endless := &cycle{}
	endless.Next = endless
	for _, input := range []any{
		nil, map[string]int{"email": 1}, json.RawMessage(`{"email":`), make(chan int), endless,
		map[string]string{"email": strings.Repeat("x", engine.MaxInputBytes+1)},
	} {
		expect(t, catalog.Run(t.Context(), "it", input, facts), "failed attempts=0 calls=0 0:input/input")
	}
	expect(t, catalog.Run(t.Context(), "it", map[string]string{"email": "x"}), "failed attempts=0 calls=0 0:input/context")
}

func TestFindingsOfAHugeAnswerAreBounded(t *testing.T) {
	var strangers strings.Builder
	for i := range 150_000 {
		fmt.Fprintf(&strangers, `,"k%d":0`, i)
	}
	const once = "limits: {attempts: 1}\n"
	expect(t, run(t, orders+once, model(says(strings.TrimSuffix(good, "}")+strangers.String()+"}"))), "failed attempts=1 calls=1 1:verification/schema")

	r := run(t, once+"prompt: List the numbers in ${input}\noutput: {items: integer}\nrules: [{each: output, rule: item > 0, message: No.}, {rule: size(output) < 9, message: Long.}]",
		model(says("["+strings.Repeat("0,", 12_000)+"0]")))
	equal(t, "issues", len(r.Issues), 10_002)
	contains(t, r.FailureSummary, "more than 10000 places", "Long.")
}
