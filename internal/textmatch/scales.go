package textmatch

import (
	"math/big"
	"strings"
	"unicode/utf8"
)

// scales are the powers of ten that follow a number.
var scales = map[string]int{
	"¢": -2, "cent": -2, "cents": -2,
	"k": 3, "thousand": 3, "tausend": 3, "tsd": 3, "тыс": 3, "lakh": 5, "lakhs": 5, "lac": 5, "lacs": 5, "crore": 7, "crores": 7,
	"million": 6, "millions": 6, "millionen": 6, "millones": 6, "millón": 6, "milioni": 6, "milione": 6, "milhões": 6, "miljoen": 6, "mio": 6, "mln": 6, "mn": 6, "млн": 6,
	"billion": 9, "bn": 9, "milliard": 9, "milliards": 9, "milliarde": 9, "milliarden": 9, "mrd": 9, "млрд": 9, "trillion": 12,
	"百": 2, "千": 3, "万": 4, "萬": 4, "億": 8, "亿": 8, "兆": 12, "백": 2, "천": 3, "만": 4, "억": 8,
}

// scaledCurrencies are those that accounts put a letter before. With others it would spell a word, such as MALL.
var scaledCurrencies = setOf("€ £ eur euro usd gbp chf sek nok dkk kr pln czk")

// currencyScale returns the power of ten in a word such as TEUR, k€ or M€.
func currencyScale(word string) int {
	if len(word) < len("tkr") || !strings.ContainsRune("tTkKmM", rune(word[0])) || !scaledCurrencies.has(word[1:]) {
		return 0
	}
	return pick(word[0]|0x20 == 'm', 6, 3)
}

// IsEastAsianScale reports whether r multiplies the number before it, as 万 does.
func IsEastAsianScale(r rune) bool { return IsEastAsian(r) && scales[string(r)] > 0 }

func isLetterOrSign(r rune) bool { return isLetter(r) || isCurrencySign(r) }

// cutEastAsianScale reads the 万 or 千万 that text starts with. 千克 is a kilogram, and 만큼 means "as much as".
func cutEastAsianScale(text string) (units, rest string) {
	units = leading(text, IsEastAsianScale)
	if rest = text[len(units):]; strings.ContainsRune("克米瓦큼葉貨分", first(rest)) || utf8.RuneCountInString(units) > 3 {
		return "", text
	}
	return units, rest
}

// scale returns the power of ten that goes with n, as in 2.5 million, 3万, TEUR 250 or 99¢.
func (n numeral) scale() (power int) {
	rest := skipBlanks(n.after)
	if IsEastAsian(first(rest)) {
		units, _ := cutEastAsianScale(rest)
		for _, unit := range units {
			power += scales[string(unit)]
		}
		return power
	}
	word := leading(rest, isLetterOrSign)
	switch {
	case len(word) != 1:
	case rest != n.after || isDigit(first(rest[1:])): // a lone letter counts only as in 5k
		word = ""
	case (word == "m" || word == "M") && currencyBefore(n.before).found(): // 5m alone is metres
		return 6
	}
	if power = scales[strings.ToLower(word)] + currencyScale(word); power != 0 {
		return power
	}
	// The TEUR of "5 TEUR 12 shops" is the first number's.
	lead := trimBlanks(strings.TrimSuffix(n.before, "-"))
	word = trailing(lead, isLetterOrSign)
	if power = currencyScale(word); power != 0 && isDigit(last(trimBlanks(lead[:len(lead)-len(word)]))) {
		return 0
	}
	return power
}

// shifted multiplies a plain number by a power of ten.
func shifted(value string, power int) string {
	whole, fraction, _ := strings.Cut(value, ".")
	zeros := strings.Repeat("0", max(power, -power))
	digits, point := zeros+whole+fraction+zeros, len(zeros)+len(whole)+power
	return plainNumber(digits[:point], digits[point:])
}

func leadingNumeral(text string) numeral {
	text = strings.TrimPrefix(text, " ")
	return numeralAt(text, 0, numeralEnd(text, 0))
}

// continuesCompound reports whether text is a further part of a number, as after the 1億 of 1億2000万 or the 1억 of 1억 2000만.
func continuesCompound(text string) bool {
	return isDigit(first(text)) || isDigit(first(strings.TrimPrefix(text, " "))) && IsEastAsianScale(first(leadingNumeral(text).after))
}

// readCompound reads the number that n starts if it has several parts, as 1億2,500万 and 12€50 have.
// It returns the text after them, which are no numbers of their own.
func (r *numberReader) readCompound(n numeral) (rest string, found bool) {
	if cents, isEuro := strings.CutPrefix(n.after, "€"); isEuro && numeralEnd(cents, 0) == 2 && isDigit(first(cents)) && first(cents[2:]) != '€' {
		if value := valueOf(n.written+","+cents[:2], ','); value != "" {
			r.record(value, amount{isNegative: n.isNegative()}, nil)
			return cents[2:], true
		}
	}
	if !IsEastAsianScale(first(n.after)) {
		return "", false
	}
	const mostParts, myriad = 8, 4
	sum, section := new(big.Rat), new(big.Rat) // a section is what 万 or 億 multiplies: the 2千500 of 2千500万
	parts, below := 0, new(big.Rat)            // each part is less than the unit before it
	for next := n; parts < mostParts; next = leadingNumeral(rest) {
		r.budget.Work(48)
		part, isNumber := new(big.Rat).SetString(valueOf(next.written, '.'))
		units, after := cutEastAsianScale(next.after)
		if !isNumber || parts > 0 && part.Cmp(below) >= 0 {
			break
		}
		for _, unit := range units {
			if below.SetString(shifted("1", scales[string(unit)])); scales[string(unit)] < myriad {
				section.Add(section, part.Mul(part, below))
			} else {
				sum.Add(sum, part.Mul(part.Add(part, section), below))
				section.SetInt64(0)
			}
			part.SetInt64(0)
		}
		rest = after
		section.Add(section, part)
		if parts++; units == "" || !continuesCompound(rest) {
			break
		}
	}
	if parts > 1 {
		r.recordExact(sum.Add(sum, section), amount{isNegative: n.isNegative()})
	}
	return rest, parts > 1
}
