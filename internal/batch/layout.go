package batch

import (
	"bufio"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/sheet"
	"github.com/intentd/intentd/spec"
)

type result = engine.Result[json.RawMessage]

// layout is the form of an output file.
type layout interface {
	header() string
	// resuming returns the layout in which an output was begun, or nil if this one cannot go on with it.
	resuming(begun identity) layout
	row(sheet.Row, result) (string, error)
	// encode turns the header or a row into the file's bytes.
	encode(text string) []byte
	// scan reads back one row.
	scan(*bufio.Reader) (string, error)
}

func layoutFor(format sheet.Format, in *input, p *loop.Pipeline) layout {
	if format == sheet.JSONLines {
		return newJSONLayout(in)
	}
	l := newCSVLayout(format, in, p.OutputShape())
	l.warns = p.Program.HasWarnRule() || slices.ContainsFunc(p.Validators, func(v intentfile.Validator) bool { return v.OnFail == spec.Warn })
	return l
}

// jsonLayout writes each result with its row's number, and the columns that were not used.
type jsonLayout struct {
	riding []int
	names  []string // of the riding columns
}

func newJSONLayout(in *input) (l jsonLayout) {
	taken := make(map[string]bool)
	for i, name := range in.Columns {
		if in.targets[i] != nil {
			continue
		}
		for name = strings.TrimSpace(name); name == "" || taken[name]; {
			name = strings.TrimSpace(fmt.Sprintf("%s (column %d)", name, i+1))
		}
		l.riding, l.names, taken[name] = append(l.riding, i), append(l.names, name), true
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

func (l jsonLayout) row(row sheet.Row, r result) (string, error) {
	encoded, err := r.MarshalJSON()
	if err != nil {
		return "", err
	}
	columns := make([]jsonval.Member, len(l.riding))
	for i, column := range l.riding {
		columns[i] = jsonval.Member{Name: l.names[i], Value: row.Cells[column]}
	}
	return `{"row":` + strconv.Itoa(row.Number) + `,"columns":` + jsonval.NewObject(columns...).String() + "," + string(encoded[1:]) + "\n", nil
}

func (jsonLayout) encode(text string) []byte { return []byte(text) }

func (jsonLayout) scan(r *bufio.Reader) (string, error) { return r.ReadString('\n') }

// csvLayout writes the input's cells, the value's fields, the outcome, the failure summary and the warnings.
type csvLayout struct {
	style    sheet.Style
	names    []string
	pointers []string      // into the value, one for each of its columns
	open     *schema.Shape // of the value, if it may have fields besides those listed
	warns    bool          // the last of the names, that of the warnings, is written
}

func newCSVLayout(format sheet.Format, in *input, output *schema.Shape) *csvLayout {
	l := &csvLayout{style: in.Style, names: slices.Clone(in.Columns)}
	if format == sheet.TSV {
		l.style.Separator = '\t'
	} else if in.Format == sheet.TSV && in.Style.Separator == '\t' && !in.Style.UTF16 {
		l.style.Separator = ',' // a spreadsheet splits a .csv file at tabs only if it is UTF-16
	}
	if !output.Is(schema.Object) || len(output.Fields) == 0 {
		l.pointers = []string{""}
		l.addName("result.", "value")
	} else if l.addFields("", []*schema.Shape{output}); output.Others != nil {
		l.open = output
		l.addName("result.", "other_fields")
	}
	l.addName("result.", "outcome")
	l.addName("result.", "failure_summary")
	l.addName("result.", "warn_issues")
	return l
}

// addFields gives a column to each field of the last of the nested shapes, and to the fields of closed objects in it.
func (l *csvLayout) addFields(pointer string, nested []*schema.Shape) {
	const deepest = 3
	for _, field := range nested[len(nested)-1].Fields {
		inner, at := field.Shape, jsonval.Join(pointer, field.Name)
		if inner.Is(schema.Object) && len(inner.Fields) > 0 && inner.Others == nil && len(nested) < deepest && !slices.Contains(nested, inner) {
			l.addFields(at, append(nested, inner))
			continue
		}
		name := strings.Join(jsonval.Tokens(at), ".")
		if fold(name) == "outcome" || fold(name) == "failuresummary" {
			name = "value." + name
		}
		l.pointers = append(l.pointers, at)
		l.addName("value.", name)
	}
}

// addName adds a column, with the prefix if its name is taken.
func (l *csvLayout) addName(prefix, name string) {
	for slices.ContainsFunc(l.names, func(taken string) bool { return strings.EqualFold(strings.TrimSpace(taken), name) }) {
		name = prefix + name
	}
	l.names = append(l.names, name)
}

func (l *csvLayout) header() string {
	if l.warns {
		return l.style.Header(l.names)
	}
	return l.style.Header(l.names[:len(l.names)-1])
}

// resuming keeps or leaves out the column of warnings as the output does, so that all its rows are of one width.
func (l *csvLayout) resuming(begun identity) layout {
	other := *l
	for _, other.warns = range []bool{true, false} {
		if begun.hasHeader(other.header()) {
			return &other
		}
	}
	return nil
}

func (l *csvLayout) row(row sheet.Row, r result) (_ string, err error) {
	var value jsonval.Value
	if r.Success {
		if value, err = jsonval.Parse(string(r.Value)); err != nil {
			return "", err
		}
	}
	cells := append(make([]jsonval.Value, 0, len(l.names)), row.Cells...)
	for _, pointer := range l.pointers {
		field, _ := value.At(pointer)
		cells = append(cells, field)
	}
	if l.open != nil {
		cells = append(cells, unlisted(value, l.open))
	}
	// A held answer stays out of the value's columns, which hold only what passed.
	summary := r.FailureSummary
	if r.Held != nil {
		summary += " Held answer: " + string(*r.Held)
	}
	cells = append(cells, jsonval.NewString(string(r.Outcome)), jsonval.NewString(summary))
	if l.warns {
		cells = append(cells, jsonval.NewString(listed(r.WarnIssues)))
	}
	return l.style.Record(cells), nil
}

func listed(issues []engine.Issue) string {
	texts := make([]string, len(issues))
	for i, issue := range issues {
		issue.Attempt = 0 // all are of the last
		texts[i] = issue.String()
	}
	return strings.Join(texts, "; ")
}

func unlisted(value jsonval.Value, shape *schema.Shape) jsonval.Value {
	others := slices.DeleteFunc(slices.Clone(value.Members()), func(m jsonval.Member) bool { return shape.Field(m.Name) != nil })
	if len(others) == 0 {
		return jsonval.Value{}
	}
	return jsonval.NewObject(others...)
}

func (l *csvLayout) encode(text string) []byte { return l.style.Encode(text) }

// scan reads lines until their quotes pair up, which is all that a row of our own writing needs.
func (*csvLayout) scan(r *bufio.Reader) (string, error) {
	var row strings.Builder
	for quotes := 0; ; {
		line, err := r.ReadString('\n')
		row.WriteString(line)
		if quotes += strings.Count(line, `"`); err != nil || quotes%2 == 0 {
			return row.String(), err
		}
	}
}
