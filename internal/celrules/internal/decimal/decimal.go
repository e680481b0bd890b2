// Package decimal does arithmetic as on paper: 0.1 + 0.2 is 0.3, 10 / 3 * 3
// is 10, and a whole number keeps every digit.
package decimal

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
)

const (
	maxScale = 18 // the most decimal places that an int64 can shift by
	// maxBits keeps one operation to microseconds. It is about 2,400 digits.
	maxBits = 8000
	// A long sum of unlike fractions has an ever longer denominator. Past
	// maxDenominatorBits it is cut to keptDigits significant digits.
	maxDenominatorBits = 512
	keptDigits         = 60
	// shownPlaces is how many digits of an endless fraction are written out.
	shownPlaces = 16
)

var powers = [maxScale + 1]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// Number is an exact number. The zero Number is 0.
type Number struct {
	// Everyday amounts are units / 10^scale, and cost no allocation.
	units int64
	scale int
	large *big.Rat // holds the value instead, if set; never changed
}

// Int returns a whole number.
func Int(n int64) Number {
	if n == math.MinInt64 { // has no negative among the int64s
		return Number{large: big.NewRat(n, 1)}
	}
	return Number{units: n}
}

// Parse reads a decimal literal whose length and exponent the caller has bounded.
func Parse(literal string) Number {
	digits, negative := strings.CutPrefix(literal, "-")
	var n Number
	for i := range len(digits) {
		switch c := digits[i]; {
		case c == '.':
			n.scale = len(digits) - i - 1
		case c < '0' || c > '9' || len(digits) > maxScale:
			exact := new(big.Rat)
			exact.SetString(literal)
			return Number{large: exact}
		default:
			n.units = n.units*10 + int64(c-'0')
		}
	}
	if negative {
		n.units = -n.units
	}
	return n
}

func (n Number) rat() *big.Rat {
	if n.large != nil {
		return n.large
	}
	return big.NewRat(n.units, powers[n.scale])
}

// computed returns the result of an operation.
func computed(r *big.Rat) Number {
	if r.Denom().BitLen() > maxDenominatorBits {
		r.SetString(new(big.Float).SetPrec(4*keptDigits).SetRat(r).Text('e', keptDigits-1))
	}
	if r.IsInt() && r.Num().IsInt64() {
		return Int(r.Num().Int64())
	}
	return Number{large: r}
}

// TooLong reports whether n has too many digits to go on computing with.
func (n Number) TooLong() bool {
	return n.large != nil && max(n.large.Num().BitLen(), n.large.Denom().BitLen()) > maxBits
}

// product multiplies, and reports whether the result leaves room to add another.
func product(a, b int64) (int64, bool) {
	high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b)))
	return a * b, high == 0 && low < 1<<62
}

// align returns the units of both numbers at one scale, if they fit.
func align(n, m Number) (a, b int64, scale int, ok bool) {
	scale = max(n.scale, m.scale)
	a, aFits := product(n.units, powers[scale-n.scale])
	b, bFits := product(m.units, powers[scale-m.scale])
	return a, b, scale, aFits && bFits && n.large == nil && m.large == nil
}

// Add returns n + m.
func (n Number) Add(m Number) Number {
	if a, b, scale, ok := align(n, m); ok {
		return Number{units: a + b, scale: scale}
	}
	return computed(new(big.Rat).Add(n.rat(), m.rat()))
}

// Sub returns n - m.
func (n Number) Sub(m Number) Number { return n.Add(m.Neg()) }

// Mul returns n * m.
func (n Number) Mul(m Number) Number {
	units, fits := product(n.units, m.units)
	if fits && n.large == nil && m.large == nil && n.scale+m.scale <= maxScale {
		return Number{units: units, scale: n.scale + m.scale}
	}
	return computed(new(big.Rat).Mul(n.rat(), m.rat()))
}

// Div returns n / m. The divisor must not be zero.
func (n Number) Div(m Number) Number {
	const places = 4 // enough for a percentage of an amount in cents
	if a, b, _, ok := align(n, m); ok {
		if shifted, fits := product(a, powers[places]); fits && shifted%b == 0 {
			return Number{units: shifted / b, scale: places}
		}
	}
	return computed(new(big.Rat).Quo(n.rat(), m.rat()))
}

