package cell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/lazy"
)

// DateOrder is the order of day, month and year in a date.
type DateOrder string

// The orders. A date that starts with four digits is always year, month, day.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
	YearFirst  DateOrder = "ymd"
)

var timeOfDay = lazy.Regexp(`[T ,]+(\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?) *([AP]M)? *(Z|UTC|[+-]\d\d(?::?\d\d)?)?$`)

// spanOfTime is 09:00-10:00, which timeOfDay would read as nine o'clock in Hawaii.
var spanOfTime = lazy.Regexp(`[ ,]\d{1,2}:\d\d *([AP]M)?-\d\d(:\d\d)?$`)

func convertDate(text string, withTime bool, o Options) (jsonval.Value, error) {
	layout, example := time.DateOnly, "a date; write it like 2027-03-25"
	if withTime {
		layout, example = time.RFC3339Nano, "a date and time; write it like 2027-03-25T14:30:00+01:00"
	}
	if _, err := time.Parse(layout, text); err == nil {
		return jsonval.NewString(text), nil
	}
	plain := strings.ToUpper(strings.Join(strings.Fields(text), " "))
	date, clock, offset, clockFits := cutTime(plain)
	days := readingsOf(date, o)
	switch {
	case len(days) == 0 && len(text) == len("46471") && allDigits(text):
		return jsonval.Value{}, fmt.Errorf("%s looks like a spreadsheet's number for a day; format the column as dates and save it again", quote(text))
	case !clockFits || len(days) == 0 && o.Dates == "":
		return jsonval.Value{}, fmt.Errorf("%s is not %s", quote(text), example)
	case len(days) == 0:
		return jsonval.Value{}, fmt.Errorf("%s is not a date in the order %s; write it like 2027-03-25", quote(text), o.Dates)
	case days[0].Year() < 100:
		return jsonval.Value{}, ambiguous(WhichCentury, "%s has a year of two digits, which could be in any century", quote(text))
	case len(days) > 1:
		const inWords = "2 January 2006"
		return jsonval.Value{}, ambiguous(WhichDateOrder, "%s could be %s or %s", quote(text), days[0].Format(inWords), days[1].Format(inWords))
	case !withTime && clock.Format(time.TimeOnly) != "00:00:00":
		return jsonval.Value{}, fmt.Errorf("%s has a time of day, but the field is a date alone; write it like 2027-03-25", quote(text))
	case !withTime:
		return jsonval.NewString(days[0].Format(layout)), nil
	case spanOfTime().MatchString(plain):
		return jsonval.Value{}, fmt.Errorf("%s could end in a span of time or an offset from UTC; write it like 2027-03-25T14:30:00-05:00", quote(text))
	case offset == nil && o.Zone == nil:
		return jsonval.Value{}, ambiguous(WhichZone, "%s names no time zone, such as Z or +01:00", quote(text))
	case offset == nil:
		offset = o.Zone
	}
	year, month, day := days[0].Date()
	moment := time.Date(year, month, day, clock.Hour(), clock.Minute(), clock.Second(), clock.Nanosecond(), offset)
	return jsonval.NewString(moment.Format(layout)), nil
}

// cutTime takes the time of day, and its offset if it has one, off the end of upper-case text.
func cutTime(text string) (date string, clock time.Time, offset *time.Location, ok bool) {
	match := timeOfDay().FindStringSubmatch(text)
	if match == nil {
		return text, clock, nil, true
	}
	clock, ok = parseAny(match[1]+match[2], "15:04", "15:04:05", "3:04PM", "3:04:05PM")
	if match[3] != "" {
		zoned, zoneFits := parseAny(strings.Replace(match[3], "UTC", "Z", 1), "Z07:00", "Z0700", "Z07")
		_, seconds := zoned.Zone()
		offset, ok = time.FixedZone("", seconds), ok && zoneFits
	}
	return strings.TrimSuffix(text, match[0]), clock, offset, ok
}

func parseAny(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}

// readingsOf returns the different days that a date can mean.
func readingsOf(date string, o Options) []time.Time {
	parts := strings.FieldsFunc(date, func(r rune) bool { return strings.ContainsRune(" ,./-", r) })
	if len(parts) == 4 {
		if _, isWeekday := parseAny(parts[0], "Mon", "Monday"); isWeekday {
			parts = parts[1:]
		}
	}
	if len(parts) == 1 && len(date) == len("20270325") {
		parts = []string{date[:4], date[4:6], date[6:]}
	}
	if len(parts) != 3 {
		return nil
	}
	orders := []DateOrder{DayFirst, MonthFirst, YearFirst}
	if len(parts[0]) == 4 && allDigits(parts[0]) {
		orders = []DateOrder{YearFirst}
	} else if o.Dates != "" && (len(parts[2]) != 4 || allDigits(parts[0]+parts[1])) {
		orders = []DateOrder{o.Dates}
	}
	var days []time.Time
	for _, order := range orders {
		part := func(letter byte) string { return parts[strings.IndexByte(string(order), letter)] }
		if day, ok := dayOf(part('y'), part('m'), part('d'), o.Century); ok && !slices.ContainsFunc(days, day.Equal) {
			days = append(days, day)
		}
	}
	return days
}

func dayOf(year, month, day string, century int) (time.Time, bool) {
	number, _ := strconv.Atoi(year)
	if !allDigits(year) || len(year) != 2 && (len(year) != 4 || number < 100) {
		return time.Time{}, false
	}
	if len(year) == 2 {
		number += century
	}
	for _, ordinal := range []string{"ST", "ND", "RD", "TH"} {
		day = strings.TrimSuffix(day, ordinal)
	}
	if month == "SEPT" {
		month = "SEP"
	}
	return parseAny(fmt.Sprintf("%04d %s %s", number, month, day), "2006 1 2", "2006 Jan 2", "2006 January 2")
}
