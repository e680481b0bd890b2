package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server/playground"
	"github.com/intentd/intentd/spec"
)

func (a *app) devCommand() *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:   "dev",
		Short: "Edit, run and test the intents in a browser",
		Long: "Serve the playground, a page on which to edit, run and test the intents, beside the API and the console of `serve`.\n\n" +
			"The page changes files, so it is for this machine only: it listens on loopback and takes no tokens.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.dev(cmd.Context(), address) },
	}
	cmd.Flags().StringVar(&address, "addr", "127.0.0.1:8080", "the loopback `host:port` to listen on")
	a.callLogFlag(cmd)
	a.storeFlag(cmd)
	return cmd
}

func (a *app) dev(ctx context.Context, address string) error {
	listener, err := listen(address, false)
	if errors.Is(err, errNotLoopback) {
		return fmt.Errorf("%w, and `dev` can change files, so it listens on loopback only. Use --addr 127.0.0.1:8080, or `intentd serve` for other machines", err)
	} else if err != nil {
		return err
	}
	defer listener.Close()

	config, err := a.settings()
	if err != nil {
		return err
	}
	a.storeChoice.dev, config.Store.Content = true, cmp.Or(config.Store.Content, spec.KeepAll)
	serving := a.serverConfig()
	service, catalog, err := a.openService(&serving, append(a.startTracing(ctx), loader.WithoutTrials())...)
	if err != nil {
		return err
	}
	page := playground.New(catalog, playground.Config{Service: service, Store: serving.Store})

	// The page changes files, so it ends with its terminal, unless it runs under nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		var stop context.CancelFunc
		ctx, stop = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stop()
	}

	url := "http://" + listener.Addr().String()
	if a.json {
		err = a.printJSON(map[string]string{"url": url})
	} else {
		_, err = fmt.Fprintf(a.stdout, "The playground for %s is at %s\nPress Ctrl+C to stop.\n", a.dir, url)
	}
	if err != nil {
		return err
	}
	return a.serveAndDrain(ctx, listener, page, service.Close)
}
