package server_test

import (
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/storetest"
	"github.com/intentd/intentd/server"
	"github.com/intentd/intentd/spec"
	"github.com/intentd/intentd/store"
)

func budgeted(usd float64) []spec.Token {
	return []spec.Token{
		{Name: "caller", Secret: "secret-of-caller", Budget: spec.Budget{USD: usd, Per: spec.Month}},
		{Name: "colleague", Secret: "secret-of-colleague"},
	}
}

func TestASpentBudgetRefusesCalls(t *testing.T) {
	const runOurs, body = "/v1/intents/ours/order/run", `{"input": "a"}`
	s := startTeams(t)
	must(t, s.handler.SetTokens(budgeted(2)))
	useTool := func() string {
		return s.post("/mcp", rpcMessage("tools/call", `{"name": "ours_order", "arguments": {"input": "a"}}`), as("caller"), mcpAccept, mcpVersion).body
	}
	equal(t, "a held call", s.post("/v1/intents/ours/held/run", body, as("caller")).status, http.StatusUnprocessableEntity)
	equal(t, "over MCP", strings.Contains(useTool(), "Hello."), true)

	refused := s.post(runOurs, body, as("caller"), "Accept: text/event-stream")
	equal(t, "status", refused.status, http.StatusTooManyRequests)
	if pause, _ := strconv.Atoi(refused.header.Get("Retry-After")); pause < 1 || pause > 31*24*60*60 {
		t.Errorf("Retry-After is %d", pause)
	}
	wantDescribed(t, s.get("/openapi.json", as("caller")).body, runOurs, refused)
	equal(t, "over MCP", strings.Contains(useTool(), "has spent its budget of $2 for this month"), true)
	equal(t, "another token", s.post(runOurs, body, as("colleague")).status, http.StatusOK)

	metrics := s.get("/metrics", as("unnamed")).body
	for _, series := range []string{`intentd_caller_calls_total{caller="caller",intent="ours/order",outcome="passed"`, `intentd_caller_cost_usd_total{caller="caller",intent="ours/held"`} {
		equal(t, series, strings.Contains(metrics, series), true)
	}
	must(t, s.handler.SetTokens(budgeted(3)))
	equal(t, "raised", s.post(runOurs, body, as("caller")).status, http.StatusOK)
}

func TestABudgetThatCannotBeCountedAllowsNoCall(t *testing.T) {
	if err := start(t, server.Config{}, nil).handler.SetTokens(budgeted(2)); err == nil || !strings.Contains(err.Error(), "needs a store") {
		t.Errorf("with no store: got %v", err)
	}

	kept, err := store.Open(storetest.SQLite(t))
	must(t, err)
	var log strings.Builder
	s := start(t, server.Config{Store: kept, Logger: slog.New(slog.NewTextHandler(&log, nil))}, greeter{})
	if err := s.handler.SetTokens(budgeted(-1)); err == nil {
		t.Error("a budget below zero is taken")
	}
	must(t, s.handler.SetTokens(budgeted(2)))
	const runJob, body = "/v1/intents/jobs/run/run", `{"input": "a"}`
	equal(t, "a model with no price", s.post(runJob, body, as("caller")).at("/ending"), `"setup"`)

	must(t, kept.Close())
	refused := s.post(runJob, body, as("caller"))
	equal(t, "with the store gone", refused.status, http.StatusServiceUnavailable)
	equal(t, "Retry-After", refused.header.Get("Retry-After"), "1")
	equal(t, "logged", strings.Contains(log.String(), "caller=caller"), true)
	equal(t, "another token", s.post(runJob, body, as("colleague")).status, http.StatusOK)
}
