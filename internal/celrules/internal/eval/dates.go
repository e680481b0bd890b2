package eval

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/intentd/intentd/internal/celrules/internal/decimal"
)

const (
	day         = 24 * time.Hour
	longestDate = 100 // bytes
)

// date is a moment, or a day of the calendar held as its midnight in UTC.
type date struct {
	opaque
	time     time.Time
	wholeDay bool
	shownIn  *time.Location // the zone in which it is written out, if not its own
}

func (d date) String() string {
	if d.wholeDay {
		return d.time.Format(time.DateOnly)
	}
	return d.time.In(cmp.Or(d.shownIn, d.time.Location())).Format(time.RFC3339Nano)
}

// parseDate reads what JSON Schema's date and date-time allow, which includes
// lower-case letters and a leap second.
func parseDate(text string) (date, bool) {
	const secondsAt = len("2006-01-02T15:04")
	if len(text) <= secondsAt || len(text) > longestDate {
		t, err := time.Parse(time.DateOnly, text[:min(len(text), longestDate)])
		return date{time: t, wholeDay: true}, err == nil
	}
	if rest, leap := strings.CutPrefix(text[secondsAt:], ":60"); leap {
		text = text[:secondsAt] + ":59" + rest
	}
	t, err := time.ParseInLocation(time.RFC3339, strings.ToUpper(text), time.UTC)
	return date{time: t}, err == nil
}

func asDate(v Value) (date, bool) {
	if text, ok := v.(types.String); ok {
		return parseDate(string(text))
	}
	d, ok := v.(date)
	return d, ok
}

// local returns d on the clocks of the configured zone. A day starts at midnight there.
func (s *State) local(d date) time.Time {
	if d.wholeDay {
		year, month, dayOfMonth := d.time.Date()
		return time.Date(year, month, dayOfMonth, 0, 0, 0, 0, s.now.Location())
	}
	return d.time.In(s.now.Location())
}

// day returns the day of d as it is written, whatever day that is elsewhere.
func (d date) day() date {
	year, month, dayOfMonth := d.time.Date()
	return date{time: time.Date(year, month, dayOfMonth, 0, 0, 0, 0, time.UTC), wholeDay: true}
}

// localDay returns the day on which d falls in the configured zone.
func (s *State) localDay(d date) date {
	if d.wholeDay {
		return d
	}
	return date{time: s.local(d)}.day()
}

func (s *State) later(d date, by time.Duration) Value {
	if d.wholeDay && by%day != 0 {
		d = date{time: s.local(d)}
	}
	s.work(3)
	d.time = d.time.Add(by)
	if year := d.time.Year(); year < 0 || year > 9999 {
		return problem("gives a date outside the years 0 to 9999")
	}
	return d
}

func between(s *State, args []Value) Value {
	a, b := args[0].(date), args[1].(date)
	if a.wholeDay || b.wholeDay {
		a, b = s.localDay(a), s.localDay(b)
	}
	s.work(5)
	seconds := decimal.Int(a.time.Unix() - b.time.Unix())
	return duration(seconds.Mul(decimal.Int(int64(time.Second))).Add(decimal.Int(int64(a.time.Nanosecond() - b.time.Nanosecond()))))
}

func duration(nanoseconds decimal.Number) Value {
	n, ok := nanoseconds.Round(0).Int64()
	if !ok || n == math.MinInt64 {
		return problem("gives a length of time of more than 292 years")
	}
	return types.Duration{Duration: time.Duration(n)}
}

func span(v Value) time.Duration         { return v.(types.Duration).Duration }
func nanoseconds(v Value) decimal.Number { return decimal.Int(int64(span(v))) }

func spellDuration(d time.Duration) string {
	switch {
	case d%day != 0:
		return d.String()
	case d == day:
		return "1 day"
	default:
		return strconv.Itoa(int(d/day)) + " days"
	}
}

func (l library) addDates() {
	givesDate, givesDuration := gives(DateShape), gives(durationShape)
	conversion := func(convert func(*State, date) Value) implementation {
		return func(s *State, a []Value) Value {
			s.work(5)
			if d, ok := asDate(a[0]); ok {
				return s.inZone(d, a[1:], func(d date) Value { return convert(s, d) })
			}
			return problemWith(0, "is given text that is not a date in the form YYYY-MM-DD")
		}
	}
	toDay := conversion(func(_ *State, d date) Value { return d.day() })
	l.add("date", `date("2026-11-15")`, givesDate, toDay, Text|Date)
	l.add("date", "", givesDate, toDay, Text|Date, Text)
	l.add("timestamp", `timestamp("2026-11-15T09:00:00Z")`, givesDate, conversion(func(s *State, d date) Value {
		if d.wholeDay {
			return date{time: s.local(d)}
		}
		return date{time: d.time, shownIn: s.now.Location()}
	}), Text|Date)
	l.add("timestamp", "", givesDate, func(s *State, a []Value) Value {
		const first, last = -62135596800, 253402300799 // the years 1 to 9999
		if seconds, ok := num(a[0]).Int64(); ok && first <= seconds && seconds <= last {
			return date{time: time.Unix(seconds, 0).In(s.now.Location())}
		}
		return problem("needs a whole number of seconds since 1970")
	}, Number)
	l.add("days", "days(30)", givesDuration, func(_ *State, a []Value) Value {
		return duration(num(a[0]).Mul(decimal.Int(int64(day))))
	}, Number)
	l.add("duration", `duration("1h30m")`, givesDuration,
		stock("duration", "is given text that is not a length of time in h, m and s"), Text|Duration)

	add, subtract := operators.Add, operators.Subtract
	l.add(add, "", givesDate, func(s *State, a []Value) Value { return s.later(a[0].(date), span(a[1])) }, Date, Duration)
	l.add(add, "", givesDate, func(s *State, a []Value) Value { return s.later(a[1].(date), span(a[0])) }, Duration, Date)
	l.add(subtract, "", givesDate, func(s *State, a []Value) Value { return s.later(a[0].(date), -span(a[1])) }, Date, Duration)
	l.add(subtract, "", givesDuration, between, Date, Date)
	l.add(add, "", givesDuration, func(_ *State, a []Value) Value {
		return duration(nanoseconds(a[0]).Add(nanoseconds(a[1])))
	}, Duration, Duration)
	l.add(subtract, "", givesDuration, func(_ *State, a []Value) Value {
		return duration(nanoseconds(a[0]).Sub(nanoseconds(a[1])))
	}, Duration, Duration)
	l.add(operators.Divide, "", givesNumber, func(s *State, a []Value) Value {
		if span(a[1]) == 0 {
			return problemWith(1, "is a division by zero")
		}
		return s.number(nanoseconds(a[0]).Div(nanoseconds(a[1])))
	}, Duration, Duration)
}
