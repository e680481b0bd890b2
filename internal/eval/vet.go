package eval

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/batch"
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

func vetLabels(ctx context.Context, b *batch.Batch, revision *loader.Revision, anyOrder []string) error {
	intent, refused, fields := loop.Of(revision), new(LabelError), make(map[string]batch.Label)
	for row, err := range b.Rows {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		for i, label := range row.Labels {
			fields[label.Field()], err = label, label.Err
			if slices.ContainsFunc(row.Labels[:i], func(other batch.Label) bool { return slices.Equal(other.Path, label.Path) }) {
				err = fmt.Errorf("`%s` has two labels", label.Field())
			}
			if err == nil {
				err = vet(intent.Pipeline, label.Path, label.Value)
			}
			if err != nil {
				refused.add(row, label, err)
			}
		}
	}
	if refused.Count > 0 {
		return refused
	} else if len(fields) == 0 {
		return errors.New("no row has a right answer. Fill in some of the cells that are to hold them")
	}
	for _, field := range anyOrder {
		if !slices.ContainsFunc(slices.Collect(maps.Values(fields)), func(label batch.Label) bool { return covers(field, label) }) {
			return fmt.Errorf("`%s` is to match in any order, but has no labels; %s", field, diag.Suggest(field, "labelled fields", slices.Sorted(maps.Keys(fields))))
		}
	}
	return nil
}

// vet returns why no valid answer can have a value at that path.
func vet(p *loop.Pipeline, path []string, value jsonval.Value) error {
	for i, item := range value.Items() {
		if err := vet(p, append(slices.Clip(path), strconv.Itoa(i)), item); err != nil {
			return err
		}
	}
	for _, member := range value.Members() {
		if err := vet(p, append(slices.Clip(path), member.Name), member.Value); err != nil {
			return err
		}
	}
	shape, optional := p.OutputShape(), false
	for _, step := range path {
		field := shape.Field(step)
		shape = shape.At(jsonval.Join("", step))
		optional = optional || field == nil || !field.Required || shape.Types&schema.Null != 0
	}
	switch {
	case value.IsNull() && !optional:
		return errors.New("null stands for no value, but every answer has one here")
	case p.Output == nil || value.IsNull() || value.Kind() == jsonval.Array || value.Kind() == jsonval.Object:
		return nil
	case shape.Enum != nil && !slices.ContainsFunc(shape.Enum, value.Equal):
		allowed := make([]string, len(shape.Enum))
		for i, member := range shape.Enum {
			allowed[i] = strings.Trim(member.String(), `"`)
		}
		return fmt.Errorf("%s is not one of the allowed values; %s", value.Brief(), diag.Suggest(value.Text(), "values", allowed))
	}
	findings := p.Output.CheckPart(path, value)
	if len(findings) == 0 {
		return nil
	}
	// The label eur is the same text as EUR, which a pattern may ask for.
	for _, text := range []string{strings.TrimSpace(value.Text()), textmatch.Fold(value.Text()), strings.ToUpper(textmatch.Fold(value.Text()))} {
		if value.Kind() == jsonval.String && len(p.Output.CheckPart(path, jsonval.NewString(text))) == 0 {
			return nil
		}
	}
	return errors.New(findings[0].Message)
}
