package batch

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/cell"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/sheet"
	"github.com/intentd/intentd/internal/sheet/workbook"
)

// source is a file whose columns are matched to an intent's fields.
type source struct {
	*sheet.File
	targets   []*target // by column
	places    []int     // of each column among those of all the files
	facts     jsonval.Value
	options   cell.Options
	unnamed   bool // the input lists no fields
	oneOfMany bool
}

func openSource(job *Job, path string, facts jsonval.Value) (*source, error) {
	wanted := fieldsOf(job, sheet.FormatOf(path))
	file, err := workbook.Open(path, job.Sheet, wanted.countKnown)
	if err != nil {
		return nil, err
	}
	in := &source{File: file, facts: facts, options: job.Cells, unnamed: len(wanted.input.Fields) == 0, oneOfMany: len(job.Inputs) > 1}
	in.options.Decimal = cmp.Or(in.options.Decimal, cell.EitherMark)
	if len(file.Columns) == 0 {
		return in, nil
	}
	wanted.wrapped = wanted.areWrappedIn(file)
	if in.targets, err = wanted.match(file, facts); err == nil && file.Doubtful > 0 && in.unnamed {
		err = fmt.Errorf("%s could be a title, or the header. Remove the title, or name the column to send `%s`", file.Where(file.Doubtful), toInput)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", in.name(), err), file.Close())
	}
	return in, nil
}

func (in *source) name() string {
	if in.Sheet != "" {
		return fmt.Sprintf("%s, sheet %q", in.Path, in.Sheet)
	}
	return in.Path
}

// isTyped reports whether the file's cells can be numbers and the like, and not only text.
func (in *source) isTyped() bool { return in.Format == sheet.JSONLines || in.Format == sheet.Workbook }

// call is what one row asks for.
type call struct {
	input, context jsonval.Value
	labels         []Label
	issues         []engine.Issue // why it cannot be asked
	ambiguity      error          // of the first cell that has two readings
}

// key is "" for a row that cannot be asked.
func (c *call) key() string {
	if len(c.issues) > 0 {
		return ""
	}
	return fingerprint(c.input) + "-" + fingerprint(c.context)
}

func (in *source) read(row sheet.Row) (c call) {
	if row.Problem != "" {
		c.refuse(toInput, "", fmt.Sprintf("In %s, %s.", in.place(row), row.Problem))
		return c
	}
	both := jsonval.NewObject(jsonval.Member{Name: toContext, Value: in.facts})
	var empty []*target
	for i, t := range in.targets {
		if t == nil {
			continue
		}
		flaw := row.FlawAt(i)
		if t.path[0] == toLabel {
			for _, label := range in.labels(row.Cells[i], t, flaw) {
				label.Column = in.Columns[i]
				c.labels = append(c.labels, label)
				c.ambiguity = cmp.Or(c.ambiguity, in.unsettled(label.Err, row, i))
			}
			continue
		}
		if flaw == nil && in.isEmpty(row.Cells[i], t.shape) {
			empty = append(empty, t)
			continue
		}
		value, err := in.convert(row.Cells[i], t.shape, t.pointed)
		if err = cmp.Or(flaw, err); err != nil {
			c.refuse(t.path[0], pointerTo(t.path[1:]), fmt.Sprintf("In %s, column %q: %v.", in.place(row), in.Columns[i], err))
			c.ambiguity = cmp.Or(c.ambiguity, in.unsettled(err, row, i))
		}
		both = set(both, t.path, value)
	}
	for _, t := range empty {
		both = in.fillEmpty(both, t)
	}
	c.input, c.context = both.Get(toInput), both.Get(toContext)
	if in.unnamed && c.input.IsNull() && len(c.issues) == 0 { // with no schema, nothing else would object
		c.refuse(toInput, "", fmt.Sprintf("In %s, there is nothing to send. Fill in its `%s`.", in.place(row), toInput))
	}
	return c
}

func (in *source) place(row sheet.Row) string {
	if in.oneOfMany {
		return fmt.Sprintf("row %d (%s, %s)", row.Number, in.Path, in.Where(row.Line))
	}
	return in.Place(row)
}

// unsettled returns nil unless err is that of a cell with two readings.
func (in *source) unsettled(err error, row sheet.Row, column int) error {
	if ambiguity, ok := errors.AsType[*cell.Ambiguity](err); ok {
		return &UnsettledError{settledBy[ambiguity.Question], fmt.Sprintf("%s, %s, column %q: %v", in.Path, in.Place(row), in.Columns[column], err)}
	}
	return nil
}

var settledBy = [...]Setting{
	cell.WhichDecimal: SettingDecimal, cell.WhichDateOrder: SettingDates, cell.WhichCentury: SettingCentury, cell.WhichZone: SettingZone,
}

func (c *call) refuse(check, path, message string) {
	c.issues = append(c.issues, engine.Issue{Source: engine.FromInput, Check: check, Path: path, Message: message})
}

func (in *source) isEmpty(value jsonval.Value, shape *schema.Shape) bool {
	if value.Kind() != jsonval.String {
		return value.IsNull()
	}
	meant := in.Format == sheet.JSONLines && cell.IsFreeText(shape) // JSON can leave a key out, so "" is text
	return !meant && strings.TrimSpace(value.Text()) == ""
}

func (in *source) convert(value jsonval.Value, shape *schema.Shape, pointed bool) (jsonval.Value, error) {
	options := in.options
	if pointed {
		options.Decimal = cell.AsInJSON
	}
	switch {
	case value.Kind() == jsonval.String:
		return cell.Convert(value.Text(), shape, options)
	case in.Format == sheet.Workbook: // its numbers have no decimal mark to be in doubt about
		options.Decimal = cell.AsInJSON
		return cell.Convert(value.String(), shape, options)
	case value.Kind() == jsonval.Number && shape.Is(schema.String): // such as a postcode that a script took for a number
		return jsonval.NewString(value.Text()), nil
	}
	return value, nil
}

// fillEmpty makes a required field null if it may be, or else empty text. Any
// other field stays out, and the schema reports it if it is needed.
func (in *source) fillEmpty(both jsonval.Value, t *target) jsonval.Value {
	if !t.required {
		return both
	}
	_, given := both.At(pointerTo(t.path))
	_, needed := both.At(pointerTo(t.path[:t.within]))
	switch {
	case given || !needed:
	case t.shape.Types&schema.Null != 0:
		return set(both, t.path, jsonval.Value{})
	case cell.IsFreeText(t.shape) && in.Format != sheet.JSONLines:
		return set(both, t.path, jsonval.NewString(""))
	}
	return both
}

// set returns object with value at path. An object that is already there keeps its other members.
func set(object jsonval.Value, path []string, value jsonval.Value) jsonval.Value {
	if len(path) > 0 {
		return object.With(path[0], set(object.Get(path[0]), path[1:], value))
	}
	if value.Kind() != jsonval.Object || object.Kind() != jsonval.Object {
		return value
	}
	for _, member := range value.Members() {
		object = object.With(member.Name, member.Value)
	}
	return object
}

func pointerTo(path []string) (pointer string) {
	for _, name := range path {
		pointer = jsonval.Join(pointer, name)
	}
	return pointer
}
