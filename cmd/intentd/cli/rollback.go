package cli

import (
	"errors"
	"fmt"
	"os/user"
	"strings"

	"github.com/spf13/cobra"

	"github.com/intentd/intentd/loader"
)

func (a *app) rollbackCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollback NAME [REVISION]",
		Short: "Have a service go back to an earlier revision of an intent",
		Long: "Have every service on the store go back to an earlier revision, by default the one before the newest.\n" +
			"No file is changed. It holds until the intent's file changes, or until `intentd promote`.",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 1 || len(args) > 2 {
				return errors.New("name the intent and, if wanted, a revision, as in `intentd rollback NAME`")
			}
			return nil
		},
		ValidArgsFunction: a.completeIntents,
		RunE: func(cmd *cobra.Command, args []string) error {
			catalog, name, err := a.openRevisions(args[0])
			if err != nil {
				return err
			}
			if err = a.showMove(catalog.Rollback(cmd.Context(), name, strings.Join(args[1:], ""), userName())); err == nil && !a.json {
				fmt.Fprintln(a.stdout, "Undo the edit in the file too: any change to the file ends this rollback.")
			}
			return err
		},
	}
	a.visitFlags(cmd)
	return cmd
}

func (a *app) promoteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "promote NAME",
		Short:             "Give the revision in an intent's file all calls, ending a trial or a rollback",
		Args:              oneArgument("the intent's name"),
		ValidArgsFunction: a.completeIntents,
		RunE: func(cmd *cobra.Command, args []string) error {
			catalog, name, err := a.openRevisions(args[0])
			if err != nil {
				return err
			}
			return a.showMove(catalog.Promote(cmd.Context(), name, "", userName()))
		},
	}
	a.visitFlags(cmd)
	return cmd
}

// openRevisions loads no file, so that what happens to be in this folder is never taken for an edit.
func (a *app) openRevisions(argument string) (*loader.Catalog, string, error) {
	_, name, err := a.locateIntent(argument)
	if err != nil {
		return nil, "", err
	}
	kept, err := a.visitStore()
	if err != nil {
		return nil, "", err
	}
	catalog, err := a.openOnce(".", nil, loader.WithStore(kept))
	return catalog, name, err
}

func userName() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return ""
}

func (a *app) showMove(move loader.Move, err error) error {
	if problems, ok := errors.AsType[loader.Diagnostics](err); ok {
		headline, _, _ := strings.Cut(err.Error(), "\n")
		fmt.Fprintln(a.stderr, "intentd:", printable(headline))
		return problems
	} else if err != nil {
		return err
	} else if a.json {
		return a.printJSON(move)
	}
	fmt.Fprintf(a.stdout, "%s now gives all calls to %s.\n", printable(move.Intent), move.Revision)
	caution := styleFor(a.stdout).caution
	if len(move.ChecksRemoved) > 0 {
		fmt.Fprintln(a.stdout, caution("These checks no longer run:"), printable(strings.Join(move.ChecksRemoved, ", ")))
	}
	if len(move.ChecksChanged) > 0 {
		fmt.Fprintln(a.stdout, caution("These checks differ:"), printable(strings.Join(move.ChecksChanged, ", ")))
	}
	if move.Disabled {
		fmt.Fprintln(a.stdout, switchedOff)
	}
	return nil
}
