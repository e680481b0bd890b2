package eval

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/intentd/intentd/internal/batch"
	"github.com/intentd/intentd/internal/cell"
	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/textmatch"
	"github.com/intentd/intentd/loader"
)

// LabelError is labels that no answer could match.
type LabelError struct {
	Count    int
	Problems []LabelProblem // the first few, and each only once
}

// LabelProblem is one such label.
type LabelProblem struct {
	File    string
	Line    int
	Place   string // the row and column, for a person
	Message string
}

func (e *LabelError) Error() string {
	lines := []string{fmt.Sprintf("%d labels could never be the answer. Correct or empty their cells, or change `output` in the intent:", e.Count)}
	if e.Count == 1 {
		lines[0] = "a label could never be the answer. Correct or empty its cell, or change `output` in the intent:"
	}
	for _, p := range e.Problems {
		lines = append(lines, fmt.Sprintf("  %s: %s", p.Place, p.Message))
	}
	if rest := e.Count - len(e.Problems); rest > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", rest))
	}
	return strings.Join(lines, "\n")
}

func (e *LabelError) add(row batch.Row, label batch.Label, problem error) {
	const mostShown = 20
	message := problem.Error()
	if e.Count++; len(e.Problems) < mostShown && !slices.ContainsFunc(e.Problems, func(p LabelProblem) bool { return p.Message == message }) {
		e.Problems = append(e.Problems, LabelProblem{row.File, row.Line, fmt.Sprintf("%s, column %q", row.Place, label.Column), message})
	}
}

// vetLabels also returns the fields that have a closed list of values.
func vetLabels(ctx context.Context, b *batch.Batch, revision *loader.Revision, anyOrder []string) (closed map[string]bool, _ error) {
	outputs, refused, fields := outputs{pipeline: loop.Of(revision).Pipeline}, new(LabelError), make(map[string]batch.Label)
	closed = make(map[string]bool)
	for row, err := range b.Rows {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		output, shape := outputs.of(ctx, row.Input)
		for i, label := range row.Labels {
			fields[label.Field()], err = label, label.Err
			if slices.ContainsFunc(row.Labels[:i], func(other batch.Label) bool { return slices.Equal(other.Path, label.Path) }) {
				err = fmt.Errorf("`%s` has two labels", label.Field())
			}
			if err == nil {
				err = vet(output, shape, label.Path, label.Value)
			}
			if field := shape.At(label.Pointer()); field.Enum != nil || field.Is(schema.Boolean) {
				closed[label.Field()] = true
			}
			if err != nil {
				refused.add(row, label, err)
			}
		}
	}
	if refused.Count > 0 {
		return nil, refused
	} else if len(fields) == 0 {
		return nil, errors.New("no row has a right answer. Fill in some of the cells that are to hold them")
	}
	for _, field := range anyOrder {
		if !slices.ContainsFunc(slices.Collect(maps.Values(fields)), func(label batch.Label) bool { return covers(field, label) }) {
			return nil, fmt.Errorf("`%s` is to match in any order, but has no labels; %s", field, diag.Suggest(field, "labelled fields", slices.Sorted(maps.Keys(fields))))
		}
	}
	return closed, nil
}

// outputs gives the schema of a row's answer, which may take its choices from the row.
type outputs struct {
	pipeline *loop.Pipeline
	choices  jsonval.Value // of the latest row, which the next often shares
	offered  *schema.Schema
}

func (o *outputs) of(ctx context.Context, input jsonval.Value) (*schema.Schema, *schema.Shape) {
	p := o.pipeline
	if p.Output == nil || p.Output.Choices() == nil || p.Input != nil && p.Input.Check(input, "input") != nil {
		return p.Output, p.OutputShape()
	}
	lists, failure := p.Program.Choices(ctx, celrules.Vars{Input: input, Now: time.Now()})
	if choices := jsonval.NewArray(lists...); failure == nil && !choices.Equal(o.choices) {
		o.choices = choices
		o.offered, _ = p.Output.WithChoices(lists)
	}
	if failure != nil || o.offered == nil { // the row's call will say why
		return p.Output, p.OutputShape()
	}
	return o.offered, o.offered.Shape()
}

// vet returns why no valid answer can have a value at that path.
func vet(output *schema.Schema, shape *schema.Shape, path []string, value jsonval.Value) error {
	for i, item := range value.Items() {
		if err := vet(output, shape, append(slices.Clip(path), strconv.Itoa(i)), item); err != nil {
			return err
		}
	}
	for _, member := range value.Members() {
		if err := vet(output, shape, append(slices.Clip(path), member.Name), member.Value); err != nil {
			return err
		}
	}
	optional := false
	for _, step := range path {
		field := shape.Field(step)
		shape = shape.At(jsonval.Join("", step))
		optional = optional || field == nil || !field.Required || shape.Types&schema.Null != 0
	}
	if member, err := cell.Convert(value.Text(), shape, cell.Options{}); err == nil && shape.Enum != nil && value.Kind() == jsonval.String {
		value = member
	}
	switch {
	case value.IsNull() && !optional:
		return errors.New("null stands for no value, but every answer has one here")
	case output == nil || value.IsNull() || value.Kind() == jsonval.Array || value.Kind() == jsonval.Object:
		return nil
	case shape.Enum != nil && !slices.ContainsFunc(shape.Enum, value.Equal):
		allowed := make([]string, len(shape.Enum))
		for i, member := range shape.Enum {
			allowed[i] = strings.Trim(member.String(), `"`)
		}
		return fmt.Errorf("%s is not one of the allowed values; %s", value.Brief(), diag.Suggest(value.Text(), "values", allowed))
	}
	findings := output.CheckPart(path, value)
	if len(findings) == 0 {
		return nil
	}
	// The label eur is the same text as EUR, which a pattern may ask for.
	for _, text := range []string{strings.TrimSpace(value.Text()), textmatch.Fold(value.Text()), strings.ToUpper(textmatch.Fold(value.Text()))} {
		if value.Kind() == jsonval.String && len(output.CheckPart(path, jsonval.NewString(text))) == 0 {
			return nil
		}
	}
	return errors.New(findings[0].Message)
}
