package engine_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

const sorting = `
input:
  fields: {text: string, categories: {items: string}}
prompt: Sort the message.
output:
  fields:
    category: {enum: '${input.categories}'}
`

func message(categories ...string) map[string]any {
	return map[string]any{"text": "My card is gone", "categories": append([]string{}, categories...)}
}

func topics(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("question_about_topic_%d", i)
	}
	return names
}

func TestChoicesAreSentOnceAndChecked(t *testing.T) {
	for _, c := range []struct {
		dialect      provider.Dialect
		count        int
		native, told bool
	}{
		{provider.PromptOnly, 3, false, true},
		{"openai", 77, true, false},
		{"openai", 5000, false, true},
		{"compatible", 77, true, true},
		{"anthropic", 77, true, false},
		{"gemini", 90, false, true},
	} {
		t.Run(fmt.Sprint(c.dialect, c.count), func(t *testing.T) {
			m := model(says(`{"category":"card lost"}`), says(`{"category":"lost_or_stolen_card"}`))
			m.dialect = c.dialect
			r := open(t, sorting, m, spec.Config{}).Run(t.Context(), "it", message(append(topics(c.count), "lost_or_stolen_card", "lost_or_stolen_card")...))
			expect(t, r, "passed attempts=2 calls=2 1:verification/schema")
			times := map[bool]int{true: 1}
			equal(t, "in the native schema", strings.Count(string(m.requests[0].Schema), "lost_or"), times[c.native])
			equal(t, "in the system text", strings.Count(m.requests[0].System, "lost_or"), times[c.told])
			equal(t, "the request", m.lastTurn(1), "Sort the message.\n\n<input>\n{\"text\":\"My card is gone\"}\n</input>")
			if contains(t, m.lastTurn(2), `"lost_or_stolen_card"`); c.count > 25 {
				contains(t, r.Issues[0].Message, `The nearest are "lost_or_stolen_card", `)
			}
			if len(r.Issues[0].Message) > 300 {
				t.Error("a long message:", r.Issues[0].Message)
			}
		})
	}
}

func TestChoicesThatThePromptListsAreNotShownAgain(t *testing.T) {
	for _, listing := range []string{"prompt: Choose from ${input.categories} for ${input.text}", "system: Choose from ${input.categories}\nprompt: ${input.text}"} {
		m := model(says(`{"category":"question_about_topic_76"}`))
		m.dialect = provider.Compatible
		open(t, strings.Replace(sorting, "prompt: Sort the message.", listing, 1), m, spec.Config{}).Run(t.Context(), "it", message(topics(77)...))
		equal(t, "times shown", strings.Count(m.requests[0].System+m.lastTurn(1), "topic_76"), 1)
		contains(t, m.requests[0].System, `the list that begins [\"question_about_topic_0\"`)
		contains(t, string(m.requests[0].Schema), "topic_76")
	}
}

func TestChoicesInEveryPlace(t *testing.T) {
	const lists = "prompt: Choose.\ninput:\n  fields: {names: {items: string}, sizes: {items: integer}, 'more?': {items: {fields: {id: string}}}}\n"
	const input = `{"names":["a","1"],"sizes":[1,2],"more":[{"id":"m"}]}`
	for name, c := range map[string]struct{ file, right, wrong string }{
		"alone":          {`output: {enum: '${input.names}'}`, `"a"`, `"b"`},
		"without quotes": {`output: {enum: '${input.names}'}`, `1`, `b`},
		"numbers":        {"output: {enum: '${input.sizes}'}\nrules: [{rule: output + 1 > 1, message: Too small.}]", `2.0`, `3`},
		"or null":        {`output: {items: {type: [string, null], enum: '${input.names}'}}`, `["a",null]`, `[""]`},
		"not null":       {`output: {items: {enum: '${input.names}'}}`, `["a"]`, `[null]`},
		"several":        {`output: {items: {fields: {n: {enum: '${input.names}'}, s: {enum: '${input.sizes}'}}}}`, `[{"n":"1","s":1}]`, `[{"n":1,"s":1}]`},
		"worked out":     {"let: {ids: 'input.?more.orValue([]).map(m, m.id)'}\noutput: {enum: '${ids + [\"other\"]}'}", `"m"`, `"a"`},
		"one of":         {`output: {oneOf: [{enum: '${input.names}'}, {const: other}]}`, `"other"`, `"b"`},
		"names":          {`output: {type: object, propertyNames: {enum: '${input.names}'}, additionalProperties: integer}`, `{"a":1}`, `{"b":1}`},
		"a definition":   {`output: {items: {$ref: '#/$defs/n'}, $defs: {n: {enum: '${input.names}', maxLength: 1}}}`, `["a"]`, `["b"]`},
	} {
		t.Run(name, func(t *testing.T) {
			m := model(says(c.wrong), says(c.right))
			r := open(t, lists+c.file, m, spec.Config{}).Run(t.Context(), "it", json.RawMessage(input))
			if !r.Success || len(r.Attempts) != 2 {
				t.Errorf("%s after %d attempts: %v", r.Outcome, len(r.Attempts), r.Issues)
			}
		})
	}
}

