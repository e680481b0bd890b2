package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/store"
)

func (a *app) statsCommand() *cobra.Command {
	var query store.StatsQuery
	var from sinceFlag
	cmd := &cobra.Command{
		Use:   "stats [NAME]",
		Short: "Show how the service's calls have fared, and which checks fire most",
		Example: `  intentd stats
  intentd stats order --since 7d --by revision`,
		Args:              optionalArgument("the name of one intent"),
		ValidArgsFunction: a.completeIntents,
		RunE: a.onStore(func(ctx context.Context, kept *store.Store, args []string) (err error) {
			query.Since = from.start
			if query.Intent, err = a.storedIntent(ctx, kept, strings.Join(args, "")); err != nil {
				return err
			}
			stats, err := kept.Stats(ctx, query)
			return a.print(stats, err, func() { showStats(a.stdout, &stats) })
		}),
	}
	cmd.Flags().StringVar((*string)(&query.By), "by", "", "a row for each `group`: intent (default), revision, model, caller, day, hour or tag:NAME")
	from.register(cmd)
	a.visitFlags(cmd)
	return cmd
}

func showStats(w io.Writer, stats *store.Stats) {
	if stats.Calls == 0 {
		fmt.Fprintln(w, "The store has no such calls.")
		return
	}
	of := func(n int64) string { return partOf(n, stats.Calls) }
	fmt.Fprintln(w, styleFor(w).strong(fmt.Sprintf("%s: %s passed, %s held for review, %s failed.",
		counted(int(stats.Calls), "call"), of(stats.Passed), of(stats.Held), of(stats.Failed))))
	fmt.Fprintf(w, "%s passed at the first attempt. Half ended within %s, and 95%% within %s.\n", of(stats.FirstAttempt), took(stats.Latency.P50), took(stats.Latency.P95))
	fmt.Fprintf(w, "They used %d tokens in and %d out", stats.InputTokens, stats.OutputTokens)
	if stats.CostUSD != nil {
		fmt.Fprint(w, ", and cost ", money(stats.CostUSD))
	}
	fmt.Fprintln(w, ".")
	if stats.Unpriced > 0 {
		fmt.Fprintf(w, "The cost of %s is not known. Give each model a price in intentd.yaml.\n", counted(int(stats.Unpriced), "call"))
	}

	const mostRows = 100
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	heading := strings.ToUpper(printable(strings.TrimPrefix(string(stats.By), "tag:")))
	fmt.Fprintf(table, "\n%s\tCALLS\tPASSED\tHELD\tFAILED\tFIRST ATTEMPT\tTOKENS\tCOST\tMEDIAN TIME\n", heading)
	for _, g := range stats.Groups[:min(len(stats.Groups), mostRows)] {
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%s\t%s\t%d\t%s\t%s\n", printable(cmp.Or(g.Key, "(none)")), g.Calls, percentOf(g.Passed, g.Calls), percentOf(g.Held, g.Calls),
			percentOf(g.Failed, g.Calls), percentOf(g.FirstAttempt, g.Calls), g.InputTokens+g.OutputTokens, money(g.CostUSD), took(g.Latency.P50))
	}
	if rest := len(stats.Groups) - mostRows; rest > 0 {
		fmt.Fprintf(table, "and %d more; --json lists them all\n", rest)
	}
	showChecks(table, stats, mostRows)
	if stats.Failed > 0 {
		fmt.Fprintln(table, "\nWHY CALLS FAILED\tCALLS")
	}
	for _, ending := range slices.SortedFunc(maps.Keys(stats.Endings), func(a, b engine.Ending) int {
		return cmp.Or(cmp.Compare(stats.Endings[b], stats.Endings[a]), cmp.Compare(a, b))
	}) {
		if ending.Outcome() == engine.Failed {
			fmt.Fprintf(table, "%s\t%s\n", ending, of(stats.Endings[ending]))
		}
	}
	table.Flush()
}

// showChecks keeps intents and revisions apart, since a check's name means something only within one.
func showChecks(table io.Writer, stats *store.Stats, mostRows int) {
	if len(stats.Checks) == 0 {
		return
	}
	groups, heading := []store.Group{{Figures: stats.Figures}}, ""
	if len(stats.Groups) > 1 && (stats.By == store.ByIntent || stats.By == store.ByRevision) {
		groups, heading = stats.Groups[:min(len(stats.Groups), mostRows)], "\t"+strings.ToUpper(string(stats.By))
	}
	fmt.Fprintf(table, "\nCHECK\tFAILED IN\tWARNED IN%s\n", heading)
	for _, g := range groups {
		for _, check := range g.Checks {
			fmt.Fprintln(table, strings.TrimSpace(printable(strings.Join([]string{check.Check, partOf(check.Failed, g.Calls), partOf(check.Warned, g.Calls), g.Key}, "\t"))))
		}
	}
}

// partOf returns "3 (12%)", or "0".
func partOf(part, whole int64) string {
	if part == 0 {
		return "0"
	}
	return fmt.Sprintf("%d (%s)", part, percentOf(part, whole))
}

// percentOf says 0% and 100% only of none and of all.
func percentOf(part, whole int64) string {
	percent := 100 * float64(part) / float64(whole)
	switch {
	case part > 0 && percent < 0.1:
		return "<0.1%"
	case part < whole && percent > 99.9:
		return ">99.9%"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", percent), ".0") + "%"
}
