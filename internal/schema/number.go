package schema

import (
	"cmp"
	"math/big"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/intentd/intentd/internal/jsonval"
)

// bound is a minimum or maximum, ready to be compared exactly without big arithmetic.
type bound struct {
	exact     *big.Rat
	nearest   float64
	short     bool // see isShort
	outside   int  // -1 for a minimum, +1 for a maximum
	exclusive bool
}

func boundsOf(s *jsonschema.Schema) []bound {
	var bounds []bound
	for _, b := range [...]bound{
		{exact: s.Minimum, outside: -1}, {exact: s.ExclusiveMinimum, outside: -1, exclusive: true},
		{exact: s.Maximum, outside: +1}, {exact: s.ExclusiveMaximum, outside: +1, exclusive: true},
	} {
		if b.exact != nil {
			b.nearest, _ = b.exact.Float64()
			b.short = isShort(decimal(b.exact))
			bounds = append(bounds, b)
		}
	}
	return bounds
}

// decimal spells a number that came from JSON, with no exponent.
func decimal(r *big.Rat) string {
	places, _ := r.FloatPrec()
	return r.FloatString(places)
}

// isShort reports whether a literal has so few digits that no other short
// literal of a different value rounds to the same float64.
func isShort(literal string) bool {
	return len(literal) <= 15 && !strings.ContainsAny(literal, "eE")
}

// admits reports whether v, whose nearest float64 is given, is within the bound.
// Rounding keeps order, so only a tie needs a closer look.
func (b *bound) admits(v jsonval.Value, nearest float64) bool {
	side := cmp.Compare(nearest, b.nearest)
	if side == 0 && (!b.short || !isShort(v.Text())) {
		side = v.Rat().Cmp(b.exact)
	}
	return side != b.outside && (side != 0 || !b.exclusive)
}

// isMultiple reports whether v is a whole number of steps.
func isMultiple(v, step jsonval.Value) bool {
	const places = 6
	if units, ok := scaled(v.Text(), places); ok {
		if stepUnits, ok := scaled(step.Text(), places); ok {
			return units%stepUnits == 0
		}
	}
	return new(big.Rat).Quo(v.Rat(), step.Rat()).IsInt()
}

// scaled returns the size of literal × 10^places, if that is plainly a whole number that fits.
func scaled(literal string, places int) (int64, bool) {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(literal, "-"), ".")
	if len(whole)+places > 18 || len(fraction) > places || strings.ContainsAny(literal, "eE") {
		return 0, false
	}
	units, _ := strconv.ParseInt(whole, 10, 64)
	for i := range places {
		units *= 10
		if i < len(fraction) {
			units += int64(fraction[i] - '0')
		}
	}
	return units, true
}
