package server_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider/openai"
	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/provider/transport"
	"github.com/intentd/intentd/server"
)

const (
	acceptEvents = "Accept: text/event-stream"
	runNote      = "/v1/intents/note/run"
	note         = "prompt: Write a note on ${input}\nstream: true\noutput: {fields: {text: string, stars: {type: integer, maximum: 5}}}\n"
)

func TestDraftsAsEvents(t *testing.T) {
	model := scripted.New(scripted.Answer(`{"stars":9}`), scripted.Answer(`{"text":"So\n good","stars":5}`), scripted.Answer(goodOrder))
	s := start(t, server.Config{}, model, file{"note.yaml", note})
	got := s.post(runNote, `{"input":"tea"}`, acceptEvents)
	var events []string
	for event := range strings.SplitSeq(strings.TrimSpace(got.body), "\n\n") {
		name, data, _ := strings.Cut(strings.TrimPrefix(event, "event: "), "\ndata: ")
		if name == "draft" || name == "reset" {
			name += " " + data
		}
		events = append(events, name)
	}
	equal(t, "events", strings.Join(events, "\n"), `attempt
draft {"attempt":1,"path":"","value":{}}
draft {"attempt":1,"path":"/stars","value":9}
findings
reset {"attempt":1}
attempt
draft {"attempt":2,"path":"","value":{}}
draft {"attempt":2,"path":"/text","text":"So\n"}
draft {"attempt":2,"path":"/text","text":" good"}
draft {"attempt":2,"path":"/stars","value":5}
result`)
	equal(t, "advice", got.header.Get("Intentd-Drafts"), "")

	got = s.post(runOrder, orderBody, acceptEvents)
	if strings.Contains(got.body, "draft") || !strings.Contains(got.header.Get("Intentd-Drafts"), "`stream: true`") {
		t.Errorf("without the key: %+v", got)
	}
}

// streamingService serves the note from a Chat Completions server on loopback,
// which takes one request at a time and has write make each reply.
func streamingService(tb testing.TB, write func(piece func(string))) *server.Server {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		write(func(text string) {
			fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{\"content\":%q}}]}\n\n", text)
			_ = http.NewResponseController(w).Flush()
		})
		fmt.Fprint(w, "data: {\"choices\":[{\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n")
	}))
	tb.Cleanup(upstream.Close)
	catalog, err := loader.OpenFS(fstest.MapFS{"note.yaml": {Data: []byte(note)}}, loader.WithModels("test/model"),
		loader.WithProvider("test", openai.New(transport.Config{BaseURL: upstream.URL, MaxConcurrent: 1})))
	if err != nil {
		tb.Fatal(err)
	}
	handler := server.New(catalog, server.Config{})
	tb.Cleanup(func() {
		handler.Close()
		_ = catalog.Close()
	})
	return handler
}

func noteRequest(tb testing.TB, base string) *http.Request {
	r, err := http.NewRequestWithContext(tb.Context(), http.MethodPost, base+runNote, strings.NewReader(`{"input":"tea"}`))
	if err != nil {
		tb.Fatal(err)
	}
	r.Header.Set("Accept", "text/event-stream")
	return r
}

// deaf is a client that stops reading at its first draft.
type deaf struct {
	*httptest.ResponseRecorder
	stopped, resume chan struct{}
}

func (d deaf) Write(data []byte) (int, error) {
	if strings.Contains(string(data), `"value":{}`) {
		close(d.stopped)
		<-d.resume
	}
	return d.ResponseRecorder.Write(data)
}

func TestAClientThatStopsReadingHoldsNoSlotAtTheProvider(t *testing.T) {
	handler := streamingService(t, func(piece func(string)) {
		piece(`{"text":"Hot`)
		piece(`","stars":4}`)
	})
	slow, quick, finished := deaf{httptest.NewRecorder(), make(chan struct{}), make(chan struct{})}, httptest.NewRecorder(), make(chan struct{})
	go func() {
		defer close(finished)
		handler.ServeHTTP(slow, noteRequest(t, "http://localhost"))
	}()
	<-slow.stopped
	handler.ServeHTTP(quick, noteRequest(t, "http://localhost"))
	close(slow.resume)
	<-finished
	for _, body := range []string{quick.Body.String(), slow.Body.String()} {
		if !strings.Contains(body, `"text":"Hot"`) || !strings.Contains(body, `"success":true`) {
			t.Error(body)
		}
	}
}

// BenchmarkFirstDraft times a token from the model's server to a client, over both sockets.
func BenchmarkFirstDraft(b *testing.B) {
	written, seen := make(chan time.Time, 1), make(chan struct{})
	front := httptest.NewServer(streamingService(b, func(piece func(string)) {
		written <- time.Now()
		piece(`{"text":"Hot`)
		<-seen
		piece(`","stars":4}`)
	}))
	defer front.Close()
	var waited time.Duration
	for b.Loop() {
		response, err := front.Client().Do(noteRequest(b, front.URL))
		if err != nil {
			b.Fatal(err)
		}
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			if strings.Contains(lines.Text(), "Hot") {
				break
			}
		}
		waited += time.Since(<-written)
		seen <- struct{}{}
		_, _ = io.Copy(io.Discard, response.Body)
		response.Body.Close()
	}
	b.ReportMetric(float64(waited.Microseconds())/float64(b.N), "µs/first-draft")
}
