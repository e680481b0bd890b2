package textmatch

import (
	"strings"
	"unicode"
)

var (
	ordinalEndings = setOf("st nd rd th er re e ème o a de ste го е η ης")
	// fillers stand between the parts of a date: the 15th day of March, 15 de marzo del 2026.
	fillers = setOf("day of de del dia día días dias do mes mês month d the in year año ano van im jahr jahre")
	// beforeDay and afterDay are words that show what stands next to them to be a date.
	beforeDay = setOf("on by until till from before after since dated due")
	afterDay  = setOf("at to until and or by for from in on with via as is was the when um à a alle om")
	// numbered things start no range: Invoice 7 - 15 March.
	numbered = setOf("invoice order receipt rechnung facture factura")
	// afterMay shows it to be the verb.
	afterMay = setOf("be not have also only apply include require contain cause need")
)

// cutDay reads a day of the month with its ending: 15, 15th, 15., 1er or 15-го.
func cutDay(text string) (n int, isOrdinal bool, rest string) {
	n, digits, rest := cutNumber(text)
	if digits > 2 || n > 31 || strings.ContainsRune(":.,", first(rest)) && isDigit(first(rest[1:])) && !isListOrYear(rest) {
		return 0, false, text
	}
	after := rest
	if strings.ContainsRune(".-:", first(rest)) {
		after = rest[1:]
	}
	if ending := leading(after, isLetter); ordinalEndings.has(ending) {
		return n, true, after[len(ending):]
	}
	rest, isOrdinal = strings.CutPrefix(rest, "°")
	return n, isOrdinal, rest
}

// isListOrYear reports whether text is the end of March 15,2026 rather than of a number.
func isListOrYear(text string) bool {
	year, digits, _ := cutNumber(text[1:])
	return text[0] != ':' && isYear(year, digits)
}

// cutDays reads one day, or a range or list of them: 15-17, or 3, 4 and 5.
func cutDays(text string) (days []int, isOrdinal bool, rest string) {
	n, isOrdinal, rest := cutDay(text)
	if n == 0 {
		return nil, false, text
	}
	days, linked := []int{n}, 1
	for next := rest; ; {
		after, isLinked := cutLink(strings.TrimPrefix(next, "."))
		if !isLinked {
			if after, isLinked = strings.CutPrefix(next, ", "); !isLinked {
				break
			}
			isLinked = false
		}
		if n, _, next = cutDay(after); n <= days[len(days)-1] {
			break
		}
		if days = append(days, n); isLinked { // commas alone make no list: March 15, 26
			linked, rest = len(days), next
		}
	}
	return days[:linked], isOrdinal, rest
}

func skipFillers(text string) string {
	for range 4 {
		text = skipSpace(text)
		word := leading(text, isLetter)
		if !fillers.has(word) {
			break
		}
		text = strings.TrimPrefix(text[len(word):], "'")
	}
	return text
}

// cutMonth reads the name of a month, which may be two words or have dots inside.
func (r *dayReader) cutMonth(text string, dotsDay bool) (name monthName, word, rest string) {
	if word = leading(text, isLetter); word == "" {
		return name, "", text
	}
	r.budget.Work(8)
	rest = text[len(word):]
	if name = r.locale.monthNamed(word, dotsDay); name.month == 0 && first(word) > unicode.MaxLatin1 && strings.ContainsRune(" .", first(rest)) {
		second := leading(rest[1:], isLetter)
		if name = r.locale.monthNamed(text[:len(word)+1+len(second)], dotsDay); name.month != 0 {
			rest = rest[1+len(second):]
		}
	}
	return name, word, rest
}

