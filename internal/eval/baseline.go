package eval

import (
	"fmt"
	"strings"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/batch"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/sheet"
	"github.com/intentd/intentd/internal/sheet/workbook"
)

// baseline is what a run is compared with: a verdict for each of its rows, or "".
type baseline struct {
	name     string
	verdicts []Verdict
}

// pastRow is a row of an earlier output.
type pastRow struct {
	verdict Verdict
	answer  string // as JSON
	paired  bool
}

// readBaseline pairs an earlier output's rows with today's by their input, and
// scores its answers by today's labels. Rows with the same input pair in order,
// those with the same context first.
func readBaseline(path string, today *batch.Batch, judge grader) (*baseline, error) {
	past := make(map[string][]*pastRow)
	err := eachPastRow(path, func(key string, row *pastRow) {
		input, _, _ := strings.Cut(key, "-")
		past[key], past[input] = append(past[key], row), append(past[input], row)
	})
	if err != nil {
		return nil, err
	}
	take := func(key string) *pastRow {
		for ; len(past[key]) > 0; past[key] = past[key][1:] {
			if row := past[key][0]; !row.paired {
				row.paired = true
				return row
			}
		}
		return nil
	}
	base, labelled, paired := &baseline{name: path}, 0, 0
	for row, err := range today.Rows {
		if err != nil {
			return nil, err
		}
		var then *pastRow
		if input, _, _ := strings.Cut(row.Key, "-"); !row.Skipped {
			labelled++
			if then = take(row.Key); then == nil {
				then = take(input)
			}
		}
		if base.verdicts = append(base.verdicts, then.regraded(row, judge)); then != nil {
			paired++
		}
	}
	if paired < leastMoves && 2*paired < labelled {
		return nil, fmt.Errorf("%s has %d of these %d rows, which is too few to compare. Rows pair by their input; if its run was stopped, finish that first", path, paired, labelled)
	}
	return base, nil
}

func (p *pastRow) regraded(row batch.Row, judge grader) Verdict {
	if p == nil {
		return ""
	}
	answer, err := jsonval.Parse(p.answer)
	if err != nil || p.verdict != Right && p.verdict != Wrong { // a workbook may have cut the answer short
		return p.verdict
	}
	row.Outcome, row.Value = engine.Passed, answer
	verdict, _ := judge.grade(row)
	return verdict
}

func eachPastRow(path string, visit func(key string, row *pastRow)) error {
	// The output's own columns come last, and have a prefix if the rows had their names already.
	column := func(header []string, name string) (last int) {
		for last = len(header) - 1; last >= 0 && header[last] != name && !strings.HasSuffix(header[last], "result."+name); {
			last--
		}
		return last
	}
	file, err := workbook.Open(path, "", func(header []string) int { return min(1, 1+column(header, batch.KeyColumn)) })
	if err != nil {
		return err
	}
	defer file.Close()
	key, verdict, answer := column(file.Columns, batch.KeyColumn), column(file.Columns, batch.VerdictColumn), column(file.Columns, batch.AnswerColumn)
	if file.Format == sheet.JSONLines {
		answer = column(file.Columns, "value")
	}
	if min(key, verdict, answer) < 0 {
		return fmt.Errorf("%s is not the output of an evaluation, or has lost some of its columns", path)
	}
	for row, err := range file.Rows() {
		if err != nil {
			return err
		}
		past := &pastRow{verdict: Verdict(strings.Clone(row.Cells[verdict].Text())), answer: row.Cells[answer].String()}
		if file.Format != sheet.JSONLines && row.Cells[answer].Kind() == jsonval.String {
			past.answer = strings.Clone(row.Cells[answer].Text())
		}
		if key := strings.Clone(row.Cells[key].Text()); key != "" && past.verdict != Unlabelled {
			visit(key, past)
		}
	}
	return nil
}
