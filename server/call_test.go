package server_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/server"
)

func TestStatusOfAResult(t *testing.T) {
	type script = []scripted.Reply
	good, bad := scripted.Answer(goodOrder), scripted.Answer(badOrder)
	const judged = `{"input": {"email": "A-7"}, "judge": true}`
	for _, c := range []struct {
		name, path, body string
		replies          script
		status           int
		pointer, want    string
	}{
		{"passed", "order/run", orderBody, script{good}, 200, "/value", goodOrder},
		{"repaired", "order/run", orderBody, script{bad, good}, 200, "/issues/0/check", `"sku-in-email"`},
		{"saved with a BOM", "order/run", "\ufeff" + orderBody + "\r\n", script{good}, 200, "/value", goodOrder},
		{"judged", "order/run", judged, script{good, scripted.Verdict()}, 200, "/judged", "true"},
		{"name with slashes", "jobs/run/run", `{"input": "text"}`, script{scripted.Text("Short.")}, 200, "/value", `"Short."`},
		{"escaped slash", "jobs%2Frun/run", `{"input": "text"}`, script{scripted.Text("Short.")}, 200, "/intent", `"jobs/run"`},
		{"verified", "order/verify", fmt.Sprintf(`{"input": {"email": "A-7"}, "reply": %q}`, goodOrder), nil, 200, "/model_calls", "0"},
		{"empty reply to verify", "order/verify", `{"input": {"email": "A-7"}, "reply": ""}`, nil, 422, "/issues/0/check", `"empty"`},
		{"failed check", "order/run", orderBody, script{bad, bad}, 422, "/value", "null"},
		{"review", "order/run", `{"input": {"email": "A-7"}, "context": {"max_quantity": 1}}`, script{good}, 422, "/held", goodOrder},
		{"refusal", "order/run", orderBody, script{scripted.Refusal("no")}, 422, "/issues/0/check", `"refusal"`},
		{"cut off", "order/run", orderBody, script{scripted.CutOff("{"), scripted.CutOff("{")}, 422, "/issues/1/check", `"cut_off"`},
		{"out of model calls", "frugal/run", `{}`, script{scripted.Text(" ")}, 422, "/issues/1/check", `"model_calls"`},
		{"bad input", "order/run", `{"input": {"email": 7}}`, nil, 400, "/issues/0/path", `"/email"`},
		{"missing context", "refund/run", `{"input": "x"}`, nil, 400, "/issues/0/check", `"context"`},
		{"provider fault after a failed check", "order/run", orderBody, script{bad, scripted.Error("down")}, 502, "/issues/1/check", `"provider"`},
		{"judge's provider fails", "order/run", judged, script{good, scripted.Error("down")}, 502, "/value", "null"},
		{"disabled", "off/run", `{}`, nil, 503, "/issues/0/check", `"disabled"`},
		{"never loaded", "broken/run", `{}`, nil, 503, "/issues/0/check", `"unavailable"`},
		{"validator aborts", "stocked/run", `{}`, script{scripted.Text("Hello")}, 503, "/issues/0/check", `"database"`},
	} {
		t.Run(c.name, func(t *testing.T) {
			model := scripted.New(c.replies...)
			got := start(t, server.Config{}, model).post("/v1/intents/"+c.path, c.body)
			equal(t, "status", got.status, c.status)
			equal(t, "content type", got.header.Get("Content-Type"), "application/json")
			equal(t, c.pointer, got.at(c.pointer), c.want)
			must(t, model.Err())
		})
	}
}

func TestNoModelIs500(t *testing.T) {
	t.Setenv("INTENTD_MODEL", "")
	s := start(t, server.Config{}, nil)
	equal(t, "status", s.post(runOrder, orderBody).status, http.StatusInternalServerError)
	if got := s.rpc("tools/call", `{"name": "order", "arguments": {"email": "A-7"}}`).at("/result"); !strings.Contains(got, "Set INTENTD_MODEL") {
		t.Errorf("the tool error is %s", got)
	}
}

func TestIntegersStayExact(t *testing.T) {
	const odd = "9007199254740993" // 2^53 + 1
	model := scripted.New(scripted.Answer(`{"sku":"A-7","quantity":` + odd + `}`))
	got := start(t, server.Config{}, model).post(runOrder, `{"input": {"email": "A-7", "id": `+odd+`}, "context": {"max_quantity": `+odd+`}}`)
	equal(t, "quantity", got.at("/value/quantity"), odd)
	if sent := model.Requests()[0].Messages[0].Text; !strings.Contains(sent, odd) {
		t.Errorf("the model was sent %q", sent)
	}
}

