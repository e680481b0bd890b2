package parse_test

import (
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/parse"
)

func TestListsOfValuesBecomeExpressions(t *testing.T) {
	for written, want := range map[string]string{
		`[foo, calm down, 'a "b", c', NO, "output.a", output-only]`: `["foo", "calm down", "a \"b\", c", "NO", "output.a", "output-only"]`,
		`[1, -2.50, 007, True, 123456789012345678901]`:              `[1, -2.50, "007", true, 123456789012345678901.0]`,
		`[2026-12-25, "2026-12-26"]`:                                `[date("2026-12-25"), "2026-12-26"]`,
		"\n    - today only\n    - é":                               `["today only", "é"]`,
	} {
		source := "prompt: Hello\nlet:\n  values: " + written + "\nrules:\n- rule: item != 1\n  message: No.\n  each: " + written + "\n"
		intent, problems := parse.Intent("a.yaml", []byte(source))
		if len(problems) > 0 {
			t.Fatal(problems)
		}
		if let, each := intent.Let[0].Expr.Value, intent.Rules[0].Each.Value; let != want || each != want {
			t.Errorf("%s gives %s and %s, want %s", written, let, each, want)
		}
	}
}

func TestSlipsInAListOfWords(t *testing.T) {
	for written, want := range map[string]string{
		`[“refund”, “guarantee”]`: "curly quotes", `[]`: "is empty", `[保证、退款]`: "one item", `[保证，退款]`: "one item",
		`[refund; guarantee]`: "one item", "\n    - refund, guarantee": "one item",
		`["保证，退款"]`: "", "\n    - sorry, no\n    - refund": "",
	} {
		_, problems := parse.Intent("a.yaml", []byte("prompt: Hello\nlet:\n  banned: "+written+"\n"))
		if (len(problems) == 0) != (want == "") || !strings.Contains(problems.Error(), want) {
			t.Errorf("%s: want %q, got %v", written, want, problems)
		}
	}
}
