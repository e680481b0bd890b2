package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/replay"
)

func (a *app) reportReplay(report *replay.Report, intent string) error {
	// A gate that passed on nothing would only mislead.
	switch {
	case report.Calls == 0 && intent != "":
		return fmt.Errorf("the log has no call to `%s`", intent)
	case report.Calls > 0 && report.Unknown.NoIntent == report.Calls:
		return fmt.Errorf("none of the logged calls is to an intent in %s. Name the right folder with --dir", a.dir)
	case !a.json:
		showReplay(a.stdout, report)
	default:
		if err := a.printJSON(report); err != nil {
			return err
		}
	}
	if report.Changed > 0 {
		return exitNotPassed
	}
	return nil
}

func showReplay(w io.Writer, report *replay.Report) {
	s := styleFor(w)
	verdict := s.good("No outcome changes.")
	if report.Changed > 0 {
		verdict = s.bad(fmt.Sprintf("%d would end differently.", report.Changed))
	}
	fmt.Fprintf(w, "Replayed %d of %s. %s\n", report.Replayed, counted(report.Calls, "call"), verdict)
	for _, change := range report.Changes {
		fmt.Fprintf(w, "\n%s\n", s.strong(printable(headline(change))))
		for _, sample := range change.Samples {
			if sample.Line > 0 {
				fmt.Fprintf(w, "  Line %d\n", sample.Line)
			} else {
				fmt.Fprintf(w, "  Call %s\n", sample.ID)
			}
			showPart(w, "input", sample.Input.String())
			if change.Kind == replay.OtherOutcome || change.Kind == replay.Warning {
				showPart(w, "reply", sample.Reply)
			} else {
				showPart(w, "was", string(sample.Before))
				showPart(w, "now", string(sample.After))
			}
			label := "fails"
			if change.Relaxed {
				label = "had"
			} else if change.Kind == replay.Warning {
				label = "warns"
			}
			for _, issue := range sample.Issues[:min(len(sample.Issues), shownIssues)] {
				if change.Kind == replay.Warning && issue.Path != "" {
					issue.Check += " at " + jsonval.Dotted(issue.Path)
				}
				showPart(w, label, issue.Check+": "+issue.Message)
			}
		}
	}
	showUnknown(w, report.Unknown)
}

func headline(change *replay.Change) string {
	did := map[engine.Outcome]string{engine.Passed: "passed", engine.Review: "went to review", engine.Failed: "failed"}
	would := map[engine.Outcome]string{engine.Passed: "pass", engine.Review: "go to review", engine.Failed: "fail"}
	if change.Kind == replay.Warning {
		when := "now"
		if change.Relaxed {
			when = "no longer"
		}
		return fmt.Sprintf("%s: %d that %s would %s get a warning from %s", change.Intent, change.Calls, did[change.From], when, mostFirst(change.Checks)[0])
	}
	how := map[replay.Kind]string{replay.EarlierReply: " with an earlier reply", replay.OtherValue: " with another value"}
	text := fmt.Sprintf("%s: %d that %s would now %s%s", change.Intent, change.Calls, did[change.From], would[change.To], how[change.Kind])
	link := "by"
	if change.Relaxed {
		link = "no longer stopped by"
	}
	var causes []string
	for _, check := range mostFirst(change.Checks) {
		causes = append(causes, fmt.Sprintf("%d %s %s", change.Checks[check], link, check))
	}
	if len(causes) == 0 {
		return text
	}
	return text + ": " + strings.Join(causes, ", ")
}

// mostFirst returns the names in order of their counts.
func mostFirst(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
}

func showUnknown(w io.Writer, unknown replay.Unknown) {
	heading := "\nWhat this replay cannot judge:\n"
	for _, gap := range []struct {
		count      int
		noun, what string
	}{
		{unknown.PromptChanged, "call", "had another prompt. Today's may draw other replies: try `intentd test --live`."},
		{unknown.Judged, "call", "had or would have a judge, which did not run again. Its verdicts stand."},
		{unknown.Validated, "call", "had or would have Go validators, which did not run again. Their findings stand."},
		{unknown.UnnamedWarnings, "call", "had a warning that did not come again. The log does not say which check gave it, if any."},
		{unknown.NoReply, "call", "got no whole reply to check."},
		{unknown.NoIntent, "call", "named an intent that does not exist now."},
		{unknown.TornLines, "line", "of the log could not be read, as after a crash."},
	} {
		if gap.count > 0 {
			fmt.Fprintf(w, "%s  %s %s\n", heading, counted(gap.count, gap.noun), gap.what)
			heading = ""
		}
	}
}

func showHeld(w io.Writer, call heldCall) {
	heading := call.Intent + ", " + call.Time.Format(time.RFC3339)
	if call.Line > 0 {
		heading = fmt.Sprintf("Line %d: %s", call.Line, heading)
	}
	if call.ID != "" {
		heading += ", call " + call.ID
	}
	fmt.Fprintln(w, styleFor(w).strong(printable(heading)))
	showPart(w, "input", call.Input.String())
	showPart(w, "held", string(*call.Held))
	for _, issue := range call.Reasons {
		showPart(w, "why", issue.Check+": "+issue.Message)
	}
	fmt.Fprintln(w)
}

func showPart(w io.Writer, label, text string) {
	fmt.Fprintf(w, "    %-5s  %s\n", label, printable(shortened(strings.Join(strings.Fields(text), " "))))
}
