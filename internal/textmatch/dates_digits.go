package textmatch

import (
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/lazy"
)

// dayWords come before a day and month in digits, and tell 15.03. from a price that ends a sentence.
var dayWords = setOf("am vom bis zum den ab seit dem datum dne dňa dnia le el il")

var expiryWords = setOf("exp expiry expires thru valid")

func isYear(year, digits int) bool { return digits == 4 && 1000 <= year && year < 3000 }

func (r *dayReader) placeOf(rest string) int { return len(r.text) - len(rest) }

// cutSeparator takes the separator that text starts with. A dot or a slash may have a space after it, and a slash before it too.
func cutSeparator(text string) (separator rune, rest string) {
	if strings.HasPrefix(text, " / ") {
		text = text[1:]
	}
	switch separator = first(text); separator {
	case '-':
		return separator, text[1:]
	case '.', '/':
		if rest = text[1:]; isBlank(first(rest)) {
			rest = rest[len(string(first(rest))):]
		}
		return separator, rest
	}
	return 0, text
}

// inDigits reads 2026-03-15, 15/03/26, 15. 3. 2026, am 15.03. and 15.-17.03.2026.
func (r *dayReader) inDigits(at int) (writtenDate, bool) {
	if d, found := r.oneInDigits(at); found {
		return d, true
	}
	start, digits, rest := cutNumber(r.text[at:])
	rest, isLinked := cutLink(strings.TrimPrefix(rest, "."))
	if digits > 2 || !isLinked || r.isContinuation(at) || isReference(r.text[:at]) {
		return writtenDate{}, false
	}
	d, found := r.oneInDigits(r.placeOf(rest))
	if !found || start >= d.dayOfMonth || d.form.separator != '.' && d.form.separator != '/' {
		return writtenDate{}, false
	}
	d.from, d.earlier, d.form = at, []int{start}, form{}
	return d, d.exists()
}

// isContinuation reports whether the digits at that place go on from a time, a code or a fraction.
func (r *dayReader) isContinuation(at int) bool {
	return at > 1 && strings.ContainsRune(":./-", rune(r.text[at-1])) && isDigit(rune(r.text[at-2])) && !r.followsDate(at)
}

func (r *dayReader) followsDate(at int) bool {
	return len(r.chain) > 0 && r.chain[len(r.chain)-1].to == at-1
}

