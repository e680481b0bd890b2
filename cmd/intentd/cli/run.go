package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/spec"
)

// callFlags are the flags of a single call.
type callFlags struct {
	inputFlags
	judgeFlags
	tags                         map[string]string
	showRequests, dryRun, stream bool
}

func (f *callFlags) register(cmd *cobra.Command) {
	f.inputFlags.register(cmd)
	f.judgeFlags.register(cmd)
	cmd.Flags().StringToStringVar(&f.tags, "tag", nil, "put `name=text` on the result, for filtering; no model sees it; may be repeated")
	cmd.Flags().BoolVar(&f.showRequests, "show-requests", false, "print each request to standard error")
}

type judgeFlags struct{ judge, noJudge bool }

func (f *judgeFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.judge, "judge", false, "have a second model call review the answer")
	cmd.Flags().BoolVar(&f.noJudge, "no-judge", false, "run no judge, whatever the file says")
}

func (f judgeFlags) loaderOptions() []loader.Option {
	if f.noJudge {
		return []loader.Option{loader.WithJudgeMode(spec.Never)}
	}
	return nil
}

func (f judgeFlags) callOptions() []engine.Option {
	if f.judge {
		return []engine.Option{engine.UseJudge()}
	}
	return nil
}

// preparedCall is an intent with all that the flags give it.
type preparedCall struct {
	revision *loader.Revision
	input    any // a JSON value
	options  []engine.Option
}

func (a *app) prepareCall(argument string, flags *callFlags, load func(string, ...loader.Option) (*loader.Revision, error)) (preparedCall, error) {
	revision, err := load(argument, flags.loaderOptions()...)
	if err != nil {
		return preparedCall{}, err
	}
	input, facts, err := a.readInputs(&flags.inputFlags, loop.Of(revision).Pipeline)
	if err != nil {
		return preparedCall{}, a.reportBadInput(loop.Of(revision), err)
	}
	return preparedCall{revision, input, slices.Concat(flags.callOptions(), a.requestPrinter(flags), []engine.Option{engine.WithFacts(facts), engine.WithTags(flags.tags)})}, nil
}

func (a *app) runCommand() *cobra.Command {
	var flags callFlags
	var testName string
	cmd := &cobra.Command{
		Use:   "run NAME",
		Short: "Make one checked call",
		Example: `  intentd run route-message --set message="I was charged twice"
  intentd run purchase-request --set email=@email.txt --context limits.json --json
  intentd run purchase-request --test "swapped digits are repaired"`,
		Args:              oneArgument("the intent's name"),
		ValidArgsFunction: a.completeIntents,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("test") {
				return a.runScripted(cmd.Context(), args[0], testName, &flags)
			}
			load := a.openIntent
			if flags.dryRun {
				load = a.draft
			}
			call, err := a.prepareCall(args[0], &flags, load)
			if err != nil {
				return err
			}
			if flags.dryRun {
				return a.preview(cmd.Context(), call)
			}
			return a.reportCall(a.streaming(flags.stream, call.options, func(options ...engine.Option) callResult {
				return call.revision.Run(cmd.Context(), call.input, options...)
			}))
		},
	}
	flags.register(cmd)
	a.callLogFlag(cmd)
	cmd.Flags().StringVar(&testName, "test", "", "use the input and scripted replies of the test with this `name`; no model is called")
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "print the exact first request and send nothing")
	cmd.Flags().BoolVar(&flags.stream, "stream", false, "print drafts of the answer to standard error as it is written")
	cmd.MarkFlagsMutuallyExclusive("stream", "dry-run")
	cmd.MarkFlagsMutuallyExclusive("stream", "show-requests")
	for _, flag := range []string{"input", "set", "context", "judge", "no-judge", "log-calls"} {
		cmd.MarkFlagsMutuallyExclusive("test", flag)
	}
	return cmd
}

