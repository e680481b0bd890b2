package textmatch

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/language"
)

// day is a day of the calendar, whose year is 0 if the text leaves it out.
type day struct{ year, month, dayOfMonth int }

func (d day) String() string { return fmt.Sprintf("%04d-%02d-%02d", d.year, d.month, d.dayOfMonth) }

// exists counts 29 February with no year, as the year 0 was a leap year.
func (d day) exists() bool {
	return 1 <= d.month && d.month <= 12 && d.dayOfMonth >= 1 &&
		time.Date(d.year, time.Month(d.month), d.dayOfMonth, 0, 0, 0, 0, time.UTC).Day() == d.dayOfMonth
}

func (d day) isBeforeInYear(other day) bool {
	return d.month < other.month || d.month == other.month && d.dayOfMonth <= other.dayOfMonth
}

// Days is the days that a text shows.
type Days struct {
	shown[day]
	dated  map[day]bool // the days, less their year, that are shown with one
	months map[int]bool // those of the days with a year, counted from the year 0
}

func (d day) monthCount() int { return 12*d.year + d.month - 1 }

// Find looks for a day. One that the text never gives a year is within
// a year of the days that have one, and in every year if none has.
func (d *Days) Find(year int, month time.Month, dayOfMonth int) Finding {
	sought, anyYear := day{year, int(month), dayOfMonth}, day{0, int(month), dayOfMonth}
	if d.dated[anyYear] {
		return d.find(sought)
	}
	finding := d.find(anyYear)
	if !finding.Found || len(d.months) == 0 {
		return finding
	}
	d.budget.Work(16)
	for distance := range 13 {
		for _, direction := range [...]int{-1, 1} {
			near := sought.monthCount() + direction*distance
			if !d.months[near] {
				continue
			}
			if distance > 6 || near/12 != year {
				other := day{year + direction, sought.month, dayOfMonth}
				finding.Ambiguity = &Ambiguity{Written: fmt.Sprint(dayOfMonth, " ", month), Readings: [2]string{sought.String(), other.String()}}
			}
			return finding
		}
	}
	return Finding{}
}

// ReadDays reads a text whose locale is language.Und if it is not known.
func ReadDays(text string, locale language.Tag, budget Budget) *Days {
	r := newDayReader(text, locale, budget)
	for d := range r.dates {
		r.take(d)
	}
	r.flush()
	for _, d := range r.undecided {
		r.decide(d)
	}
	return &r.Days
}

// withoutDates leaves out the dates in words. They need a likely year, since 2 Mars 1,80 is a purchase.
func withoutDates(text string, locale language.Tag, budget Budget) string {
	r := newDayReader(text, locale, budget)
	budget.Build(len(r.text))
	var out strings.Builder
	done := 0
	for d := range r.dates {
		if written := r.text[d.from:d.to]; d.year >= 1900 && d.year < 2100 && d.from >= done && strings.ContainsFunc(written, isLetter) {
			out.WriteString(r.text[done:d.from] + ";")
			done = d.to
		}
	}
	return out.String() + r.text[done:]
}

func newDayReader(text string, locale language.Tag, budget Budget) *dayReader {
	r := &dayReader{Days: Days{newShown[day](budget), map[day]bool{}, map[int]bool{}}, locale: conventionsOf(locale), orders: map[form][2]bool{}}
	r.text = withDigitsForHanDates(Simplify(text, budget), budget)
	r.text = rejoined(r.text, budget, func(word string) bool { return r.locale.monthNamed(word, false).month != 0 })
	r.locale.order = cmp.Or(statedOrder(r.text), r.locale.order)
	r.mayPutYearFirst = r.locale.order == 0 && strings.ContainsFunc(r.text, func(r rune) bool { return r >= '\u3040' && IsEastAsian(r) })
	return r
}

// dates yields those of the text, in order.
func (r *dayReader) dates(yield func(writtenDate) bool) {
	r.budget.Work(len(r.text) / readPerStep)
	for at := nextDigit(r.text, 0); at < len(r.text); at = nextDigit(r.text, at) {
		r.budget.Work(12)
		d, found := r.dateAt(at)
		if found && !yield(d) {
			return
		}
		at = pick(found, d.to, numeralEnd(r.text, at))
	}
}

// writtenDate is one or more days of one month, at text[from:to].
type writtenDate struct {
	from, to int
	day
	// earlier are the other days of a range or a list: the 15 of 15-17 March.
	earlier []int
	// isShortYear says that year is two digits.
	isShortYear bool
	// form is set if it is in digits, and month and day may be the other way round.
	form form
	// yearFirst is set if it may also start with its year, as 26/03/15 may.
	yearFirst day
}

// form is a way to write dates in digits, which a text keeps in one order.
type form struct {
	separator   rune
	isShortYear bool
}

type dayReader struct {
	Days
	text   string
	locale conventions
	// mayPutYearFirst is whether the text is in a script whose users do, and has no locale.
	mayPutYearFirst bool
	// chain is the last dates, if each is linked to the next as in "28 February to 3 March 2026".
	chain     []writtenDate
	undecided []writtenDate
	// orders says of a form whether it has shown the day first, and the month first.
	orders map[form][2]bool
}

func (r *dayReader) dateAt(at int) (writtenDate, bool) {
	for _, read := range [...]func(*dayReader, int) (writtenDate, bool){
		(*dayReader).inEra, (*dayReader).inDigits, (*dayReader).unseparated,
		(*dayReader).withUnits, (*dayReader).dayThenMonth, (*dayReader).monthThenDay,
	} {
		if d, found := read(r, at); found {
			return d, true
		}
	}
	return writtenDate{}, false
}

