package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/intentd/intentd/internal/batch"
)

const (
	barWidth      = 16
	progressEvery = 10 * time.Second // where there is no terminal
	shownChecks   = 5
	eraseLine     = "\r\x1b[K"
)

// batchProgress keeps a bar up to date on a terminal, and elsewhere writes a line now and then.
type batchProgress struct {
	w        io.Writer
	terminal bool
	shown    time.Duration
	scoring  bool // the share that passed would be taken for the share that is right
}

func newBatchProgress(w io.Writer) *batchProgress {
	return &batchProgress{w: w, terminal: isTerminal(w)}
}

// starter names the run, where there are several.
func (p *batchProgress) starter(name string) func(batch.Plan) {
	return func(plan batch.Plan) {
		if p.end(); name != "" {
			fmt.Fprint(p.w, printable(name), ": ")
		}
		p.start(plan)
	}
}

func (p *batchProgress) start(plan batch.Plan) {
	p.shown, p.scoring = 0, len(plan.Labels) > 0
	text := "Running " + counted(plan.Rows, "row") + "."
	if plan.Due < plan.Rows {
		text = fmt.Sprintf("Running %d of %s; the others are done.", plan.Due, counted(plan.Rows, "row"))
	}
	for _, group := range []struct {
		label   string
		columns []string
	}{{"Sheet", plan.Sheets}, {"Input", plan.Input}, {"Context", plan.Context}, {"Right answers", plan.Labels}, {"Not sent", plan.Riding}} {
		if len(group.columns) > 0 {
			text += fmt.Sprintf(" %s: %s.", group.label, shortened(strings.Join(group.columns, ", ")))
		}
	}
	fmt.Fprintln(p.w, printable(text))
}

func (p *batchProgress) update(status batch.Status) {
	done := status.Rows - status.Left
	parts := []string{fmt.Sprintf("%d/%d rows", done, status.Rows)}
	if status.Done() > 0 && !p.scoring {
		parts = append(parts, fmt.Sprintf("%d%% passed", 100*status.Passed/status.Done()))
	}
	if status.CostUSD > 0 {
		parts = append(parts, dollars(status.CostUSD))
	} else {
		parts = append(parts, counted(status.Tokens, "token"))
	}
	if status.Waiting > 0 {
		parts = append(parts, "waiting for the provider")
	} else if status.Ran > 0 {
		parts = append(parts, (status.Elapsed/time.Duration(status.Ran)*time.Duration(status.Left)).Round(time.Second).String()+" left")
	}
	if p.terminal {
		full := barWidth * done / max(status.Rows, 1)
		// With wrapping off, a narrow window cuts the line and does not scroll.
		fmt.Fprintf(p.w, "%s\x1b[?7l%s%s %s\x1b[?7h", eraseLine, strings.Repeat("█", full), strings.Repeat("░", barWidth-full), strings.Join(parts, ", "))
	} else if status.Elapsed-p.shown >= progressEvery {
		p.shown = status.Elapsed
		fmt.Fprintln(p.w, strings.Join(parts, ", "))
	}
}

func (p *batchProgress) end() {
	if p.terminal {
		fmt.Fprint(p.w, eraseLine)
	}
}

func dollars(amount float64) string { return fmt.Sprintf("$%.4f", amount) }

func (a *app) reportBatch(job batch.Job, status batch.Status) error {
	if !a.json {
		showBatch(a.stdout, job, status)
	} else if err := a.printJSON(struct {
		Intent   string `json:"intent"`
		Revision string `json:"revision"`
		Output   string `json:"output"`
		batch.Status
		Stopped    string           `json:"stopped,omitzero"`
		StopReason batch.StopReason `json:"stop_reason,omitzero"`
		ElapsedMS  int64            `json:"elapsed_ms"`
	}{job.Revision.Name(), job.Revision.ID(), job.Output, status, explainStop(status.Stopped), status.Stopped.Reason, status.Elapsed.Milliseconds()}); err != nil {
		return err
	}
	if status.Passed < status.Rows {
		return exitNotPassed
	}
	return nil
}

func showBatch(w io.Writer, job batch.Job, status batch.Status) {
	s, output := styleFor(w), printable(job.Output)
	switch {
	case status.Left > 0:
		fmt.Fprintf(w, "%s with %s left: %s\n", s.bad("Stopped"), counted(status.Left, "row"), printable(explainStop(status.Stopped)))
	case status.Unchanged && status.Rows > 0:
		fmt.Fprintf(w, "Nothing to do: %s already has every row.\n", output)
	default:
		fmt.Fprintf(w, "Wrote %s to %s.\n", counted(status.Rows, "row"), output)
	}
	spent := counted(status.ModelCalls, "model call") + ", " + counted(status.Tokens, "token")
	if status.CostUSD > 0 {
		spent += ", " + dollars(status.CostUSD)
	}
	fmt.Fprintf(w, "%d passed, %d held for review, %d failed (%s)\n", status.Passed, status.Review, status.Failed, spent)
	failed := mostFirst(status.Checks)
	showRowCounts(w, "The checks that failed most, repaired rows included:", failed[:min(len(failed), shownChecks)], status.Checks)
	showRowCounts(w, "The checks that warned:", mostFirst(status.WarnChecks), status.WarnChecks)
	if status.NoReply != "" && status.Left == 0 {
		fmt.Fprintln(w, "The last row that got no reply:", printable(shortened(status.NoReply)))
	}
	switch {
	case status.Left > 0:
		showHowToGoOn(w, job.Output, status)
	case status.Failed > 0 && !job.RetryFailed:
		fmt.Fprintln(w, "Add --retry-failed to run the failed rows again.")
	}
}

func showHowToGoOn(w io.Writer, output string, status batch.Status) {
	if status.Untouched {
		fmt.Fprintf(w, "%s stays as it was until every row is done.\n", printable(output))
	}
	fmt.Fprintln(w, "The rows that are done are kept. Run the command again to go on.")
}

func showRowCounts(w io.Writer, heading string, checks []string, rows map[string]int) {
	if len(checks) > 0 {
		fmt.Fprintln(w, heading)
	}
	for _, check := range checks {
		fmt.Fprintf(w, "  %s: %s\n", printable(check), counted(rows[check], "row"))
	}
}
