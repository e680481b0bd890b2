package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

const modulePath = "github.com/intentd/intentd"

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if a.json {
				return a.printJSON(map[string]string{"version": version(), "go": runtime.Version()})
			}
			_, err := fmt.Fprintln(a.stdout, "intentd", version(), runtime.Version())
			return err
		},
	}
}

// version is that of this module, also within an app's own build.
func version() string {
	const unknown = "(devel)"
	build, ok := debug.ReadBuildInfo()
	if !ok {
		return unknown
	}
	for _, module := range append(build.Deps, &build.Main) {
		if module.Path == modulePath {
			return cmp.Or(module.Version, unknown)
		}
	}
	return unknown
}
