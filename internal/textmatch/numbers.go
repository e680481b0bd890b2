package textmatch

import (
	"cmp"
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
	r := numberReader{Numbers: Numbers{newShown[string](budget)}, text: Simplify(text, budget), locale: conventionsOf(locale)}
	budget.Work(len(r.text) / readPerStep)
	for at := nextDigit(r.text, 0); at < len(r.text); at = nextDigit(r.text, at) {
		at = r.readFrom(at)
	}
	for _, u := range r.undecided {
		r.decide(u)
	}
	return &r.Numbers
}

// numberReader takes what is certain in one pass, and decides the rest by what that showed.
type numberReader struct {
	Numbers
	text      string
	locale    conventions
	undecided []undecided
	waiting   map[undecided]bool

	// What numerals show of the decimal mark: for sure, by their currency's decimals, and if they are no times or clauses.
	sure, implied, likely votes
	sureByCurrency        map[string]votes
	groupsWithMarks       bool // so a space is not what groups digits here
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
	power, _ := n.scale()
	return amount{n.isNegative(), power}
}

// undecided is a numeral such as 1,250, or numerals such as 2 100, that the rest of the text may explain.
type undecided struct {
	written string
	amount
	currency string
	// usual is the decimal mark that makes it a usual amount of its currency, if one does.
	usual rune
}

func (r *numberReader) record(value string, a amount, ambiguity *Ambiguity) {
	r.add(value, ambiguity)
	if a.power > 0 { // a field may well count in millions, so the bare figure stays
		r.record(shifted(value, a.power), amount{isNegative: a.isNegative}, ambiguity)
	}
	if a.isNegative {
		r.add("-"+value, ambiguity)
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
	to = numeralEnd(r.text, from)
	if lead, isPoint := strings.CutSuffix(r.text[:from], "."); isPoint && !isLetter(last(lead)) && !strings.ContainsRune(".)0123456789", last(lead)) {
		from-- // .5
	}
	if end := r.spacedEnd(from, to); end > to {
		r.readSpaced(numeralAt(r.text, from, end))
		return end
	}
	n := numeralAt(r.text, from, to)
	if first(n.after) == fractionSlash || last(n.before) == fractionSlash {
		r.readFraction(n)
		return to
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
	r.readCompound(n)
	return to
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
	case isEastAsian(first(n.after)) && strings.Contains(n.written, ","): // these languages have no decimal comma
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
	power, _ := n.scale()
	takesPoint := inFront && m.takesPoint()
	switch {
	case !m.found():
		return 0
	case takesPoint && mark == ',':
		return '.'
	case takesPoint && m.symbol != "¥", power > 0, isRate(m.rest): // $3.499 is a price of fuel, or pesos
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
	case m.found() || isGrouped || !n.mayBeLabel() && (len(fraction) == 2 || n.written[0] == '0'):
		r.groupsWithMarks = r.groupsWithMarks || isGrouped
		r.sure = r.sure.with(mark)
		if r.sureByCurrency == nil {
			r.sureByCurrency = map[string]votes{}
		}
		r.sureByCurrency[m.symbol] = r.sureByCurrency[m.symbol].with(mark)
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
	mark := r.sureByCurrency[u.currency].winner()
	if u.usual != 0 { // an amount in another currency may follow another custom
		mark = cmp.Or(mark, r.sureByCurrency[""].winner(), u.usual)
	}
	if mark = cmp.Or(mark, r.sure.winner(), r.implied.winner(), r.locale.decimalMark, r.likely.winner()); mark != 0 {
		r.record(valueOf(u.written, mark), u.amount, nil)
		return
	}
	both := &Ambiguity{u.written, [2]string{valueOf(u.written, '.'), valueOf(u.written, ',')}, true}
	for _, value := range both.Readings {
		r.record(value, u.amount, both)
	}
}

// spacedEnd returns the end of the groups that may continue text[from:to] beyond ordinary spaces, as in 1 250,50.
func (r *numberReader) spacedEnd(from, to int) int {
	lead := r.text[:from]
	isTail := strings.ContainsRune(":/-+", last(lead)) && isWordCharacter(last(lead[:from-1])) || // 10:30 250
		isLetter(last(lead)) && !isUnspaced(last(lead)) && !currencyBefore(lead).found() // A4 500
	if to-from > 3 || r.text[from] == '0' || isTail {
		return to
	}
	for end := to; digitsEnd(r.text, from) == end && strings.HasPrefix(r.text[end:], " ") && digitsEnd(r.text, end+1) == end+len(" 250"); {
		from, end = end+1, numeralEnd(r.text, end+1)
		if fraction := r.text[from+3 : end]; fraction != "" && (digitsEnd(fraction, 1) < len(fraction) || len(fraction) > longestNumeral) {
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
	isAlone := m.found() && (inFront || tail.written[3:] == "" || tail.written[3] == ',') && (inFront || !isDigit(first(skipBlanks(m.rest))))
	if value := spacedValue(groups); value != "" && (isAlone || u.isNegative || groups[1][0] == '0') {
		r.record(value, u.amount, nil)
	} else {
		r.postpone(u)
	}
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
	isOne, isSeveral := whole != "", true
	if known := r.locale.decimalMark != 0; isOne && (known || r.groupsWithMarks) {
		isOne = r.locale.groupsWithSpaces
		isSeveral = !isOne
	}
	var both *Ambiguity
	if isOne && isSeveral {
		both = &Ambiguity{u.written, [2]string{whole, "the separate numbers " + strings.Join(groups, " and ")}, true}
	}
	if isOne {
		r.record(whole, u.amount, both)
	}
	for i := 0; isSeveral && i < len(groups); i++ {
		// The first columns may be quantities before a grouped number: 2 100 000.
		if value := spacedValue(groups[i:]); i > 0 && groups[i][0] != '0' && value != "" {
			r.record(value, amount{power: u.power}, both)
		}
		if i+1 < len(groups) && groups[i+1][0] != '0' {
			r.record(spacedValue(groups[i:i+1]), amount{}, both)
		}
	}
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
		r.recordExact(sum.Add(sum, big.NewRat(int64(whole), 1)))
	}
}

// readCompound reads the number that n starts if it has further parts, as 1億2000万 has.
func (r *numberReader) readCompound(n numeral) {
	if !isHanNumeral(first(n.after)) && !isHangul(first(n.after)) || scales[string(last(n.before))] > 0 && last(n.before) != 'k' {
		return
	}
	sum, section := new(big.Rat), new(big.Rat)
	for parts := 0; parts < 8 && n.written != ""; parts++ {
		r.budget.Work(24)
		value := valueOf(n.written, '.')
		power, rest := n.scale()
		part, ok := new(big.Rat).SetString(value)
		if !ok {
			return
		}
		if power == 3 { // the thousands of 1万2千500
			section.Add(section, part.Mul(part, big.NewRat(1000, 1)))
		} else {
			unit, _ := new(big.Rat).SetString("1e" + strconv.Itoa(power))
			sum.Add(sum, unit.Mul(unit, part.Add(part, section)))
			section.SetInt64(0)
		}
		if power == 0 {
			break
		}
		n = numeralAt(rest, 0, min(numeralEnd(rest, 0), digitsEnd(rest, 0)*longestNumeral))
	}
	r.recordExact(sum.Add(sum, section))
}

func (r *numberReader) recordExact(value *big.Rat) {
	if places, ends := value.FloatPrec(); ends {
		r.add(value.FloatString(places), nil)
	}
}