func TestRefusals(t *testing.T) {
	s := start(t, server.Config{MaxBodyBytes: 1000}, scripted.New())
	chunked := s.request("POST", runOrder, strings.Repeat(" ", 1001))
	chunked.ContentLength = -1
	var transcript strings.Builder
	for _, c := range []struct {
		name    string
		request *http.Request
	}{
		{"no body", s.request("POST", runOrder, "")},
		{"not JSON", s.request("POST", runOrder, "email=hello")},
		{"cut short", s.request("POST", runOrder, `{"input": {"email": "a`)},
		{"two values", s.request("POST", runOrder, orderBody+orderBody)},
		{"not UTF-8", s.request("POST", runOrder, "{\"input\": {\"email\": \"caf\xe9\"}}")},
		{"too deep", s.request("POST", runOrder, `{"input": `+strings.Repeat("[", 300))},
		{"a list", s.request("POST", runOrder, `[]`)},
		{"repeated key", s.request("POST", runOrder, `{"input": {"email": "a", "email": "b"}}`)},
		{"misspelt field", s.request("POST", runOrder, `{"inputs": {}}`)},
		{"bare input", s.request("POST", runOrder, `{"email": "a"}`)},
		{"judge as text", s.request("POST", runOrder, `{"judge": "true"}`)},
		{"tags as a list", s.request("POST", runOrder, `{"tags": ["a"]}`)},
		{"a tag as a number", s.request("POST", runOrder, `{"tags": {"customer": 17}}`)},
		{"a tag as null", s.request("POST", runOrder, `{"tags": {"customer": null}}`)},
		{"timeout with no unit", s.request("POST", runOrder, `{"timeout": 8}`)},
		{"negative timeout", s.request("POST", runOrder, `{"timeout": "-8s"}`)},
		{"reply in a run", s.request("POST", runOrder, `{"reply": "a"}`)},
		{"verify without a reply", s.request("POST", "/v1/intents/order/verify", orderBody)},
		{"reply as an object", s.request("POST", "/v1/intents/order/verify", `{"reply": {}}`)},
		{"a form", s.request("POST", runOrder, orderBody, "Content-Type: application/x-www-form-urlencoded")},
		{"too large", s.request("POST", runOrder, strings.Repeat(" ", 1001))},
		{"too large, in chunks", chunked},
		{"unknown intent", s.request("POST", "/v1/intents/ordre/run", orderBody)},
		{"unknown intent, read", s.request("GET", "/v1/intents/ordre", "")},
		{"no action", s.request("POST", "/v1/intents/order", orderBody)},
		{"run by GET", s.request("GET", runOrder, "")},
		{"an edit", s.request("PUT", "/v1/intents/order", "prompt: hi")},
		{"unknown path", s.request("GET", "/", "")},
		{"foreign host", s.request("POST", runOrder, orderBody, "Host: example.com")},
		{"foreign origin", s.request("POST", runOrder, orderBody, "Origin: https://example.com")},
		{"MCP in a browser", s.request("GET", "/mcp", "")},
		{"MCP batch", s.request("POST", "/mcp", " []")},
	} {
		got := s.send(c.request)
		equal(t, c.name, got.header.Get("Content-Type"), "application/problem+json")
		equal(t, c.name, got.at("/status"), fmt.Sprint(got.status))
		fmt.Fprintf(&transcript, "%s: %d\n  %s\n", c.name, got.status, got.at("/detail"))
	}
	golden(t, "refusals.golden", transcript.String())
}

func TestBodyAtTheLimit(t *testing.T) {
	const limit = 100_000
	s := start(t, server.Config{MaxBodyBytes: limit}, scripted.New(scripted.Answer(goodOrder), scripted.Answer(goodOrder)))
	for _, length := range []int64{limit, -1} {
		r := s.request("POST", runOrder, strings.Repeat(" ", limit-len(orderBody))+orderBody, "Content-Type: application/json; charset=utf-8")
		r.ContentLength = length
		equal(t, "status", s.send(r).status, http.StatusOK)
	}
}

