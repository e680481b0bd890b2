package regex_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/celrules/internal/regex"
)

func randomPattern(r *rand.Rand, depth int) string {
	forms := []string{
		"a", "b", "ab", " ", ".", "(?s:.)", "^", "$", "(?m:^)", "(?m:$)", `\b`, `\B`, `\w`, `\W`, `\s`, `\S`, `\d`, "", "(?i:A)",
		`[^\w]`, `[\W1]`, `[]\s]`, `[^]a]`, `[[:alpha:]\s]`, `[\w-.]`, `\Q\w[\E`, `\\w`, `\[`,
	}
	if depth > 0 {
		forms = []string{"PP", "PP", "PPP", "(?:P|P)", "(P)", "(?:P)*", "(P)+", "(?:P)?", "(P)*?", "(?:P)+?", "(?:P){1,2}", "P"}
	}
	parts := strings.Split(forms[r.IntN(len(forms))], "P")
	for i := range parts[1:] {
		parts[i] += randomPattern(r, r.IntN(depth))
	}
	return strings.Join(parts, "")
}

func TestAgreesWithRegexpOnASCII(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		source := randomPattern(r, 4)
		want := regexp.MustCompile(source)
		got, err := regex.Compile(source)
		if err != nil {
			t.Fatal(source, err)
		}
		for range 20 {
			var text string
			for range r.IntN(8) {
				text += []string{"a", "a", "b", "A", " ", "\n", "1", "-", "]", `\w`, "["}[r.IntN(11)]
			}
			match := want.FindStringSubmatchIndex(text)
			if found := got.Find(text, 0, func(int) {}); !slices.Equal(found, match) || got.Matches(text, func(int) {}) != (match != nil) {
				t.Fatalf("%#q in %q: found %v, want %v", source, text, found, match)
			}
		}
	}
}

// BenchmarkAgainstRegexp searches 1 MB of prose in which nothing matches.
func BenchmarkAgainstRegexp(b *testing.B) {
	text := strings.Repeat("Please send 14 of the bolts to our café by Monday, and thank Dana for it. ", 14_000)
	for _, source := range []string{`refund`, `(?i)refund|guarantee`, `\bA-\d+\b`, `[A-Z]{2}\d{6}`, `\w+@\w+\.com`, `^[^<>]*<$`} {
		ours, _ := regex.Compile(source)
		stock := regexp.MustCompile(source)
		b.Run(source+"/ours", func(b *testing.B) {
			for b.Loop() {
				ours.Matches(text, func(int) {})
			}
		})
		b.Run(source+"/regexp", func(b *testing.B) {
			for b.Loop() {
				stock.MatchString(text)
			}
		})
	}
}
