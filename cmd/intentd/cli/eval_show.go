package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/intentd/intentd/internal/eval"
	"github.com/intentd/intentd/internal/jsonval"
)

// These keep the report to one screen.
const (
	screenLines     = 24
	shownOfEachKind = 8
	leastShownRows  = 3
	shownValueRunes = 32
)

func showEval(w io.Writer, runs []*eval.Figures, shortfalls []shortfall) {
	var page strings.Builder
	s, run := styleFor(w), runs[len(runs)-1]
	for _, short := range shortfalls {
		fmt.Fprintln(&page, s.bad(printable(short.reason)))
	}
	if run.Status.Left > 0 && run.Output == "" {
		fmt.Fprintln(&page, "With --output FILE, a run keeps its rows and can go on later.")
	} else if run.Status.Left > 0 {
		showHowToGoOn(&page, run.Output, run.Status)
	}
	for _, compared := range runs {
		if compared.Changes != nil && (compared.Comparison.Conclusion == eval.Better || compared.Comparison.Conclusion == eval.Unclear) {
			fmt.Fprintln(&page, s.strong(printable(concluded(compared))))
		}
	}
	if run.Scored() > 0 {
		fmt.Fprintln(&page, s.strong(printable(leadSentence(run))))
		showTable(&page, totalsTable(runs))
		showTable(&page, fieldsTable(run))
		showTable(&page, checksTable(run))
		showRows(&page, run, screenLines-strings.Count(page.String(), "\n"))
	}
	fmt.Fprint(w, page.String())
}

func concluded(run *eval.Figures) string {
	c, subject := run.Comparison, cmp.Or(run.Name, "This run")
	if c.Against == "saved" {
		c.Against = "the saved intent"
	}
	moves := fmt.Sprintf("%s got better and %d worse", counted(len(run.Better), "row"), len(run.Worse))
	if len(run.NewlyWrong) > 0 {
		moves += fmt.Sprintf("; wrong answers that pass went from %d to %d", c.WrongBefore, c.Wrong)
	}
	if c.Paired < run.Scored() {
		moves += fmt.Sprintf(", of the %d that both have", c.Paired)
	}
	if c.NoReply > 0 {
		moves += fmt.Sprintf(" (%d only for want of a reply in one run)", c.NoReply)
	}
	switch {
	case c.Conclusion != eval.Unclear:
		return fmt.Sprintf("%s is clearly %s than %s: %s.", subject, c.Conclusion, c.Against, moves)
	case len(run.Better)+len(run.Worse) == c.NoReply:
		return fmt.Sprintf("%s is no better or worse than %s: %s.", subject, c.Against, moves)
	}
	return fmt.Sprintf("%s is not clearly better or worse than %s: %s, which could be chance.", subject, c.Against, moves)
}

// leadSentence says how the run did, and what to do next.
func leadSentence(run *eval.Figures) string {
	right := fmt.Sprintf("%d of %s right (%s)", run.Right, counted(run.Scored(), "row"), percent(run.RightRate.Rate))
	if run.Name != "" {
		right = "With " + run.Name + ", " + right
	}
	passed := "no wrong answer passed."
	if run.Wrong > 0 {
		passed = counted(run.Wrong, "wrong answer") + " passed every check."
	}
	switch {
	case run.Failed > run.Wrong:
		passed += fmt.Sprintf("\nStart with the %s that failed, below.", counted(run.Failed, "row"))
	case run.Wrong > 0:
		passed += fmt.Sprintf("\nStart with `%s`: explain it better in the prompt, or add a rule that catches such answers.", worstFields(run)[0])
	}
	return right + ", and " + passed
}

// percent never rounds to 0% or 100%.
func percent(rate float64) string {
	if whole := fmt.Sprintf("%.0f%%", 100*rate); rate == 0 || rate == 1 || whole != "0%" && whole != "100%" {
		return whole
	} else if rate < 0.5 {
		return "<1%"
	}
	return ">99%"
}

func withRange(count int, rate eval.Rate) string {
	return fmt.Sprintf("%d, %s (%.0f-%.0f%%)", count, percent(rate.Rate), 100*rate.Low, 100*rate.High)
}

// totalsTable has a column for each run.
func totalsTable(runs []*eval.Figures) [][]string {
	lines := [][]string{{""}, {"right"}, {"wrong"}, {"held"}, {"failed"}, {"per right row"}, {"no label"}}
	for _, run := range runs {
		held, failed, cost := "0", fmt.Sprint(run.Failed), "-"
		if run.NoReply > 0 {
			failed += fmt.Sprintf(": %d got no reply", run.NoReply)
		}
		if run.Held > 0 {
			held = fmt.Sprintf("%d: %d right, %d wrong", run.Held, run.HeldRight, run.HeldWrong)
		}
		if each := run.PerRight; each != nil {
			if cost = fmt.Sprintf("%.0f tokens, %.1f s", each.Tokens, each.CallMS/1000); each.CostUSD != nil {
				cost += fmt.Sprintf(", $%.6f", *each.CostUSD)
			}
		}
		heading := cmp.Or(run.Name, "ROWS (LIKELY RANGE)")
		for i, cell := range []string{heading, withRange(run.Right, run.RightRate), withRange(run.Wrong, run.WrongRate), held, failed, cost, fmt.Sprint(run.Unlabelled, ", not run")} {
			lines[i] = append(lines[i], cell)
		}
	}
	if runs[0].Unlabelled == 0 {
		return lines[:len(lines)-1]
	}
	return lines
}

