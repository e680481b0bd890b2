package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/intentd/intentd/cmd/intentd/internal/testreport"
	"github.com/intentd/intentd/internal/eval"
	"github.com/intentd/intentd/internal/sheet"
	"github.com/intentd/intentd/loader"
)

type evalFlags struct {
	batchFlags
	evaluation                   eval.Job
	expect                       []string
	draftPath, junitPath, format string
	minRight                     share
}

func (a *app) evalCommand() *cobra.Command {
	var flags evalFlags
	cmd := &cobra.Command{
		Use:   "eval NAME --data FILE",
		Short: "Measure how often an intent is right, on rows with right answers",
		Long: "Eval runs each row as batch does, and holds the answer against the columns named expect.FIELD,\n" +
			"which are never sent. It says how many wrong answers got through, and which checks caught the rest.\n" +
			"With --try, --against or several --model flags it compares, row by row.",
		Example: `  intentd eval route-message --data labelled.xlsx --output before.xlsx
  intentd eval route-message --data labelled.xlsx --try draft.yaml --against before.xlsx
  intentd eval route-message --data labelled.csv --expect team=Team --min-right 0.9`,
		Args:              oneArgument("the intent's name"),
		ValidArgsFunction: a.completeIntents,
		RunE: func(cmd *cobra.Command, args []string) error {
			job, err := a.prepareEval(args[0], &flags)
			if err != nil {
				return err
			}
			progress, junit := newBatchProgress(a.stderr), new(testreport.Evaluation)
			for i := range job.Runs {
				job.Runs[i].OnStart, job.Runs[i].OnProgress = progress.starter(job.Runs[i].Name), progress.update
			}
			if flags.junitPath != "" {
				job.OnRow = junit.AddRow
			}
			runs, err := eval.Evaluate(cmd.Context(), job)
			if progress.end(); err != nil {
				return a.explainEvalError(err, &flags)
			}
			return a.reportEval(runs, &flags, junit)
		},
	}
	set := cmd.Flags()
	set.StringArrayVar(&flags.job.Inputs, "data", nil, "the rows, as a .csv, .tsv, .xlsx or .jsonl `file`; it can be repeated")
	set.StringArrayVar(&flags.expect, "expect", nil, "`FIELD=COLUMN`: the column that has a field's right answers; it can be repeated")
	set.StringSliceVar(&flags.evaluation.AnyOrder, "any-order", nil, "a `field` whose list is right in any order")
	set.StringVar(&flags.evaluation.Against, "against", "", "compare with the --output `file` of an earlier run")
	set.StringVar(&flags.draftPath, "try", "", "run the draft of the intent in this `file`, and compare it with the saved one")
	set.Var(&flags.minRight, "min-right", "exit with 1 unless this `share` of the rows is right, such as 0.9 or 90%")
	set.StringVar(&flags.junitPath, "junit", "", "also write a JUnit report to this `file`")
	set.StringVar(&flags.format, "format", "text", "text, json, or github for annotations in GitHub Actions")
	flags.register(cmd)
	a.callLogFlag(cmd)
	return cmd
}

// share is a flag's value from 0 to 1.
type share float64

func (s *share) String() string { return strconv.FormatFloat(float64(*s), 'g', -1, 64) }
func (*share) Type() string     { return "share" }

func (s *share) Set(text string) error {
	if digits, isPercent := strings.CutSuffix(text, "%"); isPercent {
		text = digits + "e-2"
	}
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if *s = share(value); err != nil || !(value >= 0 && value <= 1) {
		return errors.New("write it like 0.9 or 90%")
	}
	return nil
}

