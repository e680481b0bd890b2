package parse

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/intentd/intentd/internal/jsonval"
)

// truth returns the truth value that a scalar spells, if it does. The words
// yes and no count only here, where nothing else could be meant.
func truth(n *node) (value, ok bool) {
	if n.Kind != jsonval.Bool && !n.Plain {
		return false, false
	}
	switch strings.ToLower(n.Value) {
	case "true", "yes", "on":
		return true, true
	case "false", "no", "off":
		return false, true
	}
	return false, false
}

func (r *reader) boolean(e entry) bool {
	value, ok := truth(e.node)
	if !ok {
		r.mismatch(e, "`true` or `false`", "")
	}
	return value
}

// count reads a whole number of at least least.
func (r *reader) count(e entry, least int) int {
	number, _ := e.Number()
	n, ok := number.Int64()
	switch {
	case n > math.MaxInt32, !ok && number.IsInteger():
		r.Fail(e.Span, e.subject()+" is too large", "write a number below two billion")
	case !ok:
		r.mismatch(e, "a whole number", "write digits alone, as in "+code(e.name+": 3"))
	case n < int64(least):
		r.mismatch(e, fmt.Sprintf("at least %d", least), "to use the default, remove the key")
	default:
		return int(n)
	}
	return 0
}

// number reads a number from 0 to most, which may be infinite. It returns nil if it cannot.
func (r *reader) number(e entry, most float64) *float64 {
	number, _ := e.Number()
	f, ok := number.Float64()
	switch {
	case !ok:
		r.mismatch(e, "a number", "write digits alone, with a point for decimals, as in "+code(e.name+": 0.5"))
	case f < 0 && math.IsInf(most, 1):
		r.mismatch(e, "0 or more", "")
	case f < 0 || f > most:
		r.mismatch(e, fmt.Sprintf("from 0 to %g", most), "")
	default:
		return &f
	}
	return nil
}

// duration reads a positive length of time, in Go's spelling with days added.
func (r *reader) duration(e entry) time.Duration {
	d, ok := parseDuration(e.Value)
	switch {
	case e.Kind == jsonval.Number && e.Value != "0":
		r.Fail(e.Span, e.subject()+" needs a unit", fmt.Sprintf("write `%ss` for seconds or `%[1]sm` for minutes", e.Value))
	case !ok:
		r.mismatch(e, "a length of time", "write a number and its unit with no space, such as `500ms`, `30s`, `10m`, `2h` or `1d`")
	case d <= 0:
		r.mismatch(e, "more than zero", "to use the default, remove the key")
	default:
		return d
	}
	return 0
}

func parseDuration(text string) (time.Duration, bool) {
	days, rest, hasDays := strings.Cut(text, "d")
	if !hasDays {
		d, err := time.ParseDuration(text)
		return d, err == nil
	}
	const mostDays = 100_000 // a Duration overflows soon after
	count, err := strconv.ParseFloat(days, 64)
	d, restErr := time.ParseDuration("0s" + rest)
	return time.Duration(count*24*float64(time.Hour)) + d, err == nil && restErr == nil && math.Abs(count) <= mostDays
}

// moment reads a date and time. With no zone it is in UTC.
func (r *reader) moment(e entry) time.Time {
	text := strings.Replace(strings.ToUpper(e.Value), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t
		}
	}
	r.mismatch(e, "a real date and time", "write year, month and day, as in `2026-10-01` or `2026-10-01T09:00:00Z`")
	return time.Time{}
}

// byteSize reads a size such as 64MiB.
func (r *reader) byteSize(e entry) int64 {
	units := map[string]float64{"b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30}
	unit := strings.TrimLeft(e.Value, "0123456789. ")
	count, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(e.Value, unit)), 64)
	bytes := count * units[strings.ToLower(unit)]
	if err != nil || bytes < 1 || bytes >= math.MaxInt64 {
		r.mismatch(e, "a size", "write a number and its unit, such as `512KiB`, `64MiB` or `1GiB`")
		return 0
	}
	return int64(bytes)
}
