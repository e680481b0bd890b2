package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/intentd/intentd/internal/batch"
)

var errInterrupted = errors.New("interrupted")

var batchFlagFor = map[batch.Setting]batch.Setting{
	batch.SettingFacts:       "--context",
	batch.SettingDecimal:     "--decimal",
	batch.SettingDates:       "--dates",
	batch.SettingCentury:     "--century",
	batch.SettingZone:        "--timezone",
	batch.SettingConcurrency: "--concurrency",
	batch.SettingMaxTokens:   "--max-tokens",
	batch.SettingMaxCost:     "--max-cost",
}

var howToSettle = map[batch.Setting]string{
	batch.SettingFacts:   " with --context FILE",
	batch.SettingLabels:  ", or point to the column with --expect FIELD=COLUMN",
	batch.SettingDecimal: "\nSay which with --decimal point or --decimal comma",
	batch.SettingDates:   "\nSay which with --dates dmy (day first), --dates mdy (month first) or --dates ymd",
	batch.SettingCentury: "\nSay which with --century 2000 or --century 1900, or save the years with four digits",
	batch.SettingZone:    "\nName it with --timezone, such as --timezone UTC or --timezone Europe/Berlin",
}

const startOver = "Add --overwrite to replace it, or name another --output"

var howToGoOn = map[batch.OutputFault]string{
	batch.IsInput:       ". Name another --output",
	batch.Busy:          ". Wait for it to end, or name another --output",
	batch.InputEdited:   "\nAdd --retry-failed to run only the rows that are new, changed or failed. Add --overwrite to run them all, or name another --output",
	batch.Foreign:       ". " + startOver,
	batch.OtherColumns:  ". " + startOver,
	batch.OtherSettings: "\n" + startOver + ". Add --mix to keep its rows all the same",
}

// explainBatchError words an error in terms of the flags that mend it.
func explainBatchError(err error) error {
	if bad, ok := errors.AsType[*batch.RangeError](err); ok {
		return fmt.Errorf("%s must be %s", batchFlagFor[bad.Setting], bad.Allowed)
	}
	if unsettled, ok := errors.AsType[*batch.UnsettledError](err); ok {
		return fmt.Errorf("%w%s", err, howToSettle[unsettled.Setting])
	}
	if _, ok := errors.AsType[*batch.UnpricedError](err); ok {
		return fmt.Errorf("--max-cost: %w, or use --max-tokens instead", err)
	}
	if refused, ok := errors.AsType[*batch.OutputError](err); ok {
		for i, change := range refused.Changes {
			refused.Changes[i].Setting = cmp.Or(batchFlagFor[change.Setting], change.Setting)
		}
		return fmt.Errorf("%w%s", refused, howToGoOn[refused.Fault])
	}
	if errors.Is(err, context.Canceled) {
		return errInterrupted
	}
	return err
}

func explainStop(stop batch.Stop) string {
	switch stop.Reason {
	case batch.TokensSpent:
		return stop.Message + "; raise --max-tokens"
	case batch.CostSpent:
		return stop.Message + "; raise --max-cost"
	case batch.Outage:
		return stop.Message + "; --retry-failed redoes those too. " + stop.Call.FailureSummary
	case batch.RateLimited:
		return stop.Message + "; wait, or lower --concurrency. " + stop.Call.FailureSummary
	default:
		return stop.Message
	}
}
