package cli

import (
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/intentd/intentd/engine/calllog"
	"github.com/intentd/intentd/loader"
)

// callLogFlag adds --log-calls, which every catalog that the command opens then obeys.
func (a *app) callLogFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.callLogPath, "log-calls", "", "append each call, with its input and context, to this `file`, for intentd replay")
}

// openCallLog opens the log that --log-calls names, once for all catalogs.
func (a *app) openCallLog() error {
	if a.callLogPath == "" || a.callLog != nil {
		return nil
	}
	log, err := calllog.Open(a.callLogPath)
	if err != nil {
		return err
	}
	log.Logger = a.logger(slog.LevelError)
	a.closeLater(log)
	a.callLog, a.options = log, append([]loader.Option{loader.WithObserver(log.Observer())}, a.options...)
	return nil
}
