package textmatch

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/intentd/intentd/internal/lazy"
)

const longestNumeral = 100

// numeral is digits and the marks between them, as in 1,250.50, with the text around it.
type numeral struct {
	before, written, after string
}

func numeralAt(text string, from, to int) numeral {
	return numeral{text[:from], text[from:to], text[to:]}
}

// numeralEnd returns the end of the numeral whose first digit is at that place.
func numeralEnd(text string, at int) int {
	for {
		at = digitsEnd(text, at)
		mark, size := utf8.DecodeRuneInString(text[at:])
		next := digitsEnd(text, at+size) - (at + size)
		switch {
		case next > 0 && (mark == '.' || mark == ',' || mark == arabicPoint || mark == arabicThousands):
		case next == 3 && (mark == '\'' || mark == noBreakSpace):
		default:
			return at
		}
		at += size
	}
}

// valueOf reads a numeral whose decimal mark, if it has one, is point. It returns
// plain digits with no needless zeros, or "" if the numeral is not written that way.
func valueOf(written string, point rune) string {
	if written == "" || len(written) > longestNumeral {
		return ""
	}
	if strings.ContainsRune(written, arabicPoint) {
		point = arabicPoint
	}
	whole, fraction, hasPoint := strings.Cut(written, string(point))
	if hasPoint && (fraction == "" || digitsEnd(fraction, 0) < len(fraction)) {
		return ""
	}
	if digitsEnd(whole, 0) < len(whole) {
		groups := strings.FieldsFunc(whole, func(r rune) bool { return !isDigit(r) })
		if !isDigit(first(whole)) || !areGroups(groups, strings.Contains(whole, ",")) {
			return ""
		}
		whole = strings.Join(groups, "")
	}
	return plainNumber(whole, fraction)
}

// areGroups reports whether digits are grouped in threes, or with commas as in India: 1,25,000.
func areGroups(groups []string, hasCommas bool) bool {
	if len(groups) < 2 || groups[0][0] == '0' || len(groups[len(groups)-1]) != 3 {
		return false
	}
	size := len(groups[1])
	for _, group := range groups[1 : len(groups)-1] {
		if len(group) != size {
			return false
		}
	}
	return len(groups[0]) <= size && (size == 3 || size == 2 && hasCommas)
}

func plainNumber(whole, fraction string) string {
	if whole = strings.TrimLeft(whole, "0"); whole == "" {
		whole = "0"
	}
	if fraction = strings.TrimRight(fraction, "0"); fraction == "" {
		return whole
	}
	return whole + "." + fraction
}

// spelledNumber matches the end of a number or an amount in words, which a contract repeats in brackets.
var spelledNumber = lazy.Regexp(`(?i)^(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|` +
	`hundred|thousand|million|dollars?|euros?|pounds?|cents?|percent|\pL*(?:zehn|zig|ßig|hundert|tausend|ante|ente|enta|inta)|vingt|mille|mil)$`)

// isNegative reports whether the text around n makes it -5, -$5, 5.00- or (5.00).
func (n numeral) isNegative() bool {
	const reach = len("-US$ ") + len("руб")
	before, after := n.before, n.after
	if strings.HasPrefix(skipBlanks(after), "€-") {
		after = skipBlanks(after)[len("€"):]
	}
	if first(after) != '-' && !strings.ContainsAny(before[max(0, len(before)-reach):], "-(") && last(before) < '▲' {
		return false
	}
	inFront := currencyBefore(before)
	if inFront.found() {
		before = inFront.rest
	}
	if lead, isMinus := strings.CutSuffix(before, "-"); isMinus {
		if c := currencyBefore(lead); c.found() { // EUR-5, but not the range 5€-10€
			return !isDigit(last(trimBlanks(c.rest))) || isBlank(last(lead))
		}
		r := last(lead)
		return !isWordCharacter(r) && !strings.ContainsRune("-%°)./", r)
	}
	if r := last(before); r == '▲' || r == '△' { // as Japanese accounts write it
		return true
	}
	hasMarks := digitsEnd(n.written, 0) < len(n.written)
	if rest, isMinus := strings.CutPrefix(after, "-"); isMinus {
		if inFront.symbol == "¥" && !strings.Contains(n.written, ".") { // the dash of ¥12,800- only closes it
			return false
		}
		return endsLine(rest) || hasMarks && isBlank(first(rest)) && !isDigit(first(skipBlanks(rest)))
	}
	if c := currencyAfter(after); c.found() {
		after = c.rest
	}
	before, opens := strings.CutSuffix(before, "(")
	after, closes := strings.CutPrefix(after, ")")
	if !opens || !closes || spelledNumber().MatchString(previousWord(before)) {
		return false
	}
	// Accounts put a loss in brackets. So does prose with an aside, a year or a dialling code.
	next := first(skipBlanks(after))
	if hasMarks || len(before) < len(n.before)-len("(") {
		return !unicode.IsLower(next)
	}
	isYear := len(n.written) == 4 && (strings.HasPrefix(n.written, "19") || strings.HasPrefix(n.written, "20"))
	column := skipBlanks(after)
	column = column[numeralEnd(column, 0):]
	return !isYear && n.written[0] != '0' && !isWordCharacter(last(before)) &&
		(endsLine(after) || next == '(' || next == '|' || isDigit(next) && endsLine(column))
}

