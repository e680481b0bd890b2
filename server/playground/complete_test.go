package playground_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/jsonval"
)

const typed = `input: {fields: {email: {type: string, description: What the customer wrote.}}}
tables: {parts: _parts.csv}
output:
  fields:
    size: {enum: [small, large]}
    lines: {items: {fields: {sku: string, 'price?': number}}}
`

const asking = typed + "prompt: ${input.email}\n"

func TestComplete(t *testing.T) {
	s := newSite(t, files{"_parts.csv": "sku,name\nA1,Bolt\n", "_house.yaml": "system: Hi", "order.yaml": order + "include: _house.yaml\n"})
	// The caret is at the ‸. What is wanted is an item's label, and then some of its detail or meaning.
	for name, c := range map[string]struct{ path, text, want, unwanted string }{
		"a key":                    {"", asking + "lim‸\n", "limits Bounds on one call", "prompt"},
		"a key, in an empty file":  {"", "‸", "prompt What to ask", ""},
		"a key that is there":      {"", asking + "li‸mits: {attempts: 2}\n", "limits Bounds", ""},
		"a key of a new item":      {"", asking + "rules:\n  - ‸\n", "rule required key", "prompt"},
		"a key in open brackets":   {"", asking + "limits: {time: 5s, at‸\n", "attempts Default 3", "time"},
		"a key above a mistake":    {"", "limits:\n  ‸\nprompt: [\n", "attempts How many", ""},
		"a key of a schema file":   {"a.schema.yaml", "fi‸", "fields The fields of an object", "prompt"},
		"a value":                  {"", asking + "rules:\n  - on_fail: re‸\n", "review held for a person", ""},
		"a type":                   {"", "prompt: Hi\noutput:\n  fields:\n    due: date-‸\n", "date-time A moment", ""},
		"an intent to run":         {"", "steps:\n  - run: ‸\n", "order intent", ""},
		"a variable":               {"", asking + "rules:\n  - rule: size(ou‸\n", "output the model's answer", "item"},
		"a field":                  {"", asking + "rules:\n  - rule: output.‸ == 1\n    message: No.\n", "size One of: `small`, `large`", "email"},
		"a field of a loop's item": {"", asking + "rules:\n  - rule: 'output.lines.all(l, l.p‸\n", "price or missing", ""},
		"a field of each":          {"", asking + "rules:\n  - each: output.lines\n    rule: item.‸\n", "sku text", ""},
		"a field in a template":    {"", typed + "prompt: |\n  Read ${size(input.‸\n", "email What the customer wrote.", ""},
		"a field in a closed one":  {"", typed + "prompt: Read ${input.em‸ail}.\n", "email What the customer", ""},
		"a method":                 {"", asking + "let:\n  a: input.email.men‸\n", "mentions those whole words", "sum"},
		"a way to cut text":        {"", asking + "let:\n  a: input.email.‸\n", "chunks parts", ""},
		"one of a row":             {"", asking + "let:\n  a: output.lines.‸\n", "duplicates `list.duplicates()`: the items that repeat.", ""},
		"a function":               {"", asking + "let:\n  a: ro‸\n", "round halves away from zero", ""},
		"one of a family":          {"", asking + "let:\n  a: math.‸\n", "greatest the largest", "near"},
		"a table":                  {"", asking + "let:\n  a: tables.‸\n", "parts list", ""},
		"a look-up":                {"", asking + "let:\n  a: tables.parts.‸\n", "find tables.parts.find(", ""},
		"a step's answer":          {"", "steps: [{name: a, run: order, input: {email: x}}]\noutput:\n  fields:\n    b:\n      from: steps.a.‸\n", "sku text", ""},
		"a result":                 {"", asking + "tests:\n  - input: {email: x}\n    expect:\n      that:\n        - res‸\n", "result the call's result", ""},
		"a field of a test":        {"", asking + "tests:\n  - replies:\n      - answer: {lines: [{‸}]}\n", "sku field", "size"},
		"a choice in a test":       {"", asking + "tests:\n  - replies:\n      - answer: {size: ‸}\n", "large ", ""},
		"a field in a shared file": {"_house.yaml", "rules:\n  - rule: output.‸\n", "sku text", ""},
		"nothing in prose":         {"", typed + "prompt: |\n  Read the\n  in‸\n", "", "input"},
		"nothing in a comment":     {"", asking + "# lim‸\n", "", "limits"},
	} {
		before, after, _ := strings.Cut(c.text, "‸")
		if c.path == "" {
			c.path = "new.yaml"
		}
		items := s.call(200, "complete", object{"path": c.path, "text": before, "after": after}).Get("items")
		find := func(label string) int {
			return slices.IndexFunc(items.Items(), func(item jsonval.Value) bool { return item.Get("label").Text() == label })
		}
		label, about, _ := strings.Cut(c.want, " ")
		if i := find(label); label != "" && (i < 0 || !strings.Contains(items.Items()[i].String(), about)) || find(c.unwanted) >= 0 {
			t.Errorf("%s: want %q and no %q in %.900s", name, c.want, c.unwanted, items)
		}
	}
}
