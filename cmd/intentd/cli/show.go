package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/spec"
)

// A terminal shows this much of an attempt; --json has all of it.
const (
	shownReplyBytes = 600
	shownIssues     = 20
)

// showResult tells a person what happened: each attempt, its findings, and the value.
func showResult(w io.Writer, r engine.Result[json.RawMessage]) {
	s := styleFor(w)
	showSteps(w, r.Report)
	for _, attempt := range r.Attempts {
		title, by, mark := fmt.Sprint("Attempt ", attempt.Number), "", s.bad("✗")
		if r.Steps != nil {
			title = "The whole answer"
		}
		if attempt.Provider != "" {
			by = s.faint(printable(" (" + strings.Join(slices.Compact([]string{attempt.Provider, attempt.Model}), "/") + ")"))
		}
		if r.Outcome == engine.Review && attempt.Number == len(r.Attempts) {
			mark = s.caution("?")
		}
		fmt.Fprintf(w, "%s%s\n", s.strong(title), by)
		if reply := strings.TrimSpace(attempt.RawOutput); reply != "" {
			fmt.Fprintln(w, indented("  ", shortened(reply)))
		}
		showIssues(w, mark, attempt.Issues)
		showIssues(w, s.caution("Warning:"), attempt.WarnIssues)
		if attempt.Passed && len(attempt.WarnIssues) > 0 {
			fmt.Fprintf(w, "  %s every other check passed\n", s.good("✓"))
		} else if attempt.Passed {
			fmt.Fprintf(w, "  %s every check passed\n", s.good("✓"))
		}
		fmt.Fprintln(w)
	}
	if unfinished := slices.DeleteFunc(slices.Clone(r.Issues), func(i engine.Issue) bool {
		return i.Attempt >= 1 && i.Attempt <= len(r.Attempts) || r.Steps != nil && i.OnFail != spec.Stop
	}); len(unfinished) > 0 {
		fmt.Fprintln(w, s.strong("Stopped"))
		showIssues(w, s.bad("✗"), unfinished)
		fmt.Fprintln(w)
	}
	for _, change := range r.Adjustments {
		if change.Derived { // the answer shows it
			continue
		}
		fmt.Fprintln(w, printable(fmt.Sprintf("Adjusted %s from %s to %s. %s", jsonval.Dotted(change.Path), change.From, change.To, change.Reason)))
	}
	shownAbove := make(map[string]bool)
	for _, issue := range r.WarnIssues {
		shownAbove[issue.Message] = r.Unfinished == nil
	}
	for _, warning := range r.Warnings {
		if !shownAbove[warning] {
			fmt.Fprintln(w, s.caution("Warning:"), printable(warning))
		}
	}

	switch r.Outcome {
	case engine.Passed:
		fmt.Fprintf(w, "%s %s\n%s\n", s.good("Passed"), effort(r.Report), readable(r.Value))
	case engine.Review:
		fmt.Fprintf(w, "%s %s\n%s\n", s.caution("Held for review"), effort(r.Report), readable(*r.Held))
	default:
		fmt.Fprintln(w, s.bad("Failed"), effort(r.Report))
		if r.Fallback != nil {
			fmt.Fprintf(w, "The file's fallback is:\n%s\n", readable(*r.Fallback))
		}
	}
}

// showSteps shows how each step ended, what was repaired on the way, and the reply that failed the call.
func showSteps(w io.Writer, r engine.Report) {
	s := styleFor(w)
	for _, step := range r.Steps {
		outcomes, mark := map[engine.Outcome]int{}, s.good("✓")
		var repaired []engine.Issue
		var fatalReply string
		for _, result := range step.Results {
			if outcomes[result.Outcome]++; result.Success {
				repaired = append(repaired, result.Issues...)
			} else if result.Outcome == engine.Failed && result.Ending == r.Ending {
				fatalReply = cmp.Or(fatalReply, result.RawOutput)
			}
		}
		if outcomes[engine.Failed] > 0 {
			mark = s.bad("✗")
		} else if outcomes[engine.Review] > 0 {
			mark = s.caution("?")
		}
		switch fmt.Fprintln(w, s.strong("Step "+step.Name)); {
		case len(step.Results) == 0:
			fmt.Fprintln(w, s.faint("  skipped"))
		case step.Each:
			fmt.Fprintf(w, "  %s %d of %d passed\n", mark, outcomes[engine.Passed], len(step.Results))
		default:
			fmt.Fprintf(w, "  %s %s %s\n", mark, step.Results[0].Outcome, effort(step.Results[0].Report))
		}
		showIssues(w, s.faint("repaired"), repaired)
		if reply := strings.TrimSpace(fatalReply); reply != "" {
			fmt.Fprintln(w, indented("  ", "last reply: "+shortened(reply)))
		}
	}
	if r.Steps != nil {
		fmt.Fprintln(w)
	}
}

func showIssues(w io.Writer, mark string, issues []engine.Issue) {
	for _, issue := range issues[:min(len(issues), shownIssues)] {
		label := issue.Check
		if path := jsonval.Dotted(issue.Path); !strings.Contains(issue.Message, path) {
			label += " at " + path
		}
		fmt.Fprintf(w, "  %s %s\n", mark, strings.TrimSpace(indented("    ", label+": "+issue.Message)))
	}
	if rest := len(issues) - shownIssues; rest > 0 {
		fmt.Fprintf(w, "  and %d more; --json lists them all\n", rest)
	}
}

func effort(r engine.Report) string {
	parts := []string{counted(len(r.Attempts), "attempt"), counted(r.ModelCalls, "model call"), counted(r.Usage.Total(), "token")}
	if r.Steps != nil {
		parts[0] = counted(len(r.Steps), "step")
	}
	if r.CostUSD != nil && *r.CostUSD > 0 {
		parts = append(parts, fmt.Sprintf("$%.6f", *r.CostUSD))
	}
	if r.Judged {
		parts = append(parts, "judged")
	}
	if r.FromCache {
		parts = append(parts, "from the cache")
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

// readable shows text as it is, and other JSON indented.
func readable(raw []byte) string {
	if value, err := jsonval.Parse(string(raw)); err == nil && value.Kind() == jsonval.String {
		return printable(value.Text())
	}
	formatted, _ := jsontext.AppendFormat(nil, raw, jsontext.WithIndent("  "), jsontext.PreserveRawStrings(true)) // invalid JSON comes back as it is
	return printable(string(formatted))
}

func shortened(text string) string {
	if len(text) <= shownReplyBytes {
		return text
	}
	return fmt.Sprintf("%s… (%d bytes in all)", strings.ToValidUTF8(text[:shownReplyBytes], ""), len(text))
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
