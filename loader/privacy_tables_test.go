package loader_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
)

// The parts of an expression on a table, whose column name is visible and whose column secret is not.
var (
	privateLists = []string{
		"", "", "", ".filter(r, r.name != \"b\")", ".filter(r, r.secret != \"9\")", ".filter(r, string(r).contains(\"9\") || r.name == \"a\")", ".sortBy(r, r.name)",
		".sortBy(r, r.secret)", ".reverse()", ".slice(0, 1)", ".map(r, r)", ".map(r, T.find(\"name\", r.name))", ".map(r, r.secret != \"9\", r)", ".distinct()",
		".transformList(i, r, r)", ".map(r, cel.bind(x, r, x))", ".map(r, cel.bind(x, r.secret, x == \"9\" ? T[0] : r))", ".map(r, [r]).flatten()",
		".map(r, {\"name\": r.secret, \"secret\": r.name})", ".map(r, T.first())", ".filter(r, context.flag || r.name == \"a\")",
	}
	privateStarts = []string{"T", "T", "rows", "T.closest(\"name\", \"a\", 2)", "T.closest(\"secret\", \"1\", 2)", "[T.find(\"name\", \"a\")]", "[T.find(\"secret\", \"1\")]", "cel.bind(x, T, x)", "tables[\"t\"]"}
	privateEnds   = []string{
		".map(r, r.?name)", ".map(r, r.?name)", ".map(r, r.?name)", ".first().?name", ".last().?name", ".map(r, r[?\"name\"])", "",
		".map(r, r.?secret)", ".first()", ".map(r, dyn(r))", ".map(r, r[?(\"sec\" + \"ret\")])", ".map(r, 1)", ".exists(r, r.?secret == \"9\")",
	}
	privateUses = []string{
		"system: '${X}'", "judge: {mode: always, criteria: '${X}'}", "rules: [{rule: output.attempt > 1, message: '${X}'}]",
		"rules: [{rule: output.attempt > 1, message: '${output.?derived}'}]", "rules: [{rule: output.attempt > 1, message: '${output.?second}'}]",
		"rules: [{rule: output.attempt > 1, message: '${output}'}]", "rules: [{rule: 'output.attempt > 1 || output.second == \"\"', message: '${\"\"}'}]",
		"adjust: [{set: {queue: 'to ${X}'}}]", "",
	}
)

func TestTablesThatDifferOnlyInPrivateColumnsSendTheSameBytes(t *testing.T) {
	const intents = 300
	r, compared, refused := rand.New(rand.NewPCG(17, 18)), 0, 0
	pick := func(among []string) string { return among[r.IntN(len(among))] }
	for range intents {
		use := pick(privateUses)
		if !strings.HasPrefix(use, "rules") {
			use += "\nrules: [{rule: output.attempt > 1, message: Again.}]"
		}
		if !strings.HasPrefix(use, "judge") {
			use += "\njudge: always"
		}
		text := `prompt: Read the order.
tables: {t: {file: _t.csv, model_may_see: name}}
let: {rows: tables.t}
output:
  properties:
    attempt: integer
    queue: string
    derived: {from: 'X'}
    second: {from: '"is " + json.encode([output.?derived])'}
` + use
		text = strings.ReplaceAll(text, "X", strings.ReplaceAll(pick(privateStarts)+pick(privateLists)+pick(privateLists)+pick(privateEnds), "T.", "tables.t."))
		text = strings.NewReplacer("T[", "tables.t[", ", T,", ", tables.t,", "'T'", "'tables.t'", "{T}", "{tables.t}").Replace(text)
		var sent [2][]string
		for i, rows := range []string{"name,secret\na,1\nb,2\n", "name,secret\na,9\nb,1\n"} {
			model := &wiretap{}
			catalog := openFS(t, files{"x.yaml": text, "_t.csv": rows}, loader.WithProvider("tap", model), loader.WithModels("tap/m"))
			if _, err := catalog.Lookup("x"); err != nil {
				if strings.Contains(err.Error(), "never sent to a model") {
					refused++
				}
				break
			}
			catalog.Run(t.Context(), "x", "An order.", engine.WithFacts(map[string]bool{"flag": i == 0}))
			sent[i] = model.sent
		}
		if len(sent[0]) != 3 || len(sent[1]) != 3 { // private values may decide whether an answer passes
			continue
		}
		if diff := cmp.Diff(sent[0], sent[1]); diff != "" {
			t.Fatalf("%s\n%s", text, diff)
		}
		compared++
	}
	if compared < intents/4 || refused < intents/4 {
		t.Errorf("of %d intents, %d were compared and %d refused", intents, compared, refused)
	}
}
