package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/cell"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/sheet"
)

// input is a file whose columns are matched to an intent's fields.
type input struct {
	*sheet.File
	targets []*target // by column
	facts   jsonval.Value
	options cell.Options
	unnamed bool // the input lists no fields
	rows    int  // known after survey
}

func openInput(job *Job) (_ *input, err error) {
	var facts jsonval.Value
	if len(job.Facts) > 0 {
		if facts, err = jsonval.Parse(string(job.Facts)); err != nil {
			return nil, fmt.Errorf("%s is not valid JSON: %w", SettingFacts, err)
		}
	}
	wanted := fieldsOf(loop.Of(job.Revision).Pipeline, sheet.FormatOf(job.Input))
	file, err := sheet.Open(job.Input, wanted.countKnown)
	if err != nil {
		return nil, err
	}
	in := &input{File: file, facts: facts, options: job.Cells, unnamed: len(wanted.input.Fields) == 0}
	in.options.Decimal = cmp.Or(in.options.Decimal, cell.EitherMark)
	if len(file.Columns) == 0 {
		return in, nil
	}
	wanted.wrapped = wanted.areWrappedIn(file)
	if in.targets, err = wanted.match(file.Columns, facts); err == nil && file.Doubtful > 0 && in.unnamed {
		err = fmt.Errorf("line %d could be a title, or the header. Remove the title, or name the column to send `%s`", file.Doubtful, toInput)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", job.Input, err), file.Close())
	}
	return in, nil
}

// call is what one row asks for.
type call struct {
	input, context jsonval.Value
	issues         []engine.Issue // why it cannot be asked
	ambiguity      error          // of the first cell that has two readings
}

func (in *input) read(row sheet.Row) (c call) {
	if row.Problem != "" {
		c.refuse(toInput, "", fmt.Sprintf("In %s, %s.", row.Place(), row.Problem))
		return c
	}
	both := jsonval.NewObject(jsonval.Member{Name: toContext, Value: in.facts})
	var empty []*target
	for i, t := range in.targets {
		if t == nil {
			continue
		}
		if in.isEmpty(row.Cells[i], t.shape) {
			empty = append(empty, t)
			continue
		}
		value, err := in.convert(row.Cells[i], t)
		if err != nil {
			problem := fmt.Sprintf("%s, column %q: %v", row.Place(), in.Columns[i], err)
			c.refuse(t.path[0], pointerTo(t.path[1:]), "In "+problem+".")
			if ambiguity, ok := errors.AsType[*cell.Ambiguity](err); ok && c.ambiguity == nil {
				c.ambiguity = &UnsettledError{settledBy[ambiguity.Question], in.Path + ", " + problem}
			}
		}
		both = set(both, t.path, value)
	}
	for _, t := range empty {
		both = in.fillEmpty(both, t)
	}
	c.input, c.context = both.Get(toInput), both.Get(toContext)
	if in.unnamed && c.input.IsNull() && len(c.issues) == 0 { // with no schema, nothing else would object
		c.refuse(toInput, "", fmt.Sprintf("In %s, there is nothing to send. Fill in its `%s`.", row.Place(), toInput))
	}
	return c
}

var settledBy = [...]Setting{
	cell.WhichDecimal: SettingDecimal, cell.WhichDateOrder: SettingDates, cell.WhichCentury: SettingCentury, cell.WhichZone: SettingZone,
}

func (c *call) refuse(check, path, message string) {
	c.issues = append(c.issues, engine.Issue{Source: engine.FromInput, Check: check, Path: path, Message: message})
}

func (in *input) isEmpty(value jsonval.Value, shape *schema.Shape) bool {
	if value.Kind() != jsonval.String {
		return value.IsNull()
	}
	meant := in.Format == sheet.JSONLines && cell.IsFreeText(shape) // JSON can leave a key out, so "" is text
	return !meant && strings.TrimSpace(value.Text()) == ""
}

func (in *input) convert(value jsonval.Value, t *target) (jsonval.Value, error) {
	options := in.options
	if t.pointed {
		options.Decimal = cell.AsInJSON
	}
	switch {
	case value.Kind() == jsonval.String:
		return cell.Convert(value.Text(), t.shape, options)
	case value.Kind() == jsonval.Number && t.shape.Is(schema.String): // such as a postcode that a script took for a number
		return jsonval.NewString(value.Text()), nil
	}
	return value, nil
}

// fillEmpty makes a required field null if it may be, or else empty text. Any
// other field stays out, and the schema reports it if it is needed.
func (in *input) fillEmpty(both jsonval.Value, t *target) jsonval.Value {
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

// survey reads every row before any is paid for. It counts them, stops at
// anything ambiguous, and offers each readable row to sample until that accepts one.
func (in *input) survey(ctx context.Context, sample func(call) bool) error {
	if err := in.settleDecimals(ctx); err != nil {
		return err
	}
	sampled := false
	for row, err := range in.Rows() {
		if err != nil {
			return err
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		c := in.read(row)
		if c.ambiguity != nil {
			return c.ambiguity
		}
		sampled = sampled || len(c.issues) == 0 && sample(c)
		in.rows++
	}
	return nil
}
