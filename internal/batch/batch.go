// Package batch runs an intent over every row of a file, in constant memory,
// and picks up where it was stopped or killed.
package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/sheet"
	"github.com/intentd/intentd/internal/sheet/workbook"
)

// Plan says what a run is about to do.
type Plan struct {
	Rows, Due int
	// The names of the columns: sent to the model, seen only by the checks, right answers, and only copied.
	Input, Context, Labels, Riding []string
	Sheets                         []string // of the workbooks
}

// Status is how far a batch has come.
type Status struct {
	Rows int `json:"rows"`
	Tally
	Ran       int  `json:"ran"`  // rows that this run has done
	Left      int  `json:"left"` // rows that it has yet to do
	Waiting   int  `json:"-"`    // rows that the provider has told to come back later
	Unchanged bool `json:"-"`    // the output was complete already
	// NoReply is why the latest row that was left without a reply got none.
	NoReply string `json:"no_reply,omitzero"`
	// Untouched is set if the output stays as it was until every row has a result.
	Untouched bool `json:"output_untouched,omitzero"`
	// Stopped is why rows are left for another run, once this one has ended.
	Stopped Stop          `json:"-"`
	Elapsed time.Duration `json:"-"`
}

// Stop is why a run left rows undone.
type Stop struct {
	Reason  StopReason
	Message string
	// Call is the call that stopped the run, for Outage, RateLimited and CannotCall.
	Call *engine.Report
}

// StopReason is a kind of [Stop].
type StopReason string

// The reasons.
const (
	Interrupted StopReason = "interrupted" // the context ended
	TokensSpent StopReason = "tokens_spent"
	CostSpent   StopReason = "cost_spent"
	Outage      StopReason = "outage"       // many rows in a row got no reply, and count as failed
	RateLimited StopReason = "rate_limited" // for longer than a batch waits
	CannotCall  StopReason = "cannot_call"  // say for a bad key or a validator's abort, which is no fault of the row
)

// Batch is a job whose input has been read through, and found fit to run.
type Batch struct {
	job   Job
	input *input
	store *store // once it is run
}

// Run opens a job, runs it and closes it.
func Run(ctx context.Context, job Job) (Status, error) {
	b, err := Open(ctx, job)
	if err != nil {
		return Status{}, err
	}
	status, err := b.Run(ctx, Spending{})
	return status, errors.Join(err, b.Close())
}

// Open reads a job's input. It writes nothing and asks no model. An error of Open
// or [Batch.Run] that a change to the job would mend is a [*RangeError], an
// [*UnsettledError], an [*UnpricedError] or an [*OutputError].
func Open(ctx context.Context, job Job) (_ *Batch, err error) {
	if err := job.check(); err != nil {
		return nil, err
	}
	b := &Batch{job: job}
	if b.input, err = openInput(&job); err != nil {
		return nil, err
	}
	if err = job.rehearse(ctx, b.input); err == nil && sheet.FormatOf(job.Output) == sheet.Workbook && b.input.rows > workbook.MaxRows {
		err = fmt.Errorf("there are %d rows, and a workbook holds %d. Name an output that ends in .csv", b.input.rows, workbook.MaxRows)
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// Run runs the rows that the output still lacks, once. Elsewhere is what other
// batches have spent of the same budget. An error means that the batch could
// not start or could not keep its files; a stop is in the Status.
func (b *Batch) Run(ctx context.Context, elsewhere Spending) (Status, error) {
	l := layoutFor(&b.job, b.input)
	id, err := identify(&b.job, b.input, l)
	if err != nil {
		return Status{}, err
	}
	if b.store, err = openStore(&b.job, b.input, id, l); err != nil {
		return Status{}, err
	}
	if j := b.store.journal; j.finished != "" {
		return Status{Rows: b.input.rows, Tally: j.tally, Unchanged: true}, nil
	}
	return newRunner(b.store, elsewhere).run(ctx)
}

// Rows yields the rows in order, with their results if [Batch.Run] has ended without an error. An error ends them.
func (b *Batch) Rows(yield func(Row, error) bool) {
	for row, err := range b.input.each {
		var done *record
		if err == nil && b.store != nil {
			done, err = b.store.journal.lookup(row.Number)
		}
		if err != nil {
			yield(Row{}, err)
			return
		}
		if !yield(b.job.rowOf(row, row.read(), done), nil) {
			return
		}
	}
}

// Close closes the files, and lets other batches at the output.
func (b *Batch) Close() error {
	if b.store == nil {
		return b.input.close()
	}
	return errors.Join(b.store.close(), b.input.close())
}

// rehearse finds what would stop every row before a file is touched, such as
// a budget in dollars for a model with no price.
func (job *Job) rehearse(ctx context.Context, in *input) error {
	var setup error
	budget := func(o *engine.Options) { o.Limits.CostUSD = cmp.Or(o.Limits.CostUSD, job.MaxCostUSD) }
	err := in.survey(ctx, func(c call) bool {
		_, refused := loop.Of(job.Revision).Preview(ctx, c.input, append(job.optionsFor(c), budget)...)
		if refused == nil || !refused.Ending.Hopeless() {
			return refused == nil // if not, this row is at fault
		}
		setup = errors.New(refused.FailureSummary)
		if unpriced, ok := errors.AsType[*loop.UnpricedError](refused.Cause); ok && job.MaxCostUSD > 0 {
			setup = &UnpricedError{unpriced.Model}
		}
		return true
	})
	return errors.Join(err, setup)
}
