package cli

import (
	"errors"
	"fmt"

	"github.com/intentd/intentd/cmd/intentd/internal/testreport"
	"github.com/intentd/intentd/internal/batch"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/eval"
	"github.com/intentd/intentd/internal/sheet"
	"github.com/intentd/intentd/loader"
)

// shortfall is a reason for the exit code 1.
type shortfall struct {
	run          *eval.Figures
	name, reason string
}

func shortfallsOf(runs []*eval.Figures, minRight share) (all []shortfall) {
	for _, run := range runs {
		add := func(name, reason string) {
			if run.Name != "" {
				reason = run.Name + ": " + reason
			}
			all = append(all, shortfall{run, name, reason})
		}
		if run.Status.Left > 0 {
			add("runs to its end", fmt.Sprintf("Stopped with %s left: %s", counted(run.Status.Left, "row"), explainStop(run.Status.Stopped)))
			continue
		}
		if run.NoReply > 0 && run.NoReply == run.Scored() {
			add("gets replies", "No row got a reply, so nothing was measured.")
		}
		if isYardstick := run.Changes == nil && run.Name != ""; !isYardstick && run.RightRate.Rate < float64(minRight) {
			add("--min-right", fmt.Sprintf("%d of %s are right, and --min-right asks for %.4g%%.", run.Right, counted(run.Scored(), "row"), 100*minRight))
		}
		if run.Changes != nil && run.Comparison.Conclusion == eval.Worse {
			all = append(all, shortfall{run, "is no worse", concluded(run)})
		}
	}
	return all
}

func (a *app) reportEval(runs []*eval.Figures, flags *evalFlags, junit *testreport.Evaluation) (err error) {
	last, shortfalls := runs[len(runs)-1], shortfallsOf(runs, flags.minRight)
	if a.json {
		report := struct {
			*eval.Figures
			Stopped    string           `json:"stopped,omitzero"`
			StopReason batch.StopReason `json:"stop_reason,omitzero"`
			Runs       []*eval.Figures  `json:"runs,omitempty"`
		}{Figures: last, Stopped: explainStop(last.Status.Stopped), StopReason: last.Status.Stopped.Reason}
		if len(runs) > 1 {
			report.Runs = runs
		}
		err = a.printJSON(report)
	} else if showEval(a.stdout, runs, shortfalls); flags.format == "github" {
		a.annotateEval(last, shortfalls, flags.job.Inputs[0])
	}
	if flags.junitPath != "" {
		for _, s := range shortfalls {
			junit.AddShortfall(s.run, s.name, s.reason)
		}
		err = errors.Join(err, junit.WriteJUnit(flags.junitPath))
	}
	if err == nil && len(shortfalls) > 0 {
		return exitNotPassed
	}
	return err
}

func (a *app) annotateEval(run *eval.Figures, shortfalls []shortfall, data string) {
	for _, s := range shortfalls {
		a.annotate(diag.Error, data, 0, s.reason)
	}
	_, rows, _ := rowsToShow(run)
	for _, row := range rows {
		a.annotate(diag.Warning, row.File, row.Line, fmt.Sprintf("Row %d, %s: %s", row.Number, row.Verdict, shortened(row.Explanation())))
	}
}

func (a *app) annotate(severity diag.Severity, file string, line int, message string) {
	if sheet.FormatOf(file) == sheet.Workbook {
		line = 0
	}
	fmt.Fprintln(a.stdout, githubAnnotation(loader.Diagnostic{Severity: severity, File: file, Line: line, Column: 1, EndColumn: 1, Message: printable(message)}))
}

func (a *app) explainEvalError(err error, flags *evalFlags) error {
	if refused, ok := errors.AsType[*eval.LabelError](err); ok && flags.format == "github" {
		for _, problem := range refused.Problems {
			a.annotate(diag.Error, problem.File, problem.Line, problem.Place+": "+problem.Message)
		}
	}
	err = explainBatchError(err)
	if refused, ok := errors.AsType[*batch.OutputError](err); ok && refused.Fault == batch.OtherSettings { // figures of mixed rows would mean nothing
		return fmt.Errorf("%w\nTo compare with it, write --against %s and name another --output. Add --overwrite to replace it", refused, refused.Path)
	}
	return err
}
