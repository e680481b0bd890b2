// Package table holds the rows of an intent's tables: read from a file, typed, and indexed.
package table

import (
	"fmt"
	"strings"

	"github.com/intentd/intentd/internal/cell"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// The limits of one table.
const (
	MaxBytes = 64 << 20
	MaxRows  = 1_000_000
	maxCells = 32_000_000
)

// Table is rows that never change. It is safe for concurrent use.
type Table struct {
	// Shape is that of the list of rows.
	Shape *schema.Shape

	grid    *grid
	columns []column // in the order of the fields of a row
	options cell.Options
}

type column struct {
	schema.Field
	at       int  // in the grid; -1 if the file lacks it
	declared bool // under `fields`, so that an empty cell is no value
}

// Len returns how many rows there are.
func (t *Table) Len() int { return t.grid.rows() }

// Row returns a row by its position, from 0.
func (t *Table) Row(row int) jsonval.Value {
	members := make([]jsonval.Member, 0, len(t.columns))
	for i := range t.columns {
		if value, _ := t.value(row, &t.columns[i]); !value.IsNull() { // loading has reported any error
			members = append(members, jsonval.Member{Name: t.columns[i].Name, Value: value})
		}
	}
	return jsonval.NewObject(members...)
}

// Place names a row by its line, which is also its number in a spreadsheet. A test's rows have none.
func (t *Table) Place(row int) string {
	if line := t.grid.line(row); line > 0 {
		return fmt.Sprint("line ", line)
	}
	return fmt.Sprint("row ", row+1)
}

// text leaves out the spaces around a cell, which nobody sees in a spreadsheet.
func (t *Table) text(row int, c *column) string {
	if c.at < 0 {
		return ""
	}
	return strings.TrimSpace(t.grid.cell(row, c.at))
}

func (t *Table) value(row int, c *column) (jsonval.Value, error) {
	switch text := t.text(row, c); {
	case !c.declared:
		return jsonval.NewString(text), nil
	case text == "":
		return jsonval.Value{}, nil
	default:
		return cell.Convert(text, c.Shape, t.options)
	}
}
