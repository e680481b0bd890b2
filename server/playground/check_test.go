package playground_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/registry"
)

func TestCheckPlacesProblemsInTheBuffer(t *testing.T) {
	s := newSite(t, files{"desk/order.yaml": order})
	report := s.call(200, "check", object{"path": "desk/order.yaml", "text": strings.Replace(order, "(output.sku)", "(output.skew)", 1)})
	s.want(report, map[string]string{"/problems/0": `"file":"desk/order.yaml","line":7,"column":39,"end_column":43`, "/problems/0/help": "sku"})
	s.wantOnDisk("desk/order.yaml", order)
}

func TestCheckRunsTheTests(t *testing.T) {
	s := newSite(t, nil)
	report := s.call(200, "check", object{"path": "order.yaml", "text": order + `tests:
  - {name: passes, input: {email: A1}, replies: [answer: {sku: A1}]}
  - {name: fails, input: {email: A1}, replies: [answer: {sku: A1}], expect: {output: {sku: B2}}}
  - {name: live, input: {email: A1}}
`})
	s.want(report.Get("intent").Get("tests"), map[string]string{
		"/0/failures": "[]", "/0/input": `{"email":"A1"}`, "/1/failures/0/expected": "B2", "/1/failures/0/actual": "A1", "/2/scripted": "false",
	})
}

func TestCheckNamesTheModel(t *testing.T) {
	s := newSite(t, nil, loader.WithProvider("mock", scripted.New()))
	s.want(s.call(200, "check", object{"path": "a.yaml", "text": order}), map[string]string{"/intent/model_problem": "Set INTENTD_MODEL"})
	s.want(s.call(200, "check", object{"path": "a.yaml", "text": order + "model: mock/small"}), map[string]string{"/intent/model": "mock/small"})
}

func TestCheckMakesAForm(t *testing.T) {
	s := newSite(t, files{"tree.schema.json": `{"type": "object", "properties": {"below": {"type": "array", "items": {"$ref": "#"}}}}`})
	report := s.call(200, "check", object{"path": "a.yaml", "text": `prompt: Hi
input:
  fields:
    size: {enum: [9007199254740993, big]}
    scan?: file
    days: {items: date}
    either: {type: [string, integer]}
    tree: {$ref: tree.schema.json}
context: {type: [boolean, "null"]}
`})
	s.want(report.Get("intent"), map[string]string{
		"/input/fields/0": `{"kind":"choice","name":"size","required":true,"choices":["9007199254740993","\"big\""]}`,
		"/input/fields/1": `{"kind":"file","name":"scan"}`,
		"/input/fields/2": `"item":{"kind":"date"}`,
		"/input/fields/3": `"kind":"json"`,
		"/input/fields/4": `"kind":"json"`, // where it starts to repeat
		"/context":        `{"kind":"choice","nullable":true,"choices":["true","false"]}`,
	})
}

func TestASharedBufferIsCheckedWithItsIntents(t *testing.T) {
	validators := registry.New()
	registry.Add(validators, "in-stock", func(context.Context, json.RawMessage, registry.Call) ([]string, error) { return nil, nil })
	const house = "validators: [in-stock]\nrules: [{rule: output.sku != '', message: Give a SKU.}]\n"
	user := order + "include: [_house.yaml]\ntests: [{name: short, input: {email: A1}, replies: [answer: {sku: A1}]}]\n"
	s := newSite(t, files{"_house.yaml": house, "a.yaml": user, "b.yaml": user, "c.yaml": order}, loader.WithRegistry(validators))
	check := func(old, text string) object {
		return object{"path": "_house.yaml", "text": strings.Replace(house, old, text, 1)}
	}
	s.want(s.call(200, "check", check("", "")), map[string]string{"/problems": "[]", "/used_by": `["a","b"]`})
	s.want(s.call(200, "check", check("!=", "==")), map[string]string{"/problems/0/file": "a.yaml", "/problems/0/message": "short", "/breaks": `["a.yaml","b.yaml"]`})
	misspelt := s.call(200, "check", check("output.sku", "output.skew")).Get("problems")
	if s.want(misspelt, map[string]string{"/0": `"file":"_house.yaml","line":2`, "/0/intents": `["a","b"]`}); len(misspelt.Items()) != 1 {
		t.Errorf("one mistake is listed as %s", misspelt)
	}
}

func TestCheckReadsTheOtherUnsavedFiles(t *testing.T) {
	const house = "let: {most: 5}\n"
	user := order + "include: [_house.yaml]\nsystem: At most ${most}.\n"
	s := newSite(t, files{"_house.yaml": house, "a.yaml": user, "b.yaml": order})
	renamed := files{"_house.yaml": "let: {limit: 5}\n", "b.yaml": "promt: Hi"}
	s.want(s.call(200, "check", object{"path": "a.yaml", "text": user, "others": renamed}), map[string]string{
		"/problems/0/message": "most", "/with": `["_house.yaml"]`, "/breaks": "[]",
	})
	s.want(s.call(200, "check", object{"path": "a.yaml", "text": strings.Replace(user, "{most}", "{limit}", 1), "others": renamed}), map[string]string{
		"/problems": "[]", "/with": `["_house.yaml"]`, "/breaks": `["a.yaml"]`,
	})
}

func TestATableIsCheckedWithItsIntents(t *testing.T) {
	user := order + "tables: {parts: {file: _parts.csv, fields: {price: number}}}\n"
	s := newSite(t, files{"_parts.csv": "sku,price\nA1,5\n", "a.yaml": user})
	s.want(s.call(200, "check", object{"path": "_parts.csv", "text": "sku,price\nA1,5\nB2,cheap\n"}), map[string]string{
		"/kind": "table", "/problems/0": `"file":"_parts.csv","line":3`, "/breaks": `["a.yaml"]`,
	})
}

func TestCheckForeseesARejectionForAMissingKey(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "")
	t.Setenv("ANTHROPIC_BASE_URL", "")
	s := newSite(t, files{"a.yaml": order + "model: mock/small"}, loader.WithProvider("mock", scripted.New()))
	edited := order + "model: anthropic/large"
	s.want(s.call(200, "check", object{"path": "a.yaml", "text": edited}), map[string]string{"/problems/0/severity": "error", "/problems/0/help": "ANTHROPIC_API_KEY"})

	s.write("a.yaml", edited)
	s.must(s.catalog.Reload())
	s.want(s.call(200, "check", object{"path": "a.yaml", "text": edited}), map[string]string{"/problems/0/severity": "error", "/served": "mock/small"})
}

func TestAFailingTestNamesItsCause(t *testing.T) {
	s := newSite(t, nil)
	report := s.call(200, "check", object{"path": "a.yaml", "text": order + `tests:
  - {input: {email: A1}, replies: [answer: {sku: B2}]}
  - {input: {email: A1}, replies: [answer: {sku: A1}], expect: {that: size(output.sku) > 5}}
`})
	s.want(report, map[string]string{"/problems/0/message": "sent back by `sku-in-email`", "/problems/1/message": "`size(output.sku) > 5` is not true"})
}
