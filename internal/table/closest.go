package table

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/intentd/intentd/internal/textmatch"
)

// MostClosest is the most rows that [Likeness.Closest] gives.
const MostClosest = 100

// Likeness finds the rows whose text in one column is most like another. It is safe for concurrent use.
//
// Two texts are as alike as the share of their pairs of neighbouring letters that both have. A sketch of
// each cell's pairs picks a short list, and only that is compared in full.
type Likeness struct {
	table    *Table
	column   *column
	sketches []sketch
}

// sketch has one of its bits set for each pair.
type sketch [2]uint64

// Likeness prepares the column at that position among the fields of a row, the first time.
func (t *Table) Likeness(position int) *Likeness {
	c := &t.columns[position]
	return &Likeness{t, c, once(t.grid, fmt.Sprint("sketches ", c.at), func() []sketch {
		sketches := make([]sketch, t.Len())
		var pairs []uint64
		for row := range sketches {
			pairs = appendPairs(pairs[:0], t.text(row, c))
			sketches[row] = sketchOf(pairs)
		}
		return sketches
	})}
}

// appendPairs disregards letter case, accents and punctuation. The edge of a word counts as a letter.
func appendPairs(pairs []uint64, text string) []uint64 {
	const longest = 400 // bytes; more would tell nothing, and cost time
	before := ' '
	for _, r := range norm.NFD.String(textmatch.Fold(text[:min(len(text), longest)])) + " " {
		if unicode.Is(unicode.Mn, r) && r < 0x370 {
			continue
		} else if !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r) {
			r = ' '
		}
		if r != ' ' || before != ' ' {
			pairs = append(pairs, uint64(before)<<32|uint64(r))
		}
		before = r
	}
	return pairs
}

func sketchOf(pairs []uint64) (s sketch) {
	const goldenRatio = 0x9e3779b97f4a7c15
	for _, pair := range pairs {
		bit := (pair ^ pair>>21) * goldenRatio >> 57
		s[bit>>6] |= 1 << (bit & 63)
	}
	return s
}

func (s sketch) size() int { return bits.OnesCount64(s[0]) + bits.OnesCount64(s[1]) }

// grade is how alike two sketches are, from 0 to 255.
func (s sketch) grade(other sketch) int {
	return int(uint32(2*255*sketch{s[0] & other[0], s[1] & other[1]}.size()) / uint32(max(1, s.size()+other.size())))
}

// Closest returns up to that many rows, the most alike first. It leaves out those with nothing in common.
func (l *Likeness) Closest(text string, count int) []int {
	sought := appendPairs(nil, text)
	slices.Sort(sought)
	type candidate struct {
		row   int
		score float64
	}
	var candidates []candidate
	var pairs []uint64
	for _, row := range l.shortList(sketchOf(sought), 200+2*count) {
		pairs = appendPairs(pairs[:0], l.table.text(row, l.column))
		if slices.Sort(pairs); shared(sought, pairs) > 0 {
			candidates = append(candidates, candidate{row, float64(shared(sought, pairs)) / float64(len(sought)+len(pairs))})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	rows := make([]int, min(count, len(candidates)))
	for i := range rows {
		rows[i] = candidates[i].row
	}
	return rows
}

// shortList returns the rows with the best grades, in the table's order.
func (l *Likeness) shortList(sought sketch, room int) (rows []int) {
	var counts [256]int
	for _, s := range l.sketches {
		counts[sought.grade(s)]++
	}
	lowest := len(counts) - 1
	for ; lowest > 1 && counts[lowest] < room; lowest-- {
		room -= counts[lowest]
	}
	for row, s := range l.sketches {
		if grade := sought.grade(s); grade > lowest {
			rows = append(rows, row)
		} else if grade == lowest && room > 0 {
			rows, room = append(rows, row), room-1
		}
	}
	return rows
}

// shared counts the items that two sorted lists have in common.
func shared(a, b []uint64) (count int) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b, count = a[1:], b[1:], count+1
		}
	}
	return count
}
