package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/intentd/intentd/internal/batch"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/sheet"
	"github.com/intentd/intentd/loader"
)

// batchFlags are those that batch and eval share.
type batchFlags struct {
	judgeFlags
	job                   batch.Job
	contextPath, timezone string
}

func (a *app) batchCommand() *cobra.Command {
	var flags batchFlags
	var input string
	cmd := &cobra.Command{
		Use:   "batch NAME --input FILE --output FILE",
		Short: "Make a checked call for each row of a spreadsheet",
		Long: "Batch writes one output row for each input row, in order. Columns fill the input and context\n" +
			"fields of the same names. If it is stopped or killed, the same command goes on from there.",
		Example: `  intentd batch route-message --input messages.csv --output routed.csv
  intentd batch purchase-request --input emails.jsonl --context limits.json --output orders.jsonl --max-cost 5`,
		Args:              oneArgument("the intent's name"),
		ValidArgsFunction: a.completeIntents,
		RunE: func(cmd *cobra.Command, args []string) error {
			if input == "" || flags.job.Output == "" {
				return errors.New("name the rows with --input FILE and the file for the results with --output FILE")
			}
			flags.job.Inputs = []string{input}
			revision, err := a.openIntent(args[0], flags.loaderOptions()...)
			if err != nil {
				return err
			}
			job, err := a.prepareBatch(revision, &flags)
			if err != nil {
				return err
			}
			progress := newBatchProgress(a.stderr)
			job.OnStart, job.OnProgress = progress.start, progress.update
			status, err := batch.Run(cmd.Context(), job)
			if progress.end(); err != nil {
				return explainBatchError(err)
			}
			return a.reportBatch(job, status)
		},
	}
	cmd.Flags().StringVar(&input, "input", "", "the rows, as a .csv, .tsv, .xlsx or .jsonl `file`")
	cmd.Flags().BoolVar(&flags.job.Mix, "mix", false, "keep the rows that are done although the intent, model or flags have changed")
	flags.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("overwrite", "mix")
	a.callLogFlag(cmd)
	return cmd
}

func (f *batchFlags) register(cmd *cobra.Command) {
	f.judgeFlags.register(cmd)
	flags, job := cmd.Flags(), &f.job
	flags.StringVar(&job.Sheet, "sheet", "", "the `name` of the sheet to read, if the rows are in a workbook")
	flags.StringVar(&job.Output, "output", "", "the .csv, .tsv, .xlsx or .jsonl `file` for the results")
	flags.StringVar(&f.contextPath, "context", "", "trusted facts for the checks of all rows, as a JSON or YAML `file`")
	flags.IntVar(&job.Concurrency, "concurrency", 16, "how many rows to run at a time")
	flags.IntVar(&job.MaxTokens, "max-tokens", 0, "stop once the batch, earlier runs included, has used this many `tokens`")
	flags.Float64Var(&job.MaxCostUSD, "max-cost", 0, "stop once the batch, earlier runs included, has cost this many `dollars`")
	flags.BoolVar(&job.RetryFailed, "retry-failed", false, "run the rows that failed, or whose cells have changed")
	flags.BoolVar(&job.Overwrite, "overwrite", false, "replace an output that is complete or cannot be resumed")
	flags.StringVar((*string)(&job.Cells.Decimal), "decimal", "", "the input's decimal `mark`: point or comma")
	flags.StringVar((*string)(&job.Cells.Dates), "dates", "", "the `order` in the input's dates: dmy, mdy or ymd")
	flags.IntVar(&job.Cells.Century, "century", 0, "the `year` to add to the input's years of two digits, such as 2000")
	flags.StringVar(&f.timezone, "timezone", "", "the `zone` of the input's times that name none, such as Europe/Berlin")
	cmd.MarkFlagsMutuallyExclusive("overwrite", "retry-failed")
}

func (a *app) prepareBatch(revision *loader.Revision, flags *batchFlags) (job batch.Job, err error) {
	job = flags.job
	if job.Revision = revision; flags.timezone != "" {
		if job.Cells.Zone, err = time.LoadLocation(flags.timezone); err != nil {
			return job, fmt.Errorf("--timezone: %w. Write it like UTC or Europe/Berlin", err)
		}
	}
	if sheet.SameFile(a.callLogPath, job.Output) {
		return job, errors.New("--log-calls and --output name the same file")
	}
	job.Options = flags.callOptions()
	// These names are stored in journals, so they stay as they are.
	job.Settings = map[batch.Setting]string{
		"the operator's judge mode":  string(a.config.JudgeMode),
		"the operator's judge model": strings.Join(a.config.JudgeModels, ", "),
	}
	if a.config.Timezone != nil {
		job.Settings["the operator's time zone"] = a.config.Timezone.String()
	}
	if flags.judge {
		job.Settings["--judge"] = "set"
	}
	if flags.noJudge {
		job.Settings["--no-judge"] = "set"
	}
	facts, err := a.readValue(flags.contextPath, loop.Of(job.Revision).ContextShape())
	job.Facts = facts.AppendJSON(nil)
	return job, err
}
