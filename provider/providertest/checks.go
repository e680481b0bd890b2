package providertest

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/playback"
)

func readsAnswer(t *trial) {
	got := t.call(t.Context(), t.load("answer"))
	t.wantAnswer("answer", got)
	t.wantRequests("answer", got, 1)
	if usage := got.reply.Usage; usage.InputTokens != 12 || usage.OutputTokens != 5 {
		t.Errorf("the usage is %+v, want 12 tokens in and 5 out", usage)
	}
}

func readsOtherStops(t *trial) {
	for scenario, want := range map[string]provider.Stop{"cut-off": provider.CutOff, "refusal": provider.Refused} {
		if _, err := fs.Stat(t.service.Replies, scenario+".http"); err != nil && want == provider.Refused {
			continue
		}
		got := t.call(t.Context(), t.load(scenario))
		if got.err != nil || got.reply.Stop != want || got.reply.Usage.Total() == 0 {
			t.Errorf("%s: got %+v and the error %v, want the stop %q with its usage", scenario, got.reply, got.err, want)
		}
		t.wantRequests(scenario, got, 1)
	}
}

func sendsRequest(t *trial) {
	p, server := t.connect(t.load("answer"))
	// The properties are out of alphabetical order, which a Go map would lose.
	const schema = `{"type":"object","properties":{"zebra":{"type":"string"},"aardvark":{"type":"string"}}}`
	request := func() *provider.Request {
		req := t.request()
		if p.Dialect(req.Model) != provider.PromptOnly {
			req.Schema = json.RawMessage(schema)
		}
		return req
	}
	req := request()
	if _, err := p.Complete(t.Context(), req); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(req, request()) {
		t.Errorf("the caller's request was changed to %+v", req)
	}

	body := server.Requests()[0].Body
	if !json.Valid([]byte(body)) {
		t.Errorf("the body is not JSON: %s", body)
	}
	t.wantInOrder(body, "the system text")
	t.wantInOrder(body, "the first question", "the first reply", "the second question")
	if req.Schema != nil {
		t.wantInOrder(body, "zebra", "aardvark")
	}
}

func (t *trial) wantInOrder(body string, texts ...string) {
	t.Helper()
	rest := body
	for _, text := range texts {
		_, after, found := strings.Cut(rest, text)
		if !found {
			t.Fatalf("the body does not hold %q in that order: %s", texts, body)
		}
		rest = after
	}
}

func previews(t *trial) {
	p, server := t.connect(t.load("answer"))
	previewer, ok := p.(provider.Previewer)
	if !ok {
		t.Skip("the provider is no Previewer")
	}
	url, body, err := previewer.Preview(t.request())
	if err != nil || len(server.Requests()) > 0 {
		t.Fatalf("the preview made %d requests and gave the error %v", len(server.Requests()), err)
	}
	if _, err := p.Complete(t.Context(), t.request()); err != nil {
		t.Fatal(err)
	}
	if sent := server.Requests()[0]; url != sent.URL || string(body) != sent.Body {
		t.Errorf("the preview is\n%s %s\nbut the request is\n%s %s", url, body, sent.URL, sent.Body)
	}
}

func runsConcurrently(t *trial) {
	p, _ := t.connect(t.load("answer"))
	req := t.request()
	var calls sync.WaitGroup
	for range 16 {
		calls.Go(func() {
			reply, err := p.Complete(t.Context(), req)
			t.wantAnswer("answer", outcome{reply: reply, err: err})
		})
	}
	calls.Wait()
}