// cutYear reads the year after a month or a day: ", 2026", " del 2026", "-26" or " '26".
// A bare number of two digits is only likely to be one.
func (r *dayReader) cutYear(text string) (year, digits int, isSure bool, rest string) {
	rest = strings.TrimPrefix(text, ".")
	if year, digits, after := cutNumber(strings.TrimPrefix(rest, " - ")); isYear(year, digits) && endsLine(after) {
		return year, digits, true, after
	}
	if strings.ContainsRune("-/'", first(rest)) {
		rest, isSure = rest[1:], true
	} else {
		isSure = isDigit(first(rest))
		var isCut bool
		rest, isCut = strings.CutPrefix(skipFillers(strings.TrimPrefix(skipBlanks(rest), ",")), "'")
		isSure = isSure || isCut
	}
	start := rest
	year, digits, rest = cutNumber(rest)
	if lower, more, after := cutNumber(strings.TrimPrefix(rest, ".")); more == 3 && (year == 1 || year == 2) && strings.HasSuffix(text[:len(text)-len(start)], "de ") {
		year, digits, rest = 1000*year+lower, 4, after // de 2.026
	}
	isAmount := strings.ContainsRune(".,", first(rest)) && isDigit(first(rest[1:])) || first(rest) == '%' || currencyAfter(rest).found()
	if !isAmount && isYear(year, digits) {
		return year, digits, true, rest
	}
	if isAmount || digits != 2 || first(rest) == ':' && isDigit(first(rest[1:])) || strings.Contains(text[:len(text)-len(start)], "\n") {
		return 0, 0, false, text
	}
	// It may start the next date, or be a time.
	_, isOrdinal, afterNumber := cutDay(start)
	next, word, _ := r.cutMonth(skipFillers(strings.TrimPrefix(afterNumber, ".")), false)
	if next.month != 0 && !next.isShort || next.language == "en" || isOrdinal || clockWords.has(word) || strings.EqualFold(word, "am") || word == "h" {
		return 0, 0, false, text
	}
	return year, digits, isSure, rest
}

// endsDate reports whether text can follow a date whose last number might have been a count: the "people" of 15 March 20 people cannot.
func endsDate(text string) bool {
	word := nextWord(text)
	return word == "" || afterDay.has(word)
}

// isMonthHere reports whether a word with no sure year means its month, and is not the "may" of "12 may be" or the "set" of "3 set".
func isMonthHere(name monthName, word, before, after string) bool {
	switch {
	case isReference(before):
		return false
	case name.language != "en":
		return !name.isShort || first(after) == '.' && !endsLine(after[1:]) || beforeDay.has(previousWord(before)) || dayWords.has(previousWord(before))
	case beforeDay.has(previousWord(before)):
		return true
	case word == "may" || word == "march" || word == "mar":
		return endsDate(after)
	}
	return name.month != 5 || !afterMay.has(nextWord(after))
}

// dayThenMonth reads 15 March 2026, 15-17 mars, the 15th day of March, 15MAR26 and their like.
func (r *dayReader) dayThenMonth(at int) (d writtenDate, found bool) {
	days, isOrdinal, rest := cutDays(r.text[at:])
	before := r.text[:at]
	if days == nil || r.isContinuation(at) && last(before) != '-' || isWordCharacter(last(before)) && len(trailing(before, isLetter)) < len("date") {
		return d, false
	}
	if len(days) > 1 && (isReference(before) || last(before) == '#' || numbered.has(previousWord(before))) {
		return d, false
	}
	dotsDay := first(rest) == '.'
	if strings.ContainsRune(".-/", first(rest)) || first(rest) == '"' && last(before) == '"' { // Russian forms quote the day
		rest = rest[1:]
	}
	rest, isDashed := strings.CutPrefix(rest, " - ")
	name, word, afterMonth := r.cutMonth(skipFillers(rest), dotsDay)
	if word == "" || isDashed && !strings.HasPrefix(afterMonth, " - ") {
		return d, false
	}
	if isDashed { // 15 - March - 2026
		afterMonth = afterMonth[len(" - "):]
	}
	year, digits, isSure, rest := r.cutYear(afterMonth)
	if name.month == 0 && digits == 4 {
		name = monthWithStem(word)
	}
	if name.month == 0 || isDashed && digits == 0 {
		return d, false
	}
	if digits != 4 && name.language == "en" { // the 4 of "Table 4 May 15, 2026" is no day
		if other, _, afterDays := cutDays(skipSpace(strings.TrimPrefix(afterMonth, "."))); other != nil {
			if year, digits, _, _ := r.cutYear(afterDays); digits == 4 && (year/100 == 19 || year/100 == 20 || first(afterDays) == ',') {
				return d, false
			}
		}
	}
	isTerse := dotsDay || name.isShort && (name.language == "en" || word != strings.ToUpper(word)) // not 12 LED 40 W
	if digits == 2 && !isSure && !isTerse && !endsDate(rest) {
		year, digits, rest = 0, 0, afterMonth
	}
	const buddhistEra = 543
	if name.language == "th" && year > 2400 {
		year -= buddhistEra
	}
	d = writtenDate{from: at, to: r.placeOf(rest), day: day{year, name.month, days[len(days)-1]}, earlier: days[:len(days)-1], isShortYear: digits == 2}
	if digits == 0 && dotsDay {
		d.year = yearBefore(strings.TrimSuffix(trimBlanks(before), "gada")) // Latvian: 2026. gada 15. marts
	}
	return d, d.exists() && (isSure || isOrdinal || digits == 2 && !isReference(before) || isMonthHere(name, word, before, afterMonth))
}

