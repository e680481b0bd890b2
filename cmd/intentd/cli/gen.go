package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/intentd/intentd/cmd/intentd/internal/gogen"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/spec"
)

func (a *app) genCommand() *cobra.Command {
	var packageName, numbers, outputPath string
	genGo := &cobra.Command{
		Use:               "go [NAME...]",
		Short:             "Write Go types and typed bindings for intents",
		ValidArgsFunction: a.completeIntents,
		RunE: func(_ *cobra.Command, names []string) error {
			var pipelines []*loop.Pipeline
			// Types do not depend on the models, whose providers may be the app's own.
			noModels := []loader.Option{loader.WithModels("default"), loader.WithJudgeMode(spec.Never)}
			err := a.eachDraft(names, noModels, func(_ string, revision *loader.Revision, problems loader.Diagnostics) error {
				if revision == nil {
					return problems
				}
				pipelines = append(pipelines, loop.Of(revision).Pipeline)
				return nil
			})
			if err != nil {
				return err
			}
			source, err := gogen.Generate(packageName, numbers, pipelines)
			if err != nil {
				return err
			}
			if outputPath == "" {
				_, err = a.stdout.Write(source)
				return err
			}
			if existing, err := os.ReadFile(outputPath); err == nil && len(existing) > 0 && !gogen.Generated(existing) {
				return errors.New(outputPath + " exists and was not written by `intentd gen go`; choose another --output")
			}
			return create(outputPath, string(source), true)
		},
	}
	genGo.Flags().StringVar(&packageName, "package", "intents", "the Go package's `name`")
	genGo.Flags().StringVar(&outputPath, "output", "", "write to this `file` in place of standard output")
	genGo.Flags().StringVar(&numbers, "numbers", "float", "the Go `type` of a number: float (float64) or, to keep every digit, json (json.Number) or decimal (shopspring/decimal)")
	_ = genGo.RegisterFlagCompletionFunc("numbers", cobra.FixedCompletions(gogen.NumberChoices(), cobra.ShellCompDirectiveNoFileComp))
	gen := &cobra.Command{
		Use:   "gen",
		Short: "Generate code from intents",
		RunE:  func(*cobra.Command, []string) error { return errors.New("name the language: `intentd gen go`") },
	}
	gen.AddCommand(genGo)
	return gen
}
