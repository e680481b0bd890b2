package celrules_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/jsonval"
)

// BenchmarkSearches looks for 2,000 items, from all over it, in 1 MB of text.
func BenchmarkSearches(b *testing.B) {
	for script, words := range map[string][]string{
		"ASCII":    strings.Fields("the parcel was left at door on Tuesday and supplier shall pay within days of notice, unless goods are returned."),
		"Cyrillic": strings.Fields("посылка была оставлена у двери во вторник и Поставщик платит в течение дней после уведомления, если товар не возвращён."),
	} {
		random := rand.New(rand.NewPCG(1, 2))
		var text strings.Builder
		var lines, items []jsonval.Value
		for n := 0; text.Len() < 1<<20; n++ {
			passage := ""
			for range 12 {
				passage += words[random.IntN(len(words))] + " "
			}
			fmt.Fprintf(&text, "A-%d: %s%d.50 EUR\n", n, passage, n)
			lines = append(lines, jsonval.NewObject().With("id", jsonval.NewString(fmt.Sprint("a-", n))).
				With("quote", jsonval.NewString(passage)).With("amount", parse(b, fmt.Sprint(n, ".5"))))
		}
		for i := range 2000 {
			items = append(items, lines[i*len(lines)/2000])
		}
		vars, output := celrules.Vars{Input: jsonval.NewString(text.String())}, jsonval.NewObject().With("items", jsonval.NewArray(items...))
		for _, c := range []struct {
			name, rule string
			findings   int
		}{
			{"words", "input.mentions(item.id)", 0},
			{"numbers", "input.mentions(item.amount)", 0},
			{"days", "!input.mentions(today + days(index))", 0},
			{"passages", "input.quotes(item.quote)", 0},
			{"wrong passages", `input.quotes(item.quote + "never")`, len(items)},
		} {
			program := mustCompile(b, "input: {type: string}\noutput: {type: object}\nrules: [{each: output.items, message: No., rule: '"+c.rule+"'}]")
			b.Run(script+"/"+c.name, func(b *testing.B) {
				for b.Loop() {
					if findings := program.Begin(b.Context(), vars).Rules(output); len(findings) != c.findings {
						b.Fatalf("%d findings, want %d", len(findings), c.findings)
					}
				}
			})
		}
	}
}
