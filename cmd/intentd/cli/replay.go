package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/engine/calllog"
	"github.com/intentd/intentd/internal/replay"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/registry"
)

type loggedCalls = iter.Seq2[calllog.Entry, error]

func (a *app) replayCommand() *cobra.Command {
	var intent, asTest string
	var samples int
	var held bool
	var corrections []string
	cmd := &cobra.Command{
		Use:   "replay [LOG]",
		Short: "Run today's checks on the replies in the store, or in a call log",
		Long: "Replay shows what an edit will do before it goes live: it puts the logged replies through\n" +
			"today's schema, adjustments and rules, and calls no model. It exits with 1 if any outcome changes.",
		Example: `  intentd replay
  intentd replay calls.jsonl
  intentd replay calls.jsonl --held
  intentd replay calls.jsonl --as-test 212 --set sku=A-0007`,
		Args: optionalArgument("the call log, or - for standard input"),
		RunE: func(cmd *cobra.Command, args []string) error {
			var calls loggedCalls
			var err error
			if len(args) == 0 {
				calls, err = a.readStoredCalls(cmd.Context(), intent)
			} else {
				calls, err = a.readCallLog(args[0], intent)
			}
			switch {
			case err != nil:
				return err
			case held:
				return a.listHeld(calls)
			case cmd.Flags().Changed("as-test"):
				return a.printAsTest(cmd.Context(), calls, asTest, corrections)
			case len(corrections) > 0:
				return errors.New("--set corrects the answer of one call. Name it with --as-test LINE or --as-test ID")
			}
			report, err := replay.Run(cmd.Context(), calls, a.todaysIntents(), samples)
			if errors.Is(err, context.Canceled) {
				return errInterrupted
			} else if err != nil {
				return err
			}
			return a.reportReplay(report, intent)
		},
	}
	cmd.Flags().StringVar(&intent, "intent", "", "take only the calls of the intent with this `name`")
	cmd.Flags().IntVar(&samples, "samples", 3, "how many calls to show of each kind of change")
	cmd.Flags().BoolVar(&held, "held", false, "list the calls that were held for review, and replay nothing")
	cmd.Flags().StringVar(&asTest, "as-test", "", "print the call with this `id`, or on this line of the log, as a test, and replay nothing")
	cmd.Flags().StringArrayVar(&corrections, "set", nil, "with --as-test, the right value of a field of the answer, as `key=value`; may be repeated")
	cmd.MarkFlagsMutuallyExclusive("held", "as-test")
	a.visitFlags(cmd)
	return cmd
}

func (a *app) readStoredCalls(ctx context.Context, intent string) (loggedCalls, error) {
	kept, err := a.visitStore()
	if err != nil {
		return nil, fmt.Errorf("%w\nTo replay a call log, name its file: intentd replay LOG", err)
	}
	calls := kept.Log(ctx, intent)
	for _, err := range calls {
		return calls, err
	}
	return nil, errors.New("the store has no such call with its input and replies. By default it keeps only those of held answers; " +
		"`store: {keep_content: all}` in intentd.yaml keeps those of all later calls")
}

func (a *app) readCallLog(path, intent string) (loggedCalls, error) {
	log := a.stdin
	if path != "-" {
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("there is no file %s. Make a call log with --log-calls FILE", path)
		} else if err != nil {
			return nil, err
		}
		a.closeLater(file)
		log = file
	}
	return func(yield func(calllog.Entry, error) bool) {
		for entry, err := range calllog.Read(log) {
			switch {
			case errors.Is(err, calllog.ErrNotLog):
				err = fmt.Errorf("%s: %w; a call log is what --log-calls writes", path, err)
			case err != nil:
				err = fmt.Errorf("%s: %w", path, err)
			case intent != "" && entry.Result.Intent != intent:
				continue
			}
			if !yield(entry, err) {
				return
			}
		}
	}, nil
}

// todaysIntents finds drafts, which need neither the app's validators nor
// passing tests: an edit is often replayed before its tests are brought up to date.
func (a *app) todaysIntents() replay.Finder {
	catalogs := make(map[int]*loader.Catalog)
	return func(name string, offset int) (*loader.Revision, error) {
		if catalogs[offset] == nil {
			config, err := a.settings()
			if err != nil {
				return nil, err
			}
			zoned := *config
			zoned.Timezone = time.FixedZone("", offset)
			if catalogs[offset], err = a.openOnce(a.dir, nil, loader.WithConfig(&zoned)); err != nil {
				return nil, err
			}
		}
		if !slices.Contains(catalogs[offset].Names(), name) {
			return nil, nil
		}
		revision, problems := catalogs[offset].Draft(name, nil)
		if revision == nil {
			return nil, problems
		}
		return revision, nil
	}
}

// heldCall is what --held --json prints, one to a line.
type heldCall struct {
	Line    int              `json:"line,omitzero"`
	ID      string           `json:"id,omitzero"`
	Time    time.Time        `json:"time"`
	Intent  string           `json:"intent"`
	Input   registry.Data    `json:"input"`
	Held    *json.RawMessage `json:"held"`
	Reasons []engine.Issue   `json:"issues"`
}

func (a *app) listHeld(calls loggedCalls) error {
	count, encoder := 0, json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	for entry, err := range calls {
		if errors.Is(err, calllog.ErrTorn) {
			fmt.Fprintln(a.stderr, "intentd:", err)
		} else if err != nil {
			return err
		}
		r := entry.Result
		if r.Held == nil || len(r.Attempts) == 0 {
			continue
		}
		count++
		call := heldCall{entry.Line, r.ID, entry.Time, r.Intent, entry.Input, r.Held, r.Attempts[len(r.Attempts)-1].Issues}
		if !a.json {
			showHeld(a.stdout, call)
		} else if err := encoder.Encode(call); err != nil {
			return err
		}
	}
	if !a.json {
		fmt.Fprintln(a.stdout, counted(count, "call"), "held for review.")
	}
	return nil
}
