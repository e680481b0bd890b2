package cell

import (
	"fmt"
	"strings"

	"golang.org/x/text/width"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// DecimalMark says what stands between a number's whole part and its fraction.
type DecimalMark string

// The decimal marks.
const (
	// AsInJSON takes a number spelled as in JSON at its word, so 1.234 is
	// less than two. Other spellings are read as with EitherMark.
	AsInJSON DecimalMark = ""
	// EitherMark is for text from a spreadsheet in an unknown language.
	EitherMark DecimalMark = "either"
	Point      DecimalMark = "point"
	Comma      DecimalMark = "comma"
)

func convertNumber(text string, types schema.Types, mark DecimalMark) (value jsonval.Value, isNumber bool, err error) {
	if mark == AsInJSON {
		if value, err := jsonval.Parse(text); err == nil && value.Kind() == jsonval.Number {
			return value, true, nil
		}
	}
	text = width.Narrow.String(text)
	withPoint, pointFits := readNumber(text, ".", ",")
	withComma, commaFits := withPoint, pointFits
	if mark != Point || !pointFits { // or else it could change nothing
		withComma, commaFits = readNumber(text, ",", ".")
	}
	switch {
	case !pointFits && !commaFits:
		return value, false, nil
	case mark == Point && !pointFits, mark == Comma && !commaFits:
		return value, true, fmt.Errorf("%s is not a number written with a decimal %s", quote(text), mark)
	case mark == Comma || !pointFits:
		value = withComma
	case mark == Point || !commaFits || withPoint.Equal(withComma):
		value = withPoint
	default:
		return value, true, ambiguous(WhichDecimal, "%s could be %s (decimal point) or %s (decimal comma)", quote(text), withPoint, withComma)
	}
	// This is how a spreadsheet saves a long identifier, less its last digits.
	if types&schema.Fraction == 0 && strings.Contains(value.Text(), ".") && strings.Contains(value.Text(), "e") {
		return value, true, fmt.Errorf("%s may have lost digits; format the column as a number without decimals and save it again", quote(text))
	}
	if strings.Contains(value.Text(), "e") || types&schema.Fraction == 0 && value.IsInteger() {
		value = inPlainDigits(value)
	}
	return value, true, nil
}

// inPlainDigits undoes a spreadsheet's display format, so that a prompt shows 1200 and not 1.2e+03 or 1200.00.
func inPlainDigits(number jsonval.Value) jsonval.Value {
	if allDigits(number.Text()) {
		return number
	}
	exact := number.Rat()
	places, _ := exact.FloatPrec()
	if plain, err := jsonval.Parse(exact.FloatString(places)); err == nil {
		return plain
	}
	return number
}

// readNumber reads text with the given decimal and thousands marks.
func readNumber(text, decimal, thousands string) (jsonval.Value, bool) {
	literal, text := cutSign(text)
	mantissa, exponent, scientific := strings.Cut(strings.ToLower(text), "e")
	whole, fraction, hasFraction := strings.Cut(mantissa, decimal)
	if whole == "" && hasFraction {
		whole = "0"
	}
	if !allDigits(whole) && !scientific {
		whole = ungroup(whole, thousands)
	}
	if !allDigits(whole) || hasFraction && !allDigits(fraction) {
		return jsonval.Value{}, false
	}
	literal += strings.TrimLeft(whole[:len(whole)-1], "0") + whole[len(whole)-1:]
	if hasFraction {
		literal += "." + fraction
	}
	if scientific {
		literal += "e" + exponent
	}
	value, err := jsonval.Parse(literal)
	return value, err == nil
}

// cutSign also knows the typographic minus, and an accountant's brackets and trailing minus.
func cutSign(text string) (sign, rest string) {
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		return "-", text[1 : len(text)-1]
	}
	for _, minus := range []string{"-", "−"} {
		if rest, negative := strings.CutPrefix(text, minus); negative {
			return "-", rest
		}
	}
	if rest, negative := strings.CutSuffix(text, "-"); negative {
		return "-", rest
	}
	return "", strings.TrimPrefix(text, "+")
}

// ungroup joins digits grouped in threes or, as in India, in twos before the
// last three. It returns "" for anything else.
func ungroup(whole, thousands string) string {
	for _, separator := range []string{thousands, " ", "\u00a0", "\u202f", "'", "’"} {
		groups := strings.Split(whole, separator)
		last := len(groups) - 1
		if last == 0 {
			continue
		}
		if groups[0] == "" || groups[0][0] == '0' || len(groups[0]) > 3 || len(groups[last]) != 3 {
			return ""
		}
		for _, group := range groups[1:last] {
			if len(group) != len(groups[1]) || len(group) != 2 && len(group) != 3 {
				return ""
			}
		}
		return strings.Join(groups, "")
	}
	return ""
}

func allDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
