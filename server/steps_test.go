package server_test

import (
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/storetest"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/queue"
	"github.com/intentd/intentd/server"
	"github.com/intentd/intentd/store"
)

// startLibrary serves the project's own intents, with a store and a queue, on a model that gives those answers in turn.
func startLibrary(t *testing.T, answers ...string) *service {
	t.Helper()
	var replies []scripted.Reply
	for _, answer := range answers {
		replies = append(replies, scripted.Answer(answer))
	}
	quiet := slog.New(slog.DiscardHandler)
	kept, err := store.Open(storetest.SQLite(t))
	must(t, err)
	catalog, err := loader.Open("../intents", loader.Only("read-document", "expense"), loader.WithStore(kept), loader.WithoutWatching(),
		loader.WithLogger(quiet), loader.WithProvider("test", scripted.New(replies...)), loader.WithModels("test/model"))
	must(t, err)
	calls, err := queue.Open(kept, catalog, queue.Config{Logger: quiet})
	must(t, err)
	must(t, calls.Start())
	handler := server.New(catalog, server.Config{Store: kept, Queue: calls, Logger: quiet})
	s := &service{httptest.NewServer(handler), t, handler, catalog}
	t.Cleanup(func() {
		s.Close()
		calls.Close()
		catalog.Close()
		kept.Close()
	})
	return s
}

func TestStepsByEveryRoute(t *testing.T) {
	const (
		run      = "/v1/intents/read-document/run"
		input    = `{"text": "Terms.\fPay in 30 days."}`
		body     = `{"input": ` + input + `}`
		contract = `{"kind":"contract"}`
		clauses  = `{"clauses":[{"topic":"payment","quote":"Pay in 30 days."}]}`
		whole    = `{"kind":"contract","clauses":[{"topic":"payment","quote":"Pay in 30 days.","at":{"start":7,"end":22,"page":2}}]}`
	)
	s := startLibrary(t, contract, clauses, contract, clauses, contract, clauses, contract, clauses, `{"kind":"other"}`)
	document, plain := s.get("/openapi.json").body, s.post(run, body)
	equal(t, "a plain call", []string{plain.at("/value"), plain.at("/steps/invoice"), plain.at("/steps/contract/steps/parts/0/value")}, []string{whole, "null", clauses})
	wantDescribed(t, document, run, plain)
	if fits(t, document, "/components/schemas/ReadDocumentOutput", strings.Replace(whole, `"page":2`, `"page":"2"`, 1)) == nil {
		t.Error("the description does not type the fields with `from`")
	}

	events, result, _ := strings.Cut(s.post(run, body, acceptEvents).body, "event: result\ndata: ")
	equal(t, "the events", strings.Fields(strings.NewReplacer("event: ", "", "\ndata: ", "").Replace(events)), []string{
		`attempt{"attempt":1}`,
		`step{"attempt":1,"step":"sorted","done":0,"of":1}`, `step{"attempt":1,"step":"sorted","done":1,"of":1}`,
		`step{"attempt":1,"step":"contract","done":0,"of":1}`, `step{"attempt":1,"step":"contract","done":1,"of":1}`,
	})
	equal(t, "their result", response{body: result}.at("/value"), whole)

	equal(t, "a tool call", s.rpc("tools/call", `{"name": "read-document", "arguments": `+input+`}`).at("/result/structuredContent"), whole)

	equal(t, "a queued call", s.post(run, body, async, keyed).status, 202)
	queued := s.post(run, body, keyed)
	equal(t, "its result", []string{queued.at("/value"), queued.at("/steps/sorted/value"), queued.at("/model_calls")}, []string{whole, contract, "2"})

	held := s.post(run, `{"input": {"text": "See you!"}}`)
	wantDescribed(t, document, run, held)
	decided := s.post("/v1/reviews/"+strings.Trim(held.at("/id"), `"`), `{"decision": "correct", "value": {"kind": "contract", "clauses": []}}`)
	equal(t, "a correction", decided.at("/review/value"), `{"kind":"contract","clauses":[]}`)
	equal(t, "the calls in the store", s.get("/v1/stats").at("/calls"), "5")
}

func TestACorrectionLooksItsRowsUpAgain(t *testing.T) {
	s := startLibrary(t, `{"vendor":"Cafe Miller","day":"2026-01-05","total":10,"currency":"USD","category":"meals"}`)
	held := s.post("/v1/intents/expense/run", `{"input": {"receipt": "Cafe Miller, 5 January 2026, USD 10.00"}}`)
	wantDescribed(t, s.get("/openapi.json").body, "/v1/intents/expense/run", held)
	value := strings.NewReplacer("Cafe Miller", "Café Müller", `"total":10`, `"total":100`).Replace(held.at("/held"))
	decided := s.post("/v1/reviews/"+strings.Trim(held.at("/id"), `"`), `{"decision": "correct", "value": `+value+`}`)
	equal(t, "what follows from it", []string{decided.at("/review/value/vendor_id"), decided.at("/review/value/total_eur")}, []string{`"V-1001"`, "92.1"})
}
