package textmatch

import (
	"strings"
	"unicode/utf8"
)

const (
	// longCode is how many characters a code needs before people write it in groups.
	longCode = 8
	// usualGroup is the size of the groups of an IBAN or a card number.
	usualGroup = 4
	// longestGroup is that of a dialling code such as 07700.
	longestGroup = 5
)

func isCodeCharacter(r rune) bool { return isDigit(r) || 'A' <= r && r <= 'Z' }

// codeEnd returns the end of the IBAN, or the code such as 27AAPFU0939F1ZV, whose first digit is at that place, or 0.
func codeEnd(text string, at int, budget Budget) int {
	from := at - len(trailing(text[:at], isCodeCharacter))
	if from == at-len("DE") {
		if end := IBANEnd(text, from, budget); end > 0 {
			return end
		}
	}
	to := at + len(leading(text[at:], isCodeCharacter))
	if to-from < longCode {
		return 0
	}
	// 12X500ML is a size, and 2PCS500G or 2PCSRM12.50 has lost its spaces.
	figures := strings.FieldsFunc(text[from:to], func(r rune) bool { return !isDigit(r) })
	isSize := strings.Count(text[from:to], "X") >= len(figures)-1
	if len(figures) < 2 || len(figures) == 2 && isDigit(first(text[from:])) || isSize || numeralEnd(text, to-1) > to {
		return 0
	}
	return to
}

// code is how far a phrase is a code or an address, rather than words.
type code struct {
	// The marks that, with more letters or digits beyond them, would make it part of
	// a longer value. A plain word has none: `refund-request` mentions `refund`.
	before, after string
	// length counts its letters and digits, if enough of them are digits.
	length int
}

func describeCode(phrase *Text) (c code) {
	if !strings.ContainsAny(phrase.key, "0123456789@.") {
		return c
	}
	digits := 0
	for _, r := range phrase.key {
		if isDigit(r) {
			digits++
		}
		if isWordCharacter(r) {
			c.length++
		}
	}
	if 4*digits < c.length {
		c.length = 0
	}
	start, end := 1, len(phrase.key)-1
	for start < len(phrase.key) && !phrase.gap(start).isSpace() {
		start++
	}
	for end > 0 && !phrase.gap(end).isSpace() {
		end--
	}
	if word := phrase.key[:start]; isWordCharacter(first(word)) {
		c.before = continuations(word)
	}
	if word := phrase.key[end:]; isWordCharacter(last(word)) {
		if c.after = continuations(word); strings.Contains(word, ".") { // example.co
			c.after += "."
		}
	}
	return c
}

func continuations(word string) string {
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

// mayBeSpaced reports whether the space at that place can be a code's own spacing.
// That of INV 2041 and DE89 3704 0044 can. That of A-11 9 parts two values.
func (c code) mayBeSpaced(t *Text, at int) bool {
	if c.length == 0 {
		return false
	}
	if isDigit(last(t.key[:at])) != isDigit(first(t.key[at:])) {
		return true
	}
	group := t.wordBefore(at, func(r rune) bool { return isWordCharacter(r) || r == '-' || r == '.' || r == ',' })
	return c.length >= longCode && t.gap(at) != wide && len(group) <= longestGroup
}

var numberLabels = setOf("no nr nro num núm")

// followsNumberLabel reports whether the digits at that place are those of No4711 or Nr-4711.
func (t *Text) followsNumberLabel(at int) bool {
	if at == 0 || !isDigit(first(t.key[at:])) {
		return false
	}
	if t.key[at-1] == '-' {
		at--
	}
	return t.gap(at) == tight && numberLabels[t.wordBefore(at, isWordCharacter)]
}

func (c code) continuesBefore(t *Text, at int) bool {
	return at > 0 && (c.joins(t, at, at-1, c.before) || c.isAmongGroups(t, at, true))
}

func (c code) continuesAfter(t *Text, at int) bool {
	return at < len(t.key) && (c.joins(t, at, at, c.after) || c.isAmongGroups(t, at, false))
}

// joins reports whether one of those marks holds the code to more, in the gap at its edge or as the character beside it.
func (code) joins(t *Text, edge, beside int, marks string) bool {
	if t.gap(edge) == hyphen {
		return strings.Contains(marks, "-") && isWordCharacter(last(t.key[:edge])) && isWordCharacter(first(t.key[edge:]))
	}
	return t.key[beside] < utf8.RuneSelf && strings.IndexByte(marks, t.key[beside]) >= 0 && t.isJoint(beside)
}

// isAmongGroups reports whether the start, or else the end, of a long code is between two groups of a longer one.
func (c code) isAmongGroups(t *Text, at int, starts bool) bool {
	if c.length < longCode || t.gap(at) != space {
		return false
	}
	isGroup := func(from, to int) bool {
		return (from == 0 || !t.isJoint(from-1)) && !t.isJoint(to) && strings.ContainsFunc(t.key[from:to], isDigit)
	}
	head, tail := t.wordBefore(at, isWordCharacter), t.wordAfter(at, isWordCharacter)
	return len(head) == usualGroup && (len(tail) == usualGroup || !starts && len(tail) < usualGroup) &&
		isGroup(at-len(head), at) && isGroup(at, at+len(tail))
}
