// Package features times each feature through each interface, at three sizes:
//
//	go test ./features -run '^$' -bench . -benchtime 0.3s
//
// The model is in the process and answers at once, so the figures are
// intentd's own. As a test, each pair runs once and must end as expected.
package features

import (
	"fmt"
	"strings"
)

// feature is an intent with an input and a reply of about n items.
type feature struct {
	name, intent string
	input, reply func(n int) string
	files        func(n int) map[string]string // beside the intent
	fails        bool
}

func repeat(n int, separator, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(format, "#", fmt.Sprint(i))
	}
	return strings.Join(items, separator)
}

// document has 50 bytes for each item, so 20,000 make a megabyte.
func document(n int) string {
	return `{"text":"` + repeat(n, " ", "Parcel P# left the north depot on a late truck.") + `"}`
}

func list(format string) func(int) string {
	return func(n int) string { return `{"items":[` + repeat(n, ",", format) + `]}` }
}

const (
	reads = "input: {fields: {text: string}}\nprompt: List the parcels. ${input.text}\n"
	lines = reads + "output: {fields: {items: {items: {fields: {id: string, weight: {type: number, minimum: 0}}}}}}\n"
	line  = `{"id":"P#","weight":#.5}`
)

var features = []feature{
	{name: "schema", intent: lines, input: document, reply: list(line)},
	{name: "schema findings", intent: lines, input: document, reply: list(`{"id":#,"weight":1}`), fails: true},
	{name: "rule findings", intent: lines + "rules: [{each: output.items, rule: item.weight < 0, message: '${item.id} is too heavy.'}]",
		input: document, reply: list(line), fails: true},
	{name: "adjustments", intent: lines + "adjust: [{each: output.items, set: {id: '${item.id.lowerAscii()}'}, reason: Case.}]", input: document, reply: list(line)},
	{name: "messy reply", intent: lines, input: document, reply: func(n int) string {
		return "<think>Hm {maybe}</think>Here [1] it is:\n```json\n{\"items\":[" + repeat(n, "", line+", // one more\n") + "]}\n```"
	}},
	{name: "unions and refs", intent: reads + `
output:
  fields: {items: {items: {anyOf: [$ref: "#/$defs/box", $ref: "#/$defs/letter"]}}}
  $defs:
    box: {fields: {kind: {const: box}, weight: number}}
    letter: {fields: {kind: {const: letter}, to: string, "note?": string}}
`, input: document, reply: list(`{"kind":"letter","to":"P#","note":null}`)},
	{name: "text", intent: reads + `rules: [{rule: '!output.mentions("guarantee")', message: No promises.}]`,
		input: document, reply: func(n int) string { return repeat(n, " ", "Parcel P# is on its way.") }},
	{name: "mentions and quotes", intent: reads + `
output: {fields: {items: {items: {fields: {id: string, quote: string}}}}}
rules: [{each: output.items, rule: input.text.mentions(item.id) && input.text.quotes(item.quote), message: Copy exactly.}]
`, input: document, reply: list(`{"id":"p#","quote":"P# left  the north"}`)},
	{name: "set helpers", intent: `
input: {fields: {items: {items: string}}}
prompt: Sort these parcels. ${input.items}
output: {fields: {items: {items: string}}}
rules:
  - rule: output.items.isPermutationOf(input.items) && output.items.isUnique() && input.items.without(output.items) == []
    message: Keep each once.
  - {each: output.items, rule: item in input.items, message: Invent none.}
`, input: list(`"P#"`), reply: list(`"P#"`)},
	{name: "judge", intent: lines + "judge: always", input: document, reply: list(line)},
	{name: "cache hit", intent: lines + "cache: 1h", input: document, reply: list(line)},
	{name: "table look-ups", intent: reads + `
tables: {parcels: {file: _parcels.csv, fields: {weight: number}}}
output: {fields: {items: {items: {fields: {id: string, 'weight?': {from: 'tables.parcels.find("id", item.id).weight'}}}}}}
rules: [{each: output.items, rule: has(item.weight), message: No such parcel.}]
`, input: document, reply: list(`{"id":"p#"}`), files: func(n int) map[string]string {
		return map[string]string{"_parcels.csv": "id,weight\n" + repeat(n, "", "P#,#.5\n")}
	}},
	{name: "steps over chunks", intent: `
input: {fields: {text: string}}
steps: [{name: parts, run: part, each: input.text.chunks(8000), input: {text: '${item.text}'}}]
output: {fields: {places: {from: 'steps.parts.map(part, input.text.locate(part.quote))'}}}
`, input: document, reply: func(int) string { return `{"quote":"left the north depot"}` }, files: func(int) map[string]string {
		return map[string]string{"part.yaml": reads + "output: {fields: {quote: string}}\nrules: [{rule: input.text.quotes(output.quote), message: Copy it.}]"}
	}},
}
