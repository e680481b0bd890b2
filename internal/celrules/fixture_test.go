package celrules_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/spec"
)

// clock is late on 1 October in UTC, and already 2 October in its own zone.
var clock = time.Date(2026, time.October, 2, 0, 30, 0, 0, time.FixedZone("", 2*60*60))

// fixture is the part of an intent file that this package reads. Schemas are
// plain JSON Schema, and each expression is on one line or in a | block.
type fixture struct {
	Input, Context, Output, Let yaml.Node
	Prompt, History, Criteria   yaml.Node
	System                      []yaml.Node
	Adjust                      []struct{ When, Each, Set, Reason yaml.Node }
	Rules                       []struct {
		Name, Rule, When, Each, Message yaml.Node
		OnFail                          spec.OnFail `yaml:"on_fail"`
	}
}

func compile(t testing.TB, source string) (*celrules.Program, diag.List) {
	t.Helper()
	return celrules.Compile(read(t, source))
}

func mustCompile(t testing.TB, source string) *celrules.Program {
	t.Helper()
	program, problems := compile(t, source)
	if program == nil {
		t.Fatal(problems)
	}
	return program
}

func read(t testing.TB, source string) (*intentfile.Intent, celrules.Schemas) {
	t.Helper()
	var f fixture
	if err := yaml.Unmarshal([]byte(source), &f); err != nil {
		t.Fatal(err)
	}
	file := &diag.File{Name: "intent.yaml", Text: source}
	text := func(n yaml.Node) intentfile.Text { return textOf(file, &n) }
	intent := &intentfile.Intent{Prompt: text(f.Prompt), History: text(f.History), Judge: intentfile.Judge{Criteria: text(f.Criteria)}}
	for _, part := range f.System {
		intent.System = append(intent.System, text(part))
	}
	for i := 0; i < len(f.Let.Content); i += 2 {
		intent.Let = append(intent.Let, intentfile.Let{Name: text(*f.Let.Content[i]), Expr: text(*f.Let.Content[i+1])})
	}
	for _, a := range f.Adjust {
		adjustment := intentfile.Adjustment{When: text(a.When), Each: text(a.Each), Reason: text(a.Reason)}
		for i := 0; i < len(a.Set.Content); i += 2 {
			value := a.Set.Content[i+1]
			set := intentfile.Assignment{Path: text(*a.Set.Content[i]), Literal: intentfile.Data{Value: jsonOf(t, value)}}
			if value.Tag == "!!str" {
				set.Template = new(text(*value))
			}
			adjustment.Set = append(adjustment.Set, set)
		}
		intent.Adjust = append(intent.Adjust, adjustment)
	}
	for i, r := range f.Rules {
		intent.Rules = append(intent.Rules, intentfile.Rule{
			Name: intentfile.Text{Value: cmp.Or(r.Name.Value, fmt.Sprint("rule-", i+1))}, OnFail: cmp.Or(r.OnFail, spec.Retry),
			Rule: text(r.Rule), When: text(r.When), Each: text(r.Each), Message: text(r.Message),
		})
	}
	return intent, celrules.Schemas{Input: schemaOf(t, &f.Input), Context: schemaOf(t, &f.Context), Output: schemaOf(t, &f.Output)}
}

func textOf(file *diag.File, n *yaml.Node) intentfile.Text {
	if n.IsZero() {
		return intentfile.Text{}
	}
	lines := strings.SplitAfter(file.Text, "\n")
	line := lines[n.Line-1]
	start := len(strings.Join(lines[:n.Line-1], "")) + len(string([]rune(line)[:n.Column-1]))
	text := intentfile.Text{Value: n.Value, Span: intentfile.Span{File: file, Start: start, End: len(file.Text)}}
	switch n.Style {
	case yaml.SingleQuotedStyle, yaml.DoubleQuotedStyle:
		text.Quote = file.Text[start]
		text.Span.Start++
	case yaml.LiteralStyle:
		text.Span.Start++
	}
	text.Span = text.Range(0, len(n.Value))
	return text
}

func jsonOf(t testing.TB, n *yaml.Node) jsonval.Value {
	t.Helper()
	switch n.Kind {
	case 0:
		return jsonval.Value{}
	case yaml.AliasNode:
		return jsonOf(t, n.Alias)
	case yaml.SequenceNode:
		var items []jsonval.Value
		for _, item := range n.Content {
			items = append(items, jsonOf(t, item))
		}
		return jsonval.NewArray(items...)
	case yaml.MappingNode:
		var members []jsonval.Member
		for i := 0; i < len(n.Content); i += 2 {
			members = append(members, jsonval.Member{Name: n.Content[i].Value, Value: jsonOf(t, n.Content[i+1])})
		}
		return jsonval.NewObject(members...)
	}
	if n.Tag == "!!str" || !json.Valid([]byte(n.Value)) {
		return jsonval.NewString(n.Value)
	}
	return parse(t, n.Value)
}

func schemaOf(t testing.TB, n *yaml.Node) *schema.Schema {
	t.Helper()
	if n.IsZero() {
		return nil
	}
	compiled, problems := schema.Compile(jsonOf(t, n), schema.Source{Path: "intent.yaml"})
	if compiled == nil {
		t.Fatal(problems)
	}
	return compiled
}

func parse(t testing.TB, text string) jsonval.Value {
	t.Helper()
	v, err := jsonval.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// loose returns a Text that is a file of its own.
func loose(value string) intentfile.Text {
	return intentfile.Text{Value: value, Span: intentfile.Span{File: &diag.File{Name: "expr", Text: value}, End: len(value)}}
}

// skipSweepIfShort spares the race detector, which runs with -short, a long test on one goroutine.
func skipSweepIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("a long sweep")
	}
}
