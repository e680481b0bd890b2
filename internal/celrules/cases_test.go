package celrules_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"gopkg.in/yaml.v3"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func golden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(readFile(t, path), got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", path, diff)
	}
}

// lines returns the lines of a file that are neither blank nor comments.
func lines(t testing.TB, path string) (kept []string) {
	t.Helper()
	for line := range strings.Lines(readFile(t, path)) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			kept = append(kept, line)
		}
	}
	return kept
}

// call is one use of an intent in a case file.
type call struct{ Input, Context, Output yaml.Node }

// order returns the schemas and values that single expressions are tried on.
func order(t testing.TB) (celrules.Schemas, celrules.Vars, jsonval.Value) {
	t.Helper()
	source := readFile(t, "testdata/order.yaml")
	var file struct{ Call call }
	if err := yaml.Unmarshal([]byte(source), &file); err != nil {
		t.Fatal(err)
	}
	_, schemas := read(t, source)
	vars := celrules.Vars{Input: jsonOf(t, &file.Call.Input), Context: jsonOf(t, &file.Call.Context), Now: clock}
	return schemas, vars, jsonOf(t, &file.Call.Output)
}

// Each line of true.txt must hold, and its negation must not.
func TestTrueExpressions(t *testing.T) {
	schemas, vars, output := order(t)
	for _, line := range lines(t, "testdata/true.txt") {
		for source, want := range map[string]bool{line: true, "!(" + line + "\n)": false} {
			assertion, problems := celrules.CompileAssertion(loose(source), schemas)
			if assertion == nil {
				t.Errorf("%v", problems)
				break
			}
			if got, err := assertion.Holds(t.Context(), vars, output, parse(t, `{"attempts": [1, 2]}`)); got != want || err != nil {
				t.Errorf("%s = %v, %v", source, got, err)
			}
		}
	}
}

// Each line of mistakes.txt is a rule that draws an error or a warning when it
// is loaded, or a finding when it runs.
func TestMistakes(t *testing.T) {
	schemas, vars, output := order(t)
	var got strings.Builder
	for _, line := range lines(t, "testdata/mistakes.txt") {
		rule := intentfile.Rule{Name: loose("r"), Rule: loose(line), OnFail: spec.Retry}
		program, problems := celrules.Compile(&intentfile.Intent{Rules: []intentfile.Rule{rule}}, schemas)
		var findings []celrules.Finding
		if program != nil {
			findings = program.Begin(t.Context(), vars).Rules(output)
		}
		switch {
		case len(problems) > 0:
			fmt.Fprintf(&got, "%v\n\n", problems)
		case len(findings) > 0:
			fmt.Fprintf(&got, "%s\n  %s\n\n", line, findings[0].Message)
		default:
			t.Errorf("%s passed", line)
		}
	}
	golden(t, "testdata/mistakes.golden", got.String())
}

// Each archive holds intents. Its golden file shows their problems, and for
// each entry under `calls` what is rendered or what the answer comes to.
func TestIntents(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var got strings.Builder
			for _, file := range txtar.Parse([]byte(readFile(t, path))).Files {
				fmt.Fprintf(&got, "== %s\n", file.Name)
				program, problems := compile(t, string(file.Data))
				if len(problems) > 0 {
					fmt.Fprintln(&got, problems)
				}
				var cases struct{ Calls []call }
				if err := yaml.Unmarshal(file.Data, &cases); err != nil || program == nil && len(cases.Calls) > 0 {
					t.Fatal(file.Name, err, problems)
				}
				for i, c := range cases.Calls {
					fmt.Fprintf(&got, "-- call %d\n", i+1)
					transcribe(t, &got, program, c)
				}
				got.WriteString("\n")
			}
			golden(t, strings.TrimSuffix(path, ".txtar")+".golden", got.String())
		})
	}
}

func transcribe(t *testing.T, out *strings.Builder, program *celrules.Program, c call) {
	vars := celrules.Vars{Input: jsonOf(t, &c.Input), Context: jsonOf(t, &c.Context), Now: clock}
	if c.Output.IsZero() {
		prompt, err := program.Render(t.Context(), vars)
		if err != nil {
			fmt.Fprintln(out, "error:", err)
			return
		}
		if prompt.System+prompt.Criteria != "" {
			fmt.Fprintf(out, "system: %q, fixed: %v, criteria: %q\n", prompt.System, prompt.FixedSystem, prompt.Criteria)
		}
		for _, turn := range append(prompt.History, prompt.User) {
			fmt.Fprintf(out, "%s: %s\n", turn.Role, turn.Text)
			for _, file := range turn.Files {
				fmt.Fprintf(out, "file: %+v\n", file)
			}
		}
		return
	}
	attempt := program.Begin(t.Context(), vars)
	adjusted, findings := attempt.Adjust(jsonOf(t, &c.Output))
	for _, change := range adjusted.Changes {
		fmt.Fprintf(out, "change %q: %v -> %v %s\n", change.Path, change.From, change.To, change.Reason)
	}
	if len(adjusted.Changes) > 0 {
		fmt.Fprintln(out, "value:", adjusted.Value)
	}
	if adjusted.FromContext {
		fmt.Fprintln(out, "shown:", adjusted.Shown)
	}
	for _, f := range append(findings, attempt.Rules(adjusted.Value)...) {
		if f.Blocked != celrules.NoObstacle {
			out.WriteString("for the app, ")
		}
		fmt.Fprintf(out, "%s %s %q: %s\n", f.OnFail, f.Check, f.Path, f.Message)
	}
}

func TestPartialIntentCompilesSilently(t *testing.T) {
	intent := &intentfile.Intent{
		System: []intentfile.Text{{}}, Let: []intentfile.Let{{}, {Name: loose("lost")}},
		Rules:  []intentfile.Rule{{}, {Rule: loose("lost.a > 1")}},
		Adjust: []intentfile.Adjustment{{}, {Set: []intentfile.Assignment{{}}}},
	}
	if _, problems := celrules.Compile(intent, celrules.Schemas{}); len(problems) > 0 {
		t.Error(problems)
	}
}

func TestExamplesNeedNoContextOrClock(t *testing.T) {
	program := mustCompile(t, `
prompt: ${input} on ${today}
let: {limit: context.limit}
rules:
  - {name: clock, rule: today < date("2000-01-01")}
  - {name: let, rule: size(output) < limit}
  - {name: when, when: context.strict, rule: output == ""}
  - {name: each, each: context.words, rule: output == ""}
  - {name: static, rule: output == input}
`)
	turn, err := program.RenderExample(t.Context(), jsonval.NewString("Hello"))
	if diff := cmp.Diff(provider.Message{Role: provider.User, Text: "Hello on 2026-01-01"}, turn); diff != "" || err != nil {
		t.Error(diff, err)
	}
	findings := program.Begin(t.Context(), celrules.Vars{}).StaticRules(jsonval.NewString("Bye"))
	if len(findings) != 1 || findings[0].Check != "static" {
		t.Errorf("findings = %+v", findings)
	}
}