// yearBefore returns the year that text ends in, as before the month of 2026. március 15., 2026 m. kovo 15 d. or 2026-Mar-15.
func yearBefore(text string) int {
	text = strings.TrimSuffix(trimBlanks(text), " m.")
	written := trailing(strings.TrimRight(text[max(0, len(text)-len("12026.")):], ".-/"), isDigit)
	if year, digits, _ := cutNumber(written); digits == 4 && (year/100 == 19 || year/100 == 20) {
		return year
	}
	return 0
}

// monthThenDay reads March 15, 2026, Nov 15-17, Mar-15-26, 2026. március 15. and their like.
func (r *dayReader) monthThenDay(at int) (d writtenDate, found bool) {
	before := strings.TrimRight(r.text[max(0, at-longestRun):at], " \t\r\n\u00a0")
	if lead, isCut := strings.CutSuffix(before, " the"); isCut {
		before = lead
	}
	from := max(0, at-longestRun) + len(before)
	if strings.ContainsRune(".-/", last(before)) {
		from--
	}
	word := trailing(r.text[:from], isLetter)
	days, isOrdinal, afterDays := cutDays(r.text[at:])
	from -= len(word)
	if word == "" || days == nil || len(r.chain) > 0 && from < r.chain[len(r.chain)-1].to || isLetter(first(afterDays)) {
		return d, false
	}
	r.budget.Work(8)
	name := r.locale.monthNamed(word, false)
	if name.month == 0 {
		return d, false
	}
	// Mar-15-26 is no range, and nor is "March 15 and 20 guests".
	if len(days) > 1 && (last(r.text[:at]) == '-' || !isOrdinal && !endsDate(afterDays) && strings.Contains(r.text[at:r.placeOf(afterDays)], " ")) {
		days = days[:1]
		_, _, afterDays = cutDay(r.text[at:])
	}
	year, digits, isSure, rest := r.cutYear(skipClock(afterDays))
	if digits == 2 && !isSure && (!name.isShort || !endsDate(rest)) || digits == 0 {
		year, digits, rest = 0, 0, afterDays
	}
	// Other languages than English put the month first only after the year.
	if lead := yearBefore(r.text[:from]); digits == 0 && lead != 0 && (len(r.chain) == 0 || r.chain[len(r.chain)-1].to < from-len("2026. ")) &&
		(name.language != "en" || !strings.HasSuffix(r.text[:from], ". ")) {
		year, isSure = lead, true
	}
	isSure = isSure && year > 0 || isOrdinal && name.language == "en"
	isHere := name.language == "en" && !strings.Contains(r.text[from:at], "\n") && isMonthHere(name, word, r.text[:from], afterDays)
	d = writtenDate{from: from, to: r.placeOf(rest), day: day{year, name.month, days[len(days)-1]}, earlier: days[:len(days)-1], isShortYear: digits == 2}
	return d, d.exists() && (isSure || isHere)
}

// skipClock skips the time and zone that logs put before the year: Mar 15 10:30:00 UTC 2026.
func skipClock(text string) string {
	rest := skipBlanks(text)
	clock := leading(rest, func(r rune) bool { return isDigit(r) || r == ':' })
	if len(clock) != len("10:30:00") || clock[2] != ':' {
		return text
	}
	rest = skipBlanks(rest[len(clock):])
	rest = rest[len(leading(rest, unicode.IsUpper)):]
	if year, digits, _ := cutNumber(skipBlanks(rest)); !isYear(year, digits) {
		return text
	}
	return rest
}
