package celrules

import (
	"slices"

	"github.com/intentd/intentd/internal/celrules/internal/check"
	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/table"
)

// Table is one of an intent's tables.
type Table struct {
	Name    string
	Rows    *table.Table
	Visible []string // the columns that a model may see
}

// addTables declares `tables` if there are any, so that until then a `let` may have that name.
func addTables(scope *check.Scope, tables []Table) {
	if len(tables) == 0 {
		scope.Unavailable["tables"] = "name the intent's tables under `tables`, as in `tables: {vendors: _vendors.csv}`"
		return
	}
	shape := &schema.Shape{Types: schema.Object}
	for _, t := range tables {
		shape.Fields = append(shape.Fields, schema.Field{Name: t.Name, Required: true, Shape: t.Rows.Shape})
	}
	scope.LookUps = new([]eval.LookUp)
	scope.Variables["tables"] = check.Variable{Info: check.Info{Shape: shape, Sources: check.Table, Path: check.TablesPath}, Op: eval.ReadTables}
}

// privateColumns returns what a model may not see of the tables.
func privateColumns(tables []Table) (paths []check.Path) {
	for _, t := range tables {
		path := check.TablesPath.Join(t.Name)
		for _, column := range t.Rows.Shape.Items.FieldNames() {
			if !slices.Contains(t.Visible, column) {
				paths = append(paths, path.Join(check.AnyStep).Join(column))
			}
		}
		if len(t.Visible) == 0 { // not even how many rows it has
			paths = append(paths, path)
		}
	}
	return paths
}

// loadRows prepares the tables for the look-ups that were checked in a scope.
func (v *variables) loadRows(tables []Table, lookUps *[]eval.LookUp) {
	if len(tables) == 0 {
		return
	}
	all := make([]eval.Table, len(tables))
	for i, t := range tables {
		all[i] = eval.Table{Table: t.Rows, Name: t.Name}
	}
	v.lookUps, v.rows = lookUps, eval.NewTables(all, *lookUps)
}

// Repeats returns the rows of a table, by its position, that a `find` cannot tell from earlier ones.
func (p *Program) Repeats(position int) (faults []table.Fault) {
	for i, l := range *p.lookUps {
		if l.Table != position || l.Closest {
			continue
		}
		if fault, repeated := p.rows.Index(i).Repeat(); repeated && !slices.Contains(faults, fault) {
			faults = append(faults, fault)
		}
	}
	return faults
}

// WithTables returns the program with other rows in its tables, which have the same columns.
func (p *Program) WithTables(tables []Table) *Program {
	other := *p
	other.loadRows(tables, p.lookUps)
	return &other
}
