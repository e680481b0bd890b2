package tools

import (
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/intentd/intentd/internal/intake"
	"github.com/intentd/intentd/server/internal/problem"
	"github.com/intentd/intentd/server/internal/sse"
)

// Body is the shape of a request's body, which the SDK copies at each of its layers.
var Body = intake.Shape{Data: [][]string{{"params", "arguments"}}, Wrapping: wrapping, Copies: 12}

// Listens reports whether a request only waits for changes to the tool list.
func Listens(r *http.Request) bool {
	// The SDK holds the header to the body only from this version on.
	const sessionless = "2026-07-28"
	return r.Method == http.MethodGet || protocolOf(r) >= sessionless && r.Header.Get("Mcp-Method") == listenMethod
}

func protocolOf(r *http.Request) string { return r.Header.Get("Mcp-Protocol-Version") }

// requestKey finds the HTTP request's context, whose values the SDK passes on
// to a tool but whose end it does not.
type requestKey struct{}

// ServeRequest answers a GET or POST whose body has been read. There are no
// sessions, so any replica can answer any request.
func (s *Server) ServeRequest(w http.ResponseWriter, r *http.Request, body string) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	if Listens(r) {
		defer context.AfterFunc(s.life, cancel)()
	}
	r = r.WithContext(context.WithValue(ctx, requestKey{}, ctx))
	switch {
	case r.Method == http.MethodGet:
		s.announceChanges(w, r)
	case strings.HasPrefix(strings.TrimSpace(body), "["): // would count as one call against the cap
		problem.Write(w, http.StatusBadRequest, "This server takes no JSON-RPC batches. Send each message in a request of its own.")
	default:
		r.Body = io.NopCloser(strings.NewReader(body))
		s.handler.ServeHTTP(w, r)
	}
}

// announceChanges is the stream that clients open with GET, which the SDK
// offers only within a session. An event's id names the state of the list, so
// a client that comes back, to any replica, hears of a change that it missed.
func (s *Server) announceChanges(w http.ResponseWriter, r *http.Request) {
	const (
		listChanged      = `{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`
		takesEmptyEvents = "2025-11-25"
	)
	if !strings.Contains(r.Header.Get("Accept"), sse.MediaType) {
		problem.Write(w, http.StatusNotAcceptable, "This address is for MCP clients. Give it to one as a streamable HTTP server.")
		return
	}
	current, known := s.listing.Load(), r.Header.Get("Last-Event-ID")
	stream := sse.Open(w)
	defer stream.Close()
	if known == "" {
		known = current.id
	}
	if known == current.id && protocolOf(r) >= takesEmptyEvents {
		stream.Send(sse.Event{ID: known})
	}
	for ; ; current = s.listing.Load() {
		if current.id != known {
			known = current.id
			stream.Send(sse.Event{ID: known, Data: []byte(listChanged)})
		}
		select {
		case <-current.replaced:
		case <-r.Context().Done():
			return
		}
	}
}
