package table

import (
	"fmt"
	"runtime"
	"slices"
	"sort"
	"strings"
	"sync"
	"weak"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/sheet"
)

// grid is the cells of a file as text, packed so that the garbage collector has nothing to scan.
// Every table on that file shares it, whatever types it gives the columns.
type grid struct {
	filled sync.Once
	width  int
	text   string
	ends   []uint32 // in text, of each cell in turn
	jumps  []jump
	faults []Fault

	derived sync.Map // what has been worked out from the cells, by a key that says how
}

// jump is a row that is not on the line after the row before it.
type jump struct{ row, line int32 }

// line returns where a row starts in the file, or 0 if it is from none.
func (g *grid) line(row int) int {
	i := sort.Search(len(g.jumps), func(i int) bool { return int(g.jumps[i].row) > row })
	if i == 0 {
		return 0
	}
	return int(g.jumps[i-1].line-g.jumps[i-1].row) + row
}

func (g *grid) rows() int { return len(g.ends) / g.width }

func (g *grid) cell(row, column int) string {
	i, start := row*g.width+column, uint32(0)
	if i > 0 {
		start = g.ends[i-1]
	}
	return g.text[start:g.ends[i]]
}

// once returns what compute gives, which runs once for each key.
func once[T any](g *grid, key string, compute func() T) T {
	value, known := g.derived.Load(key)
	if !known {
		value, _ = g.derived.LoadOrStore(key, sync.OnceValue(compute))
	}
	return value.(func() T)()
}

// grids has those that some table still uses.
var grids = struct {
	sync.Mutex
	byKey map[string]weak.Pointer[grid]
}{byKey: map[string]weak.Pointer[grid]{}}

// gridOf returns the cells of a file. Which row is its header depends on the columns that are looked for.
func gridOf(file *sheet.File, source Source) *grid {
	key := fmt.Sprintf("%s %d %q", source.Hash, file.Format, file.Columns)
	grids.Lock()
	g := grids.byKey[key].Value()
	if g == nil {
		g = &grid{width: len(file.Columns)}
		pointer := weak.Make(g)
		grids.byKey[key] = pointer
		runtime.AddCleanup(g, func(key string) {
			grids.Lock()
			defer grids.Unlock()
			if grids.byKey[key] == pointer {
				delete(grids.byKey, key)
			}
		}, key)
	}
	grids.Unlock()
	g.filled.Do(func() { g.fill(file, source.Text) })
	return g
}

func (g *grid) fill(file *sheet.File, content string) {
	var text strings.Builder
	fail := func(row sheet.Row, message, help string) {
		g.faults = append(g.faults, Fault{Line: row.Line, Message: message, Help: help})
	}
	var last sheet.Row
	for row, err := range file.Rows() {
		if row.Number == 1 || row.Line != last.Line+1 {
			g.jumps = append(g.jumps, jump{int32(row.Number - 1), int32(row.Line)})
		}
		if other := otherSeparator(row); other != 0 {
			row.Problem = fmt.Sprintf("it has %q between its cells, but the header has %q. Use the same in every row", other, file.Style.Separator)
		}
		switch last = row; {
		case err != nil:
			fail(row, err.Error(), "")
		case row.Number > MaxRows || row.Number*g.width > maxCells:
			fail(row, fmt.Sprintf("the table has more than %d rows or %d cells, which are the limits", MaxRows, maxCells), "remove the rows or columns that no rule needs")
		case row.Problem != "":
			if fail(row, "this row cannot be read: "+row.Problem, ""); len(g.faults) < mostFaults {
				continue
			}
		default:
			for _, value := range row.Cells {
				text.WriteString(textOf(value))
				g.ends = append(g.ends, uint32(text.Len()))
			}
			continue
		}
		return
	}
	if last.Short && !EndsLine(content) {
		fail(last, "the table ends in the middle of a row", "if it was being saved, save it again; otherwise fill in the row, or add a line break after it")
	}
	g.text, g.ends = strings.Clone(text.String()), slices.Clone(g.ends) // without the room that growing left
}

// otherSeparator returns what parts a row that was pasted from a file of another kind, and so reads as one cell.
func otherSeparator(row sheet.Row) rune {
	if !row.Short || slices.ContainsFunc(row.Cells[1:], func(v jsonval.Value) bool { return v.Text() != "" }) {
		return 0
	}
	for _, separator := range "\t;|," {
		if strings.Count(row.Cells[0].Text(), string(separator)) >= len(row.Cells)-1 {
			return separator
		}
	}
	return 0
}

func textOf(value jsonval.Value) string {
	switch value.Kind() {
	case jsonval.Null:
		return ""
	case jsonval.String:
		return value.Text()
	}
	return value.String()
}

// EndsLine reports whether the content of a file ends in a line break, in UTF-8 or UTF-16.
func EndsLine(content string) bool {
	content = strings.TrimSuffix(content, "\x00")
	return strings.HasSuffix(content, "\n") || strings.HasSuffix(content, "\r")
}
