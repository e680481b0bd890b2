package cli

import (
	"cmp"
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
	"github.com/intentd/intentd/queue"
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
			"Named ones, each for its own intents, go under `tokens` in intentd.yaml.\n" +
			"With either, every request but /healthz and /readyz needs one of them.",
		Example: `  intentd serve
  ` + tokensVariable + `=$(openssl rand -hex 32) intentd serve --addr :8080`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if maxInFlight < 1 || maxBodyMiB < 1 {
				return errors.New("--max-in-flight and --max-body-mib must be at least 1")
			}
			if a.queueWorkers < 1 || a.queueWorkers > 10_000 {
				return errors.New("--queue-workers must be from 1 to 10000")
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
	flags.IntVar(&a.queueWorkers, "queue-workers", queue.DefaultWorkers, "how many queued `calls` this process makes at once")
	flags.BoolVar(&noJudge, "no-judge", false, "run no judge, whatever a file or a request says")
	a.callLogFlag(cmd)
	a.storeFlag(cmd)
	return cmd
}

func (a *app) serverConfig() server.Config {
	return server.Config{Version: version(), Logger: a.logger(slog.LevelInfo)}
}

func (a *app) serve(ctx context.Context, address string, config server.Config, options []loader.Option) error {
	settings, err := a.settings()
	if err != nil {
		return err
	}
	tokens := len(config.Tokens) + len(settings.Tokens)
	listener, err := listen(address, tokens > 0)
	if errors.Is(err, errNotLoopback) {
		return fmt.Errorf("%w, so it needs tokens. Set %s to one or more long random strings, separated by commas; or list `tokens` in intentd.yaml; or use --addr 127.0.0.1:8080", err, tokensVariable)
	} else if err != nil {
		return err
	}
	defer listener.Close()

	tracing := a.startTracing(ctx)
	service, catalog, err := a.openService(&config, append(options, tracing...)...)
	if err != nil {
		return err
	}
	defer service.Close()
	if err := service.SetTokens(settings.Tokens); err != nil {
		return err
	}
	service.FollowTokens(cmp.Or(a.configPath, defaultConfigPath))
	a.ignoreHangUp()

	var handler http.Handler = service
	if tracing != nil {
		handler = telemetry.ContinueTraces(handler)
	}
	url := "http://" + listener.Addr().String()
	config.Logger.Info("serving", "url", url, "intents", len(catalog.Status()), "tokens", tokens, "console", url+"/console")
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
