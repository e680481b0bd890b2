package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/intentd/intentd/cmd/intentd/internal/codegen"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/spec"
)

func (a *app) genCommand() *cobra.Command {
	var packageName, numbers string
	genGo := a.genLanguage("go", "Write Go types and typed bindings for intents", func(pipelines []*loop.Pipeline) (string, error) {
		return codegen.Go(packageName, numbers, pipelines)
	})
	genGo.Flags().StringVar(&packageName, "package", "intents", "the Go package's `name`")
	genGo.Flags().StringVar(&numbers, "numbers", "float", "the Go `type` of a number: float (float64) or, to keep every digit, json (json.Number) or decimal (shopspring/decimal)")
	_ = genGo.RegisterFlagCompletionFunc("numbers", cobra.FixedCompletions(codegen.NumberChoices(), cobra.ShellCompDirectiveNoFileComp))
	gen := &cobra.Command{
		Use:   "gen",
		Short: "Generate typed code from intents, in Go, Python or TypeScript",
		RunE: func(*cobra.Command, []string) error {
			return errors.New("name the language: `intentd gen go`, `intentd gen python` or `intentd gen typescript`")
		},
	}
	gen.AddCommand(genGo,
		a.genLanguage("python", "Write a typed Python client for the service", func(pipelines []*loop.Pipeline) (string, error) {
			return codegen.Python(pipelines), nil
		}),
		a.genLanguage("typescript", "Write a typed TypeScript client for the service", func(pipelines []*loop.Pipeline) (string, error) {
			return codegen.TypeScript(pipelines), nil
		}))
	return gen
}

func (a *app) genLanguage(language, short string, generate func([]*loop.Pipeline) (string, error)) *cobra.Command {
	var outputPath string
	var check bool
	command := &cobra.Command{
		Use:               language + " [NAME...]",
		Short:             short,
		ValidArgsFunction: a.completeIntents,
		RunE: func(_ *cobra.Command, names []string) error {
			if check && outputPath == "" {
				return errors.New("--check needs the file to check: add --output FILE")
			}
			pipelines, err := a.pipelinesToGenerate(names)
			if err != nil {
				return err
			}
			source, err := generate(pipelines)
			if err != nil {
				return err
			}
			if outputPath == "" {
				_, err = fmt.Fprint(a.stdout, source)
				return err
			}
			return a.saveGenerated(outputPath, language, source, check)
		},
	}
	command.Flags().StringVar(&outputPath, "output", "", "write to this `file` in place of standard output")
	command.Flags().BoolVar(&check, "check", false, "write nothing, and exit with 1 if the --output file is missing or out of date")
	return command
}

func (a *app) pipelinesToGenerate(names []string) (pipelines []*loop.Pipeline, err error) {
	// Types do not depend on the models, whose providers may be the app's own.
	noModels := []loader.Option{loader.WithModels("default"), loader.WithJudgeMode(spec.Never)}
	seen := map[string]bool{}
	err = a.eachDraft(names, noModels, func(name string, revision *loader.Revision, problems loader.Diagnostics) error {
		if revision == nil {
			return problems
		}
		if !seen[name] {
			seen[name], pipelines = true, append(pipelines, loop.Of(revision).Pipeline)
		}
		return nil
	})
	return pipelines, err
}

func (a *app) saveGenerated(path, language, source string, checkOnly bool) error {
	saved, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// Git and editors may change the line ends of the file, or of the sources that this program was built from.
	plain := strings.NewReplacer("\ufeff", "", "\r\n", "\n").Replace
	switch existing := plain(string(saved)); {
	case existing == plain(source):
		return nil
	case existing != "" && !codegen.Generated(existing, language):
		return fmt.Errorf("%s exists and was not written by `intentd gen %s`; choose another --output", path, language)
	case checkOnly:
		fmt.Fprintf(a.stderr, "%s is missing or out of date. Run this command again without --check.\n", path)
		return exitNotPassed
	default:
		return create(path, source, true)
	}
}
