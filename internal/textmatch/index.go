package textmatch

import (
	"math/bits"
	"slices"
	"strings"
)

const (
	// An index costs about as much as scanning the text this often, so it is built only after that.
	scansBeforeIndex = 8
	// A table takes four times the room of its text. A huge text puts that off for longer, and has no table for the longest grams.
	hugeText, scansBeforeHugeIndex = 4 << 20, 100
	longestGram                    = 8
)

// Index finds exact parts of a text that may be searched thousands of times.
type Index struct {
	text    string
	budget  Budget
	scanned int
	tables  [4]*gramTable // for grams of 1, 2, 4 and 8 bytes
}

// NewIndex does no work until the text is searched.
func NewIndex(text string, budget Budget) *Index { return &Index{text: text, budget: budget} }

// Contains is strings.Contains.
func (x *Index) Contains(part string) bool {
	return part == "" || x.find(part, func(int) bool { return true })
}

// find offers accept each place where part starts, in order, until it takes one.
func (x *Index) find(part string, accept func(at int) bool) bool {
	size, scans := tableSize(part), scansBeforeIndex
	if len(x.text) > hugeText {
		size, scans = min(size, len(x.tables)-2), scansBeforeHugeIndex
	}
	if x.tables[size] == nil && x.scanned/scans > len(x.text) && len(x.text) >= smallText {
		x.tables[size] = newGramTable(x.text, 1<<size, x.budget)
	}
	return x.lookUp(x.tables[size], part, accept)
}

func tableSize(part string) int { return bits.Len(uint(min(len(part), longestGram))) - 1 }

// findAsBuilt is find for a search that is not worth a new table.
func (x *Index) findAsBuilt(part string, accept func(at int) bool) bool {
	size := tableSize(part)
	for size > 0 && x.tables[size] == nil {
		size--
	}
	return x.lookUp(x.tables[size], part, accept)
}

// longestPrefix returns how much of the start of part is in the text. If the
// text is searched so often that it has tables, less than their gram counts as nothing.
func (x *Index) longestPrefix(part string) (length int) {
	shortest := 1
	if size := slices.IndexFunc(x.tables[:], func(t *gramTable) bool { return t != nil }); size >= 0 {
		shortest = 1 << size
	}
	// Each place that is found is followed as far as it agrees, so few searches are needed.
	const mostSearches = 32
	for searches := 0; searches < mostSearches && max(length+1, shortest) <= len(part); searches++ {
		if !x.findAsBuilt(part[:max(length+1, shortest)], func(at int) bool {
			for length < len(part) && at+length < len(x.text) && x.text[at+length] == part[length] {
				length++
			}
			return true
		}) {
			break
		}
	}
	return length
}

func (x *Index) lookUp(table *gramTable, part string, accept func(at int) bool) bool {
	if table == nil {
		return x.scan(part, accept)
	}
	x.budget.Work(1 + len(part)/4)
	offset, rarest := 0, table.bucket(part)
	for i := 1; i+table.gram <= len(part) && rarest.count > 1; i++ {
		if b := table.bucket(part[i:]); b.count < rarest.count {
			offset, rarest = i, b
		}
	}
	if int(rarest.count)*len(part) > longestGram*len(x.text) { // the text repeats itself
		return x.scan(part, accept)
	}
	for place, left := rarest.first, rarest.count; left > 0; place, left = table.next[place], left-1 {
		x.budget.Work(1 + len(part)/searchedPerStep)
		if at := int(place) - offset; at >= 0 && strings.HasPrefix(x.text[at:], part) && accept(at) {
			return true
		}
	}
	return false
}

func (x *Index) scan(part string, accept func(at int) bool) bool {
	for from, previous := 0, -len(part); ; {
		skipped := strings.Index(x.text[from:], part)
		if skipped < 0 {
			x.charge(len(x.text) - from)
			return false
		}
		x.charge(skipped + len(part))
		at := from + skipped
		if accept(at) {
			return true
		}
		// A part that overlaps itself, as in "ababab", recurs as long as the text goes on repeating.
		for period := at - previous; 2*period <= len(part) && strings.HasPrefix(x.text[at+len(part):], part[len(part)-period:]); {
			x.charge(period)
			if at += period; accept(at) {
				return true
			}
		}
		from, previous = at+1, at
	}
}

func (x *Index) charge(scanned int) {
	x.scanned += scanned
	x.budget.Work(1 + scanned/searchedPerStep)
}

// gramTable chains the places of a text by a hash of the few bytes that start there.
type gramTable struct {
	gram    int
	shift   int
	buckets []bucket
	next    []int32
}

type bucket struct{ first, count int32 }

func newGramTable(text string, gram int, budget Budget) *gramTable {
	hashBits := min(bits.Len(uint(len(text)/16)), 8*gram)
	budget.Build(4*len(text) + 8<<hashBits)
	budget.Work(len(text) / readPerStep)
	table := &gramTable{gram, 64 - hashBits, make([]bucket, 1<<hashBits), make([]int32, len(text))}
	var window uint64
	mask := ^uint64(0) >> (64 - 8*gram)
	for at := len(text) - 1; at >= 0; at-- {
		window = window<<8 | uint64(text[at])
		b := table.hashed(window & mask)
		table.next[at], b.first = b.first, int32(at)
		b.count++
	}
	return table
}

// bucket returns the places that may start as part does.
func (g *gramTable) bucket(part string) bucket {
	var window uint64
	for i := g.gram - 1; i >= 0; i-- {
		window = window<<8 | uint64(part[i])
	}
	return *g.hashed(window)
}

// hashed has no random seed, so that the work of a search is the same each time.
func (g *gramTable) hashed(window uint64) *bucket {
	const goldenRatio = 0x9e3779b97f4a7c15
	return &g.buckets[window*goldenRatio>>g.shift]
}
