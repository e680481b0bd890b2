package server

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server/internal/sse"
)

// wantsEvents reports whether Accept names an event stream, and not JSON before it.
func wantsEvents(header http.Header) bool {
	before, _, named := strings.Cut(strings.ToLower(strings.Join(header.Values("Accept"), ",")), sse.MediaType)
	return named && !strings.Contains(before, "application/json")
}

// draftsHeader tells a client that asked for events why it gets no drafts.
const draftsHeader = "Intentd-Drafts"

// progress reports a call as events. The stream opens with the first attempt,
// so a call that ends sooner keeps its own status.
type progress struct {
	w      http.ResponseWriter
	stream *sse.Stream
}

type eventData struct {
	Attempt int             `json:"attempt"`
	Issues  []engine.Issue  `json:"issues,omitempty"`
	Path    *string         `json:"path,omitzero"`
	Text    string          `json:"text,omitzero"`
	Value   json.RawMessage `json:"value,omitzero"`
	Step    string          `json:"step,omitzero"`
	Done    *int            `json:"done,omitzero"`
	Of      int             `json:"of,omitzero"`
}

// options leave out [engine.Watch], whose warning would bother a client that wants only the attempts.
func (p *progress) options(revision *loader.Revision) []engine.Option {
	if revision != nil && !loop.Of(revision).Stream && loop.Of(revision).Steps == nil {
		p.w.Header().Set(draftsHeader, "off; to turn them on, add `stream: true` to the intent's file")
	}
	return []engine.Option{
		engine.Observe(engine.Observer{OnCall: func(ctx context.Context, call engine.Call) context.Context {
			p.w.Header().Set(idHeader, call.ID)
			return ctx
		}}),
		func(o *engine.Options) { o.Watcher = p.tell },
	}
}

func (p *progress) tell(event engine.Event) {
	if p.stream == nil {
		p.stream = sse.Open(p.w)
	}
	data := eventData{Attempt: event.Attempt, Issues: event.Issues, Text: event.Text, Value: event.Value, Step: event.Step, Of: event.Of}
	if event.Kind == engine.EventStep {
		data.Done = &event.Done
	}
	if event.Kind == engine.EventDraft {
		data.Path = &event.Path
	}
	p.send(string(event.Kind), data)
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
