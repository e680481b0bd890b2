package loop

import (
	"cmp"
	"context"

	"github.com/intentd/intentd/engine"
)

const notKept = "The store has not confirmed that it keeps this held answer, so it may never reach the list of reviews. Keep it yourself, or make the call again later."

// keep hands a finished call to the recorder, if there is one.
func (c *call) keep(ctx context.Context, report *engine.Report, last *attempt) {
	recorder := cmp.Or(c.options.Recorder, c.engine.config.Recorder)
	if recorder == nil {
		return
	}
	record := &engine.Record{Call: c.describe(), Report: *report}
	record.Result = func() Result { return c.untyped(&record.Report, last) }
	if err := recorder.Record(ctx, record); err != nil && report.Outcome == engine.Review {
		c.logger().Error("a held answer may not be kept", "error", err)
		report.Warnings = append(report.Warnings, notKept)
	}
}

// untyped returns the result that the call would have had without a Go type.
func (c *call) untyped(report *engine.Report, last *attempt) (result Result) {
	result.Report = *report
	release(&result, c.pipeline, last.asJSON)
	return result
}
