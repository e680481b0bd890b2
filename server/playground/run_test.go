package playground_test

import (
	"strings"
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
		"/scripted": "false", "/result": `"outcome":"passed"`, "/answers/0": `{"sku":"B2"}`,
		"/requests/1/attempt": "2", "/requests/1/turns": "There is no B2.", "/requests/1/body": `"model":"small"`,
	})
	if strings.Contains(run.String(), key) {
		t.Errorf("the key is in %s", run)
	}

	keep := func(text, name string) object { return object{"run": run.Get("id").Text(), "text": text, "name": name} }
	text := s.call(200, "keep", keep(order, "a wrong SKU: repaired")).Get("text").Text()
	if !strings.HasPrefix(text, order) {
		t.Errorf("the file became:\n%s", text)
	}
	s.wantOnDisk("order.yaml", "prompt: Old")
	again := object{"path": "order.yaml", "text": text, "source": "test", "test": "a wrong SKU: repaired"}
	s.want(s.call(200, "run", again), map[string]string{"/scripted": "true", "/failures": "[]", "/answers/1": "A1"})

	for detail, body := range map[string]object{
		"Another test is named": keep(text, "a wrong SKU: repaired"),
		"Give the test a name":  keep(order, " "),
		"Fix the problems":      keep("promt: Hi", "x"),
		"has changed since":     keep(strings.Replace(order, "    rule: ", "    on_fail: stop\n    rule: ", 1), "x"),
		"no longer at hand":     {"run": "unknown", "text": order, "name": "x"},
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
	text := s.call(200, "keep", object{"run": run.Get("id").Text(), "text": intent, "name": "greets"}).Get("text").Text()
	s.want(s.call(200, "check", object{"path": "hello.json", "text": text}), map[string]string{"/problems": "[]", "/intent/tests/0/input": "9007199254740993"})
}

func TestALargeRunIsNotHeldOnTo(t *testing.T) {
	s := newSite(t, nil)
	run := s.call(200, "run", object{"path": "a.yaml", "text": "prompt: Hi", "source": "reply", "reply": "Hi", "input": strings.Repeat("a", 1<<20)})
	s.want(s.call(422, "keep", object{"run": run.Get("id").Text(), "text": "prompt: Hi", "name": "x"}), map[string]string{"/detail": "limit of 1 MiB"})
}

func TestRunSaysWhyItCannot(t *testing.T) {
	s := newSite(t, nil)
	s.want(s.call(200, "run", runOf(order, "model")), map[string]string{"/result": "Set INTENTD_MODEL"})
	s.want(s.call(422, "run", runOf("promt: Hi", "model")), map[string]string{"/detail": "Fix the problems"})
	s.want(s.call(422, "run", runOf(order, "test")), map[string]string{"/detail": "no test named"})
}
