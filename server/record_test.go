package server_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/server"
)

// modelFunc is a model that does what a script cannot.
type modelFunc func() (provider.Reply, error)

func (modelFunc) Dialect(string) provider.Dialect { return provider.PromptOnly }

func (m modelFunc) Complete(context.Context, *provider.Request) (provider.Reply, error) { return m() }

func saying(text string) modelFunc {
	return func() (provider.Reply, error) { return provider.Reply{Text: text, Stop: provider.Complete}, nil }
}

func failing(err *provider.Error) modelFunc {
	return func() (provider.Reply, error) { return provider.Reply{}, err }
}

func TestEachEndingHasItsStatus(t *testing.T) {
	t.Setenv("INTENTD_MODEL", "")
	rule := func(fields string) string { return "rules: [{name: it, message: No., " + fields + "}]" }
	for _, c := range []struct {
		ending string
		status int
		intent string
		model  provider.Provider
	}{
		{"passed", 200, rule("rule: output == '', on_fail: warn"), saying("Hi")},
		{"review", 422, rule("rule: output == '', on_fail: review"), saying("Hi")},
		{"checks_failed", 422, rule("rule: output == ''"), saying("Hi")},
		{"stopped", 422, rule("rule: output == '', on_fail: stop"), saying("Hi")},
		{"refused", 422, "", scripted.New(scripted.Refusal("No."))},
		{"unjudged", 422, "judge: {mode: always, criteria: It is polite.}", saying("Hi")},
		{"over_limit", 422, "limits: {model_calls: 1}", saying(" ")},
		{"missing_fact", 400, "context: {fields: {'name?': string}}\n" + rule("rule: size(output) < size(context.name)"), saying("Hi")},
		{"bad_input", 400, "input: integer", saying("Hi")},
		{"provider_down", 502, "", failing(&provider.Error{Fault: provider.Unavailable, Message: "Down."})},
		{"provider_rejected", 502, "", failing(&provider.Error{Fault: provider.Rejected, Message: "Too long."})},
		{"provider_setup", 502, "", failing(&provider.Error{Fault: provider.Misconfigured, Message: "Bad key."})},
		{"aborted", 503, "validators: [database]", saying("Hi")},
		{"disabled", 503, "disabled: true", saying("Hi")},
		{"out_of_time", 504, "limits: {time: 1ms}", newStalled()},
		{"panic", 500, "", modelFunc(func() (provider.Reply, error) { panic("hunter2") })},
		{"setup", 500, "", nil},
	} {
		t.Run(c.ending, func(t *testing.T) {
			const path = "/v1/intents/it/run"
			s := start(t, server.Config{}, c.model, file{"it.yaml", "prompt: Say hello.\n" + c.intent})
			got := s.post(path, `{"input": "x", "tags": {"customer": "c-17"}}`)
			equal(t, got.body, got.at("/ending"), strconv.Quote(c.ending))
			equal(t, "status", got.status, c.status)
			equal(t, "id", got.at("/id"), strconv.Quote(got.header.Get("Intentd-Call-Id")))
			equal(t, "tags", got.at("/tags"), `{"customer":"c-17"}`)
			equal(t, "Retry-After", got.header.Get("Retry-After"), "")
			equal(t, "the text of an error is shown", strings.Contains(got.body, "hunter"), false)
			wantDescribed(t, s.get("/openapi.json").body, path, got)
		})
	}
}

func TestAProvidersPauseIsPassedOn(t *testing.T) {
	s := start(t, server.Config{}, failing(&provider.Error{Fault: provider.Busy, Message: "Slow down.", RetryAfter: 19500 * time.Millisecond}))
	got := s.post(runOrder, orderBody)
	equal(t, "status", got.status, http.StatusBadGateway)
	equal(t, "Retry-After", got.header.Get("Retry-After"), "20")
	wantDescribed(t, s.get("/openapi.json").body, runOrder, got)
}

