package batch

import (
	"context"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/cell"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/sheet"
)

// settleDecimals decides how each column's numbers are read, and has the output
// write numbers as the input does. With no mark given, 3.142 is taken at its word
// only in a column that shows a decimal point elsewhere, and a comma nowhere.
func (in *source) settleDecimals(ctx context.Context) error {
	if mark := in.options.Decimal; mark != cell.EitherMark {
		in.Style.DecimalComma = mark == cell.Comma
		return nil
	}
	if !slices.ContainsFunc(in.targets, takesNumbers) {
		return nil
	}
	points, commas := make([]bool, len(in.targets)), make([]bool, len(in.targets))
	for row, err := range in.Rows() {
		if err != nil {
			return err
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		for i, t := range in.targets {
			if takesNumbers(t) {
				mark := markShownBy(row.Cells[i], t.shape)
				points[i], commas[i] = points[i] || mark == cell.Point, commas[i] || mark == cell.Comma
			}
		}
	}
	for i, t := range in.targets {
		if points[i] && !commas[i] {
			t.pointed = true
		}
	}
	if in.Format != sheet.JSONLines && (slices.Contains(points, true) || slices.Contains(commas, true)) {
		in.Style.DecimalComma = slices.Contains(commas, true)
	}
	return nil
}

func takesNumbers(t *target) bool { return t != nil && t.shape.Is(schema.Number) }

// markShownBy returns the only decimal mark with which a cell can be read, or else EitherMark.
func markShownBy(value jsonval.Value, shape *schema.Shape) cell.DecimalMark {
	if value.Kind() != jsonval.String || !strings.ContainsAny(value.Text(), ".,") {
		return cell.EitherMark
	}
	_, pointErr := cell.Convert(value.Text(), shape, cell.Options{Decimal: cell.Point})
	_, commaErr := cell.Convert(value.Text(), shape, cell.Options{Decimal: cell.Comma})
	switch {
	case pointErr == nil && commaErr != nil:
		return cell.Point
	case commaErr == nil && pointErr != nil:
		return cell.Comma
	}
	return cell.EitherMark
}
