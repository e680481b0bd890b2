package jsonval

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxMagnitude bounds both the length of a number and its exponent. It lies
// past float64's range, and keeps exact arithmetic on any number cheap.
const maxMagnitude = 400

func numberInBounds(literal string) bool {
	if len(literal) > maxMagnitude {
		return false
	}
	for i := range len(literal) {
		if literal[i]|0x20 == 'e' {
			exponent, err := strconv.Atoi(literal[i+1:])
			return err == nil && -maxMagnitude <= exponent && exponent <= maxMagnitude
		}
	}
	return true
}

// NewFloat returns the shortest number that reads back as f, which must be finite.
func NewFloat(f float64) Value {
	return NewNumber(string(jsontext.AppendFloat(nil, f, 64)))
}

// Int64 returns a whole number that fits in an int64, however it is spelled:
// 40, 40.0 and 4e1 are all 40.
func (v Value) Int64() (int64, bool) {
	if v.kind != Number {
		return 0, false
	}
	if v.plainInteger() {
		n, err := strconv.ParseInt(v.Text(), 10, 64)
		return n, err == nil
	}
	exact := v.Rat()
	return exact.Num().Int64(), exact.IsInt() && exact.Num().IsInt64()
}

// Float64 returns the nearest float64. It reports false for a number beyond float64's range.
func (v Value) Float64() (float64, bool) {
	if v.kind != Number {
		return 0, false
	}
	f, err := strconv.ParseFloat(v.Text(), 64)
	return f, err == nil
}

// IsInteger reports whether v is a number with no fractional part.
func (v Value) IsInteger() bool {
	return v.kind == Number && (v.plainInteger() || v.Rat().IsInt())
}

// Rat returns the exact value of a number, and zero for any other kind.
func (v Value) Rat() *big.Rat {
	exact := new(big.Rat)
	if v.kind == Number {
		exact.SetString(v.Text())
	}
	return exact
}

func (v Value) plainInteger() bool { return !strings.ContainsAny(v.Text(), ".eE") }
