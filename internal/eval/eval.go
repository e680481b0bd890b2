// Package eval measures an intent on rows that have right answers, and compares runs row by row.
package eval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/batch"
	"github.com/intentd/intentd/internal/sheet"
)

// Job is an evaluation to run.
type Job struct {
	// Runs are over the same rows, and share one budget. Each is compared with
	// Against or, without that, with the first.
	Runs    []Run
	Against string // the output of an earlier evaluation

	Columns  map[string]string // by field, the columns of right answers that are not named expect.FIELD
	AnyOrder []string          // the fields whose lists may be in any order

	// OnRow is given each scored row of each run, in order.
	OnRow func(run *Figures, row Row)
}

// Run is one way of answering the rows. With no Output, its rows are not kept.
type Run struct {
	Name string // what sets it apart from the others, such as its model
	batch.Job
}

// Evaluate returns the figures of each run, up to the first that was stopped.
// Whatever is wrong with the rows or their labels, it finds before any call is paid for.
// Its errors are those of [batch.Open], and a [*LabelError].
func Evaluate(ctx context.Context, job Job) (all []*Figures, err error) {
	scratch, err := os.MkdirTemp("", "intentd-eval-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)

	judge := grader{job.AnyOrder}
	var batches []*batch.Batch
	for i, run := range job.Runs {
		if sheet.SameFile(job.Against, run.Output) {
			return nil, fmt.Errorf("%s cannot be both the output and what it is compared with. Name another output", job.Against)
		} else if run.Output == "" {
			run.Output = filepath.Join(scratch, fmt.Sprint(i, ".tsv"))
		}
		run.Options = append(slices.Clip(run.Options), engine.SkipCache())
		run.Labels = &batch.Labels{Columns: job.Columns, Grade: judge.describe, Method: fmt.Sprint(slices.Sorted(slices.Values(job.AnyOrder)))}
		b, openErr := batch.Open(ctx, run.Job)
		if openErr != nil {
			return nil, openErr
		}
		defer func() { err = errors.Join(err, b.Close()) }()
		closed, vetErr := vetLabels(ctx, b, run.Revision, job.AnyOrder)
		if vetErr != nil {
			return nil, vetErr
		}
		batches, all = append(batches, b), append(all, newFigures(job.Runs[i], closed))
	}
	var base *baseline
	if job.Against != "" {
		if base, err = readBaseline(job.Against, batches[0], judge); err != nil {
			return nil, err
		}
	}

	var spent batch.Spending
	for i, b := range batches {
		status, err := b.Run(ctx, spent)
		if err != nil {
			return nil, err
		}
		spent.Add(status.Spending)
		all[i].Rows, all[i].Status = status.Rows, status
		verdicts, err := all[i].score(b, judge, base, job.OnRow)
		if err != nil || status.Left > 0 {
			return all[:i+1], err
		}
		if base == nil {
			base = &baseline{job.Runs[i].Name, verdicts}
		}
	}
	conclude(all)
	return all, nil
}
