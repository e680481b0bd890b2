package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"

	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// Table returns the name of the table that p is or is in, or "".
func (p Path) Table() string {
	if rest, inTables := strings.CutPrefix(string(p), string(TablesPath)+"/"); inTables {
		name, _, _ := strings.Cut(rest, "/")
		return name
	}
	return ""
}

// A list of rows keeps the Path of their table, and a row that of its items, however they were picked.
// So picking rows reads no column, and what is private is told by the columns that are read in the end.
func (p Path) isRows() bool { return p.Table() != "" && strings.Count(string(p), "/") == 2 }
func (p Path) isRow() bool  { return p.Table() != "" && strings.Count(string(p), "/") == 3 }

func (n node) isTextCell() bool {
	return n.Path.Table() != "" && strings.Count(string(n.Path), "/") == 4 && eval.KindsOf(n.Shape)&^eval.Null == eval.Text
}

var columnTypes = map[eval.Kind]string{eval.Number: "number", eval.Date: "date", eval.Bool: "boolean"}

// typeTheColumn is better advice than a conversion, which cannot read cells as spreadsheets spell them.
func typeTheColumn(cell node, wanted eval.Kind) string {
	return fmt.Sprintf("a column is text until it is given a type: add `%s: %s` under `fields` of the table `%s`",
		jsonval.Dotted(string(cell.Path[strings.LastIndex(string(cell.Path), "/"):])), columnTypes[wanted], cell.Path.Table())
}

// columnHelp shows the brackets that a header such as `Credit Limit` needs.
func (c *checker) columnHelp(row node, name string) string {
	columns := row.Shape.FieldNames()
	if closest := diag.Closest(name, columns); closest != "" && !PlainName().MatchString(closest) {
		return fmt.Sprintf("did you mean `%s[%q]`?", c.brief(row), closest)
	}
	return diag.Suggest(name, "columns", columns)
}

// handedOn returns n as the operand of what passes its rows on unread.
func (n node) handedOn() node {
	if n.Path.isRows() || n.Path.isRow() {
		n.Path = ""
	}
	return n
}

// pickRows takes back the reading of a whole table by a function that only picks or counts rows.
func (c *checker) pickRows(n *node, e ast.Expr, name string, operands []node) {
	path := operands[0].Path
	switch {
	case path.isRows() && (name == "slice" || name == "reverse" || name == "@sortByAssociatedKeys"):
	case path.isRows() && (name == "first" || name == "last"):
		path = path.Join(AnyStep)
	default:
		return
	}
	n.Path, n.Reads = path, c.combine(e, n.Shape, slices.Concat([]node{operands[0].handedOn()}, operands[1:])...).Reads
}

var lookUpExamples = map[string]string{"find": `%s.find(%q, output.name)`, "closest": `%s.closest(%q, output.name, 3)`}

// isLookUp reports whether a call is to `find` or `closest`, on what may be a table.
func (c *checker) isLookUp(name string, args []ast.Expr) bool {
	_, hasTables := c.Variables["tables"]
	return lookUpExamples[name] != "" && len(args) > 0 && (hasTables || args[0].AsSelect().Operand() != nil && args[0].AsSelect().Operand().AsIdent() == "tables")
}

func (c *checker) lookUp(e ast.Expr, name string, args []ast.Expr) node {
	before, in, at := len(c.problems), c.check(args[0]), c.tree.Name(e.ID())
	n := c.combine(e, schema.Anything, in)
	if len(c.problems) > before {
		return n
	}
	position := slices.Index(c.Variables["tables"].Shape.FieldNames(), in.Path.Table())
	if !in.isTable || position < 0 {
		return c.fail(n, at, "for any other list, write `list.filter(x, x.name == output.name)`", "`%s` needs one of `tables` as a whole, which `%s` is not", name, c.brief(in))
	}
	row, l := in.Shape.Items, eval.LookUp{Table: position, Closest: name == "closest"}
	var columns, values []ast.Expr
	switch {
	case !l.Closest && len(args) == 2 && args[1].Kind() == ast.MapKind:
		for _, entry := range args[1].AsMap().Entries() {
			columns, values = append(columns, entry.AsMapEntry().Key()), append(values, entry.AsMapEntry().Value())
		}
	case !l.Closest && len(args) == 3, l.Closest && len(args) == 4:
		columns, values = args[1:2], args[2:]
	}
	help := "write it as in `" + fmt.Sprintf(lookUpExamples[name], c.brief(in), row.Fields[0].Name) + "`"
	if len(columns) == 0 {
		return c.fail(n, at, help, "`%s` is not written this way", name)
	}
	var reads []Read
	for _, column := range columns {
		if column.Kind() != ast.LiteralKind {
			return c.fail(n, c.tree.Extent(column), help, "the name of a column must be written out, in quotes")
		}
		key := c.check(column)
		written, _ := key.written()
		i := slices.Index(row.FieldNames(), written.Text())
		if i < 0 {
			return c.fail(n, key.at, diag.Suggest(written.Text(), "columns", row.FieldNames()), "`%s` has no column `%s`", c.brief(in), written.Text())
		}
		l.Columns, reads = append(l.Columns, i), append(reads, Read{Path: in.Path.Join(AnyStep).Join(written.Text())})
	}
	operands := []node{in.handedOn()}
	for _, value := range values {
		operands = append(operands, c.check(value))
	}
	for i, column := range l.Columns {
		c.vetSought(l, row.Fields[column], operands[i+1])
	}

	n = c.combine(e, eval.Either(row, eval.NullShape), operands...)
	n.Path, n.Reads, n.costly = in.Path.Join(AnyStep), union(n.Reads, reads), true
	op := eval.Find
	if l.Closest {
		n.Path, n.Shape, op = in.Path, in.Shape, eval.Closest
		n.Risks, operands[2] = c.withRisk(n.Risks, operands[1]), c.expect(operands[2], eval.Number, "`closest`")
	}
	operands[0] = in
	n.code = c.Builder.Apply(op(c.site(n, operands), len(*c.LookUps), l), c.codes(n, operands[1:]...)...)
	*c.LookUps = append(*c.LookUps, l)
	return n
}

func (c *checker) vetSought(l eval.LookUp, column schema.Field, sought node) {
	has, is := eval.KindsOf(column.Shape), eval.KindsOf(sought.Shape)
	switch {
	case l.Closest && (has&eval.Text == 0 || is&eval.Text == 0):
		c.report(sought.at, "for anything else, use `find` or `filter`", "`closest` compares text, but the column `%s` is %s and `%s` is %s", column.Name, has, c.brief(sought), is)
	case eval.SoughtKinds(column.Shape)&is&^eval.Null == 0:
		c.report(sought.at, fmt.Sprintf("give the column its type under the table's `fields`, as in `%s: number` or `%[1]s: date`, or convert the value with `string(...)`", column.Name),
			"the column `%s` is %s, but `%s` is %s", column.Name, has, c.brief(sought), is)
	}
}
