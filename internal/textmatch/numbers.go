package textmatch

import (
	"cmp"
	"maps"
	"math/big"
	"strconv"
	"strings"

	"golang.org/x/text/language"
)

// Numbers is the numbers that a text shows.
type Numbers struct{ shown[string] }

// Find looks for a number, given as plain digits with no needless zeros: -1250.5.
func (n *Numbers) Find(value string) Finding { return n.find(value) }

// ReadNumbers reads a text whose locale is language.Und if it is not known.
func ReadNumbers(text string, locale language.Tag, budget Budget) *Numbers {
	return readNumbers(text, locale, budget, false)
}

func readNumbers(text string, locale language.Tag, budget Budget, onlyAmounts bool) *Numbers {
	r := numberReader{Numbers: Numbers{newShown[string](budget)}, locale: conventionsOf(locale), onlyAmounts: onlyAmounts}
	r.text = rejoined(Simplify(text, budget), budget, func(word string) bool { return scales[strings.ToLower(word)] != 0 })
	budget.Work(len(r.text) / readPerStep)
	for at := nextDigit(r.text, 0); at < len(r.text); at = nextDigit(r.text, at) {
		at = r.readFrom(at)
	}
	for _, u := range r.undecided {
		r.decide(u)
	}
	return &r.Numbers
}

// ReadAmounts is ReadNumbers less what is no amount: a figure without its sign
// or scale, the year of 15 March 2026, a percentage, or the end of a card's number.
func ReadAmounts(text string, locale language.Tag, budget Budget) *Numbers {
	numbers := readNumbers(withoutDates(text, locale, budget), locale, budget, true)
	maps.DeleteFunc(numbers.values, func(_ string, a *Ambiguity) bool { return a != nil && a.IsPart })
	return numbers
}

// numberReader takes what is certain in one pass, and decides the rest by what that showed.
type numberReader struct {
	Numbers
	text        string
	locale      conventions
	onlyAmounts bool
	undecided   []undecided
	waiting     map[undecided]bool

	// What numerals show of the decimal mark: for sure, by their currency's decimals, if they are
	// amounts and no list such as 10,11, and if they are no times or clauses either.
	sure, implied, bare, likely votes
	sureByCurrency              map[string]votes
	groupsWithMarks             bool // so a space is not what groups digits here
}

// votes counts the numerals that speak for each decimal mark.
type votes struct{ point, comma int }

func (v votes) with(mark rune) votes {
	if mark == '.' {
		return votes{v.point + 1, v.comma}
	}
	return votes{v.point, v.comma + 1}
}

// winner returns the mark with a clear majority, which outweighs a misread character, or 0.
func (v votes) winner() rune {
	switch {
	case v.point > 3*v.comma:
		return '.'
	case v.comma > 3*v.point:
		return ','
	}
	return 0
}

func otherMark(mark rune) rune { return '.' + ',' - mark }

// amount is how the text around a numeral changes its value.
type amount struct {
	isNegative bool
	power      int
}

func amountOf(n numeral) amount {
	return amount{n.isNegative(), n.scale()}
}

// undecided is a numeral such as 1,250, or numerals such as 2 100, that the rest of the text may explain.
type undecided struct {
	written string
	amount
	currency string
	// usual is the decimal mark that makes it a usual amount of its currency, if one does.
	usual rune
	// mayBeRow is whether it stands where a table has a quantity and a price.
	mayBeRow bool
}

// record adds a figure as the text around it makes it. The figure is also
// found without that, since a field may hold a discount's size or count in millions.
func (r *numberReader) record(figure string, a amount, ambiguity *Ambiguity) {
	if a == (amount{}) || figure == "0" {
		r.add(figure, ambiguity)
		return
	}
	sign, size := pick(a.isNegative, "-", ""), shifted(figure, a.power)
	whole := sign + size
	r.add(whole, ambiguity)
	for _, part := range [...]string{size, figure, sign + figure} {
		if _, known := r.values[part]; !known {
			r.add(part, &Ambiguity{Readings: [2]string{whole, part}, IsPart: true})
		}
	}
}

