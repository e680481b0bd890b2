package textmatch_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/language"

	"github.com/intentd/intentd/internal/personaldata"
	"github.com/intentd/intentd/internal/textmatch"
)

// readAll does everything that can be done with a text.
func readAll(text, phrase string, budget textmatch.Budget) {
	words := textmatch.New(text, budget)
	if words.Mentions(phrase); !words.Quotes(phrase) {
		words.Difference(phrase)
	}
	textmatch.ReadNumbers(text, language.Und, budget)
	textmatch.ReadAmounts(text, language.Und, budget)
	textmatch.ReadDays(text, language.Und, budget)
	personaldata.Find(text, language.German, budget)
}

func caseTexts(t testing.TB) (texts []string) {
	file, err := os.ReadFile("../../testdata/text.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(file)) {
		var c struct{ Text string }
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		texts = append(texts, c.Text)
	}
	return texts
}

func findsItself(t *testing.T, text, phrase string) {
	defer func() {
		if fault := recover(); fault != nil {
			t.Fatalf("%q in %q: %v", phrase, text, fault)
		}
	}()
	readAll(text, phrase, textmatch.Unlimited{})
	if words := textmatch.New(text, textmatch.Unlimited{}); textmatch.Fold(text) != "" && (!words.Mentions(text) || !words.Quotes(text)) {
		t.Errorf("%q is not found in itself", text)
	}
}

func FuzzAnyTextFindsItself(f *testing.F) {
	f.Add("am 15. März 2026: 1.250,50 € (A-11)", "A-11")
	f.Fuzz(findsItself)
}

// Pieces of the cases, joined at random, reach the places where a date or a number breaks off.
func TestSplicedTextFindsItself(t *testing.T) {
	texts, random := caseTexts(t), rand.New(rand.NewPCG(1, 2))
	piece := func(text string) string {
		characters := []rune(text)
		from := random.IntN(len(characters)+1) * random.IntN(2)
		return string(characters[from : from+random.IntN(len(characters)-from+1)])
	}
	for range 20_000 {
		var text string
		for range 1 + random.IntN(4) {
			text += piece(texts[random.IntN(len(texts))])
		}
		findsItself(t, text, piece(text)+piece("s 1"))
	}
}

// A text that is searched often builds an index, which must change no answer.
func TestIndexAgreesWithScanning(t *testing.T) {
	text, random := strings.Join(caseTexts(t), "\n"), rand.New(rand.NewPCG(3, 4))
	often, exact := textmatch.New(text, textmatch.Unlimited{}), textmatch.NewIndex(text, textmatch.Unlimited{})
	for i := range 1000 {
		from := random.IntN(len(text))
		phrase := text[from:min(len(text), from+1+random.IntN(20))] + "x"[:i%2]
		once := textmatch.New(text, textmatch.Unlimited{})
		if often.Mentions(phrase) != once.Mentions(phrase) || often.Quotes(phrase) != once.Quotes(phrase) || exact.Contains(phrase) != strings.Contains(text, phrase) {
			t.Errorf("the index and a scan disagree on %q", phrase)
		}
	}
}

type counter struct{ steps int }

func (c *counter) Work(steps int)  { c.steps += steps }
func (c *counter) Build(bytes int) { c.steps += bytes / 64 }

var repetitive = []string{"a", "a ", "1", "1,", "100 ", "1-", "A-11-B ", "1 May ", "1.1.", "-", "\u0301", "가", "1万", "a@", "DE89 ", "(0", "1⁄", "A1", "a-\n", "*a ", "abc¹", "1万 ", "+1\n", "1:"}

func TestWorkIsLinear(t *testing.T) {
	for _, unit := range repetitive {
		cost := func(size int) int {
			var c counter
			text := strings.Repeat(unit, size)
			readAll(text, strings.Repeat(unit, size/10)+"b", &c)
			readAll(text, strings.ToUpper(text[:len(text)/10]), &c)
			words := textmatch.New(text, &c)
			for i := range size / 10 {
				words.Mentions(fmt.Sprint(unit, i))
				words.Mentions(unit[:len(unit)-len(unit)/2])
			}
			return c.steps
		}
		if small, large := cost(500), cost(4000); large > 12*small {
			t.Errorf("8 times as much %q takes %d steps, not about 8 times %d", unit, large, small)
		}
	}
}

// BenchmarkReading shows whether a counted step still takes some tens of nanoseconds.
func BenchmarkReading(b *testing.B) {
	for _, unit := range append(repetitive, strings.Join(caseTexts(b), "\n")) {
		text := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(fmt.Sprintf("%.8s", unit), func(b *testing.B) {
			var c counter
			for b.Loop() {
				readAll(text, "not there", &c)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(c.steps), "ns/step")
			b.ReportMetric(float64(c.steps/b.N), "steps/op")
		})
	}
}