// Mod returns the remainder of n / m, with the sign of n. The divisor must not be zero.
func (n Number) Mod(m Number) Number {
	if a, b, scale, ok := align(n, m); ok {
		return Number{units: a % b, scale: scale}
	}
	times := Number{large: new(big.Rat).Quo(n.rat(), m.rat())}.Trunc()
	return n.Sub(m.Mul(times))
}

// Neg returns -n.
func (n Number) Neg() Number {
	if n.large != nil {
		return Number{large: new(big.Rat).Neg(n.large)}
	}
	return Number{units: -n.units, scale: n.scale}
}

// Abs returns n without its sign.
func (n Number) Abs() Number {
	if n.Sign() < 0 {
		return n.Neg()
	}
	return n
}

// Sign returns -1, 0 or 1.
func (n Number) Sign() int {
	if n.large != nil {
		return n.large.Sign()
	}
	return cmp.Compare(n.units, 0)
}

// Cmp returns -1, 0 or 1 as n is less than, equal to or greater than m.
func (n Number) Cmp(m Number) int {
	if a, b, _, ok := align(n, m); ok {
		return cmp.Compare(a, b)
	}
	return n.rat().Cmp(m.rat())
}

// Trunc returns n without its fraction.
func (n Number) Trunc() Number {
	if n.large == nil {
		return Number{units: n.units / powers[n.scale]}
	}
	return computed(new(big.Rat).SetInt(new(big.Int).Quo(n.large.Num(), n.large.Denom())))
}

// Floor returns the greatest whole number that is not above n.
func (n Number) Floor() Number {
	whole := n.Trunc()
	if whole.Cmp(n) > 0 {
		return whole.Sub(Int(1))
	}
	return whole
}

// Ceil returns the least whole number that is not below n.
func (n Number) Ceil() Number { return n.Neg().Floor().Neg() }

// Round rounds to that many decimal places, halves away from zero.
// Negative places round to tens, hundreds and so on.
func (n Number) Round(places int) Number {
	switch {
	case places < 0:
		step := Parse("1e" + strconv.Itoa(-places))
		return n.Div(step).Round(0).Mul(step)
	case n.large != nil:
		return Parse(n.large.FloatString(places))
	case n.scale <= places:
		return n
	}
	step := powers[n.scale-places]
	return Number{units: n.units/step + 2*(n.units%step)/step, scale: places}
}

// IsWhole reports whether n has no fraction.
func (n Number) IsWhole() bool { return n.Trunc().Cmp(n) == 0 }

// Int64 returns n if it is a whole number that fits.
func (n Number) Int64() (int64, bool) {
	if n.large != nil {
		return n.large.Num().Int64(), n.large.IsInt() && n.large.Num().IsInt64()
	}
	return n.units / powers[n.scale], n.units%powers[n.scale] == 0
}

// Float64 returns the nearest float64.
func (n Number) Float64() float64 {
	f, _ := n.rat().Float64()
	return f
}

// Fixed writes n rounded to exactly that many places.
func (n Number) Fixed(places int) string { return n.Round(places).rat().FloatString(places) }

// String writes n as people do, with no exponent and no trailing zeros.
// A fraction that never ends is rounded.
func (n Number) String() string {
	if n.large == nil && n.scale == 0 {
		return strconv.FormatInt(n.units, 10)
	}
	r := n.rat()
	places, ends := r.FloatPrec()
	if !ends {
		leadingZeros := max(0, r.Denom().BitLen()-r.Num().BitLen()) * 3 / 10
		return n.Round(shownPlaces + leadingZeros).String()
	}
	return r.FloatString(places)
}

// Key returns text that is the same for equal numbers only.
func (n Number) Key() string {
	if whole, ok := n.Int64(); ok {
		return strconv.FormatInt(whole, 10)
	}
	return n.rat().RatString()
}

// IsLarge reports whether n is held as a fraction of any length.
func (n Number) IsLarge() bool { return n.large != nil }

// Steps estimates an operation on a large n, in operations on everyday numbers.
func (n Number) Steps() int {
	words := (n.large.Num().BitLen() + n.large.Denom().BitLen()) / 64
	return 8 + 6*words
}

// ExtraBytes estimates the memory that n holds beyond its own size.
func (n Number) ExtraBytes() int {
	if n.large == nil {
		return 0
	}
	const headers = 128
	return headers + (n.large.Num().BitLen()+n.large.Denom().BitLen())/8
}