func TestAppendedInputKeepsWhatTheChoicesDoNotShow(t *testing.T) {
	m := model(says(`"a"`))
	open(t, `{prompt: Choose., output: {enum: '${input.set.all.filter(x, !(x in input.used)) + input.set.extra}'}}`, m, spec.Config{}).
		Run(t.Context(), "it", json.RawMessage(`{"set":{"all":["a","b"],"extra":["c"]},"used":["b"]}`))
	contains(t, m.lastTurn(1), `{"set":{"all":["a","b"]},"used":["b"]}`)
}

func TestUnusableChoicesAreBadInput(t *testing.T) {
	for input, want := range map[string]string{
		`{"names":[]}`:         "input.names is empty, so there is nothing to choose from.",
		`{"names":"a"}`:        "input.names gives the values to choose from, so it must be a list.",
		`{"names":["a",null]}`: "each must be text, but number 2 is null.",
		`{"names":[1]}`:        "each must be text, but number 1 is a whole number.",
		`{}`:                   "names",
	} {
		r := open(t, `{prompt: Choose., output: {enum: '${input.names}'}}`, model(), spec.Config{}).Run(t.Context(), "it", json.RawMessage(input))
		expect(t, r, "failed attempts=0 calls=0 0:input/input")
		contains(t, r.Issues[0].Message, want)
		equal(t, "path", r.Issues[0].Path, "/names")
	}
}

func TestChoicesDecideWhatIsCached(t *testing.T) {
	m := model(says(`{"category":"a"}`))
	catalog := open(t, sorting+"cache: 1m", m, spec.Config{})
	for _, input := range []map[string]any{message("a", "b"), message("a", "b"), message("a", "c"), {"text": "Hello", "categories": []string{"a", "b"}}} {
		if r := catalog.Run(t.Context(), "it", input); !r.Success {
			t.Fatal(r.FailureSummary)
		}
	}
	var stable []int
	for _, request := range m.requests {
		stable = append(stable, request.Stable)
	}
	equal(t, "what the provider may cache of each request", stable, []int{-1, -1, 0})
}

func TestChoicesReachEditsAndTheJudge(t *testing.T) {
	const tagging = `{prompt: Tag., input: {fields: {tags: {items: string}}}, output: {items: {fields: {tag: {enum: '${input.tags}'}}}}, judge: {mode: always}}`
	fix := func(tag string) step {
		return says(`{"edits":[{"op":"replace","path":"/0/tag","value":"` + tag + `"}]}`)
	}
	m := model(says(`[{"tag":"blue"}`+strings.Repeat(`,{"tag":"red"}`, 60)+`]`), fix("pink"), fix("green"), says(passes))
	m.dialect = "openai"
	r := open(t, tagging, m, spec.Config{}).Run(t.Context(), "it", map[string]any{"tags": []string{"red", "green"}})
	expect(t, r, "passed attempts=3 calls=4 1:verification/schema 2:verification/schema")
	contains(t, string(m.requests[1].Schema), `"edits"`, `["red","green"]`)
	contains(t, m.lastTurn(4), `"enum":["red","green"]`)
}

func TestChoicesAreAPlainStringToGo(t *testing.T) {
	type sorted struct {
		Category string `json:"category"`
	}
	bound, err := loader.Bind[map[string]any, sorted](open(t, sorting, model(says(`{"category":"b"}`)), spec.Config{}), "it")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "value", bound.Run(t.Context(), message("a", "b")).Value, sorted{"b"})
}

func BenchmarkChoices(b *testing.B) {
	for _, count := range []int{77, 5000} {
		for _, lists := range []string{"same", "different"} {
			b.Run(fmt.Sprint(count, "/", lists), func(b *testing.B) {
				m := model(says(`{"category":"question_about_topic_1"}`))
				m.dialect = "openai"
				catalog, names := open(b, sorting, m, spec.Config{}), topics(count)
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					if m.requests = nil; lists == "different" {
						names[0] = fmt.Sprint(i)
					}
					if r := catalog.Run(b.Context(), "it", message(names...)); !r.Success {
						b.Fatal(r.FailureSummary)
					}
				}
			})
		}
	}
}
