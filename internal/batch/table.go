package batch

import (
	"slices"
	"strings"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/sheet"
	"github.com/intentd/intentd/spec"
)

// table is the columns of a spreadsheet output: the input's cells, the value's
// fields, the outcome, the failure summary, those of labels, and the warnings.
type table struct {
	labels   *Labels
	output   *schema.Shape
	names    []string
	pointers []string // into the value, one for each of its columns
	open     bool     // the value may have fields besides those listed
	warns    bool     // the last of the names, that of the warnings, is written
}

func newTable(in *input, p *loop.Pipeline, labels *Labels) table {
	t := table{labels: labels, output: p.OutputShape()}
	t.warns = p.Steps != nil || p.Program.HasWarnRule() || slices.ContainsFunc(p.Validators, func(v intentfile.Validator) bool { return v.OnFail == spec.Warn })
	for _, c := range in.columns {
		t.names = append(t.names, c.name)
	}
	if !t.output.Is(schema.Object) || len(t.output.Fields) == 0 {
		t.pointers = []string{""}
		t.addName("result.", WholeAnswer)
	} else if t.addFields("", []*schema.Shape{t.output}); t.output.Others != nil {
		t.open = true
		t.addName("result.", "other_fields")
	}
	own := []string{"outcome", "failure_summary"}
	if labels != nil {
		own = append(own, VerdictColumn, MistakesColumn, AnswerColumn, KeyColumn)
	}
	for _, name := range append(own, "warn_issues") {
		t.addName("result.", name)
	}
	return t
}

// addFields gives a column to each field of the last of the nested shapes, and to the fields of closed objects in it.
func (t *table) addFields(pointer string, nested []*schema.Shape) {
	const deepest = 3
	for _, field := range nested[len(nested)-1].Fields {
		inner, at := field.Shape, jsonval.Join(pointer, field.Name)
		if inner.Is(schema.Object) && len(inner.Fields) > 0 && inner.Others == nil && len(nested) < deepest && !slices.Contains(nested, inner) {
			t.addFields(at, append(nested, inner))
			continue
		}
		name := strings.Join(jsonval.Tokens(at), ".")
		if fold(name) == "outcome" || fold(name) == "failuresummary" || t.labels != nil && (fold(name) == VerdictColumn || fold(name) == MistakesColumn) {
			name = "value." + name
		}
		t.pointers = append(t.pointers, at)
		t.addName("value.", name)
	}
}

// addName adds a column, with the prefix if its name is taken.
func (t *table) addName(prefix, name string) {
	for slices.ContainsFunc(t.names, func(taken string) bool { return strings.EqualFold(strings.TrimSpace(taken), name) }) {
		name = prefix + name
	}
	t.names = append(t.names, name)
}

func (t table) shownNames() []string {
	if t.warns {
		return t.names
	}
	return t.names[:len(t.names)-1]
}

// fill adds a row's result to the cells that are copied from the input.
func (t table) fill(row sheet.Row, r Row) sheet.Row {
	// A held answer stays out of the value's columns, which hold only what passed.
	passed, summary := r.Value, r.Summary
	if r.Outcome == engine.Review {
		passed, summary = jsonval.Value{}, summary+" Held answer: "+r.Value.String()
	}
	for _, pointer := range t.pointers {
		if t.output.At(pointer).Format == "date" {
			row.Dates = append(row.Dates, len(row.Cells))
		}
		field, _ := passed.At(pointer)
		row.Cells = append(row.Cells, field)
	}
	if t.open {
		row.Cells = append(row.Cells, unlisted(passed, t.output))
	}
	texts := []string{string(r.Outcome), summary}
	if t.labels != nil {
		verdict, mistakes := t.labels.Grade(r)
		texts = append(texts, verdict, mistakes, r.Value.String(), r.Key)
	}
	if t.warns {
		texts = append(texts, r.Warnings)
	}
	for _, text := range texts {
		row.Cells = append(row.Cells, jsonval.NewString(text))
	}
	return row
}

func unlisted(value jsonval.Value, shape *schema.Shape) jsonval.Value {
	others := slices.DeleteFunc(slices.Clone(value.Members()), func(m jsonval.Member) bool { return shape.Field(m.Name) != nil })
	if len(others) == 0 {
		return jsonval.Value{}
	}
	return jsonval.NewObject(others...)
}
