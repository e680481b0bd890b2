package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/intentd/intentd/internal/rollout"
	"github.com/intentd/intentd/internal/sourcediff"
	"github.com/intentd/intentd/loader"
)

func (a *app) revisionsCommand() *cobra.Command {
	var compare bool
	var shown string
	cmd := &cobra.Command{
		Use:   "revisions NAME [--diff OLD NEW | --show REVISION]",
		Short: "List the revisions that an intent has had in a service, and how each fared",
		Args: func(_ *cobra.Command, args []string) error {
			if compare && len(args) != 3 {
				return errors.New("name the intent and two revisions, as in `intentd revisions NAME --diff OLD NEW`")
			} else if !compare && len(args) != 1 {
				return errors.New("name one intent, as in `intentd revisions NAME`")
			}
			return nil
		},
		ValidArgsFunction: a.completeIntents,
		RunE: func(cmd *cobra.Command, args []string) error {
			catalog, name, err := a.openRevisions(args[0])
			switch {
			case err != nil:
				return err
			case compare:
				return a.showDifference(cmd.Context(), catalog, name, args[1], args[2])
			case shown != "":
				return a.showSources(cmd.Context(), catalog, name, shown)
			}
			revisions, err := catalog.Revisions(cmd.Context(), name)
			if err != nil {
				return err
			} else if a.json {
				return a.printJSON(map[string][]loader.RevisionSummary{"revisions": revisions})
			}
			return a.showRevisions(name, revisions)
		},
	}
	cmd.Flags().BoolVar(&compare, "diff", false, "show what changed between the two revisions that follow")
	cmd.Flags().StringVar(&shown, "show", "", "print the files of a `revision`")
	cmd.MarkFlagsMutuallyExclusive("diff", "show")
	a.visitFlags(cmd)
	return cmd
}

func (a *app) showRevisions(name string, revisions []loader.RevisionSummary) error {
	if len(revisions) > 0 {
		fmt.Fprintln(a.stdout, printable(standing(name, revisions)))
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nREVISION\tSTATE\tSINCE\tCALLS\tPASSED\tNOTE")
	for _, r := range revisions {
		passed, note := "-", r.Reason
		if r.Calls > 0 {
			passed = fmt.Sprintf("%d%%", 100*r.Passed/r.Calls)
		}
		if r.By != "" {
			note += " (" + r.By + ")"
		}
		state := strings.ReplaceAll(string(r.State), "_", " ")
		fmt.Fprintln(table, printable(fmt.Sprintf("%s\t%s\t%s\t%d\t%s\t%s", r.Revision, state, r.Since.Local().Format("2006-01-02 15:04"), r.Calls, passed, cmp.Or(note, "-"))))
	}
	return table.Flush()
}

const switchedOff = "The intent is switched off, and makes no calls until its file loads without `disabled: true`."

// standing says what serves now, and what can be done about it.
func standing(name string, revisions []loader.RevisionSummary) string {
	var before string
	if revisions[0].State == loader.StateRejected {
		before = fmt.Sprintf("The last edit was rejected; `intentd check %s` says why.\n", name)
	}
	if slices.ContainsFunc(revisions, func(r loader.RevisionSummary) bool { return r.Disabled }) {
		before += switchedOff + "\n"
	}
	i := slices.IndexFunc(revisions, func(r loader.RevisionSummary) bool { return r.State != loader.StateRejected })
	switch r := revisions[max(i, 0)]; {
	case r.State == loader.StateRolledBack:
		return before + fmt.Sprintf("%s was rolled back, and %s serves until the file changes. `intentd promote %s` undoes that.", r.Revision, r.Proven, name)
	case r.State == loader.StateTrial && r.Share > 0:
		return before + fmt.Sprintf("%s is on trial with %.4g%% of the calls. `intentd promote %s` gives it all of them.", r.Revision, 100*r.Share, name)
	case r.State == loader.StateTrial:
		return before + fmt.Sprintf("%s is on trial for its first %d calls, and %s stands by.", r.Revision, rollout.TrialCalls, r.Proven)
	case r.State == loader.StateLive && r.Worse:
		return before + fmt.Sprintf("%s is live, and fares badly. Undo the edit, or run `intentd rollback %s`.", r.Revision, name)
	case r.State == loader.StateLive:
		return before + r.Revision + " is live."
	}
	return "The file of " + name + " was deleted."
}

func (a *app) showSources(ctx context.Context, catalog *loader.Catalog, name, revision string) error {
	sources, err := catalog.Sources(ctx, name, revision)
	if err != nil {
		return err
	} else if a.json {
		return a.printJSON(map[string][]loader.Source{"files": sources})
	}
	for _, source := range sources {
		if len(sources) > 1 {
			fmt.Fprintf(a.stdout, "==> %s <==\n", printable(source.Path))
		}
		fmt.Fprintln(a.stdout, strings.TrimSuffix(printable(sourcediff.Text(source)), "\n"))
	}
	return nil
}

func (a *app) showDifference(ctx context.Context, catalog *loader.Catalog, name, older, newer string) error {
	before, err := catalog.Sources(ctx, name, older)
	if err != nil {
		return err
	}
	after, err := catalog.Sources(ctx, name, newer)
	if err != nil {
		return err
	}
	var changes strings.Builder
	for _, file := range sourcediff.Between(older, before, newer, after) {
		changes.WriteString(printable(file.Diff))
	}
	if a.json {
		return a.printJSON(map[string]string{"diff": changes.String()})
	}
	_, err = fmt.Fprint(a.stdout, changes.String())
	return err
}
