package celrules_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/celrules"
)

func TestMoneyAddsUpAsOnPaper(t *testing.T) {
	program := mustCompile(t, `
output: {type: object}
let: {net: "output.lines.map(l, l.quantity * l.price).sum()"}
rules:
  - rule: net == output.net
  - rule: round(net * output.rate / 100, 2) == output.tax
  - rule: near(net + 0.01, output.net, 0.01) && !near(net - 0.011, output.net, 0.01)
  - rule: net + 0.01 - output.net <= 0.01 && net / 7 * 7 == net
`)
	r := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		var lines []string
		net, rate := new(big.Rat), big.NewRat(r.Int64N(250), 10)
		for range 1 + r.IntN(10) {
			quantity, price := big.NewRat(r.Int64N(5000), 100), big.NewRat(r.Int64N(2e11)>>r.IntN(30)-1000, 100)
			net.Add(net, new(big.Rat).Mul(quantity, price))
			lines = append(lines, fmt.Sprintf(`{"quantity": %s, "price": %s}`, quantity.FloatString(2), price.FloatString(2)))
		}
		tax := new(big.Rat).Mul(net, new(big.Rat).Quo(rate, big.NewRat(100, 1)))
		answer := fmt.Sprintf(`{"lines": [%s], "net": %s, "rate": %s, "tax": %s}`,
			strings.Join(lines, ","), net.FloatString(4), rate.FloatString(1), tax.FloatString(2))
		if findings := program.Begin(t.Context(), celrules.Vars{}).Rules(parse(t, answer)); len(findings) > 0 {
			t.Fatalf("%s: %+v", answer, findings)
		}
	}
}
