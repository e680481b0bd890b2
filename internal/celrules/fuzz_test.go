package celrules_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/spec"
)

// anyText returns a test that, whatever the text and wherever it is written,
// compiling ends in a program or in placed problems, and running ends in plain words.
func anyText(tb testing.TB) func(*testing.T, string) {
	schemas, vars, output := order(tb)
	rawError := regexp.MustCompile("no such|fault in")
	return func(t *testing.T, source string) {
		text, hole := loose(source), loose("${"+source+"}")
		isRaw := func(message string) bool { return rawError.MatchString(message) && !rawError.MatchString(source) }
		for _, intent := range []*intentfile.Intent{
			{Prompt: text},
			{Rules: []intentfile.Rule{{Rule: text}}},
			{Rules: []intentfile.Rule{{Each: loose("output.lines"), When: text, Rule: loose("false"), Message: hole, OnFail: spec.Warn}}},
			{Adjust: []intentfile.Adjustment{{Set: []intentfile.Assignment{{Path: loose("extra"), Template: &hole}}}}},
			{Adjust: []intentfile.Adjustment{{Set: []intentfile.Assignment{{Path: text}}}}},
		} {
			program, problems := celrules.Compile(intent, schemas)
			for _, problem := range problems {
				if problem.Line == 0 || problem.Help == "" || isRaw(problem.Message) || problem.Severity == diag.Error && program != nil {
					t.Errorf("%s: %+v", source, problem)
				}
			}
			if program == nil {
				continue
			}
			_, _ = program.Render(t.Context(), vars)
			attempt := program.Begin(t.Context(), vars)
			adjusted, findings := attempt.Adjust(output)
			for _, finding := range append(findings, attempt.Rules(adjusted.Value)...) {
				if isRaw(finding.Message) {
					t.Errorf("%s: raw error: %s", source, finding.Message)
				}
			}
		}
	}
}

func samples(tb testing.TB) []string {
	return append(lines(tb, "testdata/true.txt"), lines(tb, "testdata/mistakes.txt")...)
}

func FuzzExpressionsAndTemplates(f *testing.F) {
	for _, line := range samples(f) {
		f.Add(line)
	}
	f.Add(`a ${"}"} $${b} ${{"a": input}} {{ input.x }} ${`)
	f.Fuzz(anyText(f))
}

// Swapping whole names and values reaches the type checks and the functions,
// which changing bytes seldom does.
func TestSwappedWords(t *testing.T) {
	skipSweepIfShort(t)
	words := regexp.MustCompile(`(?:input|output|context)(?:\.\w+)+\b|r?"[^"]*"|[\w.]*\w|\[\d*\]|[<>=!]=|\S`)
	var clauses [][]string
	pool := []string{"dyn(null)", "dyn(1)", "dyn('a')", "dyn([])", "dyn({})", "dyn([null])", "dyn(now)", "dyn(days(1))", "dyn(true)"}
	for _, line := range samples(t) {
		for clause := range strings.SplitSeq(line, " && ") {
			clauses = append(clauses, words.FindAllString(clause, -1))
		}
	}
	r, try := rand.New(rand.NewPCG(5, 6)), anyText(t)
	for range 1500 {
		clause, donor := append([]string(nil), clauses[r.IntN(len(clauses))]...), clauses[r.IntN(len(clauses))]
		if r.IntN(2) == 0 {
			donor = pool
		}
		clause[r.IntN(len(clause))] = donor[r.IntN(len(donor))]
		try(t, strings.Join(clause, " "))
	}
}

// Every place in a valid value of a real schema can be named, and reads back as itself.
func TestCorpusSchemasCanBeTyped(t *testing.T) {
	corpus := os.Getenv("INTENTD_CORPUS")
	if corpus == "" {
		t.Skip("INTENTD_CORPUS is not set")
	}
	for _, line := range lines(t, filepath.Join(corpus, "real-schemas.jsonl")) {
		entry, err := jsonval.Parse(line)
		if err != nil {
			continue
		}
		output, _ := schema.Compile(entry.Get("schema"), schema.Source{})
		for _, test := range entry.Get("tests").Items() {
			value := test.Get("data")
			if output == nil || output.Check(value, "answer") != nil {
				continue
			}
			intent := &intentfile.Intent{}
			addRules(intent, "output", value)
			program, problems := celrules.Compile(intent, celrules.Schemas{Output: output})
			if program == nil {
				t.Errorf("%v: %v", entry.Get("id"), problems)
			} else if findings := program.Begin(t.Context(), celrules.Vars{}).Rules(value); len(findings) > 0 {
				t.Errorf("%v: %+v", entry.Get("id"), findings)
			}
			break
		}
	}
}

func addRules(intent *intentfile.Intent, place string, v jsonval.Value) {
	for _, member := range v.Members() {
		addRules(intent, place+"["+strconv.Quote(member.Name)+"]", member.Value)
	}
	if items := v.Items(); len(items) > 0 {
		addRules(intent, place+"[0]", items[0])
	}
	rule := "has(" + place + ")"
	if v.IsNull() || v.Kind() == jsonval.Bool {
		rule = place + " == " + v.String()
	}
	intent.Rules = append(intent.Rules, intentfile.Rule{Rule: loose(rule)})
}

// Whatever surrounds them, a phrase, an amount and a day that stand apart are found.
func FuzzMentions(f *testing.F) {
	program := mustCompile(f, `rules: [{rule: 'output.mentions("A-11") && output.mentions(-1250.5) && output.mentions(date("2026-11-15"))'}]`)
	for _, seed := range []string{"", "1.", "-.5,", "1 000’0,0.1 May 3", "\xff-é‑1", "9/9/99 ſep 1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, around string) {
		text := around + " | A-11 | -1.250,50 | 15 Nov 2026 | " + around
		if findings := program.Begin(t.Context(), celrules.Vars{}).Rules(jsonval.NewString(text)); len(findings) > 0 {
			t.Errorf("%q: %+v", text, findings)
		}
	})
}
