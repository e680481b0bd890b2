package oracle

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/transport"
)

const (
	key    = "KEY"
	png    = "iVBORw0KGgo="
	pdf    = "JVBERi0xLjQ="
	jpeg   = "/9j/4AAQ"
	webp   = "UklGRg=="
	hello  = "Say \"hello\" <b>\nin Türkçe."
	worked = `{"steps":"add","answer":2}`
	// opening is the turn that we put before a history that starts with the assistant.
	opening = "(The conversation begins.)"
)

func schema() map[string]any {
	return map[string]any{
		"type":                 "object",
		"properties":           map[string]any{"steps": map[string]any{"type": "string"}, "answer": map[string]any{"type": "integer"}},
		"required":             []string{"steps", "answer"},
		"additionalProperties": false,
	}
}

// call returns one of the calls that the providers' golden tests make.
func call(t *testing.T, name, model string) *provider.Request {
	t.Helper()
	req := &provider.Request{Model: model}
	if err := json.Unmarshal(read(t, "../../provider/testdata/requests/"+name+".json"), req); err != nil {
		t.Fatal(err)
	}
	return req
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func fixture(maker, name string) string {
	return "../../provider/" + maker + "/testdata/replies/" + name + ".http"
}

// sent is a request, less what only names the client or frames the body.
type sent struct {
	Method, URL string
	Header      http.Header
	Body        any
}

// loopback is a server that plays fixtures in order, and then repeats the last.
type loopback struct {
	server *httptest.Server
	mu     sync.Mutex
	sent   []sent
}

func serve(t *testing.T, fixtures ...string) *loopback {
	var played [][]byte
	for _, path := range fixtures {
		played = append(played, read(t, path))
	}
	l := new(loopback)
	l.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next := played[min(l.record(t, r), len(played)-1)]
		response, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(next)), nil)
		if err != nil {
			t.Error(err)
			return
		}
		defer response.Body.Close()
		w.Header().Set("Content-Type", response.Header.Get("Content-Type"))
		w.Header().Set("X-Should-Retry", "false")
		w.WriteHeader(response.StatusCode)
		if _, err := io.Copy(w, response.Body); err != nil {
			t.Error(err)
		}
	}))
	t.Cleanup(l.server.Close)
	return l
}

// record returns the number of earlier requests.
func (l *loopback) record(t *testing.T, r *http.Request) int {
	got := sent{Method: r.Method, URL: r.Host + r.RequestURI, Header: r.Header.Clone()}
	for name := range got.Header {
		if name == "User-Agent" || name == "X-Goog-Api-Client" || name == "Content-Length" || strings.HasPrefix(name, "X-Stainless-") {
			delete(got.Header, name)
		}
	}
	if err := json.NewDecoder(r.Body).Decode(&got.Body); err != nil {
		t.Error(err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sent = append(l.sent, got)
	return len(l.sent) - 1
}

// client sends every request to l, so that default addresses can be compared too.
func (l *loopback) client() *http.Client { return &http.Client{Transport: l} }

func (l *loopback) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Host = r.URL.Host
	r.URL.Scheme, r.URL.Host = "http", l.server.Listener.Addr().String()
	return l.server.Client().Transport.RoundTrip(r)
}

func (l *loopback) config() transport.Config {
	return transport.Config{APIKey: key, HTTPClient: l.client()}
}

// wantSameRequests compares what two servers got, after allow has taken out
// of ours the differences that are meant.
func wantSameRequests(t *testing.T, sdk, ours *loopback, allow ...func(*sent)) {
	t.Helper()
	for i := range ours.sent {
		for _, change := range allow {
			change(&ours.sent[i])
		}
	}
	if diff := cmp.Diff(sdk.sent, ours.sent); diff != "" || len(sdk.sent) == 0 {
		t.Errorf("%d requests by the SDK (-SDK +ours):\n%s", len(sdk.sent), diff)
	}
}

func complete(t *testing.T, p provider.Provider, req *provider.Request) {
	t.Helper()
	if _, err := p.Complete(t.Context(), req); err != nil {
		t.Fatal(err)
	}
}

// reading is what a client makes of a response.
type reading struct {
	Failed  bool
	Status  int    // of an error response
	Message string // the service's words in an error or refusal, if the SDK finds any

	Text, Model string
	Stop        provider.Stop
	Usage       provider.Usage
}

// wantSameReadings compares the two clients on each of the maker's fixtures.
// blocks names the error responses that we report as refusals.
func wantSameReadings(t *testing.T, maker string, ours func(*loopback) provider.Provider, sdk func(*testing.T, *loopback) reading, blocks ...string) {
	paths, err := filepath.Glob(fixture(maker, "*"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".http")
		if strings.HasPrefix(name, "other-") {
			continue // another server's own spelling, on which the SDK is no authority
		}
		t.Run(name, func(t *testing.T) {
			fixtures := []string{path, fixture(maker, "answer")} // the answer ends a reply in segments
			want := sdk(t, serve(t, fixtures...))
			if want.Failed && slices.Contains(blocks, name) {
				want = reading{Stop: provider.Refused, Message: want.Message}
			}

			reply, err := ours(serve(t, fixtures...)).Complete(t.Context(), call(t, "text", "model"))
			got := reading{Message: reply.Detail, Text: reply.Text, Model: reply.Model, Stop: reply.Stop, Usage: reply.Usage}
			if failed, ok := errors.AsType[*provider.Error](err); ok {
				got = reading{Failed: true, Message: failed.Message, Usage: failed.Usage}
				if failed.Status != http.StatusOK {
					got.Status = failed.Status
				}
			}
			if strings.Contains(got.Message, want.Message) {
				got.Message = want.Message // ours adds advice
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-SDK +ours):\n%s", diff)
			}
		})
	}
}
