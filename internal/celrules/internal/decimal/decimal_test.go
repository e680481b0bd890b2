package decimal_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/intentd/intentd/internal/celrules/internal/decimal"
)

// randomLiteral favours the sizes at which int64 overflows.
func randomLiteral(r *rand.Rand) string {
	digits := func(n int) (text string) {
		for range n {
			text += string("01234567899905"[r.IntN(14)])
		}
		return text
	}
	literal := []string{"", "-"}[r.IntN(2)] + digits(1+r.IntN(20))
	if r.IntN(3) > 0 {
		literal += "." + digits(1+r.IntN(12))
	}
	if r.IntN(10) == 0 {
		literal += fmt.Sprint("e", r.IntN(20)-10)
	}
	return literal
}

func exact(text string) *big.Rat {
	r, _ := new(big.Rat).SetString(text)
	return r
}

func TestAgreesWithBigRat(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 10_000 {
		x, y, places := randomLiteral(r), randomLiteral(r), r.IntN(6)
		a, b, bigA, bigB := decimal.Parse(x), decimal.Parse(y), exact(x), exact(y)
		same := func(op string, got decimal.Number, want *big.Rat) {
			if got.Key() != want.RatString() {
				t.Fatalf("%s %s %s (%d places) = %s, want %s", x, op, y, places, got.Key(), want.RatString())
			}
		}
		same("+", a.Add(b), new(big.Rat).Add(bigA, bigB))
		same("-", a.Sub(b), new(big.Rat).Sub(bigA, bigB))
		same("*", a.Mul(b), new(big.Rat).Mul(bigA, bigB))
		same("cmp", decimal.Int(int64(a.Cmp(b))), big.NewRat(int64(bigA.Cmp(bigB)), 1))
		same("round", a.Round(places), exact(bigA.FloatString(places)))
		same("floor", a.Floor(), new(big.Rat).SetInt(new(big.Int).Div(bigA.Num(), bigA.Denom())))
		same("string", decimal.Parse(a.String()), bigA)
		if b.Sign() != 0 {
			same("/", a.Div(b), new(big.Rat).Quo(bigA, bigB))
			same("%", a.Div(b).Trunc().Mul(b).Add(a.Mod(b)), bigA)
		}
	}
}

func TestLongSumOfFractionsStaysShort(t *testing.T) {
	var sum decimal.Number
	for i := range int64(2000) {
		sum = sum.Add(decimal.Int(1).Div(decimal.Int(i + 1)))
	}
	if got := sum.Fixed(9); got != "8.178368104" || sum.ExtraBytes() > 300 {
		t.Errorf("sum = %s in %d bytes", got, sum.ExtraBytes())
	}
}
