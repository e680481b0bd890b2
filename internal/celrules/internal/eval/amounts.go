package eval

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/intentd/intentd/internal/celrules/internal/decimal"
)

// numeral is digits and the marks between them, as in 1,250.50, at text[from:to].
type numeral struct{ from, to int }

// notation is one way to write numbers.
type notation struct {
	point    string
	form     *regexp.Regexp
	evidence *regexp.Regexp // of an amount with cents, which shows that a text uses this notation
}

var notations = sync.OnceValue(func() [2]notation {
	build := func(point, separator string) notation {
		groups := `[1-9]\d{0,2}(?:[` + separator + ` '’\x{a0}\x{202f}\x{2009}]\d{3})+`
		const indian = `[1-9]\d?(?:,\d\d)+,\d{3}`
		whole := `(?:\d*|` + groups + `|` + indian + `)`
		return notation{point, regexp.MustCompile(`^` + whole + `(?:[` + point + `]\d+)?$`), regexp.MustCompile(`^` + whole + `[` + point + `]\d\d$`)}
	}
	return [2]notation{build(".", ","), build(",", ".")}
})

const (
	longestNumeral = 100
	// mostSpacedGroups is enough for 1 000 000 000 000 000.
	mostSpacedGroups = 6
)

// findAmounts passes found the key of each number that text can be read to
// show. An ordinary space may or may not be part of one: 2 100 is 2100, and
// also 2 and 100.
func (s *State) findAmounts(text string, found func(key string)) {
	numerals := s.numerals(text)
	var evident [2]bool
	for _, n := range numerals {
		for i, notation := range notations() {
			s.work(4)
			evident[i] = evident[i] || n.to-n.from <= longestNumeral && notation.evidence.MatchString(text[n.from:n.to])
		}
	}
	read := func(n numeral) bool {
		s.work(16)
		values := readings(text[n.from:n.to], evident)
		for _, value := range values {
			if found(value.Key()); isNegative(text[:n.from], text[n.to:]) {
				found(value.Neg().Key())
			}
		}
		return len(values) > 0
	}
	for i, n := range numerals {
		if !read(n) { // a list such as 3,40,12.50
			from := n.from
			for part := range strings.SplitSeq(text[n.from:n.to], ",") {
				read(numeral{from, from + len(part)})
				from += len(part) + len(",")
			}
		}
		for j := i + 1; j < min(len(numerals), i+mostSpacedGroups); j++ {
			if text[numerals[j-1].to:numerals[j].from] != " " || !read(numeral{n.from, numerals[j].to}) {
				break
			}
		}
	}
}

// readings returns the values that a numeral can have. 1,250 has two, unless
// just one notation is evident.
func readings(written string, evident [2]bool) (values []decimal.Number) {
	if written == "" || len(written) > longestNumeral {
		return nil
	}
	for i, notation := range notations() {
		if !notation.form.MatchString(written) {
			continue
		}
		whole, fraction, _ := strings.Cut(written, notation.point)
		digits := strings.Map(func(r rune) rune {
			if isDigit(r) {
				return r
			}
			return -1
		}, whole)
		if strings.ContainsFunc(fraction, func(r rune) bool { return !isDigit(r) }) {
			continue
		}
		value := decimal.Parse(strings.TrimSuffix("0"+digits+"."+fraction, "."))
		if evident[i] && !evident[1-i] {
			return []decimal.Number{value}
		}
		values = append(values, value)
	}
	return values
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func (s *State) numerals(text string) (found []numeral) {
	const marks = ".,'’\u00a0\u202f\u2009"
	for at := 0; ; {
		skipped := strings.IndexFunc(text[at:], isDigit)
		if skipped < 0 {
			return found
		}
		s.build(bytesPerItem)
		at += skipped
		from := at
		if before, point := strings.CutSuffix(text[:at], "."); point && !endsInWord(before) && !strings.HasSuffix(before, ".") { // .5
			from--
		}
		for {
			s.work(1)
			at = len(text) - len(strings.TrimLeftFunc(text[at:], isDigit))
			mark, width := utf8.DecodeRuneInString(text[at:])
			if next, _ := utf8.DecodeRuneInString(text[at+width:]); !isDigit(next) || !strings.ContainsRune(marks, mark) {
				break
			}
			at += width
		}
		found = append(found, numeral{from, at})
	}
}

// isNegative reports whether the text around a number makes it -5, -$5, 5- or (5).
func isNegative(before, after string) bool {
	isMinus := func(r rune) bool { return r == '-' || r == '−' || r == '–' }
	before = strings.TrimRightFunc(before, func(r rune) bool { return unicode.Is(unicode.Sc, r) })
	last, lastWidth := utf8.DecodeLastRuneInString(before)
	next, nextWidth := utf8.DecodeRuneInString(after)
	return isMinus(last) && !endsInWord(before[:len(before)-lastWidth]) ||
		isMinus(next) && !startsWithWord(after[nextWidth:]) ||
		last == '(' && next == ')'
}