func (r *dayReader) oneInDigits(at int) (d writtenDate, found bool) {
	a, aDigits, rest := cutNumber(r.text[at:])
	separator, rest := cutSeparator(rest)
	b, bDigits, afterSecond := cutNumber(rest)
	if separator == 0 || aDigits == 0 || bDigits == 0 || bDigits > 2 {
		return d, false
	}
	second, rest := cutSeparator(afterSecond)
	c, cDigits, rest := cutNumber(rest)
	before := r.text[:at]
	isSpaced := strings.ContainsFunc(r.text[at:r.placeOf(rest)], isBlank)
	// A fourth part makes it a version or a phone number, unless another date or a time starts there.
	_, _, beyond := cutNumber(rest[min(1, len(rest)):])
	goesOn := first(rest) == separator && isDigit(first(rest[1:])) && first(beyond) != ':' && cDigits < 4 && aDigits < 4
	if separator == '/' && second != '/' && aDigits <= 2 {
		d = writtenDate{from: at, to: r.placeOf(afterSecond), day: pick(a > 12 || b <= 12 && r.locale.order == dayFirst, day{0, b, a}, day{0, a, b})}
		word := previousWord(strings.TrimSuffix(trimBlanks(before), ":"))
		isAnnounced := dayWords.has(word) || beforeDay.has(word) || strings.EqualFold(word, "date")
		// Without a locale, 12/26 is as likely the month in which a card expires.
		fitsLocale := r.locale.order != 0 && (r.locale.order == dayFirst) == (d.dayOfMonth == a) && numeralEnd(r.text, d.to-1) == d.to && !r.isContinuation(at)
		return d, d.exists() && (isAnnounced && (a > 12 || fitsLocale) || fitsLocale && d.to-at == len("03/15") && !isReference(before) && !expiryWords.has(word))
	}
	if second != separator || goesOn || last(before) == separator && r.isContinuation(at) {
		return d, false
	}
	d = writtenDate{from: at, to: r.placeOf(rest), day: day{c, b, a}, isShortYear: cDigits == 2}
	isTime := isSpaced && (first(rest) == ':' || first(rest) == '.' && isDigit(first(rest[1:])))
	switch {
	case isYear(a, aDigits) && 1 <= cDigits && cDigits <= 2:
		d.day, d.isShortYear = day{a, b, c}, false
		if next, isLinked := cutLink(rest); isLinked && first(rest) != separator && !isBlank(first(rest)) { // 2026/03/15-17
			if end, digits, after := cutNumber(next); digits == 2 && end > c && !strings.ContainsRune(":./-", first(after)) {
				d.earlier, d.dayOfMonth, d.to = []int{c}, end, r.placeOf(after)
			}
		}
		return d, d.exists()
	case aDigits > 2:
		return d, false
	case isYear(c, cDigits) && !currencyAfter(pick(isSpaced, rest, "")).found():
	case cDigits == 2 && !isTime && (separator != '.' || !isReference(before)):
		switch fromYear := (day{a, b, c}); {
		case aDigits != 2:
		case r.locale.order == yearFirst, r.mayPutYearFirst && a > 31:
			d.day = fromYear
			return d, d.exists()
		case r.mayPutYearFirst && fromYear.exists():
			d.yearFirst = fromYear
		}
	case separator == '.' && (isSpaced || cDigits == 0):
		d.to, d.year, d.isShortYear = r.placeOf(afterSecond)+len("."), 0, false
		next, isLinked := cutLink(r.text[d.to:])
		return d, d.exists() && (isLinked && isDigit(first(next)) || r.followsDate(at) || dayWords.has(previousWord(strings.TrimSuffix(trimBlanks(before), ":"))))
	default:
		return d, false
	}
	d.form = form{separator, d.isShortYear}
	mayBeSwapped := separator != '.' || !d.isShortYear || r.locale.order == monthFirst
	return d, d.exists() || mayBeSwapped && day{c, a, b}.exists()
}

// statedOrder returns the order that a text spells out, as in MM.DD.YYYY, if it has just one.
func statedOrder(text string) (stated order) {
	if !strings.Contains(text, "YY") && !strings.Contains(text, "yy") {
		return 0
	}
	text = strings.NewReplacer(".", "/", "-", "/").Replace(strings.ToLower(text))
	text = strings.ReplaceAll(text, "yyyy/mm/dd", "") // that says nothing of dates in other forms
	for pattern, order := range map[string]order{"dd/mm/yy": dayFirst, "mm/dd/yy": monthFirst, "yy/mm/dd": yearFirst} {
		if strings.Contains(text, pattern) {
			if stated != 0 {
				return 0
			}
			stated = order
		}
	}
	return stated
}

// unseparated reads 20260315, unless it is a part or the number of something.
func (r *dayReader) unseparated(at int) (d writtenDate, found bool) {
	before, to := r.text[:at], at+len("20260315")
	if digitsEnd(r.text, at) != to || numeralEnd(r.text, at) != to {
		return d, false
	}
	n, _ := strconv.Atoi(r.text[at:to])
	d = writtenDate{from: at, to: to, day: day{n / 10000, n / 100 % 100, n % 100}}
	isPart := isWordCharacter(last(strings.TrimSuffix(before, "-"))) || isWordCharacter(first(strings.TrimPrefix(r.text[to:], "-"))) && r.text[to] != 'T'
	lead := strings.TrimSuffix(trimBlanks(before), ":")
	return d, (d.year/100 == 19 || d.year/100 == 20) && d.exists() && !isPart && last(lead) != '#' && !isReference(lead) && !numbered.has(previousWord(lead))
}