func (a *app) prepareEval(argument string, flags *evalFlags) (eval.Job, error) {
	job := flags.evaluation
	kept := append([]string{job.Against, flags.job.Output, flags.draftPath}, flags.job.Inputs...)
	switch {
	case len(flags.job.Inputs) == 0:
		return job, errors.New("name the rows and their right answers with --data FILE")
	case !slices.Contains([]string{"text", "json", "github"}, flags.format):
		return job, fmt.Errorf("--format %s: use text, json or github", flags.format)
	case flags.draftPath != "" && len(a.models) > 1:
		return job, errors.New("compare one thing at a time: a draft with --try, or several models")
	case flags.job.RetryFailed && flags.job.Output == "":
		return job, errors.New("--retry-failed needs the --output of the run whose rows failed")
	case flags.junitPath != "" && slices.ContainsFunc(kept, func(path string) bool { return path == flags.junitPath || sheet.SameFile(path, flags.junitPath) }):
		return job, fmt.Errorf("--junit would overwrite %s. Name another file", flags.junitPath)
	}
	a.json = a.json || flags.format == "json"
	job.Columns = make(map[string]string)
	for _, pair := range flags.expect {
		field, column, _ := strings.Cut(pair, "=")
		if field = strings.TrimSpace(field); field == "" || column == "" {
			return job, fmt.Errorf("--expect %s: write the answer's field and then its column, as in --expect category=Label", pair)
		}
		job.Columns[field] = column
	}

	names, revisions, err := a.contenders(argument, flags)
	for i := 0; i < len(names) && err == nil; i++ {
		run := eval.Run{Name: names[i]}
		if run.Job, err = a.prepareBatch(revisions[i], &flags.batchFlags); i < len(names)-1 && run.Output != "" {
			run.Output = besideOutput(run.Output, names[i])
		}
		job.Runs = append(job.Runs, run)
	}
	return job, err
}

// besideOutput names the file for a run other than the last: out.saved.csv beside out.csv.
func besideOutput(output, name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '.' && r != '_' })
	extension := filepath.Ext(output)
	return strings.TrimSuffix(output, extension) + "." + strings.Join(words, "-") + extension
}

// contenders returns what is to be run: the intent, the intent and a draft of it, or the intent on each model.
func (a *app) contenders(argument string, flags *evalFlags) (names []string, revisions []*loader.Revision, err error) {
	add := func(name string, revision *loader.Revision, failure error) {
		names, revisions, err = append(names, name), append(revisions, revision), failure
	}
	saved := func(name string) {
		revision, err := a.openIntent(argument, flags.loaderOptions()...)
		add(name, revision, err)
	}
	switch models := a.models; {
	case len(models) > 1:
		for i := 0; i < len(models) && err == nil; i++ {
			if slices.Contains(models[:i], models[i]) {
				return nil, nil, fmt.Errorf("--model %s is given twice. To see how two runs on it differ, keep one with --output and name that with --against", models[i])
			}
			a.models = models[i : i+1]
			saved(models[i])
		}
	case flags.draftPath == "":
		saved("")
	default:
		if flags.evaluation.Against == "" {
			saved("saved")
		}
		if err == nil {
			draft, err := a.openDraft(argument, flags)
			add(flags.draftPath, draft, err)
		}
	}
	return names, revisions, err
}

// openDraft compiles a file as if it stood in the place of the intent's own.
func (a *app) openDraft(argument string, flags *evalFlags) (*loader.Revision, error) {
	text, err := os.ReadFile(flags.draftPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("--try: there is no file %s. Copy the intent's file there, and edit the copy", flags.draftPath)
	} else if err != nil {
		return nil, err
	}
	dir, name, err := a.locateIntent(argument)
	if err != nil {
		return nil, err
	}
	catalog, err := a.openOnce(dir, nil, flags.loaderOptions()...)
	if err != nil {
		return nil, err
	}
	draft, problems := catalog.Draft(name, text)
	for i, problem := range problems {
		if strings.TrimSuffix(filepath.Clean(problem.File), filepath.Ext(problem.File)) == filepath.Join(dir, name) {
			problems[i].File = flags.draftPath
		}
	}
	if draft == nil {
		return nil, problems
	}
	if styleFor(a.stderr).diagnostics(a.stderr, problems); problems.HasErrors() {
		fmt.Fprintln(a.stderr, "The draft is measured all the same, but cannot go live until that is mended.")
	}
	return draft, nil
}
