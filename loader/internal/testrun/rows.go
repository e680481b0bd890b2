package testrun

import (
	"context"
	"slices"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
)

// A table past one of these is left out of a kept test, which then reads its file.
const (
	mostRowsSearched = 20_000
	mostRowsKept     = 50
)

// bringRows gives a test the few rows without which it would not end as want,
// so that no change to a table's file can make it fail.
func bringRows(p *loop.Pipeline, test *Case, want Result) {
	var brought []jsonval.Member
	for i, whole := range test.OwnTables {
		if whole.Rows.Len() > mostRowsSearched {
			continue
		}
		suffice := func(rows []jsonval.Value) bool {
			few, _ := whole.Rows.WithRows(rows, nil) // they are its own, so they fit
			trial := *test
			trial.OwnTables = slices.Clone(test.OwnTables)
			trial.OwnTables[i] = celrules.Table{Name: whole.Name, Rows: few, Visible: whole.Visible}
			r := &run{test: &trial, pipeline: p}
			same := r.play(context.Background(), nil).Err() == nil && r.Call.Ending == want.Call.Ending && len(r.Call.Attempts) == len(want.Call.Attempts) &&
				slices.Equal(r.FailedChecks, want.FailedChecks) && outputOf(r.Call).Equal(outputOf(want.Call))
			if same {
				test.OwnTables = trial.OwnTables
			}
			return same
		}
		rows := make([]jsonval.Value, whole.Rows.Len())
		for n := range rows {
			rows[n] = whole.Rows.Row(n)
		}
		if rows = fewest(rows, suffice); len(rows) <= mostRowsKept {
			brought = append(brought, jsonval.Member{Name: whole.Name, Value: jsonval.NewArray(rows...)})
		} else {
			test.OwnTables[i] = whole
		}
	}
	if brought != nil {
		test.Tables = &intentfile.Data{Value: jsonval.NewObject(brought...)}
	}
}

// fewest drops ever smaller runs of rows while the rest suffice. It keeps one, to show what a row looks like.
func fewest(rows []jsonval.Value, suffice func([]jsonval.Value) bool) []jsonval.Value {
	for size := len(rows); size > 1 && len(rows) <= mostRowsKept*size; {
		size = (size + 1) / 2
		for end := len(rows); end > 0; end -= size {
			if rest := slices.Concat(rows[:max(end-size, 0)], rows[end:]); len(rest) > 0 && suffice(rest) {
				rows = rest
			}
		}
	}
	return rows
}
