// Package export writes what people decided about calls as labelled rows for eval.
package export

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/sheet"
	"github.com/intentd/intentd/internal/sheet/workbook"
	"github.com/intentd/intentd/store"
)

// Counts say what became of the labelled calls.
type Counts struct {
	Rows    int `json:"rows"`
	Skipped int `json:"skipped"` // the sum of the rest

	NoAnswer int `json:"no_right_answer"` // rejected or called wrong, with no better answer; or right, but not kept
	NoInput  int `json:"no_input"`
	Misfit   int `json:"no_longer_fit"` // today's input, context or output has other fields
}

// idColumn is no name that an input is likely to have.
const idColumn = "call_id"

type example struct {
	id                     string
	input, context, expect jsonval.Value
}

// Write writes the rows for an intent as it is today, in the format that the
// file's name asks for. It replaces a file only if no row of that is lost.
func Write(path string, calls iter.Seq2[store.Call, error], today *loop.Pipeline) (counts Counts, _ error) {
	format := sheet.FormatOf(path)
	if format == sheet.Unknown {
		return counts, fmt.Errorf("the name %s must end in .jsonl, .csv, .tsv or .xlsx", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".export-*")
	if err != nil {
		return counts, fmt.Errorf("%s cannot be written: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	defer os.Remove(file.Name())
	defer file.Close()

	written := map[string]bool{}
	examples := func(yield func(example, error) bool) {
		for call, err := range calls {
			if err != nil {
				yield(example{}, err)
				return
			}
			e, skipped := exampleOf(&call, today, &counts)
			if skipped != nil {
				*skipped++
				counts.Skipped++
			} else if written[e.id] = true; !yield(e, nil) {
				return
			}
		}
	}
	out := bufio.NewWriter(file)
	if format == sheet.JSONLines {
		err = writeLines(out, examples)
	} else {
		err = writeSheet(out, format, examples, today)
	}
	if err := cmp.Or(err, out.Flush(), file.Close(), checkReplaceable(path, written)); err != nil {
		return counts, err
	}
	counts.Rows = len(written)
	return counts, os.Rename(file.Name(), path)
}

// exampleOf returns a call's row, or else the count that it is skipped under.
func exampleOf(call *store.Call, today *loop.Pipeline, counts *Counts) (_ example, skipped *int) {
	e := example{id: call.ID, input: hidden.Get(call.Input), context: hidden.Get(call.Context)}
	if f := call.Feedback; f != nil && !call.ContentKept {
		e.input, e.context = hidden.Get(f.Input), hidden.Get(f.Context)
	}
	var whole bool
	switch e.expect, whole = rightAnswer(call); {
	case e.expect.IsNull():
		return e, &counts.NoAnswer
	case !call.ContentKept && (e.input.IsNull() || e.context.IsNull() && !fits(today.Context, e.context)):
		return e, &counts.NoInput
	case !fits(today.Input, e.input), !fits(today.Context, e.context), !labels(today.OutputShape(), e.expect):
		return e, &counts.Misfit
	}
	for _, name := range today.OutputShape().FieldNames() {
		if whole && e.expect.Get(name).IsNull() { // where eval would not score a field that is left out
			e.expect = e.expect.With(name, jsonval.Value{})
		}
	}
	return e, nil
}

// rightAnswer goes by the latest word on a call. Feedback may give only some fields.
func rightAnswer(call *store.Call) (answer jsonval.Value, whole bool) {
	feedback, review := call.Feedback, call.Review
	decided := review != nil && !hidden.Get(review.Value).IsNull()
	switch {
	case decided && (feedback == nil || feedback.At.Before(*review.At)):
		return hidden.Get(review.Value), true
	case feedback == nil:
		return answer, false
	case feedback.Right && review != nil && review.Status == store.Rejected && (hidden.Get(feedback.Value).IsNull() || feedback.At.Before(*review.At)):
		return answer, false // only a later answer outweighs a rejection; a bare "right" may mean that the rejection was
	case !feedback.Right || !hidden.Get(feedback.Value).IsNull():
		return hidden.Get(feedback.Value), false
	case decided:
		return hidden.Get(review.Value), true
	}
	answer, _ = jsonval.Parse(string(*cmp.Or(call.Result.Held, &call.Result.Value))) // null if it was not kept
	return answer, true
}

func fits(s *schema.Schema, value jsonval.Value) bool {
	if s != nil && value.IsNull() && s.Shape().Is(schema.Object) {
		value = jsonval.NewObject()
	}
	return s == nil || len(s.Check(value, "")) == 0
}

func labels(output *schema.Shape, expect jsonval.Value) bool {
	return len(output.Fields) == 0 || len(expect.Members()) > 0 &&
		!slices.ContainsFunc(expect.Members(), func(m jsonval.Member) bool { return output.Member(m.Name) == nil })
}

func writeLines(out io.Writer, examples iter.Seq2[example, error]) error {
	for e, err := range examples {
		if err != nil {
			return err
		}
		row := jsonval.Builder{}.Text(idColumn, e.id).With("input", e.input)
		if len(e.context.Members()) > 0 {
			row = row.With("context", e.context)
		}
		if _, err := out.Write(append(row.With("expect", e.expect).Value().AppendJSON(nil), '\n')); err != nil {
			return err
		}
	}
	return nil
}

func writeSheet(out io.Writer, format sheet.Format, examples iter.Seq2[example, error], today *loop.Pipeline) error {
	inputs, facts, outputs := today.InputShape().FieldNames(), today.ContextShape().FieldNames(), today.OutputShape().FieldNames()
	header := slices.Concat([]string{idColumn}, columns(sheet.WholeInput, "", inputs), columns("context", "context.", facts), columns("expect", "expect.", outputs))
	record := func(e example) []jsonval.Value {
		return slices.Concat([]jsonval.Value{jsonval.NewString(e.id)}, cells(e.input, inputs), cells(e.context, facts), cells(e.expect, outputs))
	}
	if format == sheet.Workbook {
		return workbook.Write(out, func(yield func(sheet.Row, error) bool) {
			var names sheet.Row
			for _, name := range header {
				names.Cells = append(names.Cells, jsonval.NewString(name))
			}
			if yield(names, nil) {
				examples(func(e example, err error) bool { return yield(sheet.Row{Cells: record(e)}, err) })
			}
		})
	}
	style := sheet.Style{Separator: ',', Marked: true}
	if format == sheet.TSV {
		style.Separator = '\t'
	}
	_, err := out.Write(style.Encode(style.Header(header)))
	for e, failure := range examples {
		if err = cmp.Or(err, failure); err != nil {
			break
		}
		_, err = out.Write(style.Encode(style.Record(record(e))))
	}
	return err
}

func columns(whole, prefix string, fields []string) (names []string) {
	if len(fields) == 0 {
		return []string{whole}
	}
	for _, field := range fields {
		names = append(names, prefix+field)
	}
	return names
}

func cells(value jsonval.Value, fields []string) (row []jsonval.Value) {
	if len(fields) == 0 {
		return []jsonval.Value{value}
	}
	for _, field := range fields {
		cell, has := value.Lookup(field)
		if has && cell.IsNull() {
			cell = jsonval.NewString("null")
		}
		row = append(row, cell)
	}
	return row
}

// checkReplaceable guards labels that the store no longer has, and files that are something else.
func checkReplaceable(path string, written map[string]bool) error {
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		return nil
	}
	refusal := fmt.Errorf("%s has rows that this export does not, so it is left as it is. Name a new file; `eval` takes --data more than once", path)
	old, err := workbook.Open(path, "", func(header []string) int { return slices.Index(header, idColumn) + 1 })
	if err != nil {
		return refusal
	}
	defer old.Close()
	column := slices.Index(old.Columns, idColumn)
	if column < 0 {
		return refusal
	}
	for row, err := range old.Rows() {
		if err != nil || row.Problem != "" || !written[row.Cells[column].Text()] {
			return refusal
		}
	}
	return nil
}