// clockEnd returns the end of the time such as 9:30 or 18:32:36 that starts at that place, or 0.
func clockEnd(text string, at int) (end int) {
	hour, digits, rest := cutNumber(text[at:])
	if digits > 2 || hour > 24 {
		return 0
	}
	for parts := 1; parts < 3 && first(rest) == ':'; parts++ {
		n, digits, after := cutNumber(rest[1:])
		if digits != 2 || n > 59 || parts == 1 && first(after) != ',' && numeralEnd(rest, 1) > len(":30") { // Item 1:12.50
			break
		}
		rest, end = after, len(text)-len(after)
	}
	return end
}

var clockWords = setOf("uhr uur pm a.m p.m o'clock")

// isClockTime reports whether n is the time in 14.30 Uhr.
func (n numeral) isClockTime() bool {
	word := leading(skipBlanks(n.after), func(r rune) bool { return isLetter(r) || r == '.' || r == '\'' })
	return n.mayBeLabel() && clockWords.has(strings.TrimSuffix(word, "."))
}

// mayBeLabel reports whether n has the form of a time, a day or a clause number: 14.30, 15.03, 3.10.
func (n numeral) mayBeLabel() bool {
	whole, fraction, found := strings.Cut(n.written, ".")
	return found && len(fraction) <= 2 && (len(fraction) == 1 || fraction < "60") && (len(whole) == 1 && whole != "0" || len(whole) == 2 && whole <= "31")
}

var timeWords = setOf("um ab bis von am vom zum den kl klo om ore alle las godz datum date zeit time")

// isLabel reports whether the text around n shows it to be a time, a day or a clause number.
func (n numeral) isLabel() bool {
	lead, next := trimBlanks(n.before), nextWord(n.after)
	isHeading := (lead == "" || last(lead) == '\n') && len(next) > len("EUR") && unicode.IsUpper(first(next))
	isPadded := len(n.written) > 1 && n.written[0] == '0' && isDigit(rune(n.written[1]))
	if isReference(n.before) || isPadded || !strings.Contains(n.written, ",") && (isHeading || first(n.after) == ':') {
		return true
	}
	isDay := first(n.after) == '.' && len(n.written) == len("15.03") && n.written[3:] <= "12"
	return n.mayBeLabel() && (isDay || n.isClockTime() || next == "h" || next == "am" ||
		strings.ContainsRune(")-", first(n.after)) || timeWords.has(previousWord(strings.TrimSuffix(lead, ":"))))
}

func (n numeral) isPercentage() bool { return first(strings.TrimPrefix(n.after, " ")) == '%' }

// endsMaskedNumber reports the 4821 of ****4821 or XXXX-4821. An amount that is padded with stars has decimals.
func (n numeral) endsMaskedNumber() bool {
	before := strings.TrimSuffix(strings.TrimSuffix(n.before, " "), "-")
	masks := func(mask string) bool { return strings.HasSuffix(before, mask) }
	return len(n.written) == 4 && digitsEnd(n.written, 0) == 4 && slices.ContainsFunc([]string{"****", "XXXX", "xxxx", "••••"}, masks)
}
