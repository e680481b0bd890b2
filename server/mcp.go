package server

import (
	"context"
	"io"
	"net/http"
	"sync"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server/internal/guard"
	"github.com/intentd/intentd/server/internal/problem"
	"github.com/intentd/intentd/server/internal/tools"
)

func (s *Server) serveMCP(w http.ResponseWriter, r *http.Request, caller *guard.Caller) {
	if r.Method == http.MethodHead {
		refuseMethod(w, r, []string{http.MethodPost, http.MethodGet})
		return
	}
	places := s.calls
	if tools.Listens(r) {
		places = s.listeners // agents that merely stay connected must not crowd out calls
	}
	offered := s.toolsFor(caller)
	s.admit(w, r, places, tools.Body, func(body string) { offered.ServeRequest(w, r, body) })
}

// toolsFor builds a caller's tools at its first MCP request, since most callers make none.
func (s *Server) toolsFor(caller *guard.Caller) *tools.Server {
	current := s.access.Load()
	build, _ := current.tools.LoadOrStore(caller, sync.OnceValue(func() *tools.Server {
		logger := s.config.Logger
		if caller.Name != "" {
			logger = logger.With("caller", caller.Name)
		}
		client := tools.Client{Intents: caller.Intents, Admit: func(ctx context.Context) (engine.Option, *problem.Problem) {
			return s.billTo(caller), s.checkBudget(ctx, caller)
		}}
		return tools.New(current.life, s.catalog, client, s.config.Version, logger)
	}))
	return build.(func() *tools.Server)()
}

// ServeMCP offers the catalog's intents to one MCP client over a pair of
// streams, such as standard input and output, until in ends or ctx is done.
// Of the config it uses MaxInFlight, MaxBodyBytes, Version and Logger.
func ServeMCP(ctx context.Context, catalog *loader.Catalog, config Config, in io.Reader, out io.Writer) error {
	config = config.withDefaults()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	return tools.New(ctx, catalog, tools.Client{}, config.Version, config.Logger).ServeStreams(in, out, config.MaxInFlight, int(config.MaxBodyBytes))
}
