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
//	GET  /console                    pages on which people review answers, and follow calls and revisions
//	GET  /healthz, /readyz, /metrics
//
// It has no route that changes a file.
package server

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/intake"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/queue"
	"github.com/intentd/intentd/server/internal/guard"
	"github.com/intentd/intentd/store"
)

// Config holds a server's settings. Every field is optional.
type Config struct {
	// Tokens are bearer tokens that may call every intent; [Server.SetTokens]
	// adds named ones. Every request but a health check then needs a token.
	// With none, the server answers only requests that are addressed to
	// localhost and do not come from another site's page. That stops browsers,
	// not networks: listen on loopback only.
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

	// Store is the one that the catalog was opened with. Without it, the routes
	// of calls, reviews and stats say that there is none.
	Store *store.Store
	// Queue, if set, serves `Prefer: respond-async` and `Idempotency-Key`. It stays the caller's to start and close.
	Queue *queue.Queue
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
	routes  []route

	access           atomic.Pointer[access]
	refusalsLogged   sync.Map   // by caller; see budgetRefusal
	changing         sync.Mutex // held to replace access
	calls, listeners *intake.Allowance
	room             //nolint:unused // read through hidden.Get

	queueTrouble rate.Sometimes

	closing context.Context
	close   context.CancelFunc
}

// room is shared with a playground in front, since the two share a process's memory.
type room = hidden.Part[*intake.Room] //nolint:unused // as its field

// New returns a server for the catalog, which stays the caller's to close.
func New(catalog *loader.Catalog, config Config) *Server {
	config = config.withDefaults()
	s := new(hidden.With(Server{catalog: catalog, config: config, routes: routes(config)}, intake.NewRoom(config.MaxBodyBytes)))
	s.queueTrouble.Interval = time.Minute
	s.closing, s.close = context.WithCancel(context.Background())
	s.calls, s.listeners = &intake.Allowance{Limit: int64(config.MaxInFlight)}, &intake.Allowance{Limit: int64(config.MaxInFlight)}

	s.admitOnly(&access{keyring: guard.Unnamed(config.Tokens), guarded: len(config.Tokens) > 0})
	return s
}

// Close ends the streams on which MCP clients wait for changes, and leaves
// calls in flight to finish. http.Server.Shutdown would wait on those streams
// for ever, so pass Close to RegisterOnShutdown.
func (s *Server) Close() { s.close() }
