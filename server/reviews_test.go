package server_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/intentd/intentd/internal/storetest"
	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/server"
	"github.com/intentd/intentd/server/telemetry"
	"github.com/intentd/intentd/store"
)

// startDesk returns a service that has passed one order and held another, and their ids.
func startDesk(t *testing.T) (s *service, kept *store.Store, passed, held string) {
	kept, err := store.Open(storetest.SQLite(t))
	must(t, err)
	t.Cleanup(func() { kept.Close() })
	metrics := telemetry.NewMetrics()
	metrics.FollowStore(kept)
	s = start(t, server.Config{Store: kept, Metrics: metrics}, scripted.New(scripted.Answer(goodOrder), scripted.Answer(`{"sku":"A-7","quantity":200}`)))
	passed, held = s.post(runOrder, orderBody).header.Get("Intentd-Call-Id"), s.post(runOrder, orderBody).header.Get("Intentd-Call-Id")
	for deadline := time.Now().Add(time.Minute); s.get("/v1/stats").at("/calls") != "2"; {
		if time.Now().After(deadline) {
			t.Fatal("the calls are not recorded")
		}
	}
	return s, kept, passed, held
}

func TestAHeldAnswerIsListedAndCorrected(t *testing.T) {
	s, _, passed, held := startDesk(t)
	document := s.get("/openapi.json").body
	described := func(schema string, got response, want ...string) {
		t.Helper()
		must(t, fits(t, document, "/components/schemas/"+schema, got.body))
		for _, pair := range want {
			pointer, value, _ := strings.Cut(pair, " ")
			equal(t, schema+pointer, got.at(pointer), value)
		}
	}
	described("StoredCall", s.get("/v1/calls/"+passed), `/state "done"`, "/result/success true", "/result/value null", "/content_kept false", "/review null")
	described("StoredCall", s.get("/v1/calls/"+held), "/result/held/quantity 200", `/review/status "pending"`, "/review/at null")
	described("ReviewList", s.get("/v1/reviews"), `/reviews/0/id "`+held+`"`, `/reviews/0/issues/0/check "within-limit"`, "/next null")
	described("IntentDetail", s.get("/v1/intents/order"), "/reviews/pending 1")
	described("Stats", s.get("/v1/stats?by=day&since=7d"), "/passed 1", "/held 1", "/checks/0/failed 1")
	for _, line := range []string{`intentd_reviews_pending{intent="order"} 1`, "intentd_store_up 1", "intentd_store_lost_calls_total 0"} {
		equal(t, line, strings.Contains(s.get("/metrics").body, line+"\n"), true)
	}

	described("RefusedCorrection", s.post("/v1/reviews/"+held, `{"decision": "correct", "value": {"sku": "A-7", "quantity": 0}}`), "/status 422", `/issues/0/path "/quantity"`)
	described("StoredCall", s.post("/v1/reviews/"+held, `{"decision": "correct", "value": {"sku": "A-7", "quantity": 2}, "note": "Two."}`),
		`/review/status "corrected"`, "/review/value "+goodOrder, `/review/note "Two."`, "/result/success false", "/result/held/quantity 200")
	described("Problem", s.post("/v1/reviews/"+held, `{"decision": "approve"}`), "/status 409")
	described("ReviewList", s.get("/v1/reviews"), "/reviews []")
	described("StoredCall", s.post("/v1/calls/"+passed+"/feedback", `{"right": false, "value": {"quantity": 3}, "input": {"email": "x"}}`),
		"/feedback/right false", "/feedback/value/quantity 3")
}

func TestBadRequestsAboutCallsChangeNothing(t *testing.T) {
	s, _, passed, held := startDesk(t)
	before := s.get("/v1/calls/" + held).body
	var got strings.Builder
	for request := range strings.Lines(`POST /v1/reviews/HELD
POST /v1/reviews/HELD []
POST /v1/reviews/HELD {}
POST /v1/reviews/HELD {"decision": "approved"}
POST /v1/reviews/HELD {"decisions": "approve"}
POST /v1/reviews/HELD {"decision": "approve", "value": {"sku": "A-7", "quantity": 2}}
POST /v1/reviews/HELD {"decision": "approve", "note": 5}
POST /v1/reviews/HELD {"decision": "correct"}
POST /v1/reviews/HELD {"decision": "correct", "value": {"quantity": 2}}
POST /v1/reviews/PASSED {"decision": "approve"}
POST /v1/reviews/17 {"decision": "approve"}
POST /v1/calls/HELD/feedback {"right": "yes"}
GET /v1/calls/00000000000000000000000000000000
GET /v1/reviews?cursor=HELD
GET /v1/reviews?after=2
GET /v1/reviews?limit=many
GET /v1/reviews?limit=1001
GET /v1/reviews?status=open
GET /v1/reviews?intent=ordr
GET /v1/stats?by=week
GET /v1/stats?by=tag:
`) {
		method, rest, _ := strings.Cut(strings.NewReplacer("HELD", held, "PASSED", passed, "\n", "").Replace(request), " ")
		path, body, _ := strings.Cut(rest, " ")
		refusal := s.send(s.request(method, path, body))
		got.WriteString(request + "  " + refusal.at("/status") + " " + strings.ReplaceAll(refusal.at("/detail"), passed, "PASSED") + "\n")
	}
	golden(t, "reviews.golden", got.String())
	equal(t, "the call", s.get("/v1/calls/"+held).body, before)
}

func TestWithoutAWorkingStore(t *testing.T) {
	s, kept, _, held := startDesk(t)
	must(t, kept.Close())
	off := start(t, server.Config{}, scripted.New())
	for _, path := range []string{"/v1/calls/" + held, "/v1/reviews", "/v1/stats"} {
		equal(t, path, []int{s.get(path).status, off.get(path).status}, []int{http.StatusServiceUnavailable, http.StatusNotFound})
	}
	equal(t, "status", s.get("/v1/intents").status, http.StatusOK)
	equal(t, "metric", strings.Contains(s.get("/metrics").body, "intentd_store_up 0\n"), true)
}
