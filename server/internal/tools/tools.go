// Package tools offers a catalog's intents as MCP tools.
//
// The caller is a model, and is trusted no more than the model that answers:
// it supplies no context, and learns nothing of an answer that did not pass.
package tools

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server/internal/describe"
	"github.com/intentd/intentd/server/internal/problem"
	"github.com/intentd/intentd/spec"
)

// Server keeps an MCP server's tools in step with a catalog.
type Server struct {
	life    context.Context
	catalog *loader.Catalog
	client  Client
	logger  *slog.Logger
	mcp     *mcp.Server
	handler http.Handler

	offered map[string]*loader.Revision // by tool name; only follow's goroutine touches it
	listing atomic.Pointer[listing]
}

// Client is whom a server is for.
type Client struct {
	Intents spec.Scope // those that it is offered
	// Admit, if set, returns an option for each call, or why it cannot be made now.
	Admit func(context.Context) (engine.Option, *problem.Problem)
}

// listing is one state of the tool list.
type listing struct {
	id       string        // the same on every replica that has the same revisions
	replaced chan struct{} // closed when the list changes
}

// New returns a server that follows the catalog until life is done.
func New(life context.Context, catalog *loader.Catalog, client Client, version string, logger *slog.Logger) *Server {
	s := &Server{life: life, catalog: catalog, client: client, logger: logger}
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: "intentd", Version: version}, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}},
	})
	s.handler = mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s.mcp }, &mcp.StreamableHTTPOptions{
		Stateless: true,
		// Both are seen to before a request gets here, and this host check would refuse a proxy on the same machine.
		DisableLocalhostProtection: true,
		MaxRequestBodyBytes:        -1,
	})

	// An edit to a shared file is an event for every intent; one pass covers them all.
	changed := make(chan struct{}, 1)
	unsubscribe := catalog.Subscribe(func(loader.Event) {
		select {
		case changed <- struct{}{}:
		default:
		}
	})
	s.update()
	go s.follow(changed, unsubscribe)
	return s
}

func (s *Server) follow(changed <-chan struct{}, unsubscribe func()) {
	defer unsubscribe()
	for {
		select {
		case <-changed:
			s.update()
		case <-s.life.Done():
			return
		}
	}
}

func (s *Server) update() {
	intents := slices.DeleteFunc(describe.Live(s.catalog, s.client.Intents), func(intent *loader.Revision) bool {
		return intent.Disabled() || describe.IsRequired(loop.Of(intent).Context)
	})
	wanted, state := make(map[string]*loader.Revision, len(intents)), sha256.New()
	for i, name := range describe.Names(intents, toolName) {
		if wanted[name] = intents[i]; s.offered[name] != intents[i] {
			s.offer(name, intents[i])
		}
		fmt.Fprintln(state, name, intents[i].ID())
	}
	for name := range s.offered {
		if wanted[name] == nil {
			s.mcp.RemoveTools(name)
		}
	}
	s.offered = wanted

	next := &listing{id: hex.EncodeToString(state.Sum(nil)[:8]), replaced: make(chan struct{})}
	if last := s.listing.Swap(next); last != nil {
		close(last.replaced)
	}
}

func (s *Server) offer(name string, intent *loader.Revision) {
	// The SDK panics at a schema that it dislikes, and an edit must not end the process.
	defer func() {
		if refusal := recover(); refusal != nil {
			s.mcp.RemoveTools(name)
			s.logger.Warn("an intent is not offered over MCP, which cannot carry its schema", "intent", intent.Name(), "reason", refusal)
		}
	}()
	t := &tool{catalog: s.catalog, intent: intent, client: s.client, logger: s.logger}
	s.mcp.AddTool(t.definition(name), t.call)
}

// toolName keeps to what model providers accept, which is less than MCP allows.
func toolName(intent string) string {
	name := strings.Map(func(r rune) rune {
		if describe.IsAlphanumeric(r) || r == '-' {
			return r
		}
		return '_'
	}, intent)
	if len(name) > describe.HashedLength {
		return describe.Hashed(name, intent)
	}
	return name
}
