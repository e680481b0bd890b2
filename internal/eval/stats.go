package eval

import "math"

// Rate is a share, with the range in which 19 of 20 samples of its size find the true one.
type Rate struct {
	Rate float64 `json:"rate"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// RateOf uses Wilson's interval, which stays honest for few rows and for rates near 0 or 1.
func RateOf(count, of int) Rate {
	const z = 1.96
	if of == 0 {
		return Rate{High: 1}
	}
	n, rate := float64(of), float64(count)/float64(of)
	centre := rate + z*z/(2*n)
	margin := z * math.Sqrt(rate*(1-rate)/n+z*z/(4*n*n))
	return Rate{rate, max(0, (centre-margin)/(1+z*z/n)), min(1, (centre+margin)/(1+z*z/n))}
}

// chanceOfAtMost returns the chance of at most that many heads in the tosses of
// a fair coin. On the rows that changed, this is McNemar's exact test.
func chanceOfAtMost(heads, tosses int) (chance float64) {
	logTerm := -float64(tosses) * math.Ln2
	for k := range heads + 1 {
		chance += math.Exp(logTerm)
		logTerm += math.Log(float64(tosses-k) / float64(k+1))
	}
	return chance
}
