package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os/user"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/intentd/intentd/internal/cell"
	"github.com/intentd/intentd/internal/export"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/store"
)

func (a *app) reviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "review",
		Short: "List and decide the answers that are held for a person",
		Example: `  intentd review list
  intentd review approve ID
  intentd review correct ID --set quantity=50 --note "They meant 50."`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	for _, sub := range []*cobra.Command{
		a.reviewListCommand(),
		a.decideCommand(store.Approve, "Accept a held answer as it is"),
		a.decideCommand(store.Correct, "Change a held answer, and accept that"),
		a.decideCommand(store.Reject, "Turn a held answer down"),
		a.exportCommand(),
	} {
		a.visitFlags(sub)
		cmd.AddCommand(sub)
	}
	return cmd
}

func (a *app) reviewListCommand() *cobra.Command {
	var query store.ReviewQuery
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the held answers, oldest first",
		Args:  cobra.NoArgs,
		RunE: a.onStore(func(ctx context.Context, kept *store.Store, _ []string) (err error) {
			if query.Intent, err = a.storedIntent(ctx, kept, query.Intent); err != nil {
				return err
			}
			page, err := kept.Reviews(ctx, query)
			return a.print(page, err, func() { showReviews(a.stdout, page, query.Status) })
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&query.Intent, "intent", "", "only those of the intent with this `name`")
	flags.StringVar((*string)(&query.Status), "status", string(store.Pending), "those with this `status`: pending, approved, corrected, rejected or expired")
	flags.IntVar(&query.Limit, "limit", 50, "how many `answers` to list, up to 1000")
	flags.StringVar(&query.After, "after", "", "only those after the one with this `id`")
	return cmd
}

func showReviews(w io.Writer, page store.ReviewPage, status store.ReviewStatus) {
	for _, held := range page.Reviews {
		fmt.Fprintln(w, styleFor(w).strong(printable(fmt.Sprintf("%s  %s, %s UTC", held.ID, held.Intent, held.Time.Format(time.DateTime)))))
		if held.Held != nil {
			showPart(w, "input", held.Input.String())
			showPart(w, "held", string(*held.Held))
		}
		for _, issue := range held.Issues[:min(len(held.Issues), shownIssues)] {
			showPart(w, "why", issue.Check+": "+issue.Message)
		}
		if held.Status != store.Pending {
			showPart(w, "now", reviewState(&held.Review))
		}
		if held.Status == store.Corrected {
			showPart(w, "value", held.Value.String())
		}
		fmt.Fprintln(w)
	}
	if page.Next != nil {
		fmt.Fprintf(w, "There are more. Add --after %s to see them.\n", *page.Next)
	} else {
		fmt.Fprintf(w, "%s %s.\n", counted(len(page.Reviews), "answer"), status)
	}
}

func (a *app) decideCommand(verdict store.Verdict, short string) *cobra.Command {
	decision := store.Decision{Verdict: verdict}
	var changes correctionFlags
	cmd := &cobra.Command{
		Use:   string(verdict) + " ID",
		Short: short,
		Args:  oneArgument("the id of a held call, as `intentd review list` shows it"),
		RunE: a.onStore(func(ctx context.Context, kept *store.Store, args []string) (err error) {
			if account, err := user.Current(); decision.By == "" && err == nil {
				decision.By = account.Username
			}
			var catalog *loader.Catalog
			if verdict == store.Correct {
				if catalog, decision.Value, err = a.readCorrection(ctx, kept, args[0], changes); err != nil {
					return err
				}
			}
			call, err := kept.Decide(ctx, catalog, args[0], decision)
			if refused, ok := errors.AsType[*store.RefusedError](err); ok {
				fmt.Fprintln(a.stderr, "The correction is refused, and the review is still pending:")
				showIssues(a.stderr, styleFor(a.stderr).bad("✗"), refused.Issues)
				return exitNotPassed
			} else if errors.Is(err, store.ErrSettled) {
				fmt.Fprintln(a.stderr, "intentd:", err)
				return exitNotPassed
			}
			return a.print(call, err, func() { showDecision(a.stdout, call.Review) })
		}),
	}
	cmd.Flags().StringVar(&decision.Note, "note", "", "a `text` to keep with the decision")
	cmd.Flags().StringVar(&decision.By, "by", "", "the `name` of who decides (default: your user name)")
	if verdict == store.Correct {
		cmd.Flags().StringArrayVar(&changes.assignments, "set", nil, "one field to change, as `key=value`, such as lines[0].quantity=5; may be repeated")
		cmd.Flags().StringVar(&changes.path, "value", "", "the whole answer, as a JSON, YAML or text `file`; - is standard input")
	}
	return cmd
}

func showDecision(w io.Writer, review *store.Review) {
	if review.Status == store.Rejected {
		fmt.Fprintln(w, "The answer is rejected.")
		return
	}
	fmt.Fprintf(w, "The answer is %s:\n%s\n", review.Status, readable([]byte(review.Value.String())))
	showIssues(w, styleFor(w).caution("Overrode"), review.Overridden)
}

type correctionFlags struct {
	path        string
	assignments []string
}

// readCorrection returns the held answer with the changes made, and the catalog that is to check it.
func (a *app) readCorrection(ctx context.Context, kept *store.Store, id string, changes correctionFlags) (*loader.Catalog, jsonval.Value, error) {
	var value jsonval.Value
	if changes.path == "" && len(changes.assignments) == 0 {
		return nil, value, errors.New("say what to change, with --set field=value or --value FILE. To accept the answer as it is, use `intentd review approve`")
	}
	call, err := kept.Call(ctx, id)
	if err != nil || call.Review == nil || call.Review.Status != store.Pending || !call.ContentKept {
		return nil, value, err // the store says why it takes no decision
	}
	// The revision comes from the store, whatever the files are now. Why a validator could not run is only logged.
	catalog, err := a.openOnce(".", nil, loader.WithStore(kept), loader.WithLogger(a.logger(slog.LevelWarn)))
	if err != nil {
		return nil, value, err
	}
	revision, err := catalog.Revision(ctx, call.Intent, call.Result.Revision)
	if err != nil {
		return nil, value, err
	}
	shape := loop.Of(revision).OutputShape()
	if changes.path != "" {
		value, err = a.readValue(changes.path, shape)
	} else {
		value, err = jsonval.Parse(string(*call.Result.Held))
	}
	if err != nil {
		return nil, value, err
	}
	// A decision is final, and to many who make one 1.000 is a thousand.
	value, err = a.corrected(value, shape, changes.assignments, cell.EitherMark)
	return catalog, value, err
}

func (a *app) exportCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:               "export NAME --output FILE",
		Short:             "Write an intent's decisions and feedback as rows for eval",
		Args:              oneArgument("the name of an intent"),
		ValidArgsFunction: a.completeIntents,
		RunE: a.onStore(func(ctx context.Context, kept *store.Store, args []string) error {
			if output == "" {
				return errors.New("name the file to write with --output, such as --output labels.jsonl")
			}
			_, name, err := a.locateIntent(args[0])
			if err != nil {
				return err
			}
			catalog, err := a.openOnce(a.dir, nil)
			if err != nil {
				return err
			}
			today, problems := catalog.Draft(name, nil) // which needs no validators of the app's
			if today == nil {
				return problems
			}
			counts, err := export.Write(output, kept.Labelled(ctx, name), loop.Of(today).Pipeline)
			return a.print(counts, err, func() { showExport(a.stdout, counts, output) })
		}),
	}
	cmd.Flags().StringVar(&output, "output", "", "the `file` to write: .jsonl, .csv, .tsv or .xlsx")
	return cmd
}

func showExport(w io.Writer, counts export.Counts, path string) {
	fmt.Fprintf(w, "Wrote %s to %s.\n", counted(counts.Rows, "row"), printable(path))
	var reasons []string
	for _, skipped := range []struct {
		count int
		why   string
	}{
		{counts.NoAnswer, "with no right answer to compare with"},
		{counts.NoInput, "whose input or context was not kept"},
		{counts.Misfit, "that the intent's fields do not fit"},
	} {
		if skipped.count > 0 {
			reasons = append(reasons, fmt.Sprint(skipped.count, " ", skipped.why))
		}
	}
	if counts.Skipped > 0 {
		fmt.Fprintf(w, "Skipped %s: %s.\n", counted(counts.Skipped, "call"), strings.Join(reasons, ", "))
	}
}
