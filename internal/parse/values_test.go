package parse_test

import (
	"testing"

	"github.com/intentd/intentd/internal/parse"
	"github.com/intentd/intentd/internal/schema"
)

func TestShorthand(t *testing.T) {
	for source, want := range map[string]string{
		`date-time`:                                  `{"type":"string","format":"date-time"}`,
		`file`:                                       `{"type":"string","format":"data-url"}`,
		`{description: Due., type: date}`:            `{"type":"string","format":"date","description":"Due."}`,
		`{type: [date, null]}`:                       `{"type":["string","null"],"format":"date"}`,
		`{items: {items: number}, minItems: 1}`:      `{"type":"array","items":{"type":"array","items":{"type":"number"}},"minItems":1}`,
		`{enum: [SE, NO, on, 2026-11-15]}`:           `{"type":"string","enum":["SE","NO","on","2026-11-15"]}`,
		`{enum: [1, 2, null]}`:                       `{"type":["integer","null"],"enum":[1,2,null]}`,
		`{enum: [1, many]}`:                          `{"enum":[1,"many"]}`,
		`{type: string, enum: [012, 1.10, true]}`:    `{"type":"string","enum":["012","1.10","true"]}`,
		`{maximum: 12345678901234567890123}`:         `{"type":"number","maximum":12345678901234567890123}`,
		`{anyOf: [integer, null], x-a: string}`:      `{"anyOf":[{"type":"integer"},{"type":"null"}],"x-a":"string"}`,
		`{$defs: {a: date}, const: {fields: a}}`:     `{"$defs":{"a":{"type":"string","format":"date"}},"const":{"fields":"a"}}`,
		`{type: [object, null], fields: {'a?': {}}}`: `{"type":["object","null"],"properties":{"a":{}},"additionalProperties":false}`,
		`{fields: {}, additionalProperties: true}`:   `{"type":"object","properties":{},"additionalProperties":true}`,
		"fields:\n  type: string\n  items?: integer\n  fields: boolean": `{"type":"object","properties":{"type":{"type":"string"},` +
			`"items":{"type":"integer"},"fields":{"type":"boolean"}},"required":["type","fields"],"additionalProperties":false}`,
	} {
		got, problems := parse.Schema("a.schema.yaml", []byte(source))
		if len(problems) > 0 {
			t.Errorf("%s: %v", source, problems)
		} else if got.Value.String() != want {
			t.Errorf("%s:\n got %s\nwant %s", source, got.Value, want)
		}
	}
}

func TestJSONSchemaIsPlain(t *testing.T) {
	const source = `{"fields":"str","items":{"enum":["😀",1.10,true,null]}}`
	got, problems := parse.Schema("a.schema.json", []byte(source))
	if len(problems) > 0 || got.Value.String() != source {
		t.Fatalf("got %v, %v", got, problems)
	}
	if _, value := got.Locate("/items/enum/1"); written(value) != "1.10" {
		t.Errorf("located %q", written(value))
	}
}

func TestLocateFollowsTheShorthand(t *testing.T) {
	got, _ := parse.Schema("a.yaml", []byte("fields:\n  due?: date\n  a/b: {items: {enum: [x, y]}, minItems: 1}\n"))
	for pointer, want := range map[string][2]string{
		"/properties/due":               {"due?", "date"},
		"/properties/due/format":        {"due?", "date"},
		"/required/0":                   {"a/b", "a/b"},
		"/properties/a~1b/minItems":     {"minItems", "1"},
		"/properties/a~1b/items/enum/1": {"y", "y"},
		"/properties/a~1b/items/nope/0": {"items", "{enum: [x, y]}"},
	} {
		if key, value := got.Locate(pointer); [2]string{written(key), written(value)} != want {
			t.Errorf("%s is at %q: %q, want %q", pointer, written(key), written(value), want)
		}
	}
}

func TestSamplesAreReadByTheirSchema(t *testing.T) {
	got := intent(t, "a.yaml", `
prompt: Find the version.
input: {fields: {zips: {items: {$ref: '#/$defs/zip'}}}, $defs: {zip: string}}
output: {fields: {version: string}}
tests:
  - input: {zips: [10115, 01067]}
    replies: [answer: {version: 1.10}]
    expect: {output: {version: 1.10}}
`).Tests[0]
	for _, c := range [][2]string{
		{got.Input.Value.String(), `{"zips":["10115","01067"]}`},
		{got.Expect.Output.Value.String(), `{"version":"1.10"}`},
		{got.Replies[0].Answer.Value.String(), `{"version":1.10}`}, // a script may be wrong on purpose
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestData(t *testing.T) {
	text := &schema.Shape{Types: schema.String}
	order := &schema.Shape{Types: schema.Object, Fields: []schema.Field{
		{Name: "sku", Shape: text},
		{Name: "count", Shape: &schema.Shape{Types: schema.Integer}},
		{Name: "rush", Shape: &schema.Shape{Types: schema.Boolean}},
	}}
	for _, c := range []struct {
		name, source string
		shape        *schema.Shape
		want         string
	}{
		{"a.yaml", "count: 012\nsku: 007\nrush: yes", order, `{"count":12,"sku":"007","rush":true}`},
		{"a.YML", "sku: 1.10\ncount: '3'", order, `{"sku":"1.10","count":"3"}`},
		{"a.yaml", "[NO, 012, +4930, 1.10, .5, 2026-11-15, ~]", schema.Anything, `["NO","012","+4930",1.10,0.5,"2026-11-15",null]`},
		{"a.yaml", "{a: Why?, b: [Who? Me?!, 'x?']}", schema.Anything, `{"a":"Why?","b":["Who? Me?!","x?"]}`},
		{"a.json", "\uFEFF{\"sku\": 7}\r\n", order, `{"sku":7}`},
		{"-", `{"sku": "\ud83d\ude00"}`, order, `{"sku":"😀"}`},
		{"-", "sku: 7", order, `{"sku":"7"}`},
		{"a.txt", "Hi: order #12\r\nSam\r\n", schema.Anything, `"Hi: order #12\nSam"`},
		{"-", `{"a": 1}`, schema.Anything, `{"a":1}`},
		{"-", `{"a": 1}`, text, `"{\"a\": 1}"`},
	} {
		got, problems := parse.Data(c.name, []byte(c.source), c.shape)
		if len(problems) > 0 || got.String() != c.want {
			t.Errorf("%s %q: got %s, want %s %v", c.name, c.source, got, c.want, problems)
		}
	}
}