func (r *numberReader) postpone(u undecided) {
	if r.waiting == nil {
		r.waiting = map[undecided]bool{}
	}
	if !r.waiting[u] {
		r.budget.Build(3 * entryBytes)
		r.waiting[u], r.undecided = true, append(r.undecided, u)
	}
}

// readFrom reads the numeral whose first digit is at from, and returns its end.
func (r *numberReader) readFrom(from int) (to int) {
	r.budget.Work(12)
	if end := r.nonNumberEnd(from); end > from {
		return end
	}
	to = numeralEnd(r.text, from)
	if lead, isPoint := strings.CutSuffix(r.text[:from], "."); isPoint && !isLetter(last(lead)) && !strings.ContainsRune(".)0123456789", last(lead)) {
		from-- // .5
	}
	if end := spacedEnd(r.text, from, to); end > to {
		r.readSpaced(numeralAt(r.text, from, end))
		return end
	}
	n := numeralAt(r.text, from, to)
	if r.onlyAmounts && (n.isPercentage() || n.endsMaskedNumber()) {
		return to
	}
	if first(n.after) == fractionSlash || last(n.before) == fractionSlash {
		r.readFraction(n)
		return to
	}
	if rest, found := r.readCompound(n); found {
		return len(r.text) - len(rest)
	}
	// Commas may also part a list: 3,40,12.50, or a row of a CSV file.
	isRow := last(n.before) == ',' || first(n.after) == ',' && isLetter(first(n.after[1:])) ||
		last(n.before) == '-' && isLetter(last(n.before[:from-1]))
	if wasRead := r.read(n); strings.Contains(n.written, ",") && (!wasRead || isRow && valueOf(n.written, '.') == "") {
		for part := range strings.SplitSeq(n.written, ",") {
			r.budget.Work(12)
			if value := valueOf(part, '.'); value != "" {
				r.record(value, amount{}, nil)
			}
		}
	}
	return to
}

// nonNumberEnd returns the end of the time, date or code whose first digit is at that place, or else 0.
func (r *numberReader) nonNumberEnd(at int) int {
	switch after := r.text[digitsEnd(r.text, at):]; first(after) {
	case ':':
		return clockEnd(r.text, at)
	case '/', '-', '.':
		if end := numeralEnd(r.text, at); first(after) == '.' && first(r.text[end:]) != '.' {
			break
		}
		r.budget.Work(12)
		if d, found := (&dayReader{text: r.text}).oneInDigits(at); found && d.year != 0 {
			return d.to
		}
	}
	return codeEnd(r.text, at, r.budget)
}

// read reports whether n is a number in any notation.
func (r *numberReader) read(n numeral) bool {
	if digitsEnd(n.written, 0) == len(n.written) && len(n.written) <= longestNumeral {
		r.record(plainNumber(n.written, ""), amountOf(n), nil)
		return true
	}
	r.budget.Work(24)
	byPoint, byComma := valueOf(n.written, '.'), valueOf(n.written, ',')
	switch {
	case byPoint != "" && byComma != "" && strings.HasPrefix(n.after, ",-"):
		byPoint = ""
	case IsEastAsian(first(n.after)) && strings.Contains(n.written, ","): // these languages have no decimal comma
		byComma = ""
	}
	m, inFront := n.currency()
	switch {
	case byPoint == "" && byComma == "":
		return false
	case byPoint != "" && byComma != "" && byPoint != byComma:
		u := undecided{written: n.written, amount: amountOf(n), currency: m.symbol}
		if u.usual = usualMark(n, m, inFront); u.usual != 0 {
			r.implied = r.implied.with(u.usual)
		}
		if u.usual != 0 && m.decimals == 0 || u.usual == '.' && inFront && m.takesPoint() { // nothing else in the text can change 1,250円 or $1,250
			r.record(valueOf(n.written, u.usual), u.amount, nil)
		} else {
			r.postpone(u)
		}
		return true
	case byComma == "":
		r.vote(n, m, '.')
	case byPoint == "":
		r.vote(n, m, ',')
	}
	if m.found() || !n.isClockTime() {
		r.record(cmp.Or(byPoint, byComma), amountOf(n), nil)
	}
	return true
}

