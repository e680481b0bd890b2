// Package server offers a catalog's intents over HTTP and as MCP tools.
//
// A [Server] is an http.Handler that follows the catalog's reloads and keeps
// no state of its own, so any number of replicas can stand behind one address:
//
//	POST /v1/intents/{name}/run      one checked call
//	POST /v1/intents/{name}/verify   the same checks on a reply obtained elsewhere
//	GET  /v1/intents                 the intents and their problems
//	GET  /v1/intents/{name}          one intent with its schemas
//	GET  /openapi.json               all of the above, typed for each intent
//	     /mcp                        the intents as MCP tools
//	GET  /healthz, /readyz, /metrics
//
// It has no route that changes a file.
package server

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/intake"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server/internal/guard"
	"github.com/intentd/intentd/server/internal/problem"
	"github.com/intentd/intentd/server/internal/tools"
)

// Config holds a server's settings. Every field is optional.
type Config struct {
	// Tokens are the bearer tokens of which every request but a health check
	// needs one. With none, the server answers only requests that are
	// addressed to localhost and do not come from another site's page. That
	// stops browsers, not networks: listen on loopback only.
	Tokens []string
	// Unguarded drops those checks, for an app that has its own in front.
	Unguarded bool

	// MaxInFlight is how many calls may be under way. More get a 503 at once.
	// Zero or less means 8,192.
	MaxInFlight int
	// MaxBodyBytes limits one request's body, to 1 GiB at most. Zero or less
	// means 64 MiB. More than that also raises, in proportion, the memory that
	// all calls under way may take.
	MaxBodyBytes int64

	// Metrics, if set, are served at /metrics. A *telemetry.Metrics fits.
	Metrics interface {
		http.Handler
		// CountOverload is told of each request that is refused for lack of room.
		CountOverload()
	}
	// Version is reported in the OpenAPI document and to MCP clients.
	Version string
	// Logger defaults to slog.Default. Inputs and replies are never logged.
	Logger *slog.Logger
}

func (c Config) withDefaults() Config {
	c.MaxInFlight = cmp.Or(max(c.MaxInFlight, 0), intake.DefaultMaxInFlight)
	c.MaxBodyBytes = min(cmp.Or(max(c.MaxBodyBytes, 0), intake.DefaultMaxBodyBytes), intake.LargestBodyBytes)
	if metrics := reflect.ValueOf(c.Metrics); metrics.Kind() == reflect.Pointer && metrics.IsNil() {
		c.Metrics = nil
	}
	c.Version = cmp.Or(c.Version, "(devel)")
	c.Logger = cmp.Or(c.Logger, slog.Default())
	return c
}

// Server is the HTTP service. To serve it below a path, use http.StripPrefix.
type Server struct {
	catalog *loader.Catalog
	config  Config

	guarded, health  http.Handler
	calls, listeners *intake.Allowance
	room             //nolint:unused // read through hidden.Get
	// tools are built at the first MCP request, since most services get none.
	tools func() *tools.Server

	closing context.Context
	close   context.CancelFunc
}

// room is shared with a playground in front, since the two share a process's memory.
type room = hidden.Part[*intake.Room] //nolint:unused // as its field

// New returns a server for the catalog, which stays the caller's to close.
func New(catalog *loader.Catalog, config Config) *Server {
	config = config.withDefaults()
	s := new(hidden.With(Server{catalog: catalog, config: config}, intake.NewRoom(config.MaxBodyBytes)))
	s.closing, s.close = context.WithCancel(context.Background())
	s.tools = sync.OnceValue(func() *tools.Server { return tools.New(s.closing, catalog, config.Version, config.Logger) })
	s.calls, s.listeners = &intake.Allowance{Limit: int64(config.MaxInFlight)}, &intake.Allowance{Limit: int64(config.MaxInFlight)}

	s.guarded, s.health = http.HandlerFunc(s.route), http.HandlerFunc(s.serveHealth)
	switch {
	case len(config.Tokens) > 0:
		s.guarded = guard.Bearer(config.Tokens, s.guarded)
	case !config.Unguarded:
		s.guarded, s.health = guard.Local(s.guarded), guard.Local(s.health)
	}
	return s
}