// eras has the year before the first of each era that documents still count in.
var eras = map[string]int{"令和": 2018, "R": 2018, "平成": 1988, "H": 1988, "昭和": 1925, "S": 1925, "民國": 1911, "民国": 1911}

// eraBefore returns the year before the first of the era that text ends in, or 0.
func eraBefore(text string) int {
	if initial := trailing(text, isWordCharacter); initial != "" {
		return eras[initial]
	}
	text = trimBlanks(text)
	return eras[text[max(0, len(text)-len("令和")):]]
}

// inEra reads R8.3.15 and 令和8/03/15.
func (r *dayReader) inEra(at int) (d writtenDate, found bool) {
	year, yearDigits, rest := cutNumber(r.text[at:])
	separator, rest := cutSeparator(rest)
	month, _, rest := cutNumber(rest)
	second, rest := cutSeparator(rest)
	dayOfMonth, digits, rest := cutNumber(rest)
	if separator == 0 || second != separator || yearDigits > 3 || digits > 2 || first(rest) == separator && isDigit(first(rest[1:])) {
		return d, false
	}
	base := eraBefore(r.text[:at])
	d = writtenDate{from: at, to: r.placeOf(rest), day: day{base + year, month, dayOfMonth}}
	return d, base != 0 && d.exists()
}

// cutUnit reads a number that one of those characters follows.
func cutUnit(text, units string) (n, digits int, rest string) {
	n, digits, rest = cutNumber(text)
	rest = skipSpace(rest)
	if unit := first(rest); digits > 0 && strings.ContainsRune(units, unit) {
		return n, digits, skipSpace(rest[len(string(unit)):])
	}
	return 0, 0, text
}

// withUnits reads 2026年3月15日, 令和8年3月15日～17日 and 3월 15일.
func (r *dayReader) withUnits(at int) (d writtenDate, found bool) {
	const dayUnits = "日号號일"
	year, yearDigits, rest := cutUnit(r.text[at:], "年년")
	if d.month, _, rest = cutUnit(rest, "月월"); d.month == 0 {
		return d, false
	}
	d.from, d.year, d.isShortYear = at, year, yearDigits == 2
	if base := eraBefore(r.text[:at]); base != 0 && 0 < yearDigits && yearDigits < 4 {
		d.year, d.isShortYear = base+year, false
	}
	start, _, afterStart := cutNumber(rest)
	d.dayOfMonth, _, rest = cutUnit(rest, dayUnits)
	if d.dayOfMonth > 0 {
		afterStart = rest
	}
	if next, isLinked := cutLink(afterStart); isLinked {
		if end, _, afterEnd := cutUnit(next, dayUnits); end > start {
			d.earlier, d.dayOfMonth, rest = []int{start}, end, afterEnd
		}
	}
	d.to = r.placeOf(rest)
	return d, d.exists()
}

var hanDatePart = lazy.Regexp(`(?:[〇○零一二三四五六七八九十]{1,4}|元)年|[一二三四五六七八九十]{1,2}月[一二三四五六七八九十]{1,3}[日号號]`)

// withDigitsForHanDates rewrites 二〇二六年三月十五日 and 令和元年 with digits.
func withDigitsForHanDates(text string, budget Budget) string {
	if !strings.Contains(text, "月") {
		return text
	}
	budget.Work(len(text) / 2)
	budget.Build(len(text))
	return hanDatePart().ReplaceAllStringFunc(text, func(part string) string {
		var out strings.Builder
		tens, n := 0, 0
		for _, r := range part {
			switch digit := strings.IndexRune("一二三四五六七八九", r); {
			case digit >= 0:
				n = 10*n + 1 + digit/len("一")
			case r == '元':
				n = 1
			case r == '十':
				tens, n = 10*max(1, n), 0
			case strings.ContainsRune("〇○零", r):
				n *= 10
			default:
				out.WriteString(strconv.Itoa(tens+n) + string(r))
				tens, n = 0, 0
			}
		}
		return out.String()
	})
}
