package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/intentd/intentd/cmd/intentd/internal/testreport"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/loader"
)

type testFlags struct {
	judgeFlags
	live      bool
	options   testreport.LiveOptions
	junitPath string
}

func (a *app) testCommand() *cobra.Command {
	var flags testFlags
	cmd := &cobra.Command{
		Use:   "test [NAME...]",
		Short: "Run the tests in intent files",
		Long: "Run the tests in intent files on their scripted replies, with no model and no key.\n" +
			"With --live they run on the real model; several --model flags compare models side by side.",
		ValidArgsFunction: a.completeIntents,
		RunE: func(cmd *cobra.Command, names []string) error {
			switch {
			case cmd.Flags().Changed("repeat") && !flags.live:
				return errors.New("--repeat needs --live: a scripted test gives the same result every time")
			case flags.options.Repeat < 1 || flags.options.Concurrency < 1:
				return errors.New("--repeat and --concurrency must be at least 1")
			}
			suites, err := a.runTests(cmd.Context(), names, flags)
			if err != nil {
				return err
			}
			return a.reportTests(suites, flags)
		},
	}
	cmd.Flags().BoolVar(&flags.live, "live", false, "run on the real model, which costs tokens")
	cmd.Flags().IntVar(&flags.options.Repeat, "repeat", 1, "with --live, run each test `N` times")
	cmd.Flags().IntVar(&flags.options.Concurrency, "concurrency", 8, "with --live, make `N` calls at a time")
	cmd.Flags().BoolVar(&flags.noJudge, "no-judge", false, "with --live, run no judge")
	cmd.Flags().StringVar(&flags.junitPath, "junit", "", "also write a JUnit report to this `file`")
	return cmd
}

func (a *app) runTests(ctx context.Context, arguments []string, flags testFlags) (suites []testreport.Suite, err error) {
	flags.options.Models = a.models
	err = a.eachDraft(arguments, flags.loaderOptions(), func(name string, revision *loader.Revision, problems loader.Diagnostics) (err error) {
		suite := testreport.Suite{Intent: name, Problems: problems}
		switch {
		case revision != nil && flags.live:
			suite, err = testreport.Live(ctx, revision, flags.options)
		case revision != nil:
			suite = testreport.Scripted(ctx, revision)
		}
		suites = append(suites, suite)
		return err
	})
	return suites, err
}

// eachDraft compiles the intents that the arguments name, or all of them. The
// revision is nil for one that does not compile.
func (a *app) eachDraft(arguments []string, options []loader.Option, visit func(string, *loader.Revision, loader.Diagnostics) error) error {
	if len(arguments) == 0 {
		arguments = []string{""}
	}
	for _, argument := range arguments {
		dir, wanted, err := a.locateIntent(argument)
		if err != nil {
			return err
		}
		catalog, err := a.openOnce(dir, nil, options...)
		if err != nil {
			return err
		}
		names := catalog.Names()
		switch {
		case slices.Contains(names, wanted):
			names = []string{wanted}
		case wanted != "":
			return fmt.Errorf("there is no intent named %s in %s; %s", wanted, dir, diag.Suggest(wanted, "intents", names))
		case len(names) == 0:
			return fmt.Errorf("there are no intent files in %s", dir)
		}
		for _, name := range names {
			revision, problems := catalog.Draft(name, nil)
			if err := visit(name, revision, problems); err != nil {
				return err
			}
		}
	}
	return nil
}

type testTotals struct {
	Passed  int                     `json:"passed"`
	Failed  int                     `json:"failed"` // an intent that does not load counts as one
	Skipped int                     `json:"skipped"`
	Models  []testreport.ModelStats `json:"models,omitempty"`
	Intents []testreport.Suite      `json:"intents"`
}

func (a *app) reportTests(suites []testreport.Suite, flags testFlags) error {
	totals := testTotals{Intents: suites}
	for _, suite := range suites {
		if len(suite.Problems) > 0 {
			totals.Failed++
		}
		for _, c := range suite.Cases {
			switch {
			case len(c.Runs) == 0:
				totals.Skipped++
			case c.FirstFailure() != nil:
				totals.Failed++
			default:
				totals.Passed++
			}
		}
	}
	if flags.live {
		totals.Models = testreport.ByModel(suites)
	}
	err := a.showTests(totals)
	if flags.junitPath != "" {
		err = errors.Join(err, testreport.WriteJUnit(flags.junitPath, suites))
	}
	if err == nil && totals.Failed > 0 {
		return exitNotPassed
	}
	return err
}

func (a *app) showTests(totals testTotals) error {
	if a.json {
		return a.printJSON(totals)
	}
	s := styleFor(a.stdout)
	for _, suite := range totals.Intents {
		fmt.Fprintln(a.stdout, s.strong(printable(suite.Intent)))
		s.diagnostics(a.stdout, suite.Problems)
		for _, c := range suite.Cases {
			a.showCase(s, c)
		}
		if len(suite.Cases) == 0 && len(suite.Problems) == 0 {
			fmt.Fprintln(a.stdout, s.faint("  It has no tests."))
		}
		if len(suite.NeverFailed) > 0 {
			fmt.Fprintln(a.stdout, s.caution("  No test makes these fail:"), printable(strings.Join(suite.NeverFailed, ", ")))
		}
	}
	if err := a.showModels(totals.Models); err != nil {
		return err
	}
	_, err := fmt.Fprintf(a.stdout, "\n%d passed, %d failed, %d skipped\n", totals.Passed, totals.Failed, totals.Skipped)
	return err
}

func (a *app) showCase(s style, c *testreport.Case) {
	title := c.Name
	if c.Model != "" {
		title += " on " + c.Model
	}
	if len(c.Runs) > 1 {
		passed := slices.DeleteFunc(slices.Clone(c.Runs), func(r testreport.Run) bool { return !r.Passed })
		title += fmt.Sprintf(" (%d of %d)", len(passed), len(c.Runs))
	}
	switch failed := c.FirstFailure(); {
	case len(c.Runs) == 0:
		fmt.Fprintln(a.stdout, s.faint("  - "+printable(title)+" (no replies: runs with --live)"))
	case failed == nil:
		fmt.Fprintln(a.stdout, " ", s.good("✓"), printable(title))
	default:
		fmt.Fprintln(a.stdout, " ", s.bad("✗"), printable(title))
		for _, failure := range failed.Failures {
			fmt.Fprintln(a.stdout, indented("    ", failure.Explanation()))
		}
	}
}

func (a *app) showModels(models []testreport.ModelStats) error {
	if len(models) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nMODEL\tRUNS\tPASSED (95% INTERVAL)\tFIRST ATTEMPT\tATTEMPTS\tTOKENS\tCOST\tTIME")
	for _, m := range models {
		name, cost := m.Model, "-"
		if name == "" {
			name = "(the files' own)"
		}
		if m.MeanCostUSD != nil {
			cost = fmt.Sprintf("$%.6f", *m.MeanCostUSD)
		}
		fmt.Fprintf(table, "%s\t%d\t%.0f%% (%.0f-%.0f%%)\t%.0f%%\t%.1f\t%.0f\t%s\t%d ms\n", name, m.Runs,
			100*m.PassRate, 100*m.PassRateLow, 100*m.PassRateHigh, 100*m.FirstAttemptRate, m.MeanAttempts, m.MeanTokens, cost, m.MedianMS)
	}
	return table.Flush()
}
