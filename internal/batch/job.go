package batch

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/cell"
	"github.com/intentd/intentd/internal/sheet"
	"github.com/intentd/intentd/loader"
)

const maxConcurrency = 4096

// Job is a batch to run.
type Job struct {
	Revision *loader.Revision
	// Inputs are read one after the other. An extension gives the format: .csv, .tsv, .xlsx or .jsonl.
	Inputs  []string
	Output  string
	Sheet   string          // of each workbook; "" is the one whose columns fit best
	Labels  *Labels         // nil unless the rows have right answers
	Facts   json.RawMessage // the context of all rows; a column's cell overrides its field
	Cells   cell.Options    // what they leave open is never guessed: see [UnsettledError]
	Options []engine.Option // for every call
	// Settings describe whatever else changes answers, such as Options. An output is
	// resumed only under the same ones. The names are stored with it, so keep them as they are.
	Settings map[Setting]string

	Concurrency int // rows at a time, from 1 to 4096
	// MaxTokens and MaxCostUSD cover all the runs of a batch together; 0 is no limit.
	MaxTokens  int
	MaxCostUSD float64

	RetryFailed bool // run the rows that failed, and those that are new or changed in the input
	Overwrite   bool // replace an output that cannot be resumed, or is complete
	Mix         bool // resume although the revision or settings have changed

	// OnStart is called before the first row is run, and OnProgress a few times a second after it.
	OnStart    func(Plan)
	OnProgress func(Status)
}

// Setting names something that a [Job] is run with, in words fit for a message.
type Setting string

// The settings that are fields of a [Job].
const (
	SettingFacts       Setting = "the shared context"
	SettingLabels      Setting = "the columns of right answers"
	SettingDecimal     Setting = "the decimal mark"
	SettingDates       Setting = "the order in dates"
	SettingCentury     Setting = "the century"
	SettingZone        Setting = "the time zone"
	SettingConcurrency Setting = "the concurrency"
	SettingMaxTokens   Setting = "the budget of tokens"
	SettingMaxCost     Setting = "the budget of dollars"
)

func (job *Job) check() error {
	switch cells := job.Cells; {
	case len(job.Inputs) == 0:
		return errors.New("there is no input")
	case sheet.FormatOf(job.Output) == sheet.Unknown || strings.EqualFold(filepath.Ext(job.Output), ".xlsm"):
		return fmt.Errorf("cannot tell the format of %s. Name an output that ends in .csv, .tsv, .xlsx or .jsonl", job.Output)
	case slices.ContainsFunc(job.Inputs, func(input string) bool { return sheet.SameFile(input, job.Output) }):
		return refuse(job.Output, IsInput, "%s is the input as well", job.Output)
	case job.Concurrency < 1 || job.Concurrency > maxConcurrency:
		return &RangeError{SettingConcurrency, fmt.Sprint("from 1 to ", maxConcurrency)}
	case job.MaxTokens < 0:
		return &RangeError{SettingMaxTokens, "more than 0"}
	case !(job.MaxCostUSD >= 0):
		return &RangeError{SettingMaxCost, "more than 0"}
	case !slices.Contains([]cell.DecimalMark{"", cell.Point, cell.Comma}, cells.Decimal):
		return &RangeError{SettingDecimal, "point or comma"}
	case !slices.Contains([]cell.DateOrder{"", cell.DayFirst, cell.MonthFirst, cell.YearFirst}, cells.Dates):
		return &RangeError{SettingDates, "dmy, mdy or ymd"}
	case cells.Century < 0 || cells.Century%100 != 0:
		return &RangeError{SettingCentury, "a round year, such as 1900 or 2000"}
	}
	return nil
}

func (job *Job) optionsFor(c call) []engine.Option {
	return append([]engine.Option{engine.WithFacts(c.context)}, job.Options...)
}
