package textmatch

import (
	"fmt"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/currency"
)

// money is the currency that stands beside a number.
type money struct {
	// symbol is the same for the ways to write one currency, such as EUR and €.
	symbol string
	// isSign is whether it is written as that symbol.
	isSign bool
	// decimals is how many its amounts have.
	decimals int
	// rest is the text on its far side.
	rest string
}

func (m money) found() bool { return m.symbol != "" }

// takesPoint reports whether those who write the currency's sign in front mostly use a decimal point.
func (m money) takesPoint() bool { return m.isSign && pointSigns.has(m.symbol) }

var pointSigns = setOf("$ £ ¥ ₹ rm")

// currencies has those in use by code and by symbol, and some by name in lower case.
var currencies = sync.OnceValue(func() map[string]money {
	all := map[string]money{}
	for query := currency.Query(); query.Next(); {
		unit := query.Unit()
		decimals, _ := currency.Standard.Rounding(unit)
		m := money{symbol: fmt.Sprint(currency.NarrowSymbol(unit)), decimals: decimals}
		all[unit.String()] = m
		// A symbol that several share, such as $, has the most decimals of any. A lone letter is too often a unit.
		if len(m.symbol) > 1 || m.symbol == "$" {
			m.isSign, m.decimals = true, max(m.decimals, all[m.symbol].decimals)
			all[m.symbol] = m
		}
	}
	for code, names := range map[string]string{
		"EUR": "eur euro euros евро", "USD": "usd dollar dollars dólares", "GBP": "gbp", "CHF": "chf fr franken francs", "JPY": "円 yen",
		"CNY": "元 rmb", "KRW": "원", "RUB": "руб", "UAH": "грн", "TRY": "tl", "INR": "rupees", "SEK": "kr", "KWD": "kd", "BHD": "bd", "VND": "đ",
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = all[code]
		}
	}
	return all
})

func currencyNamed(name string) money {
	if m, known := currencies()[name]; known {
		return m
	}
	return currencies()[strings.ToLower(name)]
}

func isCurrencySign(r rune) bool {
	return r == '$' || r > unicode.MaxASCII && unicode.Is(unicode.Sc, r)
}

// currencyBefore returns the currency that text ends in.
func currencyBefore(text string) money {
	text = trimBlanks(text)
	var name string
	if r := last(text); isCurrencySign(r) {
		if name = string(r); r == '$' { // R$ and US$
			name = trailing(text[:len(text)-1], unicode.IsUpper) + name
		}
	} else {
		text = strings.TrimSuffix(text, ".")
		name = trailing(text, func(r rune) bool { return isLetter(r) && !isUnspaced(r) })
	}
	if name == "" {
		return money{}
	}
	m := currencyNamed(name)
	if !m.found() && isCurrencySign(last(name)) {
		m = money{symbol: string(last(name)), isSign: true, decimals: 2}
	}
	m.rest = text[:len(text)-len(name)]
	return m
}

// currencyAfter returns the currency that text starts with, as after the 5 of 5 EUR or 5,- €.
func currencyAfter(text string) money {
	if strings.HasPrefix(text, ",-") || strings.HasPrefix(text, ".-") {
		text = strings.TrimLeft(text[1:], "-")
	}
	text = skipBlanks(text)
	name := leading(text, isLetter)
	if r := first(text); isCurrencySign(r) || IsEastAsian(r) {
		name = string(r)
	}
	if name == "" {
		return money{}
	}
	m := currencyNamed(name)
	if m.rest = text[len(name):]; isCurrencySign(first(name)) && isDigit(first(m.rest)) { // it belongs to the next number
		return money{}
	}
	return m
}

// currency returns the currency of n, with the text after both as its rest, and whether it stands in front.
func (n numeral) currency() (m money, inFront bool) {
	lead := strings.TrimSuffix(trimBlanks(n.before), "-")
	m = currencyBefore(strings.TrimSuffix(strings.TrimSuffix(lead, ":"), ")")) // Total (USD): 2,500
	following := currencyAfter(n.after)
	// The EUR of "5 EUR 1.250 kg" is the first number's.
	if m.found() && !following.found() && (!isDigit(last(trimBlanks(m.rest))) || !isBlank(last(n.before))) {
		m.rest = n.after
		return m, true
	}
	return following, false
}

var (
	perWords = setOf("per pro je par por al le a the")
	// measures are what is priced to a tenth of a cent.
	measures = setOf("l ltr liter litre litro gal gallon kwh kg g lb km mile m min minute share unit piece pc stk stück usd eur gbp chf")
)

// isRate reports whether an amount before that text is a price for a measure, as in 1.859 EUR/l.
func isRate(after string) bool {
	after, isPer := strings.CutPrefix(skipBlanks(after), "/")
	if word := nextWord(after); !isPer && perWords.has(word) {
		after, isPer = skipBlanks(after)[len(word):], true
	}
	return isPer && measures.has(nextWord(after))
}
