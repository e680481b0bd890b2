package server_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/storetest"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/queue"
	"github.com/intentd/intentd/server"
	"github.com/intentd/intentd/server/telemetry"
	"github.com/intentd/intentd/spec"
	"github.com/intentd/intentd/store"
)

const (
	async = "Prefer: respond-async"
	keyed = "Idempotency-Key: order-1"
)

// startQueued returns a service below /ai, with a queue that nobody works yet.
func startQueued(t *testing.T, model provider.Provider) (*service, *queue.Queue, *store.Store) {
	t.Helper()
	quiet := slog.New(slog.DiscardHandler)
	kept, err := store.Open(storetest.SQLite(t))
	must(t, err)
	catalog, err := loader.Open("testdata/intents", loader.WithStore(kept), loader.WithoutWatching(), loader.WithLogger(quiet),
		loader.WithProvider("test", model), loader.WithModels("test/model"))
	must(t, err)
	calls, err := queue.Open(kept, catalog, queue.Config{Logger: quiet})
	must(t, err)
	metrics := telemetry.NewMetrics()
	metrics.FollowQueue(calls)
	handler := server.New(catalog, server.Config{Metrics: metrics, Store: kept, Queue: calls, Logger: quiet})
	s := &service{httptest.NewServer(http.StripPrefix("/ai", handler)), t, handler, catalog}
	s.URL += "/ai"
	t.Cleanup(func() {
		s.Close()
		calls.Close()
		catalog.Close()
		kept.Close()
	})
	return s, calls, kept
}

func TestRespondAsync(t *testing.T) {
	model := newStalled()
	s, calls, _ := startQueued(t, model)
	accepted := s.post(runOrder+"?trace=1", orderBody, "Prefer: wait=10, Respond-Async; note=x", keyed)
	id := accepted.header.Get("Intentd-Call-Id")
	equal(t, "the answer", []any{accepted.status, accepted.header.Get("Location"), accepted.header.Get("Preference-Applied"), accepted.at("/id")},
		[]any{202, "/ai/v1/calls/" + id, "respond-async", `"` + id + `"`})

	equal(t, "the state", s.get("/v1/calls/"+id).at("/state"), `"queued"`)
	backlog := s.get("/metrics").body
	if !strings.Contains(backlog, "intentd_queue_waiting 1\n") || strings.Contains(backlog, "intentd_queue_oldest_age_seconds 0\n") {
		t.Errorf("the metrics are:\n%s", backlog)
	}

	must(t, calls.Start())
	<-model.asked
	equal(t, "the state once it has started", s.get("/v1/calls/"+id).at("/state"), `"running"`)
	model.answers <- goodOrder
	joined := s.post(runOrder, orderBody, keyed)
	equal(t, "a repeat that waits", []any{joined.status, joined.at("/id"), joined.at("/value")}, []any{200, accepted.at("/id"), goodOrder})
	equal(t, "the stored result", s.get("/v1/calls/"+id).at("/result"), joined.at(""))
	equal(t, "a repeat that does not wait", s.post(runOrder, orderBody, keyed, async).body, `{"id":"`+id+`","state":"done"}`+"\n")
}

func TestRequestsThatQueueNothing(t *testing.T) {
	model := newStalled()
	s, calls, _ := startQueued(t, model)
	equal(t, "the first status", s.post(runOrder, orderBody, async, keyed).status, 202)
	for name, test := range map[string]struct {
		body, header string
		status       int
		says         string
	}{
		"bad input":    {`{"input": {"email": 7}}`, async, 400, `"ending":"bad_input"`},
		"another body": {`{"input": {"email": "Three"}}`, keyed, 422, "use a new key"},
		"an empty key": {orderBody, "Idempotency-Key: ", 400, "not empty"},
		"a long key":   {orderBody, keyed + strings.Repeat("0", 255), 400, "up to 255"},
	} {
		for _, headers := range [][]string{{test.header}, {test.header, async}} {
			if got := s.post(runOrder, test.body, headers...); got.status != test.status || !strings.Contains(got.body, test.says) {
				t.Errorf("%s, with %d headers: %d %s", name, len(headers), got.status, got.body)
			}
		}
	}
	backlog, err := calls.Backlog(t.Context())
	must(t, err)
	equal(t, "calls queued and made", []int{int(backlog.Waiting), len(model.asked)}, []int{1, 0})
}

func TestARepeatGetsTheSameResponse(t *testing.T) {
	s, _, _ := startQueued(t, greeter{})
	first := s.post(runOrder, orderBody, keyed)
	for _, accept := range []string{"application/json", "text/event-stream"} {
		again := s.post(runOrder, orderBody, keyed, "Accept: "+accept)
		equal(t, "the repeat", []any{again.status, again.header.Get("Intentd-Call-Id"), again.body}, []any{422, first.header.Get("Intentd-Call-Id"), first.body})
	}
}

func TestQueuedAndKeyedCallsAreRefusedWithoutBudgetOrStore(t *testing.T) {
	s, _, kept := startQueued(t, greeter{})
	must(t, s.handler.SetTokens([]spec.Token{
		{Name: "poor", Secret: "secret-of-poor", Budget: spec.Budget{Per: spec.Day}}, {Name: "free", Secret: "secret-of-free"},
	}))
	refused := func(holder string, status int) {
		for _, header := range []string{async, keyed} {
			if got := s.post(runOrder, orderBody, header, as(holder)); got.status != status || got.header.Get("Retry-After") == "" {
				t.Errorf("%s with %s: %d %v", holder, header, got.status, got.header)
			}
		}
	}
	refused("poor", 429)
	must(t, kept.Close())
	refused("free", 503)
	equal(t, "the ending of a plain call", s.post(runOrder, orderBody, as("free")).at("/ending"), `"checks_failed"`)
}

func TestWithNoStoreTheCallIsMadeAtOnce(t *testing.T) {
	s := start(t, server.Config{}, greeter{}, file{"hello.yaml", "prompt: Say hello."})
	got := s.post("/v1/intents/hello/run", `{"input": "a"}`, async, keyed)
	equal(t, "the answer", []any{got.status, got.at("/value"), got.header.Get("Preference-Applied")}, []any{200, `"Hello."`, ""})
	if !strings.Contains(got.at("/warnings"), "Idempotency-Key was ignored") {
		t.Errorf("the warnings are %s", got.at("/warnings"))
	}
}