func TestTimeoutOnlyShortens(t *testing.T) {
	s := start(t, server.Config{}, newStalled())
	shortened := s.post(runOrder, `{"input": {"email": "A-7"}, "timeout": "20ms"}`)
	equal(t, "status", shortened.status, http.StatusGatewayTimeout)
	if summary := shortened.at("/failure_summary"); strings.Contains(summary, "limits.") {
		t.Errorf("the intent's own limit ended the call: %s", summary)
	}
	equal(t, "the intent's limit", s.post("/v1/intents/hasty/run", `{"timeout": "1h"}`).at("/issues/0/check"), `"time"`)
}

func TestTagsAreBoundedAndReachNoModel(t *testing.T) {
	model := scripted.New(scripted.Answer(goodOrder))
	s := start(t, server.Config{}, model)
	tagged := func(text string) response {
		return s.post(runOrder, `{"input": {"email": "A-7"}, "tags": {"customer": "`+text+`"}}`)
	}
	equal(t, "too long", tagged(strings.Repeat("a", 257)).at("/ending"), `"bad_input"`)
	equal(t, "status", tagged("c-17").status, http.StatusOK)
	if sent := fmt.Sprintf("%+v", model.Requests()[0]); strings.Contains(sent, "c-17") || !strings.Contains(sent, "A-7") {
		t.Errorf("the model was sent %s", sent)
	}
}

func TestAValidatorsErrorGoesOnlyToTheLog(t *testing.T) {
	const path = "/v1/intents/stocked/run"
	for _, failure := range []string{"Error", "Abort", "Panic"} {
		for route, call := range map[string]func(*service) response{
			"JSON":   func(s *service) response { return s.post(path, `{}`) },
			"events": func(s *service) response { return s.post(path, `{}`, "Accept: text/event-stream") },
			"verify": func(s *service) response { return s.post("/v1/intents/stocked/verify", `{"reply": "`+failure+`"}`) },
			"MCP": func(s *service) response {
				return s.rpc("tools/call", `{"name": "stocked", "arguments": {"input": 1}}`)
			},
		} {
			t.Run(failure+" over "+route, func(t *testing.T) {
				log, err := os.Create(filepath.Join(t.TempDir(), "log"))
				must(t, err)
				defer log.Close()
				body := call(start(t, server.Config{Logger: slog.New(slog.NewTextHandler(log, nil))}, saying(failure))).body
				if !strings.Contains(body, "database") || strings.Contains(body, "db.internal") || strings.Contains(body, "hunter") {
					t.Errorf("the client got %s", body)
				}
				if route == "events" && failure != "Abort" && !strings.Contains(body, "event: findings") {
					t.Errorf("no findings were sent: %s", body)
				}
				id := strings.Trim(strings.TrimPrefix(callID.FindString(body), `id":`), `"`)
				logged, err := os.ReadFile(log.Name())
				must(t, err)
				if !regexp.MustCompile(`=`+id+` .*https://db\.internal/stock`).Match(logged) || strings.Contains(string(logged), "hunter") {
					t.Errorf("for the call %s the log has:\n%s", id, logged)
				}
			})
		}
	}
}

func TestAnAgentHearsOfWarningsButNotTheirMessages(t *testing.T) {
	const intent = "prompt: Count.\noutput: {fields: {n: integer}}\nrules: [{name: small, rule: output.n < 5, message: Our secret limit is 5., on_fail: warn}]"
	got := start(t, server.Config{}, saying(`{"n": 7}`), file{"it.yaml", intent}).rpc("tools/call", `{"name": "it", "arguments": {"input": 1}}`)
	equal(t, "answer", got.at("/result/structuredContent"), `{"n":7}`)
	equal(t, "ending", got.at("/result/_meta/intentd~1ending"), `"passed"`)
	equal(t, "warnings", got.at("/result/_meta/intentd~1warn_issues"), `[{"check":"small","path":"/n"}]`)
	equal(t, "text", got.at("/result/content/1/text"), `"The answer passed, with warnings from these checks: small at n."`)
	if strings.Contains(got.body, "secret") {
		t.Errorf("the agent got %s", got.body)
	}
}
