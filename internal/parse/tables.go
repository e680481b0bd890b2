package parse

import (
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

var tableKeys = section{
	where: "under one of `tables`", sample: "file: _vendors.csv",
	keys: []string{"file", "fields", "model_may_see"}, required: []string{"file: _vendors.csv"},
	synonyms: map[string]string{"path": "file", "columns": "fields", "types": "fields", "public": "model_may_see", "visible": "model_may_see"},
}

func (r *reader) tables(all entry) (tables []intentfile.Table) {
	for _, named := range r.named(all, "vendors: _vendors.csv") {
		table := intentfile.Table{Name: named.keyText()}
		if !isIdentifier(named.name) {
			r.Fail(named.key, code(named.name)+" cannot be used as a name in expressions", "use letters, digits and `_`, starting with a letter, as in `exchange_rates`")
		}
		switch named.Kind {
		case jsonval.Array:
			r.Fail(named.key, "the rows of a table stand in a file of their own", "save them as CSV, and write "+code(named.name+": _"+named.name+".csv"))
		case jsonval.Object:
			r.table(named, &table)
		default:
			table.File = r.word(named)
		}
		tables = append(tables, table)
	}
	return tables
}

func (r *reader) table(named entry, table *intentfile.Table) {
	for _, e := range r.keys(named, &tableKeys) {
		switch e.name {
		case "file":
			table.File = r.word(e)
		case "model_may_see":
			table.Visible = r.several(e, r.word)
		case "fields":
			x := expander{reader: r}
			row := object(e, append([]part{derived("type", jsonval.NewString("object"), e)}, x.fields(e, named)...))
			table.Fields = r.located(schema.ImplyTypes(row.value), row.place)
		}
	}
}

// rowsShape has a test's cells read as a table's are: as text, unless their column has another type.
func rowsShape(tables []intentfile.Table) *schema.Shape {
	all := &schema.Shape{Types: schema.Object}
	for _, table := range tables {
		row := &schema.Shape{Types: schema.Object, Fields: outline(table.Fields).Fields, Others: textShape}
		all.Fields = append(all.Fields, schema.Field{Name: table.Name.Value, Shape: &schema.Shape{Types: schema.Array, Items: row}})
	}
	return all
}
