package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// errNotLoopback is listen's refusal. Each command has its own advice to add.
var errNotLoopback = errors.New("can be reached from other machines")

// listen opens a TCP address, which must be on loopback unless public is set.
func listen(address string, public bool) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--addr takes a host and a port, such as 127.0.0.1:8080: %w", err)
	}
	if !public && !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("the address %s %w", address, errNotLoopback)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, fmt.Errorf("%w. Choose another address with --addr", err)
	}
	return listener, nil
}

// serveAndDrain serves until ctx is done, and then until every request under
// way is answered. A call has its own time limit, but a stream that only
// listens has none: endStreams is called at that point to end those.
func (a *app) serveAndDrain(ctx context.Context, listener net.Listener, handler http.Handler, endStreams func()) error {
	if err := a.workQueue(ctx); err != nil {
		return err
	}
	logger := a.logger(slog.LevelInfo)
	service := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(logger.Handler(), slog.LevelError),
	}
	service.RegisterOnShutdown(endStreams)
	failed := make(chan error, 1)
	go func() { failed <- service.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	logger.Info("stopping once the calls in flight have ended; a second signal stops at once")
	return service.Shutdown(context.WithoutCancel(ctx))
}
