package server

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/server/internal/sse"
)

// wantsEvents reports whether Accept names an event stream, and not JSON before it.
func wantsEvents(header http.Header) bool {
	before, _, named := strings.Cut(strings.ToLower(strings.Join(header.Values("Accept"), ",")), sse.MediaType)
	return named && !strings.Contains(before, "application/json")
}

// progress reports a call as events. No event but the result holds a reply or
// a value, so there is nothing to mistake for the answer. The stream opens
// with the first attempt, so a call that ends sooner keeps its own status.
type progress struct {
	w      http.ResponseWriter
	stream *sse.Stream
}

type attemptEvent struct {
	Attempt int `json:"attempt"`
}

type findingsEvent struct {
	Attempt int            `json:"attempt"`
	Issues  []engine.Issue `json:"issues"`
}

func (p *progress) observer() engine.Observer {
	return engine.Observer{
		OnCall: func(ctx context.Context, call engine.Call) context.Context {
			p.w.Header().Set(idHeader, call.ID)
			return ctx
		},
		OnAttempt: func(ctx context.Context, number int) context.Context {
			if p.stream == nil {
				p.stream = sse.Open(p.w)
			}
			p.send("attempt", attemptEvent{number})
			return ctx
		},
		OnAttemptEnd: func(_ context.Context, attempt engine.Attempt) {
			if len(attempt.Issues) > 0 {
				p.send("findings", findingsEvent{attempt.Number, attempt.Issues})
			}
		},
	}
}

func (p *progress) finish(result *engine.Result[json.RawMessage]) {
	if p.stream == nil {
		writeResult(p.w, result)
	} else {
		p.send("result", result)
	}
}

func (p *progress) send(name string, data any) {
	encoded, err := encode(data)
	if err != nil {
		name = "error"
		encoded, _ = encode(unencodable(err)) // text and a number always encode
	}
	p.stream.Send(sse.Event{Name: name, Data: encoded})
}

func (p *progress) close() {
	if p.stream != nil {
		p.stream.Close()
	}
}