func retriesPassingFaults(t *trial) {
	answer := t.load("answer")
	half := answer.Body[:len(answer.Body)/2]
	for scenario, fault := range map[string]playback.Response{
		"rate-limit":        t.load("rate-limit"),
		"error-in-200":      t.load("error-in-200"),
		"no-answer":         t.load("no-answer"),
		"a reset":           {Err: syscall.ECONNRESET},
		"status 408":        {Status: http.StatusRequestTimeout},
		"status 500":        {Status: http.StatusInternalServerError},
		"status 529":        {Status: 529},
		"a proxy's page":    {Status: http.StatusBadGateway, Body: "<html>Bad Gateway</html>"},
		"a page in a 200":   {Status: http.StatusOK, Body: "<html>Sign in</html>"},
		"half a body":       {Status: http.StatusOK, Body: half},
		"a lost connection": {Status: http.StatusOK, Body: half, BreaksOff: true},
	} {
		t.wantAnswer(scenario, t.call(t.Context(), fault, fault, answer))

		got := t.call(t.Context(), fault)
		t.wantFault(scenario, got, provider.Unavailable)
		t.wantRequests(scenario, got, 3)
		if first, second := got.requests[0], got.requests[1]; !second.At.After(first.At) || second.Body != first.Body {
			t.Errorf("%s: the retry must be the same request, after a pause", scenario)
		}
	}
}

func sortsLastingFaults(t *trial) {
	for scenario, want := range map[string]provider.Fault{
		"quota":         provider.OutOfQuota,
		"bad-key":       provider.Misconfigured,
		"unknown-model": provider.Misconfigured,
		"too-long":      provider.Rejected,
	} {
		got := t.call(t.Context(), t.load(scenario))
		t.wantFault(scenario, got, want)
		t.wantRequests(scenario, got, 1)
	}
}

func heedsRetryAfter(t *trial) {
	limited := t.load("rate-limit").With("Retry-After", "20")
	got := t.call(t.Context(), limited, t.load("answer"))
	t.wantRequests("with time to wait", got, 2)
	if pause := got.requests[1].At.Sub(got.requests[0].At); pause < 20*time.Second {
		t.Errorf("the retry came after %v, want at least 20s", pause)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	start := time.Now()
	t.wantFault("with no time to wait", t.call(ctx, limited), provider.Unavailable)
	if spent := time.Since(start); spent > 0 {
		t.Errorf("%v went on a wait that could not end in time", spent)
	}
}

func endsWithContext(t *trial) {
	for scenario, response := range map[string]playback.Response{
		"a stall":            {Stall: true},
		"a pause in retries": t.load("rate-limit").With("Retry-After", "20"),
	} {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		start := time.Now()
		got := t.call(ctx, response)
		if spent := time.Since(start); !errors.Is(got.err, context.Canceled) || spent != time.Second {
			t.Errorf("%s: got the error %v after %v, want context.Canceled after 1s", scenario, got.err, spent)
		}
	}
}

func limitsSize(t *trial) {
	answerOf := func(size int) playback.Response {
		answer := t.load("answer")
		answer.Body = strings.Replace(answer.Body, answerText, strings.Repeat("a", size), 1)
		return answer
	}
	if got := t.call(t.Context(), answerOf(provider.MaxReplyBytes)); got.err != nil || len(got.reply.Text) != provider.MaxReplyBytes {
		t.Errorf("at the limit: got %d bytes and the error %v", len(got.reply.Text), got.err)
	}
	got := t.call(t.Context(), answerOf(provider.MaxReplyBytes+1))
	t.wantFault("past the limit", got, provider.Rejected)
	t.wantRequests("past the limit", got, 1)
}

// redactsKey leaves the finding of the key to trial.call.
func redactsKey(t *trial) {
	for _, echo := range []playback.Response{
		{Status: http.StatusUnauthorized, Body: `{"error":{"message":"Incorrect key: ` + key + `"}}`},
		{Status: http.StatusInternalServerError, Body: "Authorization: Bearer " + key},
		{Err: errors.New("the proxy refused " + key)},
	} {
		if got := t.call(t.Context(), echo); got.err == nil {
			t.Errorf("got %+v for %+v, want an error", got.reply, echo)
		}
	}
}

func staysOnHost(t *trial) {
	for _, status := range []int{http.StatusFound, http.StatusTemporaryRedirect, http.StatusPermanentRedirect} {
		for _, elsewhere := range []string{"https://other.test", "https://sub.service.test", "https://service.test:8443", "http://service.test"} {
			got := t.call(t.Context(), playback.Response{Status: status}.With("Location", elsewhere), t.load("answer"))
			t.wantRequests("a redirect to "+elsewhere, got, 1)
			t.wantFault("a redirect to "+elsewhere, got, provider.Misconfigured)
		}
	}
}