func (r *dayReader) take(d writtenDate) {
	const longestChain = 8
	r.budget.Work(32)
	if n := len(r.chain); n > 0 {
		rest, isLinked := cutLink(r.text[min(r.chain[n-1].to, d.from):d.from])
		if !isLinked || rest != "" || n == longestChain {
			r.flush()
		}
	}
	r.chain = append(r.chain, d)
}

// flush records the chain, in which a date with no year has its neighbour's.
func (r *dayReader) flush() {
	hasYear := func(d writtenDate) bool { return d.year != 0 || d.isShortYear }
	for i := len(r.chain) - 2; i >= 0; i-- {
		if d, next := &r.chain[i], r.chain[i+1]; !hasYear(*d) && hasYear(next) {
			if d.year, d.isShortYear = next.year, next.isShortYear; !d.isBeforeInYear(next.day) {
				d.year--
			}
		}
	}
	for i := range r.chain {
		d := &r.chain[i]
		if previous := r.chain[max(0, i-1)]; !hasYear(*d) && hasYear(previous) {
			if d.year, d.isShortYear = previous.year, previous.isShortYear; !previous.isBeforeInYear(d.day) {
				d.year++
			}
		}
		if d.form == (form{}) {
			r.record(*d, nil)
			continue
		}
		seen := r.orders[d.form]
		r.orders[d.form] = [2]bool{seen[0] || d.dayOfMonth > 12, seen[1] || d.month > 12}
		r.budget.Build(2 * entryBytes)
		r.undecided = append(r.undecided, *d)
	}
	r.chain = r.chain[:0]
}

// decide records a date in digits, which was read with its day first.
func (r *dayReader) decide(d writtenDate) {
	r.budget.Work(32)
	swapped := d
	swapped.month, swapped.dayOfMonth = d.dayOfMonth, d.month
	seen := r.orders[d.form]
	switch {
	case d.dayOfMonth > 12, d.month == d.dayOfMonth:
		r.record(d, nil)
	case d.month > 12:
		r.record(swapped, nil)
	case seen[0] != seen[1]:
		r.record(pick(seen[0], d, swapped), nil)
	case r.locale.order != 0:
		r.record(pick(r.locale.order == dayFirst, d, swapped), nil)
	case d.form.separator == '.':
		r.record(d, nil)
	default:
		both := &Ambiguity{Written: r.text[d.from:d.to], Readings: [2]string{d.inYears()[0].String(), swapped.inYears()[0].String()}, LocaleSettles: true}
		r.record(d, both)
		r.record(swapped, both)
	}
}

func pick[T any](isFirst bool, a, b T) T {
	if isFirst {
		return a
	}
	return b
}

// inYears returns d in each year that it can mean. Of two digits, 26 is 2026 and
// 85 is 1985, while 55 may be a birth or the end of a lease.
func (d writtenDate) inYears() []day {
	const firstOfEither, lastOfEither = 30, 68
	in := func(century int) day { return day{century + d.year, d.month, d.dayOfMonth} }
	switch {
	case !d.isShortYear:
		return []day{d.day}
	case d.year < firstOfEither:
		return []day{in(2000)}
	case d.year > lastOfEither:
		return []day{in(1900)}
	}
	return []day{in(2000), in(1900)}
}

func (r *dayReader) record(d writtenDate, ambiguity *Ambiguity) {
	readings := d.inYears()
	if d.yearFirst != (day{}) && d.yearFirst != d.day {
		other := writtenDate{from: d.from, to: d.to, day: d.yearFirst, isShortYear: true}
		ambiguity = &Ambiguity{Written: r.text[d.from:d.to], Readings: [2]string{other.inYears()[0].String(), readings[0].String()}, LocaleSettles: true}
		r.record(other, ambiguity)
	}
	if len(readings) == 2 && ambiguity == nil {
		ambiguity = &Ambiguity{Written: r.text[d.from:d.to], Readings: [2]string{readings[0].String(), readings[1].String()}}
	}
	for _, reading := range readings {
		for _, dayOfMonth := range append(d.earlier, d.dayOfMonth) {
			if reading.dayOfMonth = dayOfMonth; reading.exists() {
				r.add(reading, ambiguity)
				if reading.year != 0 {
					r.dated[day{0, reading.month, dayOfMonth}] = true
					r.months[reading.monthCount()] = true
				}
			}
		}
	}
}

var linkWords = setOf("to through thru until till and or bis und oder au et ou al a y e o até tot en t till och og do по и")

// cutLink returns what follows the dash or word at the start of text that links two days.
func cutLink(text string) (rest string, found bool) {
	rest = skipSpace(text)
	if strings.ContainsRune("-—~&至到", first(rest)) {
		return skipSpace(rest[len(string(first(rest))):]), true
	}
	for _, link := range [...]string{"から", "부터"} {
		if after, found := strings.CutPrefix(rest, link); found {
			return skipSpace(after), true
		}
	}
	word := leading(rest, isLetter)
	if !linkWords.has(word) {
		return text, false
	}
	rest = skipSpace(rest[len(word):])
	if word = leading(rest, isLetter); word == "the" || word == "zum" || word == "el" || word == "le" {
		rest = skipSpace(rest[len(word):])
	}
	return rest, true
}

// skipSpace skips the blanks and the one line break that may stand inside a date.
func skipSpace(text string) string {
	return skipBlanks(strings.TrimPrefix(strings.TrimPrefix(skipBlanks(text), "\r"), "\n"))
}

// cutNumber returns the digits that text starts with as a number, and how many they are.
func cutNumber(text string) (n, digits int, rest string) {
	written := leading(text, isDigit)
	if written != "" && len(written) <= len("2026") {
		n, _ = strconv.Atoi(written)
	}
	return n, len(written), text[len(written):]
}
