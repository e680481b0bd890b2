package cutshort

import (
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/table"
	"github.com/intentd/intentd/loader/internal/compile"
	"github.com/intentd/intentd/loader/internal/tree"
)

// Rows reports whether one of the tables may be an unfinished save: it is new, has lost rows, or stops within a line.
func Rows(live, next []*tree.File) bool {
	return slices.ContainsFunc(next, func(file *tree.File) bool {
		old := tree.WithPath(live, file.Path)
		return old == nil && file.Fault == "" || old != nil && !old.Same(file) && (!table.EndsLine(file.Text) || breaks(file) < breaks(old))
	})
}

// CutRows reports the tables that are all but certainly unfinished, however long they have been so:
// they have lost rows, and stop within a line that they did not have.
func CutRows(live, next []*tree.File) (problems diag.List) {
	for _, file := range next {
		old := tree.WithPath(live, file.Path)
		if old == nil || old.Same(file) || table.EndsLine(file.Text) || breaks(file) >= breaks(old) {
			continue
		}
		if !hasLine(old.Text, file.Text[strings.LastIndexAny(file.Text, "\r\n")+1:]) {
			problems.Add(compile.AtRow(file, table.Fault{
				Line: breaks(file) + 1, Message: "the table has lost rows and stops within a line, so it looks half saved",
				Help: "save it again; if this is all of it, add a line break after the last row",
			}))
		}
	}
	return problems
}

func hasLine(text, wanted string) bool {
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line == wanted {
			return true
		}
	}
	return false
}

func breaks(file *tree.File) int {
	return max(strings.Count(file.Text, "\n"), strings.Count(file.Text, "\r"))
}