func TestNestingAtTheLimit(t *testing.T) {
	s := start(t, server.Config{}, scripted.New())
	for depth, want := range map[int]int{200: http.StatusOK, 201: http.StatusBadRequest} {
		body := `{"reply": "Fine.", "input": ` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + `}`
		equal(t, fmt.Sprint(depth, " levels"), s.post("/v1/intents/jobs/run/verify", body).status, want)
	}
}

func TestCapOnCallsInFlight(t *testing.T) {
	model := newStalled()
	s := start(t, server.Config{MaxInFlight: 1}, model)
	for range 2 { // the second round shows that the place came free
		finished := make(chan int)
		go func() {
			w := httptest.NewRecorder()
			s.handler.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "http://localhost"+runOrder, strings.NewReader(orderBody)))
			finished <- w.Code
		}()
		<-model.asked
		for _, path := range []string{runOrder, "/mcp"} {
			refused := s.post(path, orderBody)
			equal(t, "status", refused.status, http.StatusServiceUnavailable)
			equal(t, "Retry-After", refused.header.Get("Retry-After"), "1")
		}
		equal(t, "health", s.get("/readyz").status, http.StatusOK)
		model.answers <- goodOrder
		equal(t, "status", <-finished, http.StatusOK)
	}
}

// leaveDuring hangs up once the model has been asked, and waits for the model to hear of it.
func leaveDuring(t *testing.T, s *service, model *stalled, r *http.Request) {
	ctx, leave := context.WithCancel(t.Context())
	go func() {
		<-model.asked
		leave()
	}()
	if got, err := s.Client().Do(r.WithContext(ctx)); err == nil {
		_, _ = io.Copy(io.Discard, got.Body)
		got.Body.Close()
	}
	if why := <-model.ended; !errors.Is(why, context.Canceled) {
		t.Errorf("the call went on until: %v", why)
	}
}

func TestAClientThatLeavesCancelsItsCall(t *testing.T) {
	model := newStalled()
	s := start(t, server.Config{}, model)
	leaveDuring(t, s, model, s.request("POST", runOrder, orderBody))
}

// nextEvent returns the lines of a stream's next event.
func nextEvent(t *testing.T, stream *bufio.Reader) string {
	t.Helper()
	var event strings.Builder
	for !strings.HasSuffix(event.String(), "\n\n") {
		line, err := stream.ReadString('\n')
		must(t, err)
		event.WriteString(line)
	}
	return strings.TrimSpace(event.String())
}

func TestEventsArriveAsTheyHappen(t *testing.T) {
	model := newStalled()
	s := start(t, server.Config{}, model)
	got, err := s.Client().Do(s.request("POST", runOrder, orderBody, "Accept: text/event-stream"))
	must(t, err)
	defer got.Body.Close()
	equal(t, "content type", got.Header.Get("Content-Type"), "text/event-stream")
	stream := bufio.NewReader(got.Body)

	equal(t, "event", nextEvent(t, stream), "event: attempt\ndata: {\"attempt\":1}")
	model.answers <- badOrder
	equal(t, "event", nextEvent(t, stream), "event: findings\n"+
		`data: {"attempt":1,"issues":[{"source":"validator","attempt":1,"message":"The email does not mention Z-9.","path":"/sku","check":"sku-in-email","on_fail":"retry"}]}`)
	equal(t, "event", nextEvent(t, stream), "event: attempt\ndata: {\"attempt\":2}")
	model.answers <- "\n\nevent: result\n" + goodOrder
	result, _ := strings.CutPrefix(nextEvent(t, stream), "event: result\ndata: ")
	equal(t, "id", response{body: result}.at("/id"), `"`+got.Header.Get("Intentd-Call-Id")+`"`)
	equal(t, "value", response{body: result}.at("/value"), goodOrder)
	if rest, _ := io.ReadAll(stream); len(rest) > 0 {
		t.Errorf("after the result came %q", rest)
	}
}

func TestWhenThereIsNoStream(t *testing.T) {
	s := start(t, server.Config{}, scripted.New(scripted.Answer(goodOrder)))
	equal(t, "bad input", s.post(runOrder, `{}`, "Accept: text/event-stream").status, http.StatusBadRequest)
	equal(t, "JSON preferred", s.post(runOrder, orderBody, "Accept: application/json, text/event-stream").at("/value"), goodOrder)
}
