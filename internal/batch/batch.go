// Package batch runs an intent over every row of a file, in constant memory,
// and picks up where it was stopped or killed.
package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/sheet"
)

// Plan says what a run is about to do.
type Plan struct {
	Rows, Due int
	// The names of the columns: sent to the model, seen only by the checks, and only copied.
	Input, Context, Riding []string
}

// Status is how far a batch has come.
type Status struct {
	Rows int `json:"rows"`
	Tally
	Ran  int `json:"ran"`  // rows that this run has done
	Left int `json:"left"` // rows that it has yet to do
	// Stopped is why rows are left for another run, once this one has ended.
	Stopped Stop          `json:"-"`
	Elapsed time.Duration `json:"-"`
}

// Stop is why a run left rows undone.
type Stop struct {
	Reason  StopReason
	Message string
	// Call is the call that stopped the run, for Outage and CannotCall.
	Call *engine.Report
}

// StopReason is a kind of [Stop].
type StopReason string

// The reasons.
const (
	Interrupted StopReason = "interrupted" // the context ended
	TokensSpent StopReason = "tokens_spent"
	CostSpent   StopReason = "cost_spent"
	Outage      StopReason = "outage"      // many rows in a row got no reply, and count as failed
	CannotCall  StopReason = "cannot_call" // say for a bad key or a validator's abort, which is no fault of the row
)

// Run runs the rows that the output still lacks. An error means that the batch
// could not start or could not keep its files; a stop is in the Status. An error
// that a change to the job would mend is a [*RangeError], an [*UnsettledError],
// an [*UnpricedError] or an [*OutputError].
func Run(ctx context.Context, job Job) (_ Status, err error) {
	if err := job.check(); err != nil {
		return Status{}, err
	}
	format := sheet.FormatOf(job.Output)
	switch {
	case format == sheet.Unknown:
		return Status{}, fmt.Errorf("cannot tell the format of %s. Name an output that ends in .csv, .tsv or .jsonl", job.Output)
	case sheet.SameFile(job.Input, job.Output):
		return Status{}, refuse(job.Output, IsInput, "%s is the input as well", job.Output)
	}
	in, err := openInput(&job)
	if err != nil {
		return Status{}, err
	}
	defer in.Close()
	if err := job.rehearse(ctx, in); err != nil {
		return Status{}, err
	}
	l := layoutFor(format, in, loop.Of(job.Revision).Pipeline)
	id, err := identify(&job, in, l)
	if err != nil {
		return Status{}, err
	}
	s, err := openStore(&job, in, id, l)
	if err != nil {
		return Status{}, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	if s.journal.finished != "" {
		return Status{Rows: in.rows, Tally: s.journal.tally}, nil
	}
	return newRunner(&job, in, s).run(ctx)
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

func (in *input) plan(due int) Plan {
	plan := Plan{Rows: in.rows, Due: due}
	for i, t := range in.targets {
		switch name := strings.TrimSpace(in.Columns[i]); {
		case name == "":
		case t == nil:
			plan.Riding = append(plan.Riding, name)
		case t.path[0] == toContext:
			plan.Context = append(plan.Context, name)
		default:
			plan.Input = append(plan.Input, name)
		}
	}
	return plan
}
