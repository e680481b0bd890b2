// Package batch runs an intent over every row of a file, in constant memory,
// and picks up where it was stopped or killed.
package batch

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/cell"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/sheet"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/spec"
)

// Job is a batch to run.
type Job struct {
	Revision      *loader.Revision
	Input, Output string        // paths
	Context       jsonval.Value // facts for all rows; a column's cell overrides its field
	Cells         cell.Options
	Options       []engine.Option // for every call
	// Settings describe whatever else changes answers, such as Options, by
	// names fit for a message. An output is resumed only under the same ones.
	Settings map[string]string

	Concurrency int
	// MaxTokens and MaxCostUSD cover all the runs of a batch together; 0 is no limit.
	MaxTokens  int
	MaxCostUSD float64

	RetryFailed bool
	Overwrite   bool // replace an output that cannot be resumed, or is complete
	Mix         bool // resume although the revision or settings have changed

	// OnStart is called before the first row is run, and OnProgress a few times a second after it.
	OnStart    func(Plan)
	OnProgress func(Status)
}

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
	// Stopped is why rows are left for another run.
	Stopped string        `json:"stopped,omitzero"`
	Elapsed time.Duration `json:"-"`
}

// Run runs the rows that the output still lacks. An error means that the batch
// could not start or could not keep its files; a stop is in the Status.
func Run(ctx context.Context, job Job) (_ Status, err error) {
	format := sheet.FormatOf(job.Output)
	switch {
	case format == sheet.Unknown:
		return Status{}, fmt.Errorf("cannot tell the format of %s. Name an output that ends in .csv, .tsv or .jsonl", job.Output)
	case SameFile(job.Input, job.Output):
		return Status{}, fmt.Errorf("%s is the input as well. Name another --output", job.Output)
	}
	in, err := openInput(&job)
	if err != nil {
		return Status{}, err
	}
	defer in.Close()
	if err := job.rehearse(ctx, in); err != nil {
		return Status{}, err
	}
	l := layoutFor(format, in, loop.Of(job.Revision).OutputShape())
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
	err := in.survey(ctx, func(c call) bool {
		_, refused := loop.Of(job.Revision).Preview(ctx, c.input, append(job.optionsFor(c), engine.WithLimits(spec.Limits{CostUSD: job.MaxCostUSD}))...)
		if refused == nil || !refused.Ending.Hopeless() {
			return refused == nil // if not, this row is at fault
		}
		setup = errors.New(refused.FailureSummary)
		return true
	})
	return errors.Join(err, setup)
}

func (job *Job) optionsFor(c call) []engine.Option {
	return append([]engine.Option{engine.WithFacts(c.context)}, job.Options...)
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
