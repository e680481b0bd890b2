package compile

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/sheet"
	"github.com/intentd/intentd/internal/table"
	"github.com/intentd/intentd/loader/internal/tree"
)

type tableSource struct {
	file   *tree.File
	fields *schema.Schema // or nil
}

// loadTables reads every table. Expressions cannot be checked against one that is lost.
func (c *compiler) loadTables() {
	for _, written := range c.Spec.Tables {
		fields := c.schema(written.Fields)
		c.refuseChoices(written.Fields, fields)
		rows, file := c.loadTable(written, fields)
		c.incomplete = c.incomplete || rows == nil
		c.Schemas.Tables = append(c.Schemas.Tables, celrules.Table{Name: written.Name.Value, Rows: rows, Visible: values(written.Visible)})
		c.tableSources = append(c.tableSources, tableSource{file, fields})
	}
}

func (c *compiler) loadTable(written intentfile.Table, fields *schema.Schema) (*table.Table, *tree.File) {
	if written.File.Value == "" {
		return nil, nil
	}
	format := sheet.FormatOf(written.File.Value)
	if format == sheet.Unknown || format == sheet.Workbook {
		c.report(diag.Errorf(written.File.Span, "a table's file must end in .csv, .tsv or .jsonl").WithHelp(`from a spreadsheet, save it as "CSV UTF-8"`))
		return nil, nil
	}
	file := c.openWith(written.File, func(path string) (*tree.File, error) {
		read := c.cache.ReadTable(path)
		c.addTables(read)
		return c.usable(read)
	})
	if file == nil {
		return nil, nil
	}
	rows, faults := table.Load(table.Source{Format: format, Text: file.Text, Hash: file.Blob, Locale: language.Make(c.Spec.Locale)}, fields, values(written.Visible))
	for _, fault := range faults {
		c.report(AtRow(file, fault))
	}
	if rows == nil {
		return nil, nil
	}
	named := slices.Clone(written.Visible)
	if fields != nil {
		for _, name := range fields.Shape().FieldNames() {
			key, _ := written.Fields.Locate(jsonval.Join("/properties", name))
			named = append(named, intentfile.Text{Value: name, Span: key})
		}
	}
	columns, before := rows.Shape.Items.FieldNames(), len(c.Problems)
	for _, name := range named {
		if !slices.Contains(columns, name.Value) {
			c.report(diag.Errorf(name.Span, "`%s` has no column `%s`", file.Path, name.Value).WithHelp("%s", diag.Suggest(name.Value, "columns", columns)))
		}
	}
	if len(c.Problems) > before {
		return nil, nil
	}
	return rows, file
}

// warnOfRepeats only warns, since a large table with one name twice still serves for all the others.
func (c *compiler) warnOfRepeats() {
	for i, source := range c.tableSources {
		for _, fault := range c.program.Repeats(i) {
			problem := AtRow(source.file, fault)
			problem.Severity = diag.Warning
			c.report(problem)
		}
	}
}

func (c *compiler) addTables(files ...*tree.File) {
	for _, file := range files {
		if !slices.Contains(c.Tables, file) {
			c.Tables = append(c.Tables, file)
		}
	}
}

// AtRow places a fault in a table's file.
func AtRow(file *tree.File, fault table.Fault) diag.Diagnostic {
	var span diag.Span
	if fault.Line > 0 {
		line := strings.ToValidUTF8(lineOf(file.Text, fault.Line), "\uFFFD")
		span = diag.Span{File: &diag.File{Text: line}, End: len(line)}
		if at := strings.Index(line, fault.Cell); strings.Count(line, fault.Cell) == 1 {
			span.Start, span.End = at, at+len(fault.Cell)
		}
	}
	problem := diag.Errorf(span, "%s", strings.TrimSuffix(fault.Message, ".")).WithHelp("%s", lowerFirst(strings.TrimSuffix(fault.Help, ".")))
	problem.File, problem.Line = file.Path, fault.Line
	return problem
}

// lineOf returns one line, from 1, without holding a decoded copy of the whole text.
func lineOf(text string, number int) string {
	end := byte('\n')
	if !strings.Contains(text, "\n") {
		end = '\r'
	}
	lines := bufio.NewReader(sheet.Decode(strings.NewReader(text)))
	var line string
	for err := error(nil); number > 0 && err == nil; number-- {
		line, err = lines.ReadString(end)
	}
	return strings.TrimRight(line, "\r\n")
}

// VersionOf returns the version of the rows in some tables, or "" if there are none.
func VersionOf(tables []*tree.File) string {
	if len(tables) == 0 {
		return ""
	}
	var blobs []string
	for _, file := range tables {
		blobs = append(blobs, file.Blob)
	}
	return shortHash(blobs)
}

// testTables returns the tables with the rows that a test gives in place of theirs.
func (c *compiler) testTables(given *intentfile.Data) []celrules.Table {
	tables := slices.Clone(c.Schemas.Tables)
	if given == nil || c.incomplete {
		return tables
	}
	var names []string
	for _, t := range tables {
		names = append(names, t.Name)
	}
	fail := func(pointer, help, format string, args ...any) {
		key, _ := given.Locate(pointer)
		c.report(diag.Errorf(key, format, args...).WithHelp("%s", help))
	}
	const sample = "write them as in `tables: {vendors: [{name: Acme, id: V-1}]}`"
	if given.Value.Kind() != jsonval.Object {
		fail("", sample, "a test's `tables` must give rows for each table by its name")
	}
	for _, member := range given.Value.Members() {
		i, pointer := slices.Index(names, member.Name), jsonval.Join("", member.Name)
		switch isNoRow := func(v jsonval.Value) bool { return v.Kind() != jsonval.Object }; {
		case i < 0:
			fail(pointer, diag.Suggest(member.Name, "tables", names), "the intent has no table `%s`", member.Name)
			continue
		case member.Value.Kind() != jsonval.Array || slices.ContainsFunc(member.Value.Items(), isNoRow):
			fail(pointer, sample, "`%s` must be a list of rows", member.Name)
			continue
		}
		rows, faults := tables[i].Rows.WithRows(member.Value.Items(), c.tableSources[i].fields)
		for _, fault := range faults {
			fail(jsonval.Join(fmt.Sprint(pointer, "/", fault.Row-1), fault.Column), lowerFirst(strings.TrimSuffix(fault.Help, ".")), "%s", fault.Message)
		}
		tables[i].Rows = cmp.Or(rows, tables[i].Rows)
	}
	return tables
}