func worstFields(run *eval.Figures) []string {
	wrong := make(map[string]int)
	for name, field := range run.Fields {
		wrong[name] = field.Wrong
	}
	return mostFirst(wrong)
}

func fieldsTable(run *eval.Figures) [][]string {
	lines := [][]string{{"FIELD", "RIGHT", "WRONG", ""}}
	for _, name := range worstFields(run) {
		field, commonest := run.Fields[name], ""
		if len(field.Confusions) > 0 {
			c := field.Confusions[0]
			commonest = fmt.Sprintf("%s taken for %s: %d", clipped(c.Expected.String()), clipped(c.Actual.String()), c.Rows)
		}
		lines = append(lines, []string{name, fmt.Sprint(field.Right), fmt.Sprint(field.Wrong), commonest})
	}
	return firstLines(lines)
}

func checksTable(run *eval.Figures) [][]string {
	fired := make(map[string]int)
	for name, check := range run.Checks {
		fired[name] = check.Caught + check.FalseAlarms
	}
	maps.DeleteFunc(fired, func(_ string, rows int) bool { return rows == 0 })
	lines := [][]string{{"CHECK", "CAUGHT", "FALSE ALARMS", ""}}
	for _, name := range mostFirst(fired) {
		check, remark := run.Checks[name], ""
		if check.Caught == 0 {
			remark = "fired only on right answers"
		}
		lines = append(lines, []string{name, fmt.Sprint(check.Caught), fmt.Sprint(check.FalseAlarms), remark})
	}
	return firstLines(lines)
}

func firstLines(lines [][]string) [][]string {
	if rest := len(lines) - shownOfEachKind; rest > 1 {
		return append(lines[:shownOfEachKind], []string{fmt.Sprintf("and %d more in --json", rest)})
	}
	return lines
}

// showTable leaves out a table that has only its heading.
func showTable(w io.Writer, lines [][]string) {
	if len(lines) < 2 {
		return
	}
	var aligned strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, cells := range lines {
		fmt.Fprintln(table, printable(strings.Join(cells, "\t")))
	}
	_ = table.Flush() // a strings.Builder takes all
	fmt.Fprintln(w)
	for line := range strings.Lines(aligned.String()) {
		fmt.Fprintln(w, strings.TrimRight(line, " \n"))
	}
}

// rowsToShow returns the rows that matter most, of which there are count in all.
func rowsToShow(run *eval.Figures) (heading string, rows []eval.Row, count int) {
	if run.Changes != nil && len(run.WorseRows) > 0 {
		return "Rows that got worse", run.WorseRows, len(run.Worse) + len(run.NewlyWrong)
	}
	if rows = slices.Concat(run.WrongRows, run.FailedRows); run.Failed > run.Wrong {
		rows = slices.Concat(run.FailedRows, run.WrongRows)
	}
	return "Rows that went wrong", rows, run.Wrong + run.Failed
}

func showRows(w io.Writer, run *eval.Figures, room int) {
	heading, rows, count := rowsToShow(run)
	if count == 0 {
		return
	}
	rows = rows[:min(len(rows), max(leastShownRows, (room-2)/2))]
	if len(rows) < count && run.Output != "" {
		heading += fmt.Sprintf(" (%d of %d; all are in %s)", len(rows), count, run.Output)
	} else if len(rows) < count {
		heading += fmt.Sprintf(" (%d of %d; --output FILE keeps them all)", len(rows), count)
	}
	fmt.Fprintf(w, "\n%s:\n", printable(heading))
	for _, row := range rows {
		input, said := row.Input, string(row.Verdict)+": "+clippedTo(row.Summary, 4*shownValueRunes)
		if members := input.Members(); len(members) == 1 {
			input = members[0].Value
		}
		if len(row.Mistakes) > 0 {
			expected, actual := sideBySide(row.Mistakes[0].Expected, row.Mistakes[0].Actual)
			said = fmt.Sprintf("%s: expected %s, got %s", row.Mistakes[0].Field, expected, actual)
		}
		if more := len(row.Mistakes) - 1; more > 0 {
			said += fmt.Sprintf(" (and %s)", counted(more, "more field"))
		}
		fmt.Fprintln(w, printable(fmt.Sprintf("  %s: %s\n    %s", row.Place, clippedTo(input.String(), 2*shownValueRunes), said)))
	}
}

// sideBySide shortens two values so that the place where they part is in view.
func sideBySide(expected, actual jsonval.Value) (string, string) {
	a, b, same := []rune(expected.String()), []rune(actual.String()), 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if skipped := same - shownValueRunes/2; skipped > 1 && max(len(a), len(b)) > shownValueRunes {
		return clipped("…" + string(a[skipped:])), clipped("…" + string(b[skipped:]))
	}
	return clipped(string(a)), clipped(string(b))
}

func clipped(text string) string { return clippedTo(text, shownValueRunes) }

func clippedTo(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}