// Close ends the streams on which MCP clients wait for changes, and leaves
// calls in flight to finish. http.Server.Shutdown would wait on those streams
// for ever, so pass Close to RegisterOnShutdown.
func (s *Server) Close() { s.close() }

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w = impatient{w}
	if r.URL.Path == "/healthz" || r.URL.Path == "/readyz" {
		s.health.ServeHTTP(w, r)
	} else {
		s.guarded.ServeHTTP(w, r)
	}
}

// route stands in for http.ServeMux, whose patterns cannot put /run after a
// name with slashes, and whose refusals are not problem+json.
func (s *Server) route(w http.ResponseWriter, r *http.Request) {
	switch below, isIntent := strings.CutPrefix(r.URL.Path, "/v1/intents/"); {
	case isIntent && below != "":
		s.routeIntent(w, r, below)
	case isIntent || r.URL.Path == "/v1/intents":
		serveRead(w, r, s.serveList)
	case r.URL.Path == "/openapi.json":
		serveRead(w, r, s.serveOpenAPI)
	case r.URL.Path == "/metrics" && s.config.Metrics != nil:
		serveRead(w, r, s.config.Metrics.ServeHTTP)
	case r.URL.Path == "/mcp":
		s.serveMCP(w, r)
	default:
		problem.Write(w, http.StatusNotFound,
			"There is nothing at %s. GET /v1/intents lists the intents, and /openapi.json describes how to call them.", r.URL.Path)
	}
}

// routeIntent tells an action from the end of a name by the method, since an
// intent may itself be called jobs/run.
func (s *Server) routeIntent(w http.ResponseWriter, r *http.Request, below string) {
	slash := strings.LastIndexByte(below, '/')
	act := action(below[slash+1:])
	hasAction := slash > 0 && (act == run || act == verify)
	switch {
	case hasAction && r.Method == http.MethodPost:
		s.serveCall(w, r, below[:slash], act)
	case hasAction && !s.has(below):
		allows(w, r, http.MethodPost)
	case r.Method == http.MethodPost:
		w.Header().Set("Allow", "GET, HEAD")
		problem.Write(w, http.StatusMethodNotAllowed, "To call an intent, end the path with /run or /verify, as in POST /v1/intents/NAME/run.")
	case allows(w, r, http.MethodGet, http.MethodHead):
		s.serveIntent(w, below)
	}
}

func serveRead(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
	if allows(w, r, http.MethodGet, http.MethodHead) {
		serve(w, r)
	}
}

// allows reports whether the request has one of the methods, and refuses it if not.
func allows(w http.ResponseWriter, r *http.Request, methods ...string) bool {
	if slices.Contains(methods, r.Method) {
		return true
	}
	w.Header().Set("Allow", strings.Join(methods, ", "))
	problem.Write(w, http.StatusMethodNotAllowed, "%s does not take %s. Use %s.", r.URL.Path, r.Method, methods[0])
	return false
}

func (s *Server) serveMCP(w http.ResponseWriter, r *http.Request) {
	if !allows(w, r, http.MethodPost, http.MethodGet) {
		return
	}
	places := s.calls
	if tools.Listens(r) {
		places = s.listeners // agents that merely stay connected must not crowd out calls
	}
	s.admit(w, r, places, tools.Body, func(body string) { s.tools().ServeRequest(w, r, body) })
}

// ServeMCP offers the catalog's intents to one MCP client over a pair of
// streams, such as standard input and output, until in ends or ctx is done.
// Of the config it uses MaxBodyBytes, Version and Logger.
func ServeMCP(ctx context.Context, catalog *loader.Catalog, config Config, in io.Reader, out io.Writer) error {
	config = config.withDefaults()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	return tools.New(ctx, catalog, config.Version, config.Logger).ServeStreams(in, out, int(config.MaxBodyBytes))
}
