package cli

import (
	"fmt"
	"log/slog"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/intentd/intentd/loader"
)

type listedIntent struct {
	Name        string             `json:"name"`
	Revision    string             `json:"revision"`
	Description string             `json:"description"`
	State       string             `json:"state"`
	Files       []listedFile       `json:"files"`
	Problems    loader.Diagnostics `json:"problems"`
}

type listedFile struct {
	Path    string `json:"path"`
	GitBlob string `json:"git_blob"`
}

func (a *app) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the intents with their revisions",
		Long: "List the intents with their revisions. A revision depends on the content of the files alone, so it is\n" +
			"the same on every machine. `git log --find-object=BLOB` finds the commits that hold a file's version.",
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			catalog, err := a.open(loader.WithoutWatching(), loader.WithLogger(slog.New(slog.DiscardHandler)))
			if err != nil {
				return err
			}
			var intents []listedIntent
			for _, status := range catalog.Status() {
				intents = append(intents, listed(status))
			}
			if a.json {
				return a.printJSON(map[string][]listedIntent{"intents": intents})
			}
			table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "NAME\tSTATE\tREVISION\tGIT BLOB\tDESCRIPTION")
			for _, intent := range intents {
				var row string
				if len(intent.Files) == 0 {
					row = "-\t-\t" + intent.Problems.Errors()[0].String()
				} else {
					row = fmt.Sprintf("%s\t%.12s\t%s", intent.Revision, intent.Files[0].GitBlob, firstLine(intent.Description))
				}
				fmt.Fprintln(table, printable(intent.Name+"\t"+intent.State+"\t"+row))
			}
			return table.Flush()
		},
	}
}

func listed(status loader.Status) listedIntent {
	intent := listedIntent{Name: status.Name, State: "broken", Problems: status.Problems}
	live := status.Live
	if live == nil {
		return intent
	}
	intent.Revision, intent.Description, intent.State = live.ID(), live.Description(), "ok"
	if live.Disabled() {
		intent.State = "disabled"
	}
	for _, file := range live.Files() {
		intent.Files = append(intent.Files, listedFile{file.Path, file.GitBlob})
	}
	return intent
}