// usualMark returns the decimal mark by which a numeral such as 1,250 has as many decimals as its currency, or 0.
func usualMark(n numeral, m money, inFront bool) rune {
	mark := rune(n.written[len(n.written)-len(",250")])
	takesPoint := inFront && m.takesPoint()
	switch {
	case !m.found():
		return 0
	case takesPoint && mark == ',':
		return '.'
	case takesPoint && m.symbol != "¥", n.scale() != 0, isRate(m.rest): // $3.499 is a price of fuel, or pesos
		return 0
	case m.decimals < 3:
		return otherMark(mark)
	case mark == '.': // KWD 1,250 may be either, but KWD 12.500 is not grouped
		return mark
	}
	return 0
}

// vote notes what a numeral that can be read only with that decimal mark shows of the others.
func (r *numberReader) vote(n numeral, m money, mark rune) {
	_, fraction, _ := strings.Cut(n.written, string(mark))
	isGrouped := strings.ContainsRune(n.written, otherMark(mark))
	isAddress := isGrouped && strings.Count(n.written, ".") == 3 && len(n.written) <= len("192.168.100.200")
	switch {
	case !m.found() && (n.isLabel() || isAddress):
	case m.found() || isGrouped:
		r.groupsWithMarks = r.groupsWithMarks || isGrouped
		r.sure = r.sure.with(mark)
		if r.sureByCurrency == nil {
			r.sureByCurrency = map[string]votes{}
		}
		r.sureByCurrency[m.symbol] = r.sureByCurrency[m.symbol].with(mark)
	case !n.mayBeLabel() && (len(fraction) == 2 || n.written[0] == '0'):
		r.bare = r.bare.with(mark)
	default:
		r.likely = r.likely.with(mark)
	}
}

func (r *numberReader) decide(u undecided) {
	r.budget.Work(24)
	if strings.Contains(u.written, " ") {
		r.decideSpaced(u)
		return
	}
	if mark := r.decimalMark(u); mark != 0 {
		r.record(valueOf(u.written, mark), u.amount, nil)
		return
	}
	both := &Ambiguity{Written: u.written, Readings: [2]string{valueOf(u.written, '.'), valueOf(u.written, ',')}, LocaleSettles: r.locale.decimalMark == 0}
	for _, value := range both.Readings {
		r.record(value, u.amount, both)
	}
}

// decimalMark returns that of u, or 0 if nothing shows it or the signs disagree.
func (r *numberReader) decimalMark(u undecided) rune {
	others := pick(u.usual == 0, r.sure, r.sureByCurrency[""]) // an amount in another currency may follow another custom
	if mark := cmp.Or(r.sureByCurrency[u.currency].winner(), others.winner()); mark != 0 {
		return mark
	}
	byCurrency, byFigures := cmp.Or(u.usual, r.implied.winner()), r.bare.winner()
	switch custom := cmp.Or(byCurrency, r.locale.decimalMark); {
	case custom == 0:
		return cmp.Or(byFigures, r.likely.winner())
	case byFigures != otherMark(custom), byCurrency == r.locale.decimalMark:
		return custom
	}
	return 0
}

// readFraction reads the ¾ or 1½ whose numerator n is. Its parts are no numbers of their own.
func (r *numberReader) readFraction(n numeral) {
	r.budget.Work(48)
	rest, isNumerator := strings.CutPrefix(n.after, string(fractionSlash))
	if !isNumerator || len(n.written) > longestNumeral {
		return
	}
	if sum, ok := new(big.Rat).SetString(n.written + "/" + leading(rest, isDigit)); ok {
		whole, _ := strconv.Atoi(trailing(strings.TrimSuffix(n.before, " "), isDigit))
		r.recordExact(sum.Add(sum, big.NewRat(int64(whole), 1)), amount{})
	}
}

func (r *numberReader) recordExact(value *big.Rat, a amount) {
	if places, ends := value.FloatPrec(); ends {
		r.record(value.FloatString(places), a, nil)
	}
}
