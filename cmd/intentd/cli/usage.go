package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/intentd/intentd/internal/diag"
)

// oneArgument requires the single argument that what describes.
func oneArgument(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch len(args) {
		case 0:
			return fmt.Errorf("`%s` needs %s\nUsage: %s", cmd.Name(), what, cmd.UseLine())
		case 1:
			return nil
		}
		advice := "Put straight quotes around a value that has spaces, and give a file with a flag such as --input FILE."
		if strings.IndexAny(args[1], "—–") == 0 {
			advice = "A flag starts with two plain hyphens, --, which a word processor may have turned into a dash."
		}
		return fmt.Errorf("`%s` takes only %s, so `%s` is one word too many.\n%s", cmd.Name(), what, args[1], advice)
	}
}

// optionalArgument is oneArgument for one that may be left out.
func optionalArgument(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		return oneArgument(what)(cmd, args)
	}
}

func explainFlagError(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		written := "--" + unknown.GetSpecifiedName()
		if letters := unknown.GetSpecifiedShortnames(); letters != "" {
			written = "-" + letters
		}
		var flags []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { flags = append(flags, "--"+flag.Name) })
		return fmt.Errorf("`%s` has no flag %s; %s", cmd.Name(), written, diag.Suggest(written, "flags", flags))
	}
	return fmt.Errorf("%w\nRun `%s --help` for the flags", err, cmd.CommandPath())
}
