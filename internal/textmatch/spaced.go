package textmatch

import (
	"math"
	"strconv"
	"strings"
)

// spacedEnd returns the end of the groups that may continue text[from:to] beyond ordinary spaces, as in 1 250,50.
func spacedEnd(text string, from, to int) int {
	lead := text[:from]
	isTail := strings.ContainsRune(":/-+", last(lead)) && isWordCharacter(last(lead[:from-1])) || // 10:30 250
		isLetter(last(lead)) && !isUnspaced(last(lead)) && !currencyBefore(lead).found() // A4 500
	if to-from > 3 || text[from] == '0' || isTail {
		return to
	}
	for end := to; digitsEnd(text, from) == end && strings.HasPrefix(text[end:], " ") && digitsEnd(text, end+1) == end+len(" 250"); {
		from, end = end+1, numeralEnd(text, end+1)
		if fraction := text[from+3 : end]; fraction != "" && (digitsEnd(fraction, 1) < len(fraction) || len(fraction) > longestNumeral) {
			break
		}
		to = end
	}
	return to
}

// readSpaced reads groups that may be one number, or the columns of a table.
func (r *numberReader) readSpaced(n numeral) {
	r.budget.Work(24 + len(n.written))
	groups := strings.Split(n.written, " ")
	tail := numeral{n.before, groups[len(groups)-1], n.after}
	m, inFront := n.currency()
	if mark := first(tail.written[3:]); mark == '.' || mark == ',' {
		r.vote(tail, m, mark)
	}
	u := undecided{written: n.written, amount: amountOf(n)}
	// In a table, a quantity and a price come before an amount.
	following := skipBlanks(pick(m.found() && !inFront, m.rest, n.after))
	following = skipBlanks(following[len(leading(following, isCurrencySign)):])
	u.mayBeRow = !inFront && isDigit(first(following)) && !isDigit(last(trimBlanks(n.before)))
	isAlone := m.found() && (inFront || (tail.written[3:] == "" || tail.written[3] == ',') && !isDigit(first(following))) ||
		// English receipts print the count of items there: Total 2 150.00.
		r.locale.language != "" && r.locale.language != "en" && !u.mayBeRow && totalWords.has(previousWord(strings.TrimSuffix(trimBlanks(n.before), ":")))
	switch value := spacedValue(groups); {
	case IsEastAsian(first(n.after)) && groups[1][0] != '0': // these languages never group with spaces
		r.recordColumns(groups, u.power, nil)
	case value != "" && (isAlone || u.isNegative || groups[1][0] == '0'):
		r.record(value, u.amount, nil)
	case u.mayBeRow && len(groups) == 2 && isProduct(groups, following):
		r.recordColumns(groups, u.power, nil)
	default:
		r.postpone(u)
	}
}

var totalWords = setOf("total totale totaal totalt summe zwischensumme gesamt gesamtsumme betrag gesamtbetrag montant importe importo bedrag")

// isProduct reports whether text starts with a quantity times a price.
func isProduct(factors []string, text string) bool {
	float := func(groups ...string) float64 {
		value, _ := strconv.ParseFloat(spacedValue(groups), 64)
		return value
	}
	product := float(factors[0]) * float(factors[1])
	groups := strings.Split(text[:spacedEnd(text, 0, numeralEnd(text, 0))], " ")
	return math.Abs(product-float(groups...)) < 0.005 || math.Abs(product-float(groups[0])) < 0.005
}

func spacedValue(groups []string) string {
	const mostGroups = 6
	if len(groups) > mostGroups {
		return ""
	}
	joined := strings.Join(groups, "")
	return valueOf(strings.Replace(joined, ",", ".", 1), '.')
}

func (r *numberReader) decideSpaced(u undecided) {
	groups := strings.Split(u.written, " ")
	r.budget.Work(12 * len(groups))
	whole := spacedValue(groups)
	switch {
	case whole == "", r.groupsWithMarks && !r.locale.groupsWithSpaces:
		r.recordColumns(groups, u.power, nil)
	case r.locale.groupsWithSpaces && !u.mayBeRow:
		r.record(whole, u.amount, nil)
	default: // spaces group digits now and then in any locale
		both := &Ambiguity{Written: u.written, Readings: [2]string{whole, "the separate numbers " + strings.Join(groups, " and ")}}
		r.record(whole, u.amount, both)
		r.recordColumns(groups, u.power, both)
	}
}

func (r *numberReader) recordColumns(groups []string, power int, both *Ambiguity) {
	for i := range groups {
		// The first columns may be quantities before a grouped number: 2 100 000.
		if value := spacedValue(groups[i:]); i > 0 && groups[i][0] != '0' && value != "" {
			r.record(value, amount{power: power}, both)
		}
		if i+1 < len(groups) && groups[i+1][0] != '0' {
			r.record(spacedValue(groups[i:i+1]), amount{}, both)
		}
	}
}
