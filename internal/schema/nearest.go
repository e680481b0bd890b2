package schema

import (
	"fmt"
	"math"
	"slices"
	"unicode"

	"github.com/intentd/intentd/internal/jsonval"
)

// missedAmongMany words a value that is not in an enum too long to list, or returns "".
func (w *writer) missedAmongMany(m *mismatch, value any, n *node) string {
	const mostNamed, mostWeighed = 5, 500_000
	allowed := 0
	for _, list := range m.lists {
		allowed += len(list)
	}
	given, isScalar := scalar(value)
	if allowed <= mostListed || m.types&^Null != 0 || m.others != nil || !isScalar {
		return ""
	}
	text := fmt.Sprintf(" must be one of the schema's %d values, but it is %s.", allowed, w.show(value, n))
	if w.weighed += allowed; w.weighed > mostWeighed+allowed {
		return text
	}
	var words []string
	for _, near := range nearest(given, slices.Concat(m.lists...), mostNamed) {
		words = append(words, near.Brief())
	}
	return text + " The nearest are " + series(words, "and") + "."
}

// nearest returns up to that many different candidates, the one most like v first.
func nearest(v jsonval.Value, candidates []jsonval.Value, most int) []jsonval.Value {
	distanceTo := distanceFrom(v)
	var best []jsonval.Value
	var distances []float64
	for _, candidate := range candidates {
		distance, at := distanceTo(candidate), len(best)
		for at > 0 && distance < distances[at-1] {
			at--
		}
		if at < most && !slices.ContainsFunc(best, candidate.Equal) {
			best, distances = slices.Insert(best, at, candidate), slices.Insert(distances, at, distance)
			best = best[:min(len(best), most)]
		}
	}
	return best
}

// distanceFrom measures numbers by their difference, and texts by the pairs of
// letters that they do not share, which also finds the same words in another order.
func distanceFrom(v jsonval.Value) func(jsonval.Value) float64 {
	var own, counted [pairSlots]int // counted holds the last round that met the pair
	size, round := 0, 0
	eachPair(v.Text(), func(slot int) { own[slot], size = 1, size+1 })
	return func(other jsonval.Value) float64 {
		if v.Kind() == jsonval.Number && other.Kind() == jsonval.Number {
			a, _ := v.Float64()
			b, _ := other.Float64()
			return math.Abs(a - b)
		}
		shared, both := 0, size
		round++
		eachPair(other.Text(), func(slot int) {
			if both++; counted[slot] != round {
				shared, counted[slot] = shared+own[slot], round
			}
		})
		return 1 - 2*float64(shared)/float64(both)
	}
}

const pairSlots = 2039

// eachPair visits a hash of each two neighbouring characters, whatever their case and whatever parts the words.
func eachPair(text string, visit func(slot int)) {
	last := ' '
	for _, r := range text {
		if r = unicode.ToLower(r); !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = ' '
		}
		visit(int(last*43+r) % pairSlots)
		last = r
	}
	visit(int(last*43+' ') % pairSlots)
}
