package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/language"

	"github.com/intentd/intentd/internal/cell"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/sheet"
	"github.com/intentd/intentd/internal/textmatch"
)

// Source is the content of a table's file.
type Source struct {
	Format sheet.Format
	Text   string
	Hash   string       // the same for the same Text
	Locale language.Tag // of the intent, or language.Und
}

// Fault is what keeps rows from being a table.
type Fault struct {
	Row           int    // from 1, or 0
	Line          int    // in the file, from 1, or 0
	Column, Cell  string // the name and the text of a cell at fault
	Message, Help string
}

const mostFaults = 10

// Load reads a table. Fields, which may be nil, is the schema of the columns that are not just text.
// Those and the other names are looked for in the header, in any letter case and spacing. The table lacks those that are not there.
// It is nil if there are faults.
func Load(source Source, fields *schema.Schema, names []string) (*Table, []Fault) {
	declared := &schema.Shape{}
	if fields != nil {
		declared = fields.Shape()
	}
	wanted := map[string]string{}
	for _, name := range slices.Concat(names, declared.FieldNames()) {
		wanted[foldName(name)] = name
	}
	file, err := sheet.OpenText("the table", source.Format, source.Text, func(header []string) int {
		return len(slices.DeleteFunc(slices.Clone(header), func(name string) bool { return wanted[foldName(name)] == "" }))
	})
	switch {
	case err != nil:
		return nil, []Fault{{Message: err.Error()}}
	case len(file.Columns) == 0:
		return nil, []Fault{{Message: "the table is empty, so its columns are not known", Help: "if it was being saved, save it again"}}
	case len(file.Columns) > sheet.MaxColumns:
		return nil, []Fault{{Message: fmt.Sprintf("the table has more than %d columns, which is the limit", sheet.MaxColumns)}}
	}

	t, row := &Table{}, &schema.Shape{Types: schema.Object}
	for at, header := range file.Columns {
		c := column{Field: schema.Field{Name: strings.TrimSpace(header), Required: true, Shape: &schema.Shape{Types: schema.String}}, at: at}
		if name := wanted[foldName(header)]; name != "" && !slices.Contains(file.Columns, name) {
			c.Name = name
		}
		if field := declared.Field(c.Name); field != nil {
			c.Field, c.declared = *field, true
		}
		if row.Field(c.Name) != nil {
			return nil, []Fault{{Line: file.HeaderLine(), Cell: header, Message: fmt.Sprintf("two columns are named `%s`", c.Name), Help: "rename or remove one of them"}}
		} else if c.Name != "" {
			t.columns, row.Fields = append(t.columns, c), append(row.Fields, c.Field)
		}
	}
	for _, field := range declared.Fields { // JSON lines have no header to name a column that is always empty
		if row.Field(field.Name) == nil && !field.Required && file.Format == sheet.JSONLines {
			t.columns, row.Fields = append(t.columns, column{field, -1, true}), append(row.Fields, field)
		}
	}
	if t.Shape, t.grid = (&schema.Shape{Types: schema.Array, Items: row}), gridOf(file, source); t.grid.faults != nil {
		return nil, t.grid.faults
	}
	if fields == nil {
		return t, nil
	}
	type typing struct {
		options cell.Options
		faults  []Fault
	}
	typed := once(t.grid, fmt.Sprintf("typed %s %q %s", source.Locale, row.FieldNames(), fields.Document()), func() typing {
		t.settle(file, source.Locale)
		return typing{t.options, t.check(fields)}
	})
	if t.options = typed.options; typed.faults != nil {
		return nil, typed.faults
	}
	return t, nil
}

// foldName makes " Vendor ID", "vendorId", "Vendor-Id." and "vendor_id" the same.
func foldName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' || r == '.' {
			return -1
		}
		return r
	}, textmatch.Fold(name))
}

// WithRows returns a table of the same columns and other rows, which are objects. It is nil if there are faults.
func (t *Table) WithRows(rows []jsonval.Value, fields *schema.Schema) (*Table, []Fault) {
	other := &Table{Shape: t.Shape, grid: &grid{width: len(t.columns)}, columns: slices.Clone(t.columns)}
	for i := range other.columns {
		other.columns[i].at = i
	}
	var text strings.Builder
	for i, row := range rows {
		for _, member := range row.Members() {
			if names := t.Shape.Items.FieldNames(); !slices.Contains(names, member.Name) {
				return nil, []Fault{{Row: i + 1, Column: member.Name, Message: fmt.Sprintf("the table has no column `%s`", member.Name), Help: diag.Suggest(member.Name, "columns", names)}}
			}
		}
		for _, c := range other.columns {
			text.WriteString(textOf(row.Get(c.Name)))
			other.grid.ends = append(other.grid.ends, uint32(text.Len()))
		}
	}
	if other.grid.text = text.String(); fields != nil {
		if faults := other.check(fields); faults != nil {
			return nil, faults
		}
	}
	return other, nil
}

// check returns the first cells that do not fit the schema.
func (t *Table) check(fields *schema.Schema) (faults []Fault) {
	var members []jsonval.Member
	for row := 0; row < t.Len() && len(faults) < mostFaults; row++ {
		before := len(faults)
		fail := func(c *column, problem, help string) {
			faults = append(faults, Fault{Row: row + 1, Line: t.grid.line(row), Column: c.Name, Cell: t.text(row, c), Message: fmt.Sprintf("`%s` in %s %s", c.Name, t.Place(row), problem), Help: help})
		}
		members = members[:0]
		for i := range t.columns {
			c := &t.columns[i]
			if !c.declared {
				continue
			}
			value, err := t.value(row, c)
			switch ambiguity, ambiguous := errors.AsType[*cell.Ambiguity](err); {
			case ambiguous:
				fail(c, "has two readings: "+err.Error(), howToSettle[ambiguity.Question])
			case err != nil:
				fail(c, "does not fit its type: "+err.Error(), "correct the cell, or the column's type under `fields`")
			case value.IsNull() && c.Required && c.Shape.Types&schema.Null == 0:
				fail(c, "is empty", "fill it in, or allow that by writing `"+c.Name+"?` under `fields`")
			case !value.IsNull() || c.Required:
				members = append(members, jsonval.Member{Name: c.Name, Value: value})
			}
		}
		if len(faults) > before {
			continue
		}
		for _, finding := range fields.Check(jsonval.NewObject(members...), "row") {
			// A finding for a column that the file lacks is the caller's to report, once.
			if i := slices.IndexFunc(t.columns, func(c column) bool { return strings.HasPrefix(finding.Path+"/", jsonval.Join("", c.Name)+"/") }); i >= 0 {
				fail(&t.columns[i], "does not fit its type", finding.Message)
			}
		}
	}
	return faults
}
