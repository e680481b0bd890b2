package cli

import (
	"github.com/spf13/cobra"

	"github.com/intentd/intentd/server"
)

func (a *app) mcpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Offer the intents as MCP tools over standard input and output",
		Long: "Offer the intents as MCP tools over standard input and output, following edits.\n" +
			"An agent starts this command itself, often from another folder, so give it full paths.\n" +
			"Intents that are disabled or that require context are not offered.",
		Example: "  intentd mcp --dir /srv/app/intents --model openai/gpt-6-luna",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			catalog, kept, err := a.openServing(a.startTracing(cmd.Context())...)
			if err != nil {
				return err
			}
			a.ignoreHangUp() // an agent that leaves closes standard input
			config := a.serverConfig()
			config.Store = kept
			return server.ServeMCP(cmd.Context(), catalog, config, a.stdin, a.stdout)
		},
	}
	a.callLogFlag(cmd)
	a.storeFlag(cmd)
	return cmd
}
