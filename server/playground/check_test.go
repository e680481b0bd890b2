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
	s.want(s.call(200, "check", check("!=", "==")), map[string]string{"/problems/0/file": "a.yaml", "/problems/0/message": "short"})
	misspelt := s.call(200, "check", check("output.sku", "output.skew")).Get("problems")
	if s.want(misspelt, map[string]string{"/0": `"file":"_house.yaml","line":2`}); len(misspelt.Items()) != 1 {
		t.Errorf("one mistake is listed as %s", misspelt)
	}
}
