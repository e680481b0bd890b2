package celrules_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/jsonval"
)

// searchCase is a line of testdata/text.jsonl, whose values are model-labelled.
type searchCase struct {
	Seek, Text, Locale string
	// What is found, what is not, and what is found with a warning. For personalData, Finds is all that is found.
	Finds, Misses, Warns []json.RawMessage
	// Says is how the finding for a miss ends.
	Says string
}

var searchRules = map[string]string{
	"words":        "input.mentions(output.x)",
	"passage":      "input.quotes(output.x)",
	"number":       "input.mentions(output.x)",
	"amount":       "input.mentionsAmount(output.x)",
	"date":         "input.mentions(date(output.x))",
	"personalData": `input.personalData().map(d, d.kind + " " + d.text) == output.x`,
}

func compileIn(t testing.TB, locale, source string) *celrules.Program {
	t.Helper()
	intent, schemas := read(t, source)
	intent.Locale = locale
	program, problems := celrules.Compile(intent, schemas)
	if program == nil {
		t.Fatal(problems)
	}
	return program
}

func TestSearches(t *testing.T) {
	file, err := os.ReadFile("../../testdata/text.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range slices.Collect(strings.Lines(string(file))) {
		var c searchCase
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatalf("line %d: %v", i+1, err)
		}
		t.Run(fmt.Sprint(c.Seek, "-", i+1), c.run)
	}
}

func (c searchCase) run(t *testing.T) {
	message := "No."
	if c.Seek == "personalData" {
		all, _ := json.Marshal(append([]json.RawMessage{}, c.Finds...))
		c.Finds, message = []json.RawMessage{all}, "Found ${input.personalData()}"
	}
	program := compileIn(t, c.Locale, "input: {type: string}\noutput: {type: object}\nrules:\n  - rule: "+searchRules[c.Seek]+"\n    message: "+message)
	try := func(values []json.RawMessage, wantFound, wantWarning bool) {
		for _, value := range values {
			attempt := program.Begin(t.Context(), celrules.Vars{Input: jsonval.NewString(c.Text)})
			findings := attempt.Rules(parse(t, `{"x": `+string(value)+`}`))
			if found := len(findings) == 0; found != wantFound || (len(attempt.Warnings()) > 0) != wantWarning ||
				!found && (!strings.HasPrefix(findings[0].Message, "No.") || !strings.HasSuffix(findings[0].Message, c.Says)) {
				t.Errorf("%s in %q: want found %t and warning %t, got %v %q", value, c.Text, wantFound, wantWarning, findings, attempt.Warnings())
			}
		}
	}
	try(c.Finds, true, false)
	try(c.Misses, false, false)
	try(c.Warns, true, true)
}

func TestWarningNamesBothReadingsOnce(t *testing.T) {
	attempt := mustCompile(t, `rules: [{rule: 'output.mentions(1250) && output.mentions(1.25) && output.mentions(date("2026-03-04"))'}]`).Begin(t.Context(), celrules.Vars{})
	attempt.Rules(jsonval.NewString("1,250 on 03/04/2026"))
	warnings := attempt.Warnings()
	if len(warnings) != 2 || !strings.Contains(warnings[0], "as 1250 or as 1.25") || !strings.Contains(warnings[0], "locale:") ||
		!strings.Contains(warnings[1], "as 2026-04-03 or as 2026-03-04") {
		t.Errorf("warnings = %q", warnings)
	}
}

func TestChangesOfCase(t *testing.T) {
	for _, c := range []struct{ locale, rule string }{
		{"", `"ÉCOLE ΟΔΟΣ".lower() == "école οδος" && "Straße é".upper() == "STRASSE É"`},
		{"tr", `"ISPARTA İzmir".lower() == "ısparta izmir" && "izmir".upper() == "İZMİR"`},
		{"", `" ＡＣＭＥ\u00a0 Straße’s\nﬁle – No. ٤ ".fold() == "acme strasse's file-no. 4"`},
		{"", `"manu-\nfacturer".fold() == "manufacturer" && "東京\n都".fold() == "東京都" && "é".fold() != "e" && "a b".fold() != "ab"`},
	} {
		program := compileIn(t, c.locale, "rules:\n  - rule: |\n      output != '' && "+c.rule)
		if findings := program.Begin(t.Context(), celrules.Vars{}).Rules(jsonval.NewString("x")); len(findings) > 0 {
			t.Error(findings[0].Message)
		}
	}
}
