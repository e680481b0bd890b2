package sheet

import (
	"bufio"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/intentd/intentd/internal/jsonval"
)

// WholeInput is the column that holds an input that has no fields, such as text.
const WholeInput = "input"

// MaxColumns is the most that a file of JSON lines or a workbook can have.
const MaxColumns = 1000

// findKeys makes a column of every key that any line has.
func (f *File) findKeys() error {
	seen := make(map[string]bool)
	var first Row
	err := f.eachLine(func(row Row, members []jsonval.Member) bool {
		if row.Number == 1 {
			first = row
		}
		for _, member := range members {
			if !seen[member.Name] {
				seen[member.Name], f.Columns = true, append(f.Columns, member.Name)
			}
		}
		return len(f.Columns) <= MaxColumns
	})
	switch {
	case len(f.Columns) > MaxColumns:
		return fmt.Errorf("the lines of %s have more than %d different keys, which is the limit", f.Path, MaxColumns)
	case err == nil && first.Problem != "" && len(f.Columns) == 0:
		return fmt.Errorf("%s, %s: %s", f.Path, f.Place(first), first.Problem)
	}
	return err
}

func (f *File) jsonRows(yield func(Row, error) bool) {
	columns := make(map[string]int, len(f.Columns))
	for i, name := range f.Columns {
		columns[name] = i
	}
	err := f.eachLine(func(row Row, members []jsonval.Member) bool {
		row.Cells = make([]jsonval.Value, len(f.Columns))
		for _, member := range members {
			row.Cells[columns[member.Name]] = member.Value
		}
		return yield(row, nil)
	})
	if err != nil {
		yield(Row{}, err)
	}
}

func (f *File) eachLine(visit func(Row, []jsonval.Member) bool) error {
	lines := bufio.NewScanner(f.text())
	lines.Buffer(nil, maxRowBytes)
	var row Row
	for lines.Scan() && lines.Err() == nil { // after an error comes a part of a line
		text := lines.Text()
		if row.Line++; isBlank(text) {
			continue
		}
		if row.Number++; !utf8.ValidString(text) || row.Number == 1 && !isText(text) {
			return f.notText(f.Place(row))
		}
		value, err := jsonval.Parse(text)
		members := value.Members()
		if row.Problem = ""; err != nil {
			members, row.Problem = nil, fmt.Sprintf("it is not JSON (%v). Write one whole JSON object on each line", err)
		} else if value.Kind() != jsonval.Object {
			members = []jsonval.Member{{Name: WholeInput, Value: value}}
		}
		if !visit(row, members) {
			return nil
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s, line %d: %w", f.Path, row.Line+1, errRowTooLarge)
	}
	return lines.Err()
}
