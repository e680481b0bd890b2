package eval

import (
	"fmt"
	"strings"
	"time"

	"github.com/intentd/intentd/internal/celrules/internal/decimal"
)

// LastYear is the highest year that a date can have.
const LastYear = 9999

// DatePart is a function that gives one part of a date, as a whole number from Low to High.
type DatePart struct {
	Name      string
	Low, High int64
	// Instead is the function that counts as people do, if this one does not.
	Instead string
	Counts  string // what its numbers stand for, if that is not plain
	OfClock bool   // a whole day has no such part

	of        func(time.Time) int
	asWritten bool // it reads a moment at its own offset, not in the configured zone
}

func (p *DatePart) has(n decimal.Number) bool {
	whole, ok := n.Int64()
	return ok && p.Low <= whole && whole <= p.High
}

// Advice says what the part can be.
func (p *DatePart) Advice() string {
	advice := fmt.Sprintf("`%s()` counts from %d to %d", p.Name, p.Low, p.High)
	if p.Counts != "" {
		advice += ", where " + p.Counts
	}
	if p.Instead != "" {
		advice += "; write " + p.Instead
	}
	return advice
}

func (l library) addDateParts() {
	month := func(t time.Time) int { return int(t.Month()) }
	fromZero := func(of func(time.Time) int) func(time.Time) int { return func(t time.Time) int { return of(t) - 1 } }
	for _, part := range []*DatePart{
		{Name: "year", High: LastYear, of: time.Time.Year, asWritten: true},
		{Name: "month", Low: 1, High: 12, Counts: "January is 1", of: month, asWritten: true},
		{Name: "day", Low: 1, High: 31, of: time.Time.Day, asWritten: true},
		{Name: "weekday", Low: 1, High: 7, Counts: "Monday is 1 and Sunday is 7", of: func(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 }, asWritten: true},
		{Name: "getFullYear", High: LastYear, of: time.Time.Year},
		{Name: "getMonth", High: 11, of: fromZero(month), Instead: "`month()`, for which January is 1 and December is 12"},
		{Name: "getDate", Low: 1, High: 31, of: time.Time.Day},
		{Name: "getDayOfMonth", High: 30, of: fromZero(time.Time.Day), Instead: "`day()`, which counts from 1"},
		{Name: "getDayOfWeek", High: 6, of: func(t time.Time) int { return int(t.Weekday()) }, Instead: "`weekday()`, for which Monday is 1 and Sunday is 7"},
		{Name: "getDayOfYear", High: 365, of: fromZero(time.Time.YearDay), Instead: "`getDayOfYear() + 1` to count from 1"},
		{Name: "getHours", High: 23, of: time.Time.Hour, OfClock: true},
		{Name: "getMinutes", High: 59, of: time.Time.Minute, OfClock: true},
		{Name: "getSeconds", High: 59, of: time.Time.Second, OfClock: true},
		{Name: "getMilliseconds", High: 999, of: func(t time.Time) int { return t.Nanosecond() / 1e6 }, OfClock: true},
	} {
		l.add(part.Name, "now."+part.Name+"()", givesNumber, part.run, Date).Part = part
		l.add(part.Name, "", givesNumber, part.run, Date, Text)
		if part.OfClock {
			l.add(part.Name, "", givesNumber, stock(part.Name, "is out of range"), Duration)
		}
	}
}

func (p *DatePart) run(s *State, args []Value) Value {
	d := args[0].(date)
	if d.wholeDay && p.OfClock {
		return problemWith(0, "is given a day, which has no time")
	}
	if !d.wholeDay && !p.asWritten {
		d.time = s.local(d)
	}
	return s.inZone(d, args[1:], func(d date) Value { return whole(p.of(d.time)) })
}

// inZone calls then with d on the clocks of the zone that is named, if one is. A day is the same in any.
func (s *State) inZone(d date, name []Value, then func(date) Value) Value {
	if s.work(3); len(name) == 0 || d.wholeDay {
		return then(d)
	}
	zones := s.caches().zones
	if zones[str(name[0])] == nil {
		s.work(2000) // it is read from a file
		zone, ok := Zone(str(name[0]))
		if !ok {
			return problemWith(1, "names a time zone that is not known")
		}
		s.build(bytesPerItem + len(str(name[0])))
		zones[str(name[0])] = zone
	}
	return then(date{time: d.time.In(zones[str(name[0])])})
}

// Zone returns the time zone with a name such as Asia/Tokyo or +05:30.
func Zone(name string) (*time.Location, bool) {
	if clock, err := time.Parse("15:04", strings.TrimLeft(name, "+-")); err == nil {
		seconds := clock.Hour()*3600 + clock.Minute()*60
		if name[0] == '-' {
			seconds = -seconds
		}
		return time.FixedZone(name, seconds), true
	}
	zone, err := time.LoadLocation(name)
	return zone, err == nil
}
