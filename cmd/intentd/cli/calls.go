package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/database"
	"github.com/intentd/intentd/internal/requests"
	"github.com/intentd/intentd/internal/since"
	"github.com/intentd/intentd/store"
)

// sinceFlag is the value of --since.
type sinceFlag struct {
	text  string
	start time.Time
}

func (f *sinceFlag) String() string { return f.text }
func (*sinceFlag) Type() string     { return "time" }

func (f *sinceFlag) Set(text string) (err error) {
	f.text = text
	f.start, err = since.Parse(text, time.Now())
	return err
}

func (f *sinceFlag) register(cmd *cobra.Command) {
	cmd.Flags().Var(f, "since", "only the calls since then: how far to go back, such as 12h or 7d, or a date in UTC")
}

func (a *app) callsCommand() *cobra.Command {
	var query store.CallQuery
	var from sinceFlag
	var tags []string
	var forget string
	cmd := &cobra.Command{
		Use:   "calls [ID]",
		Short: "List the calls that the service has kept, or show one",
		Example: `  intentd calls --intent order --outcome failed --since 2h
  intentd calls --tag customer=c-17
  intentd calls --forget ID`,
		Args: optionalArgument("the id of one call"),
		RunE: a.onStore(func(ctx context.Context, kept *store.Store, args []string) (err error) {
			switch {
			case forget != "" && len(args) > 0:
				return errors.New("--forget takes one id. Run it once for each call")
			case forget != "":
				return a.forget(ctx, kept, forget)
			case len(args) > 0:
				call, err := kept.Call(ctx, args[0])
				return a.print(call, err, func() { showCall(a.stdout, &call) })
			}
			if query.Intent, err = a.storedIntent(ctx, kept, query.Intent); err != nil {
				return err
			}
			query.Since, query.Tags = from.start, map[string]string{}
			if query.Outcome == "held" { // as the lists say it
				query.Outcome = engine.Review
			}
			for _, tag := range tags {
				name, text, ok := strings.Cut(tag, "=")
				if query.Tags[name] = text; !ok {
					return fmt.Errorf("--tag %s: write it as name=text, such as customer=c-17", tag)
				}
			}
			page, err := kept.Calls(ctx, query)
			return a.print(page, err, func() {
				showCalls(a.stdout, page)
				showUnfinished(ctx, a.stdout, kept)
			})
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&query.Intent, "intent", "", "only the calls of the intent with this `name`")
	flags.StringVar((*string)(&query.Outcome), "outcome", "", "only the calls that came to this `outcome`: passed, review or failed")
	flags.StringArrayVar(&tags, "tag", nil, "only the calls with this tag, as `name=text`; may be repeated")
	from.register(cmd)
	flags.IntVar(&query.Limit, "limit", 50, "how many `calls` to list, up to 1000")
	flags.StringVar(&query.Before, "before", "", "only the calls before the one with this `id`")
	flags.StringVar(&forget, "forget", "", "erase the input, context, replies and messages of the call with this `id`")
	a.visitFlags(cmd)
	return cmd
}

// print prints a value as JSON, or has show tell a person of it.
func (a *app) print(value any, err error, show func()) error {
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(value)
	}
	show()
	return nil
}

func (a *app) forget(ctx context.Context, kept *store.Store, id string) error {
	return a.print(map[string]string{"forgotten": id}, kept.Forget(ctx, id), func() {
		fmt.Fprintf(a.stdout, "The content of call %s is erased. Its time, outcome, tags and cost stay.\n", id)
	})
}

func showCalls(w io.Writer, page store.CallPage) {
	if len(page.Calls) == 0 {
		fmt.Fprintln(w, "The store has no such calls.")
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tTIME (UTC)\tINTENT\tOUTCOME\tTOOK\tCHECKS THAT FIRED")
	for _, call := range page.Calls {
		fmt.Fprintln(table, printable(strings.Join([]string{
			call.ID, call.Time.Format(time.DateTime), call.Intent, outcomeOf(&call), took(call.ElapsedMS), fired(&call),
		}, "\t")))
	}
	table.Flush()
	if page.Next != nil {
		fmt.Fprintf(w, "\nThere are more. Add --before %s to see them.\n", *page.Next)
	}
}

// showUnfinished keeps a queued call from looking lost, since the list has only those that have ended.
func showUnfinished(ctx context.Context, w io.Writer, kept *store.Store) {
	if waiting, running, oldest, err := requests.Count(ctx, database.Of(kept)); err == nil && oldest != "" {
		fmt.Fprintf(w, "\nThe queue also has %s waiting and %d running. The oldest is %s.\n", counted(int(waiting), "call"), running, oldest)
	}
}

func outcomeOf(call *store.Summary) string {
	switch call.Outcome {
	case engine.Failed:
		return "failed: " + string(call.Ending)
	case engine.Review:
		return "held"
	}
	return string(call.Outcome)
}

func fired(call *store.Summary) string {
	return strings.Join(slices.Concat(call.FailedChecks, call.WarnedChecks), ", ")
}

func took(ms int64) string {
	if ms < 1000 {
		return fmt.Sprint(ms, " ms")
	}
	return fmt.Sprintf("%.1f s", float64(ms)/1000)
}

func showCall(w io.Writer, call *store.Call) {
	fmt.Fprintln(w, styleFor(w).strong(printable(fmt.Sprintf("Call %s to %s", call.ID, call.Intent))))
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	row := func(label, text string) {
		if text != "" && text != "null" {
			fmt.Fprintf(table, "  %s\t%s\n", label, printable(shortened(strings.Join(strings.Fields(text), " "))))
		}
	}
	if call.State != store.Done {
		row("state", string(call.State))
	}
	row("caller", call.Caller)
	if c := call.Summary; c != nil {
		row("time", c.Time.Format(time.DateTime)+" UTC")
		row("revision", c.Revision)
		row("model", c.Model)
		row("outcome", outcomeOf(c))
		row("checks", fired(c))
		effort := []string{took(c.ElapsedMS), counted(c.Attempts, "attempt"), counted(c.Usage.Total(), "token")}
		if c.CostUSD != nil {
			effort = append(effort, money(c.CostUSD))
		}
		row("took", strings.Join(effort, ", "))
		for _, name := range slices.Sorted(maps.Keys(c.Tags)) {
			row("tag", name+"="+c.Tags[name])
		}
	}
	row("input", call.Input.String())
	row("context", call.Context.String())
	if r := call.Review; r != nil {
		row("review", reviewState(r))
		row("value", r.Value.String())
		row("note", r.Note)
		for _, issue := range r.Overridden[:min(len(r.Overridden), shownIssues)] {
			row("overrode", issue.Check+": "+issue.Message)
		}
	}
	if f := call.Feedback; f != nil {
		row("feedback", map[bool]string{true: "right", false: "wrong"}[f.Right])
		row("should be", f.Value.String())
	}
	table.Flush()
	if call.ResultKept {
		fmt.Fprintln(w)
		showResult(w, *call.Result)
	}
	switch {
	case call.ContentKept:
	case call.State != store.Done:
		fmt.Fprintln(w, "\nIf it was queued, its input and context are in the store until it ends.")
	case call.ResultKept:
		fmt.Fprintln(w, "\nIt was queued or had an idempotency key, so its replies and messages are kept for a day. --forget erases them now.")
	case call.Feedback != nil:
		fmt.Fprintln(w, "\nOf its content, the store has only what came with the feedback.")
	default:
		fmt.Fprintln(w, "\nIts input and replies are not in the store.")
	}
}

func reviewState(r *store.Review) string {
	if r.At == nil {
		return string(r.Status)
	}
	by := ""
	if r.By != "" {
		by = " by " + r.By
	}
	return fmt.Sprintf("%s%s, %s UTC", r.Status, by, r.At.Format(time.DateTime))
}

func money(usd *float64) string {
	if usd == nil {
		return "-"
	} else if *usd >= 1 {
		return fmt.Sprintf("$%.2f", *usd)
	}
	return "$" + cmp.Or(strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%.6f", *usd), "0"), "."), "0")
}
