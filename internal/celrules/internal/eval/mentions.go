package eval

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/google/cel-go/common/types"
)

func mentions(s *State, args []Value) Value {
	text := str(args[0])
	switch sought := args[1].(type) {
	case *number:
		return types.Bool(s.valuesIn(text, Number)[sought.Key()])
	case date:
		if !sought.wholeDay {
			return problem("looks for a time of day; give it the day alone, with `date(...)`")
		}
		days := s.valuesIn(text, Date)
		year, month, dayOfMonth := sought.time.Date()
		return types.Bool(slices.ContainsFunc([]string{"", fmt.Sprintf("%02d", year%100), strconv.Itoa(year)}, func(year string) bool {
			return days[dayKey(year, int(month), dayOfMonth)]
		}))
	default:
		return types.Bool(s.search(text, str(sought), wholeWords))
	}
}

type valuesKey struct {
	text identity
	kind Kind
}

// valuesIn returns the keys of the numbers, or of the days, that text shows.
func (s *State) valuesIn(text string, kind Kind) map[string]bool {
	known, id := &s.reading, valuesKey{identifyText(text), kind}
	if known.values == nil {
		known.values = map[valuesKey]map[string]bool{}
	}
	if known.values[id] == nil {
		s.build(4 * bytesPerItem)
		keys, find := map[string]bool{}, s.findAmounts
		if kind == Date {
			find = s.findDays
		}
		find(text, func(key string) {
			s.build(bytesPerItem)
			keys[key] = true
		})
		known.values[id] = keys
	}
	return known.values[id]
}

// dayKey names a day. Its year is as written: four digits, two or none.
func dayKey(year string, month, dayOfMonth int) string {
	return fmt.Sprintf("%s-%d-%d", year, month, dayOfMonth)
}

// dayPattern has a group for each part of each way to write a day: year first, day
// before a month's name, day after it, and in digits with the year last.
var dayPattern = sync.OnceValue(func() *pattern {
	const (
		month = `(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|` +
			`sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)`
		gap  = `[\s\x{a0}]`
		day  = `(\d\d?)(?:st|nd|rd|th)?`
		year = `(?:\.?,?` + gap + `*(\d{4})|[-/](\d{4}|\d\d))?\b`
	)
	compiled, err := CompilePattern(`(?i)\b(?:` + strings.Join([]string{
		`(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:T|\b)`,
		`\d\d?` + gap + `+` + month + gap + `+` + day + `,?` + gap + `+(\d{4})\b`, // the 30 of 10:30 May 5, 2026 is no day
		day + `(?:\.?` + gap + `*(?:of` + gap + `+)?|[-/])` + month + year,
		month + `\.?` + gap + `+(?:the` + gap + `+)?` + day + year,
		`(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)\b`,
	}, "|") + `)`)
	if err != nil {
		panic(err) // the pattern is fixed
	}
	return compiled.(*pattern)
})

// findDays passes found the key of each day that text can be read to show.
func (s *State) findDays(text string, found func(key string)) {
	for match := range dayPattern().each(s, text, -1) {
		var parts []string
		for i := 1; i < len(match)/2; i++ {
			if part := group(text, match, i); part != "" {
				parts = append(parts, part)
			}
		}
		parts = append(parts, "") // for a year that is left out
		first, firstIsName := monthOrNumber(parts[0])
		second, secondIsName := monthOrNumber(parts[1])
		switch {
		case firstIsName:
			found(dayKey(parts[2], first, second))
		case len(parts[0]) == len("2026"):
			third, _ := strconv.Atoi(parts[2])
			found(dayKey(parts[0], second, third))
		default:
			found(dayKey(parts[2], second, first))
			if !secondIsName && !strings.Contains(group(text, match, 0), ".") { // 11/15/2026
				found(dayKey(parts[2], first, second))
			}
		}
	}
}

func monthOrNumber(word string) (n int, isName bool) {
	if n, err := strconv.Atoi(word); err == nil {
		return n, false
	}
	t, _ := time.Parse("Jan", word[:len("Jan")])
	return int(t.Month()), true
}

// joiners are the marks that can stand inside a code or an address.
const joiners = "-_/.+"

// continuations returns the marks that, with more letters or digits beyond
// them, would make the start or the end of a phrase part of a longer value.
// A plain word has none: `refund-request` mentions `refund`.
func continuations(phrase string) (before, after string) {
	words := strings.Fields(phrase)
	marks := func(word string) string {
		switch {
		case strings.Contains(word, "@"):
			return "-_.+"
		case !strings.ContainsFunc(word, isDigit):
			return ""
		case strings.Contains(word, "/") || strings.TrimFunc(word, isDigit) == "":
			return "-_/"
		default: // the slash of means "or"
			return "-_"
		}
	}
	first, last := words[0], words[len(words)-1]
	if startsWithWord(first) {
		before = marks(first)
	}
	if endsInWord(last) {
		if after = marks(last); strings.Contains(last, ".") { // example.co
			after += "."
		}
	}
	return before, after
}

func startsWithWord(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return isWordCharacter(r)
}

func endsInWord(text string) bool {
	r, _ := utf8.DecodeLastRuneInString(text)
	return isWordCharacter(r)
}
