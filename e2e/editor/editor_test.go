// Package editor_test tries the schemas in spec/ in yaml-language-server, which
// most editors use for YAML. Run `npm install` in this folder to enable it.
package editor_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestCompletion(t *testing.T) {
	s := startServer(t)
	for _, c := range []struct {
		schema, source string // ‸ is the cursor
		want           []string
	}{
		{"intent", "prompt: Hi\n‸", []string{"output", "rules", "tests"}},
		{"intent", "prompt: Hi\noutput:\n  ‸", []string{"fields", "items", "enum"}},
		{"intent", "prompt: Hi\noutput:\n  fields:\n    due: ‸", []string{"string", "date"}},
		{"intent", "prompt: Hi\noutput:\n  items:\n    fields:\n      n:\n        type: integer\n        ‸", []string{"minimum", "description"}},
		{"intent", "prompt: Hi\nrules:\n  - rule: x\n    on_fail: ‸", []string{"review", "retry_then_review"}},
		{"intent", "prompt: Hi\njudge: ‸", []string{"always"}},
		{"intent", "prompt: Hi\ntests:\n  - replies:\n      - ‸", []string{"answer", "cut_off"}},
		{"config", "providers:\n  local:\n    kind: ‸", []string{"ollama", "anthropic"}},
	} {
		var list struct{ Items []struct{ Label string } }
		s.ask("textDocument/completion", c.schema, c.source, &list)
		var labels []string
		for _, item := range list.Items {
			labels = append(labels, item.Label)
		}
		for _, want := range c.want {
			if !slices.Contains(labels, want) {
				t.Errorf("%q offers %q, without %q", c.source, labels, want)
			}
		}
	}
}

func TestHover(t *testing.T) {
	s := startServer(t)
	for _, c := range []struct{ schema, source, want string }{
		{"intent", "prompt: Hi\ncon‸text: string", "never reach a model"},
		{"intent", "prompt: Hi\noutput:\n  fi‸elds:\n    a: string", "required unless"},
		{"intent", "prompt: Hi\nrules:\n  - on_f‸ail: stop", "held for a person"},
		{"intent", "prompt: Hi\nout‸put:\n  fields:\n    a: string", "schema of the answer"},
		{"intent", "prompt: Hi\nju‸dge: always", "second model call"},
		{"config", "ceil‸ings:\n  attempts: 3", "does not load"},
	} {
		var hover struct{ Contents struct{ Value string } }
		s.ask("textDocument/hover", c.schema, c.source, &hover)
		if got := strings.ReplaceAll(hover.Contents.Value, "&nbsp;", " "); !strings.Contains(got, c.want) {
			t.Errorf("%q shows %q, without %q", c.source, got, c.want)
		}
	}
}

func TestDiagnostics(t *testing.T) {
	s := startServer(t)
	const samples = "../../internal/parse/testdata/"
	problems := func(schema, path string) []string {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		// The server takes a closing `---` for a second, empty document.
		return s.problems(schema, strings.TrimSuffix(string(source), "---\n"))
	}
	valid := map[string]string{samples + "valid/every-key.yaml": "intent", samples + "valid/intentd.yaml": "config"}
	library, _ := filepath.Glob("../../intents/*.yaml")
	for _, path := range library {
		if !strings.HasSuffix(path, ".schema.yaml") {
			valid[path] = "intent"
		}
	}
	for path, schema := range valid {
		if got := problems(schema, path); len(got) > 0 {
			t.Errorf("%s has false problems: %q", path, got)
		}
	}
	for _, name := range []string{"key-misspelt", "type-str", "on-fail-misspelt", "duration-without-unit", "message-missing"} {
		if len(problems("intent", samples+"broken/intent/"+name+".yaml")) == 0 {
			t.Errorf("%s is not marked", name)
		}
	}
}
