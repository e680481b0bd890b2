package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/loader"
)

func (a *app) checkCommand() *cobra.Command {
	var strict bool
	var format string
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Report every problem of intent files, with how to fix it",
		Long: "Report everything that would keep an intent from going live, failing tests included.\n" +
			"A PATH is a file, a folder or an intent's name. With none, the whole intents folder is checked.",
		RunE: func(_ *cobra.Command, paths []string) error {
			if format == "json" {
				a.json = true
			} else if format != "text" && format != "github" {
				return fmt.Errorf("--format %s: use text, json or github", format)
			}
			checked, problems, err := a.check(paths)
			if err != nil {
				return err
			}
			if err := a.printProblems(checked, problems, format); err != nil {
				return err
			}
			if problems.HasErrors() || strict && len(problems) > 0 {
				return exitNotPassed
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on warnings too")
	cmd.Flags().StringVar(&format, "format", "text", "text, json, or github for annotations in GitHub Actions")
	return cmd
}

// check returns how many files it checked, and their problems.
func (a *app) check(paths []string) (checked int, problems loader.Diagnostics, err error) {
	if _, err := a.settings(); err != nil {
		// Without the aliases and limits, the intents would draw false alarms.
		if broken, ok := errors.AsType[loader.Diagnostics](err); ok && len(broken) > 0 && broken[0].Line > 0 {
			return 1, broken, nil
		}
		return 0, nil, err
	}
	if len(paths) == 0 {
		paths = []string{a.dir}
	}
	var jobs []func() loader.Diagnostics
	for _, path := range paths {
		found, err := a.checkJobs(path)
		if err != nil {
			return 0, nil, err
		}
		jobs = append(jobs, found...)
	}
	results := make([]loader.Diagnostics, len(jobs))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, job := range jobs {
		group.Go(func() error {
			results[i] = job()
			return nil
		})
	}
	err = group.Wait()
	return len(jobs), slices.Concat(results...).Sorted(), err
}

func (a *app) checkJobs(path string) (jobs []func() loader.Diagnostics, err error) {
	if filepath.Base(path) == defaultConfigPath {
		_, err := loader.ReadConfig(path)
		problems, _ := errors.AsType[loader.Diagnostics](err)
		return append(jobs, func() loader.Diagnostics { return problems }), nil
	}
	info, statErr := os.Stat(path)
	dir, within := a.dir, path // an intent's name, unless it is a path
	if statErr == nil {
		if dir, within = a.locateFile(path); info.IsDir() && dir != a.dir {
			dir, within = path, "."
		}
	} else if path != a.dir && filepath.Ext(path) != "" {
		return nil, fmt.Errorf("there is no file %s", path)
	}
	catalog, err := a.openOnce(dir, nil)
	if err != nil {
		return nil, err
	}
	if statErr == nil && !info.IsDir() {
		return append(jobs, func() loader.Diagnostics { return catalog.CheckFile(within) }), nil
	}
	names := catalog.Names()
	for _, name := range names {
		if within == "." || name == within || strings.HasPrefix(name, within+"/") {
			jobs = append(jobs, func() loader.Diagnostics {
				_, problems := catalog.Draft(name, nil)
				return problems
			})
		}
	}
	switch {
	case len(jobs) > 0:
		return jobs, nil
	case statErr == nil:
		return nil, fmt.Errorf("there are no intent files in %s; their names end in .yaml, .yml or .json, and do not start with . or _", path)
	default:
		return nil, fmt.Errorf("there is no file, folder or intent named %s; %s", path, diag.Suggest(path, "intents", names))
	}
}

func (a *app) printProblems(checked int, problems loader.Diagnostics, format string) error {
	errorCount := len(problems.Errors())
	warningCount := len(problems) - errorCount
	s := styleFor(a.stdout)
	switch {
	case a.json:
		return a.printJSON(struct {
			Checked     int                `json:"checked"`
			Errors      int                `json:"errors"`
			Warnings    int                `json:"warnings"`
			Diagnostics loader.Diagnostics `json:"diagnostics"`
		}{checked, errorCount, warningCount, problems})
	case format == "github":
		for _, problem := range problems {
			fmt.Fprintln(a.stdout, githubAnnotation(problem))
		}
	default:
		s.diagnostics(a.stdout, problems)
	}
	verdict := s.good("no problems")
	if len(problems) > 0 {
		verdict = counted(errorCount, "error") + ", " + counted(warningCount, "warning")
	}
	fmt.Fprintf(a.stdout, "Checked %s: %s.\n", counted(checked, "file"), verdict)
	return nil
}

// githubAnnotation spells a problem as a workflow command. The escapes keep a file's text from starting another.
func githubAnnotation(d loader.Diagnostic) string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	place := "file=" + strings.NewReplacer(":", "%3A", ",", "%2C").Replace(data.Replace(filepath.ToSlash(d.File)))
	if d.Line > 0 {
		place += fmt.Sprintf(",line=%d,col=%d,endColumn=%d", d.Line, d.Column, d.EndColumn)
	}
	return fmt.Sprintf("::%s %s::%s", d.Severity, place, data.Replace(strings.TrimSpace(d.Message+"\n"+d.Help)))
}
