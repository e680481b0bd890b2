package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"go.opentelemetry.io/otel"

	"github.com/intentd/intentd/internal/intake"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server"
	"github.com/intentd/intentd/server/telemetry"
)

const tokensVariable = "INTENTD_TOKENS"

func (a *app) serveCommand() *cobra.Command {
	var address string
	var maxInFlight, maxBodyMiB int
	var noJudge bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the intents over HTTP and MCP, following edits",
		Long: "Serve the intents over HTTP and MCP, following edits to their files.\n\n" +
			"An address other than loopback needs " + tokensVariable + ": bearer tokens, separated by commas.\n" +
			"Once it is set, every request but /healthz and /readyz needs one of them.",
		Example: `  intentd serve
  ` + tokensVariable + `=$(openssl rand -hex 32) intentd serve --addr :8080`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if maxInFlight < 1 || maxBodyMiB < 1 {
				return errors.New("--max-in-flight and --max-body-mib must be at least 1")
			}
			config := a.serverConfig()
			config.MaxInFlight, config.MaxBodyBytes = maxInFlight, min(int64(maxBodyMiB), intake.LargestBodyBytes>>20)<<20
			config.Tokens = strings.Fields(strings.ReplaceAll(os.Getenv(tokensVariable), ",", " "))
			return a.serve(cmd.Context(), address, config, judgeFlags{noJudge: noJudge}.loaderOptions())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&address, "addr", "127.0.0.1:8080", "the `host:port` to listen on")
	flags.IntVar(&maxInFlight, "max-in-flight", intake.DefaultMaxInFlight, "how many `calls` may be under way; more are refused with 503")
	flags.IntVar(&maxBodyMiB, "max-body-mib", intake.DefaultMaxBodyBytes>>20, "the largest request body, in `MiB`")
	flags.BoolVar(&noJudge, "no-judge", false, "run no judge, whatever a file or a request says")
	a.callLogFlag(cmd)
	a.storeFlag(cmd)
	return cmd
}

func (a *app) serverConfig() server.Config {
	return server.Config{Version: version(), Logger: a.logger(slog.LevelInfo)}
}

func (a *app) serve(ctx context.Context, address string, config server.Config, options []loader.Option) error {
	listener, err := listen(address, len(config.Tokens) > 0)
	if errors.Is(err, errNotLoopback) {
		return fmt.Errorf("%w, so it needs tokens. Set %s to one or more long random strings, separated by commas, or use --addr 127.0.0.1:8080", err, tokensVariable)
	} else if err != nil {
		return err
	}
	defer listener.Close()

	tracing := a.startTracing(ctx)
	service, catalog, err := a.openService(config, append(options, tracing...)...)
	if err != nil {
		return err
	}
	a.ignoreHangUp()

	var handler http.Handler = service
	if tracing != nil {
		handler = telemetry.ContinueTraces(handler)
	}
	config.Logger.Info("serving", "url", "http://"+listener.Addr().String(), "intents", len(catalog.Status()), "tokens", len(config.Tokens))
	return a.serveAndDrain(ctx, listener, handler, service.Close)
}

// startTracing returns the option that traces calls, or nil if the environment
// asks for no traces. Trouble with traces is no reason not to serve.
func (a *app) startTracing(ctx context.Context) []loader.Option {
	logger := a.logger(slog.LevelWarn)
	traces, err := telemetry.TracerProviderFromEnv(ctx)
	if err != nil {
		logger.Warn("no traces will be sent", "error", err)
	}
	if traces == nil {
		return nil
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { logger.Warn("traces could not be sent", "error", err) }))
	a.closeLater(closerFunc(func() error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		if err := traces.Shutdown(ctx); err != nil {
			return fmt.Errorf("sending the last traces: %w", err)
		}
		return nil
	}))
	return []loader.Option{loader.WithObserver(telemetry.Traces(traces))}
}

type closerFunc func() error

func (f closerFunc) Close() error { return f() }
