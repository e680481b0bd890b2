package playground_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/mockmodel"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider/openai"
	"github.com/intentd/intentd/provider/transport"
)

const key = "sk-made-up-for-this-test"

func withMock(t *testing.T, replies ...string) []loader.Option {
	mock := mockmodel.Start(strings.Join(replies, "\n"))
	t.Cleanup(mock.Close)
	return []loader.Option{loader.WithProvider("mock", openai.New(transport.Config{BaseURL: mock.URL, APIKey: key})), loader.WithModels("mock/small")}
}

func runOf(text, source string) object {
	return object{"path": "order.yaml", "text": text, "source": source, "input": object{"email": "One A1, please."}}
}

func TestRunTheBufferAndKeepIt(t *testing.T) {
	s := newSite(t, files{"order.yaml": "prompt: Old"}, withMock(t, `{"sku":"B2","note":null}`, `{"sku":"A1","note":null}`)...)
	run := s.call(200, "run", runOf(order, "model"))
	s.want(run, map[string]string{
		"/scripted": "false", "/result": `"outcome":"passed"`, "/reads/order/sku-in-email": `["/sku"]`,
		"/requests/1/attempt": "2", "/requests/1/turns": "There is no B2.", "/requests/1/body": `"model":"small"`,
	})
	if strings.Contains(run.String(), key) {
		t.Errorf("the key is in %s", run)
	}

	keep := func(text, name string) object { return keepOf(run, "order.yaml", text, name) }
	text := s.call(200, "keep", keep(order, "a wrong SKU: repaired")).Get("text").Text()
	if !strings.HasPrefix(text, order) {
		t.Errorf("the file became:\n%s", text)
	}
	s.wantOnDisk("order.yaml", "prompt: Old")
	again := object{"path": "order.yaml", "text": text, "source": "test", "test": "a wrong SKU: repaired"}
	s.want(s.call(200, "run", again), map[string]string{"/scripted": "true", "/failures": "[]", "/result": `"answer":{"sku":"A1"}`})

	for detail, body := range map[string]object{
		"Another test is named": keep(text, "a wrong SKU: repaired"),
		"Give the test a name":  keep(order, " "),
		"Fix the problems":      keep("promt: Hi", "x"),
		"has changed since":     keep(strings.Replace(order, "    rule: ", "    on_fail: stop\n    rule: ", 1), "x"),
		"no longer at hand":     {"path": "order.yaml", "run": "unknown", "text": order, "name": "x"},
	} {
		s.want(s.call(422, "keep", body), map[string]string{"/detail": detail})
	}
}

func TestRunShowsWarnFindings(t *testing.T) {
	const intent = "prompt: Hi\nrules: [{name: short, rule: size(output) < 3, message: That is long., on_fail: warn}]"
	run := newSite(t, nil).call(200, "run", object{"path": "a.yaml", "text": intent, "source": "reply", "reply": "Hello", "input": "x"})
	result, _ := jsonval.Parse(run.Get("result").Text())
	for _, field := range []string{"warnings", "warn_issues"} {
		if !strings.Contains(result.Get(field).String(), "That is long.") {
			t.Errorf("%s: %s", field, result.Get(field))
		}
	}
}

func TestKeepInAJSONFile(t *testing.T) {
	const intent = `{"prompt": "Greet me."}`
	s := newSite(t, files{"hello.json": intent})
	run := s.call(200, "run", object{"path": "hello.json", "text": intent, "source": "reply", "reply": "Hello,\nyou.", "input": 9007199254740993})
	text := s.call(200, "keep", keepOf(run, "hello.json", intent, "greets")).Get("text").Text()
	s.want(s.call(200, "check", object{"path": "hello.json", "text": text}), map[string]string{"/problems": "[]", "/intent/tests/0/input": "9007199254740993"})
}

func TestRunSaysWhyItCannot(t *testing.T) {
	s := newSite(t, nil)
	s.want(s.call(200, "run", runOf(order, "model")), map[string]string{"/result": "Set INTENTD_MODEL"})
	s.want(s.call(422, "run", runOf("promt: Hi", "model")), map[string]string{"/detail": "Fix the problems"})
	s.want(s.call(422, "run", runOf(order, "test")), map[string]string{"/detail": "no test named"})
}

func TestAPastedReplyAsksNoJudgeUnlessTold(t *testing.T) {
	const judged = order + "judge: always\n"
	paste := func(s *site, reply string, judge bool) jsonval.Value {
		body := runOf(judged, "reply")
		body["reply"], body["judge"] = reply, judge
		return s.call(200, "run", body)
	}
	s := newSite(t, nil)
	for _, judge := range []bool{false, true} {
		s.want(paste(s, `{"sku": "B2"}`, judge), map[string]string{"/result": "There is no B2."})
		s.want(paste(s, `{"sku": "A1"}`, judge), map[string]string{"/result": "No judge ran"})
	}
	s.want(paste(s, `{"sku": "A1", "note": null}`, false), map[string]string{"/result": `"value":{"sku":"A1"}`})

	s = newSite(t, nil, withMock(t, "HTTP 400")...)
	s.want(paste(s, `{"sku": "A1", "note": null}`, false), map[string]string{"/result": `"value":{"sku":"A1"}`, "/requests": "[]"})
	s.want(paste(s, `{"sku": "A1"}`, true), map[string]string{"/requests/0/judge": "true", "/result": `"unfinished_attempt"`})
}

func TestStopKeepsFinishedAttempts(t *testing.T) {
	var s *site
	var requests atomic.Int32
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if requests.Add(1) == 1 {
			w.Write(mockmodel.Completion(`{"sku":"B2"}`))
			return
		}
		s.post("stop", object{"key": "mine"})
		<-r.Context().Done()
	}))
	defer model.Close()
	s = newSite(t, nil, loader.WithProvider("mock", openai.New(transport.Config{BaseURL: model.URL})), loader.WithModels("mock/small"))
	body := runOf(order, "model")
	body["key"] = "mine"
	result, _ := jsonval.Parse(s.call(200, "run", body).Get("result").Text())
	s.want(result, map[string]string{"/ending": "cancelled", "/attempts/0/issues/0/check": "sku-in-email"})
}

func TestRequestsNameTheirStep(t *testing.T) {
	const whole = `input: {fields: {emails: {items: string}}}
steps: [{name: lines, each: input.emails, run: order, input: {email: '${item}'}, concurrency: 1}]
output: {fields: {lines: {from: steps.lines}}}
`
	s := newSite(t, files{"order.yaml": order}, withMock(t, `{"sku":"A1"}`)...)
	body := object{"path": "all.yaml", "text": whole, "source": "model", "input": object{"emails": []string{"A1", "A1 too"}}}
	s.want(s.call(200, "run", body), map[string]string{"/requests/0/step": "/lines/0", "/requests/1/step": "/lines/1", "/reads/order": "/sku"})
	if events := s.post("run", body).Body.String(); !strings.Contains(events, `"step":"lines","done":1,"of":2`) {
		t.Errorf("the events are %s", events)
	}

	body["source"], body["reply"] = "reply", `{"lines": [{"sku": "A1", "note": null}, {"sku": "A1"}]}`
	result, _ := jsonval.Parse(newSite(t, files{"order.yaml": order + "judge: always\n"}).call(200, "run", body).Get("result").Text())
	s.want(result, map[string]string{"/outcome": "passed", "/warnings": "No judge ran"})
}
