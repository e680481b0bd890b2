package textmatch

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// shownBytes is about how much of a text a difference shows on each side.
	shownBytes = 24
	// mostTried bounds the places that are compared to explain one passage.
	mostTried = 64
)

// Difference says, for a passage that the text does not quote, where it first departs from the
// most similar place, and about how many bytes agree before that. It is "" for a blank passage.
func (t *Text) Difference(passage string) (sentence string, agreed int) {
	s := search{text: t, phrase: prepare(passage, t.budget), isQuote: true}
	key := s.phrase.key
	if key == "" {
		return "", 0
	}
	length := t.indexed().longestPrefix(key)
	place, agreed := s.closest(length)
	end := place + len(key)
	switch {
	case agreed == len(key) && !s.startsWell(place):
		return fmt.Sprintf(`The passage starts inside a word or number: the text has "%s".`, t.excerpt(place, true)+t.excerpt(place, false)), agreed
	case agreed == len(key):
		return fmt.Sprintf(`The passage ends inside a word or number: the text has "%s".`, t.excerpt(end, true)+t.excerpt(end, false)), agreed
	}
	for agreed > 0 && (!utf8.RuneStart(key[agreed]) || s.phrase.splitsWord(agreed, true) || t.splitsWord(place+agreed, true)) {
		t.budget.Work(1)
		agreed--
	}
	ours, theirs := strings.TrimSpace(s.phrase.excerpt(agreed, false)), strings.TrimSpace(t.excerpt(place+agreed, false))
	switch {
	case agreed == 0 && length == len(key):
		return fmt.Sprintf(`The text has "%s" where the passage has "%s".`, theirs, ours), 0
	case agreed == 0 || t.splitsWord(place, true):
		return fmt.Sprintf(`The passage differs from the text at its start, "%s".`, s.phrase.excerpt(0, false)), 0
	case theirs == "":
		return fmt.Sprintf(`The text ends after "%s", but the passage goes on "%s".`, s.phrase.excerpt(agreed, true), ours), agreed
	}
	return fmt.Sprintf(`After "%s" the text has "%s", but the passage has "%s".`, s.phrase.excerpt(agreed, true), theirs, ours), agreed
}

// closest returns the place that agrees longest with that many bytes of the phrase.
func (s *search) closest(length int) (place, agreed int) {
	if length == 0 {
		return 0, 0
	}
	tried := 0
	s.text.indexed().findAsBuilt(s.phrase.key[:length], func(at int) bool {
		n, startsWord := s.agreement(at, length), !s.text.splitsWord(at, true)
		if tried == 0 || n > agreed || n == agreed && startsWord {
			place, agreed = at, n
		}
		tried++
		return n == length && startsWord || tried == mostTried
	})
	return place, agreed
}

// spellings has the small and the capital letter that folding respells as each letter.
var spellings = map[rune]string{'i': "ıİ", 's': "ßẞ", 'σ': "ςΣ"}

// excerpt writes out a few words that start at a place, or else end there.
func (t *Text) excerpt(at int, ends bool) string {
	step := 1
	if ends {
		step = -1
	}
	other := at
	for n := 0; other+step >= 0 && other+step <= len(t.key); n++ {
		other += step
		if other == len(t.key) || n >= shownBytes && t.gap(other).isSpace() || n >= 2*shownBytes && utf8.RuneStart(t.key[other]) {
			break
		}
	}
	var out strings.Builder
	from := min(at, other)
	for i, r := range t.key[from:max(at, other)] {
		switch gap := t.gap(from + i); {
		case i == 0 && (ends || from == 0), gap == tight, gap == broken:
		case gap == hyphen:
			out.WriteByte('-')
		case gap == dash:
			out.WriteString(" - ")
		default:
			out.WriteByte(' ')
		}
		switch letterCase := t.traits[from+i] & caseBits; {
		case i > 0 && t.traits[from+i-1]&respelt != 0 && t.key[from+i-1] == 's': // the second half of ß
			continue
		case letterCase&respelt != 0 && spellings[r] != "":
			r = pick(letterCase&capital == 0, first, last)(spellings[r])
		case letterCase&capital != 0:
			r = unicode.ToUpper(r)
		}
		out.WriteRune(r)
	}
	return out.String()
}
