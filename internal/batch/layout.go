package batch

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/sheet"
)

// The columns that a job with labels adds to its output.
const (
	VerdictColumn  = "verdict"
	MistakesColumn = "mistakes"
	AnswerColumn   = "answer_json"
	KeyColumn      = "input_key"
)

// layout is the form of an output file.
type layout interface {
	header() string
	// resuming returns the layout in which an output was begun, or nil if this one cannot go on with it.
	resuming(begun identity) layout
	// row returns a row as the journal keeps it for the output.
	row(copied sheet.Row, r Row) string
}

// appendable is a layout whose file is its header and rows, one after the other.
type appendable interface {
	layout
	// encode turns the header or a row into the file's bytes.
	encode(text string) []byte
	// scan reads back one row.
	scan(*bufio.Reader) (string, error)
}

func layoutFor(job *Job, in *input) layout {
	format := sheet.FormatOf(job.Output)
	if format == sheet.JSONLines {
		return newJSONLayout(in, job.Labels)
	}
	t := newTable(in, loop.Of(job.Revision).Pipeline, job.Labels)
	if format == sheet.Workbook {
		return workbookLayout{t}
	}
	l, first := csvLayout{t, in.files[0].Style}, in.files[0]
	if format == sheet.TSV {
		l.style.Separator = '\t'
	} else if first.Format == sheet.TSV && first.Style.Separator == '\t' && !first.Style.UTF16 {
		l.style.Separator = ',' // a spreadsheet splits a .csv file at tabs only if it is UTF-16
	}
	return l
}

// jsonLayout writes each result with its row's number, and the columns that were not used or, with labels, all.
type jsonLayout struct {
	labels *Labels
	copied []int
	names  []string // of the copied columns
}

func newJSONLayout(in *input, labels *Labels) jsonLayout {
	l, taken := jsonLayout{labels: labels}, make(map[string]bool)
	for i, c := range in.columns {
		if c.root != "" && labels == nil {
			continue
		}
		name := strings.TrimSpace(c.name)
		for name == "" || taken[name] {
			name = strings.TrimSpace(fmt.Sprintf("%s (column %d)", name, i+1))
		}
		l.copied, l.names, taken[name] = append(l.copied, i), append(l.names, name), true
	}
	return l
}

func (jsonLayout) header() string { return "" }

func (l jsonLayout) resuming(begun identity) layout {
	if !begun.hasHeader("") {
		return nil
	}
	return l
}

func (l jsonLayout) row(copied sheet.Row, r Row) string {
	var columns jsonval.Builder
	for i, column := range l.copied {
		columns = columns.With(l.names[i], copied.Cells[column])
	}
	start := jsonval.Builder{}.With("row", jsonval.NewInt(int64(r.Number))).Nest("columns", columns)
	if l.labels != nil {
		verdict, mistakes := l.labels.Grade(r)
		start = start.Text(VerdictColumn, verdict).Text(MistakesColumn, mistakes).Text(KeyColumn, r.Key)
	}
	if len(r.Result) == 0 {
		return start.Value().String() + "\n"
	}
	return strings.TrimSuffix(start.Value().String(), "}") + "," + string(r.Result[1:]) + "\n"
}

func (jsonLayout) encode(text string) []byte { return []byte(text) }

func (jsonLayout) scan(r *bufio.Reader) (string, error) { return r.ReadString('\n') }

type csvLayout struct {
	table
	style sheet.Style
}

func (l csvLayout) header() string { return l.style.Header(l.shownNames()) }

// resuming keeps or leaves out the column of warnings as the output does, so that all its rows are of one width.
func (l csvLayout) resuming(begun identity) layout {
	for _, l.warns = range []bool{true, false} {
		if begun.hasHeader(l.header()) {
			return l
		}
	}
	return nil
}

func (l csvLayout) row(copied sheet.Row, r Row) string {
	return l.style.Record(l.fill(copied, r).Cells)
}

func (l csvLayout) encode(text string) []byte { return l.style.Encode(text) }

// scan reads lines until their quotes pair up, which is all that a row of our own writing needs.
func (csvLayout) scan(r *bufio.Reader) (string, error) {
	var row strings.Builder
	for quotes := 0; ; {
		line, err := r.ReadString('\n')
		row.WriteString(line)
		if quotes += strings.Count(line, `"`); err != nil || quotes%2 == 0 {
			return row.String(), err
		}
	}
}

// workbookLayout keeps a row as JSON: its cells, and which of them are dates.
type workbookLayout struct{ table }

func (l workbookLayout) header() string {
	var names []jsonval.Value
	for _, name := range l.shownNames() {
		names = append(names, jsonval.NewString(name))
	}
	return keepCells(sheet.Row{Cells: names})
}

func (l workbookLayout) resuming(begun identity) layout {
	for _, l.warns = range []bool{true, false} {
		if begun.hasHeader(l.header()) {
			return l
		}
	}
	return nil
}

func (l workbookLayout) row(copied sheet.Row, r Row) string { return keepCells(l.fill(copied, r)) }

func keepCells(row sheet.Row) string {
	var dates []jsonval.Value
	for _, column := range row.Dates {
		dates = append(dates, jsonval.NewInt(int64(column)))
	}
	return jsonval.NewArray(jsonval.NewArray(row.Cells...), jsonval.NewArray(dates...)).String()
}

func keptCells(text string) (row sheet.Row, err error) {
	kept, err := jsonval.Parse(text)
	cells, _ := kept.At("/0")
	dates, _ := kept.At("/1")
	for _, date := range dates.Items() {
		column, _ := date.Int64()
		row.Dates = append(row.Dates, int(column))
	}
	row.Cells = cells.Items()
	return row, err
}
