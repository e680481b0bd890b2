package table

import (
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/textmatch"
)

// Index finds rows by the values in some columns. It is safe for concurrent use.
type Index struct {
	table   *Table
	columns []*column
	*slots
}

// slots is a hash table of rows. It keeps no keys, which would double the memory of a table.
type slots struct {
	// Each entry is 0, or a row from 1 below some bits of the hash of its key.
	entries []uint32
	seconds map[int32]int32 // by the first row with a key, the next that has it too
}

const (
	rowBits = 20 // enough for MaxRows
	rowMask = 1<<rowBits - 1
)

var seed = maphash.MakeSeed()

// Index returns the index on the columns at those positions among the fields of a row, which it builds the first time.
func (t *Table) Index(positions []int) *Index {
	x, key := &Index{table: t}, fmt.Sprint("index ", t.options)
	for _, position := range positions {
		c := &t.columns[position]
		x.columns, key = append(x.columns, c), fmt.Sprint(key, " ", c.at, c.declared, c.Shape.Document())
	}
	x.slots = once(t.grid, key, x.build)
	return x
}

func (x *Index) build() *slots {
	x.slots = &slots{make([]uint32, x.table.Len()*3/2+1), map[int32]int32{}}
	for row := range x.table.Len() {
		key := x.keyOf(row)
		if key == "" {
			continue
		}
		switch at, tag, first := x.probe(key); {
		case first < 0:
			x.entries[at] = tag | uint32(row+1)
		case x.seconds[int32(first)] == 0:
			x.seconds[int32(first)] = int32(row)
		}
	}
	return x.slots
}

// probe returns the row with that key, or else -1 and the place for it.
func (x *Index) probe(key string) (at int, tag uint32, row int) {
	hash := maphash.String(seed, key)
	tag = uint32(hash) &^ rowMask
	for at = int(hash >> 32 % uint64(len(x.entries))); x.entries[at] != 0; at = (at + 1) % len(x.entries) {
		if row = int(x.entries[at]&rowMask) - 1; x.entries[at]&^rowMask == tag && x.keyOf(row) == key {
			return at, tag, row
		}
	}
	return at, tag, -1
}

// Find returns the first two rows that have those values, with -1 for each that is not there. An empty value is in no row.
func (x *Index) Find(values []jsonval.Value) (first, second int) {
	key := x.key(func(i int) jsonval.Value { return values[i] })
	if key == "" {
		return -1, -1
	}
	_, _, first = x.probe(key)
	if next, repeated := x.seconds[int32(first)]; repeated {
		return first, int(next)
	}
	return first, -1
}

// Repeat returns the first row that has the key of an earlier one, so that finding either fails. It holds no cell.
func (x *Index) Repeat() (Fault, bool) {
	if len(x.seconds) == 0 {
		return Fault{}, false
	}
	first := slices.Min(slices.Collect(maps.Keys(x.seconds)))
	var names []string
	for _, c := range x.columns {
		names = append(names, "`"+c.Name+"`")
	}
	fault := Fault{
		Line:    x.table.grid.line(int(x.seconds[first])),
		Message: fmt.Sprintf("this row has the same %s as %s, so a call that looks for it will fail", strings.Join(names, " and "), x.table.Place(int(first))),
		Help:    "delete one of the two, or have `find` look in more columns",
	}
	if len(x.seconds) > 1 {
		fault.Help += fmt.Sprintf("; %d values are repeated in all", len(x.seconds))
	}
	return fault, true
}

func (x *Index) keyOf(row int) string {
	return x.key(func(i int) jsonval.Value {
		value, _ := x.table.value(row, x.columns[i]) // loading has reported any error
		return value
	})
}

// key is the same for values that count as the same, and "" if one is empty.
func (x *Index) key(value func(int) jsonval.Value) (key string) {
	for i, c := range x.columns {
		part := plain(value(i), c.Shape)
		if part == "" || len(x.columns) == 1 {
			return part
		}
		key += strconv.Itoa(len(part)) + ":" + part
	}
	return key
}

func plain(value jsonval.Value, shape *schema.Shape) string {
	text := value.Text()
	switch {
	case value.Kind() == jsonval.Number && strings.ContainsAny(text, ".eE-"):
		return value.Rat().RatString()
	case value.Kind() != jsonval.String:
		return textOf(value)
	case shape.Format == "date-time":
		if moment, err := time.Parse(time.RFC3339, text); err == nil {
			return moment.UTC().Format(time.RFC3339Nano)
		}
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		}
		return r
	}, textmatch.Fold(text))
}
