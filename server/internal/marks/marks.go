// Package marks finds where an answer's values stand in the input, for a
// reviewer's eye. It reads text as `quotes` and `mentions` do, but decides nothing.
package marks

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/language"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/lazy"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/textmatch"
)

// What lies past these limits goes unmarked, so that a page never waits.
const (
	mostValues   = 300
	mostTexts    = 200
	mostBytes    = 1 << 20 // of all texts
	mostNumerals = 2000    // of one text
	mostRepeats  = 5       // of one number in one text
)

// Mark is where a value of the answer stands in a text of the input, in characters from 0.
type Mark struct {
	Path   string `json:"path"`   // a JSON Pointer into the answer
	Source string `json:"source"` // one into the input
	Start  int    `json:"start"`
	End    int    `json:"end"`
}

// Find returns the marks of an answer.
func Find(input, answer jsonval.Value) (marks []Mark) {
	values, room := leaves(nil, answer, "", mostValues), mostBytes
	for _, part := range leaves(nil, input, "", mostTexts) {
		text := part.value.Text()
		if part.value.Kind() == jsonval.Number {
			text = part.value.String()
		}
		if len(text) > room {
			continue
		} else if _, _, isFile := schema.SplitDataURL(text); isFile {
			continue
		}
		room -= len(text)
		s := newSource(text)
		for _, wanted := range values {
			for _, at := range s.locate(wanted.value) {
				marks = append(marks, Mark{wanted.pointer, part.pointer, at.Start, at.End})
			}
		}
	}
	return marks
}

// leaf is a text or a number.
type leaf struct {
	pointer string
	value   jsonval.Value
}

func leaves(found []leaf, value jsonval.Value, pointer string, most int) []leaf {
	if len(found) == most {
		return found
	} else if value.Kind() == jsonval.String || value.Kind() == jsonval.Number {
		return append(found, leaf{pointer, value})
	}
	for i, item := range value.Items() {
		found = leaves(found, item, jsonval.Join(pointer, strconv.Itoa(i)), most)
	}
	for _, member := range value.Members() {
		found = leaves(found, member.Value, jsonval.Join(pointer, member.Name), most)
	}
	return found
}

var (
	numeralPattern = lazy.Regexp(`\b\d{1,3}(?:[ \x{a0}\x{202f}]\d{3})+(?:[.,]\d+)?\b|\d+(?:[.,'’]\d+)*`)
	wordPattern    = lazy.Regexp(`[\pL\d]+`)
)

// source is a text that is ready to be searched. Package textmatch can tell
// whether a number or a day is in a text but not where, so it is asked about small parts.
type source struct {
	text     string
	passages *textmatch.Text // in lower case, which has as many characters
	numerals []numeral
}

type numeral struct {
	start, end int // in bytes
	reads      *textmatch.Numbers
}

func newSource(text string) *source {
	s := &source{text: text, passages: textmatch.New(strings.ToLower(text), textmatch.Unlimited{})}
	for _, at := range numeralPattern().FindAllStringIndex(text, mostNumerals) {
		s.numerals = append(s.numerals, numeral{at[0], at[1], textmatch.ReadNumbers(text[at[0]:at[1]], language.Und, textmatch.Unlimited{})})
	}
	return s
}

func (s *source) locate(value jsonval.Value) (places []textmatch.Location) {
	if value.Kind() == jsonval.Number {
		for n := range s.numeralsFor(value) {
			if places = append(places, s.location(n.start, n.end)); len(places) == mostRepeats {
				break
			}
		}
		return places
	}
	at, found := s.passages.Locate(strings.ToLower(value.Text()))
	if day, err := time.Parse(time.DateOnly, value.Text()); !found && err == nil {
		at, found = s.locateDay(day)
	}
	if found {
		places = append(places, at)
	}
	return places
}

func (s *source) numeralsFor(number jsonval.Value) iter.Seq[numeral] {
	amount, _ := number.Float64()
	digits := strings.TrimPrefix(number.String(), "-")
	if strings.ContainsAny(digits, ".eE") {
		digits = strconv.FormatFloat(max(amount, -amount), 'f', -1, 64)
	}
	return func(yield func(numeral) bool) {
		for _, n := range s.numerals {
			if n.reads.Find(digits).Found && !yield(n) {
				return
			}
		}
	}
}

// locateDay returns the fewest words that give the day, around a numeral that could be its own.
func (s *source) locateDay(day time.Time) (textmatch.Location, bool) {
	const reach = 24 // bytes, which is enough for a month and a year
	gives := func(words [][]int, text string) bool {
		return len(words) > 0 &&
			textmatch.ReadDays(text[words[0][0]:words[len(words)-1][1]], language.Und, textmatch.Unlimited{}).Find(day.Date()).Found
	}
	ownDigits := strconv.Itoa(day.Day())
	for _, n := range s.numerals {
		if !slices.ContainsFunc(strings.Split(s.text[n.start:n.end], "."), func(digits string) bool { return strings.TrimPrefix(digits, "0") == ownDigits }) {
			continue
		}
		from := max(0, n.start-reach)
		near := s.text[from:min(len(s.text), n.end+reach)]
		words := wordPattern().FindAllStringIndex(near, -1)
		if !gives(words, near) {
			continue
		}
		for gives(words[1:], near) {
			words = words[1:]
		}
		isYear := func(word []int) bool { return strings.HasSuffix(strconv.Itoa(day.Year()), near[word[0]:word[1]]) }
		for !isYear(words[len(words)-1]) && gives(words[:len(words)-1], near) {
			words = words[:len(words)-1]
		}
		return s.location(from+words[0][0], from+words[len(words)-1][1]), true
	}
	return textmatch.Location{}, false
}

func (s *source) location(start, end int) textmatch.Location {
	before := utf8.RuneCountInString(s.text[:start])
	return textmatch.Location{Start: before, End: before + utf8.RuneCountInString(s.text[start:end])}
}