func (a *app) runScripted(ctx context.Context, argument, testName string, flags *callFlags) error {
	revision, err := a.draft(argument)
	if err != nil {
		return err
	}
	var names []string
	for _, test := range revision.Tests() {
		switch names = append(names, test.Name); {
		case test.Name != testName:
		case flags.dryRun:
			return a.preview(ctx, preparedCall{revision, test.Input, []engine.Option{engine.WithFacts(test.Context), engine.At(clockOf(test))}})
		case !test.Scripted:
			return fmt.Errorf("the test %q has no replies, so it needs a real model: run `intentd test %s --live`", testName, argument)
		default:
			if !a.json {
				fmt.Fprintf(a.stdout, "%s\n\n", styleFor(a.stdout).faint("The replies below are scripted by the test. No model is called."))
			}
			return a.reportCall(a.streaming(flags.stream, a.requestPrinter(flags), func(options ...engine.Option) callResult {
				return revision.RunTest(ctx, test, options...).Result
			}))
		}
	}
	return fmt.Errorf("%s has no test named %q; %s", revision.Name(), testName, diag.Suggest(testName, "tests", names))
}

// draft loads an intent even if its tests fail, which is when its author most wants to look at it.
func (a *app) draft(argument string, options ...loader.Option) (*loader.Revision, error) {
	revision, problems, err := a.draftWithProblems(argument, options)
	if err == nil && revision == nil {
		return nil, problems
	}
	return revision, err
}

// soundDraft loads an intent that could go live, though this program may lack its model's key.
func (a *app) soundDraft(argument string, options ...loader.Option) (*loader.Revision, error) {
	revision, problems, err := a.draftWithProblems(argument, options)
	if problems.HasErrors() {
		return nil, problems
	}
	return revision, err
}

func (a *app) draftWithProblems(argument string, options []loader.Option) (*loader.Revision, loader.Diagnostics, error) {
	dir, name, err := a.locateIntent(argument)
	if err != nil {
		return nil, nil, err
	}
	catalog, err := a.openOnce(dir, nil, options...)
	if err != nil {
		return nil, nil, err
	}
	revision, problems := catalog.Draft(name, nil)
	return revision, problems, nil
}

func (a *app) verifyCommand() *cobra.Command {
	var flags callFlags
	var replyPath string
	cmd := &cobra.Command{
		Use:               "verify NAME --reply FILE",
		Short:             "Check a reply that you obtained elsewhere",
		Args:              oneArgument("the intent's name"),
		ValidArgsFunction: a.completeIntents,
		RunE: func(cmd *cobra.Command, args []string) error {
			if replyPath == "" {
				return errors.New("name the file that holds the reply with --reply FILE, or --reply - for standard input")
			}
			call, err := a.prepareCall(args[0], &flags, a.soundDraft)
			if err != nil {
				return err
			}
			reply, err := a.readText(replyPath)
			if err != nil {
				return err
			}
			return a.reportCall(call.revision.Verify(cmd.Context(), call.input, reply, call.options...))
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&replyPath, "reply", "", "the `file` that holds the reply; - is standard input")
	return cmd
}

// reportCall prints a result and returns the exit that it calls for.
func (a *app) reportCall(result engine.Result[json.RawMessage]) error {
	notStarted := errors.Is(exitOf(result.Ending), exitNotStarted)
	switch {
	case a.json:
		if err := a.printJSON(result); err != nil {
			return err
		}
	case notStarted:
		a.explainNotStarted(result.Report)
	default:
		showResult(a.stdout, result)
	}
	return exitOf(result.Ending)
}

func exitOf(ending engine.Ending) error {
	switch ending {
	case engine.EndPassed:
		return nil
	case engine.EndBadInput, engine.EndSetup:
		return exitNotStarted
	default:
		return exitNotPassed
	}
}

// reportBadInput gives input that could not be read the same JSON result as input that breaks the schema.
func (a *app) reportBadInput(intent loop.Intent, err error) error {
	if !a.json {
		return err
	}
	return a.reportCall(intent.Refuse([]engine.Issue{{Source: engine.FromInput, Check: engine.CheckInput, Message: err.Error()}}))
}

func (a *app) explainNotStarted(report engine.Report) {
	issues, hints := report.Issues, map[string]string{
		engine.CheckInput:   "Give the input with --set key=value or --input FILE.",
		engine.CheckContext: "Give the context with --context FILE.",
	}
	if errors.Is(report.Err(), loop.ErrNoModel) {
		hints[engine.CheckSetup] = "Or name the model with --model, or under `models: {default: ...}` in intentd.yaml."
	}
	for i, issue := range issues {
		fmt.Fprintln(a.stderr, "intentd:", printable(issue.Message))
		if hint := hints[issue.Check]; hint != "" && (i+1 == len(issues) || issues[i+1].Check != issue.Check) {
			fmt.Fprintln(a.stderr, hint)
		}
	}
}
