package transport_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/anthropic"
	"github.com/intentd/intentd/provider/gemini"
	"github.com/intentd/intentd/provider/internal/playback"
	"github.com/intentd/intentd/provider/openai"
	"github.com/intentd/intentd/provider/transport"
)

// The transport is tested through the OpenAI codec. What every provider must
// do is in package providertest.

const base = "https://service.test/v1"

var question = &provider.Request{Model: "m", Messages: []provider.Message{{Role: provider.User, Text: "Well?"}}}

func fixture(t testing.TB, name string) playback.Response {
	return playback.Load(t, os.DirFS("../openai/testdata/replies"), name+".http")
}

func saying(t testing.TB, text string) playback.Response {
	answer := fixture(t, "answer")
	answer.Body = strings.Replace(answer.Body, "forty-two", text, 1)
	return answer
}

func connect(config transport.Config, responses ...playback.Response) (provider.Provider, *playback.Service) {
	server := playback.New(responses...)
	config.HTTPClient = server.Client()
	if config.BaseURL == "" {
		config.BaseURL = base
	}
	return openai.New(config), server
}

func wantFault(t *testing.T, err error, fault provider.Fault, words string) *provider.Error {
	t.Helper()
	failed, ok := errors.AsType[*provider.Error](err)
	if !ok || failed.Fault != fault || !strings.Contains(failed.Message, words) {
		t.Fatalf("got %#v, want the fault %q with the words %q", err, fault, words)
	}
	return failed
}

func inBubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func TestPauseBeforeRetry(t *testing.T) {
	const never, ms = -1, time.Millisecond
	status := func(code int) playback.Response { return playback.Response{Status: code} }
	after := func(value string) playback.Response { return status(429).With("Retry-After", value) }
	for name, test := range map[string]struct {
		fault       playback.Response
		least, most time.Duration
	}{
		"no hint":            {status(409), 375 * ms, 500 * ms},
		"seconds":            {after("2.5"), 2500 * ms, 2750 * ms},
		"at once":            {after("0"), 0, 0},
		"a date":             {after("Sat, 01 Jan 2000 00:00:10 GMT"), 10_000 * ms, 11_000 * ms}, // a bubble starts at midnight
		"milliseconds first": {after("9").With("Retry-After-Ms", "100"), 100 * ms, 110 * ms},
		"nonsense":           {after("NaN"), 375 * ms, 500 * ms},
		"negative":           {after("-5"), 375 * ms, 500 * ms},
		"too long":           {after("121"), never, never},
		"far too long":       {after("1e30"), never, never},
		"told to":            {status(400).With("X-Should-Retry", "true"), 375 * ms, 500 * ms},
		"told not to":        {status(500).With("X-Should-Retry", "false"), never, never},
		"told to, no credit": {fixture(t, "quota").With("X-Should-Retry", "true"), never, never},
	} {
		inBubble(t, name, func(t *testing.T) {
			p, server := connect(transport.Config{}, test.fault, fixture(t, "answer"))
			_, err := p.Complete(t.Context(), question)
			pause := time.Duration(never)
			if sent := server.Requests(); len(sent) > 1 {
				pause = sent[1].At.Sub(sent[0].At)
			}
			if pause < test.least || pause > test.most || (err != nil) != (pause == never) {
				t.Errorf("got a pause of %v and the error %v, want %v to %v", pause, err, test.least, test.most)
			}
		})
	}
}

func TestBilledTokensAreNeverLost(t *testing.T) {
	inBubble(t, "a retry succeeds", func(t *testing.T) {
		p, _ := connect(transport.Config{}, fixture(t, "error-in-choice"), fixture(t, "answer"))
		if reply, err := p.Complete(t.Context(), question); err != nil || reply.Usage.Total() != 2*17 {
			t.Errorf("got %+v and the error %v, want 34 tokens", reply, err)
		}
	})
	inBubble(t, "the context ends", func(t *testing.T) {
		p, _ := connect(transport.Config{}, fixture(t, "error-in-choice"), playback.Response{Stall: true})
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, err := p.Complete(ctx, question)
		if failed := wantFault(t, err, provider.Unavailable, ""); failed.Usage.Total() != 17 || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %#v, want 17 tokens and the context's error", err)
		}
	})
}

func TestBrokenCharactersAreNeverAnAnswer(t *testing.T) {
	for _, broken := range []string{"caf\xc3", `smile \ud83d`} {
		inBubble(t, broken, func(t *testing.T) {
			answer := saying(t, broken)
			p, _ := connect(transport.Config{}, answer)
			_, err := p.Complete(t.Context(), question)
			if failed := wantFault(t, err, provider.Unavailable, "broken characters"); failed.Usage.Total() != 3*17 {
				t.Errorf("the usage is %+v", failed.Usage)
			}

			answer.Body = strings.Replace(answer.Body, `"stop"`, `"length"`, 1)
			p, _ = connect(transport.Config{}, answer)
			if reply, err := p.Complete(t.Context(), question); err != nil || reply.Stop != provider.CutOff {
				t.Errorf("got %+v and the error %v, want a cut-off", reply, err)
			}
		})
	}
}

func TestFaultySettingsUseNoNetwork(t *testing.T) {
	server := playback.New(fixture(t, "answer"))
	client := server.Client()
	for words, p := range map[string]provider.Provider{
		"OPENAI_API_KEY":       openai.New(transport.Config{HTTPClient: client}),
		"OPENROUTER_API_KEY":   openai.New(transport.Config{HTTPClient: client}, openai.WithFlavor(openai.OpenRouter)),
		"ANTHROPIC_API_KEY":    anthropic.New(transport.Config{HTTPClient: client, APIKey: " \n"}),
		"GEMINI_API_KEY":       gemini.New(transport.Config{HTTPClient: client}),
		"set the vault":        openai.New(transport.Config{HTTPClient: client, KeySource: "the vault"}),
		"holds a line break":   openai.New(transport.Config{HTTPClient: client, APIKey: "first\nsecond"}),
		"starting with http:/": openai.New(transport.Config{HTTPClient: client, BaseURL: "localhost:8080/v1"}),
	} {
		_, err := p.Complete(t.Context(), question)
		_ = wantFault(t, err, provider.Misconfigured, words)
	}
	if sent := server.Requests(); len(sent) > 0 {
		t.Errorf("a request was sent: %+v", sent)
	}
}

func TestTokenIsFetchedForEachRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fetched := 0
		p, server := connect(transport.Config{
			APIKey: "unused",
			Header: http.Header{"x-team": {"orders"}},
			Token: func(context.Context) (string, error) {
				if fetched++; fetched > 2 {
					return "", errors.New("the vault is sealed")
				}
				return fmt.Sprint("token-", fetched), nil
			},
		}, playback.Response{Status: 500}, playback.Response{Status: 401, Body: "token-2 has expired"})

		_, err := p.Complete(t.Context(), question)
		_ = wantFault(t, err, provider.Rejected, "refused the token (HTTP 401: [redacted] has expired)")
		for i, sent := range server.Requests() {
			if sent.Header.Get("Authorization") != fmt.Sprint("Bearer token-", i+1) || sent.Header.Get("X-Team") != "orders" {
				t.Errorf("request %d has the headers %v", i+1, sent.Header)
			}
		}
		_, err = p.Complete(t.Context(), question)
		_ = wantFault(t, err, provider.Rejected, "the vault is sealed")
	})
}

func TestSecretsStayOutOfErrorsAndReplies(t *testing.T) {
	const key = "sk-SECRET0123456789abcdef"
	config := transport.Config{
		BaseURL: "https://sam:SECRET%20word@service.test/v1?code=SECRET%2Bquery",
		APIKey:  key,
		Header:  http.Header{"Proxy-Token": {"Bearer SECRETheader"}},
	}
	echo := key + " SECRET word SECRET+query SECRET%2Bquery SECRETheader c2FtOlNFQ1JFVCB3b3Jk"
	refusal, named := fixture(t, "refusal"), fixture(t, "answer")
	refusal.Body = strings.Replace(refusal.Body, "I cannot", echo, 1)
	named.Body = strings.Replace(named.Body, "gpt-6-luna", echo, 1)
	for name, response := range map[string]playback.Response{
		"in an error":        {Status: 400, Body: `{"error":{"message":"` + echo + `"}}`},
		"where a quote ends": {Status: 400, Body: strings.Repeat("x", 590) + key},
		"cut short":          {Status: 401, Body: key[:len(key)-3] + "..."},
		"in a network error": {Err: errors.New(echo)},
		"in a refusal":       refusal,
		"as the model":       named,
		"in the answer":      saying(t, key),
	} {
		inBubble(t, name, func(t *testing.T) {
			p, _ := connect(config, response)
			reply, err := p.Complete(t.Context(), question)
			if shown := fmt.Sprint(reply, err); strings.Contains(shown, "SECRET") || strings.Contains(shown, "c2Ft") {
				t.Errorf("a secret is in %s", shown)
			}
		})
	}
}

func TestStandInKeyChangesNoAnswer(t *testing.T) {
	p, _ := connect(transport.Config{APIKey: "luna"}, saying(t, "luna"))
	if reply, err := p.Complete(t.Context(), question); err != nil || reply.Text != "luna" || !strings.Contains(reply.Model, "luna") {
		t.Errorf("got %+v and the error %v", reply, err)
	}
}

func TestRedirectOnTheSameHost(t *testing.T) {
	moved := playback.Response{Status: http.StatusTemporaryRedirect}.With("Location", "/v2/chat/completions")
	p, server := connect(transport.Config{}, moved, fixture(t, "answer"))
	if _, err := p.Complete(t.Context(), question); err != nil {
		t.Fatal(err)
	}
	if sent := server.Requests(); sent[1].Body != sent[0].Body {
		t.Errorf("the redirected body is %q", sent[1].Body)
	}

	p, _ = connect(transport.Config{}, moved)
	_, err := p.Complete(t.Context(), question)
	_ = wantFault(t, err, provider.Misconfigured, "redirects")
}

func TestMaxConcurrent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stall := playback.Response{Stall: true}
		p, server := connect(transport.Config{MaxConcurrent: 2}, stall, stall, fixture(t, "answer"))
		ctx, cancel := context.WithCancel(t.Context())
		var calls sync.WaitGroup
		for range 5 {
			calls.Go(func() {
				if _, err := p.Complete(ctx, question); err != nil && !errors.Is(err, context.Canceled) {
					t.Error(err)
				}
			})
		}
		synctest.Wait()
		if n := len(server.Requests()); n != 2 {
			t.Errorf("%d requests are in flight, want 2", n)
		}
		cancel()
		calls.Wait()
		if _, err := p.Complete(t.Context(), question); err != nil {
			t.Errorf("after the others ended: %v", err)
		}
	})
}

func TestRequestsPerMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := connect(transport.Config{RequestsPerMinute: 30}, fixture(t, "answer"))
		start := time.Now()
		for range 31 {
			if _, err := p.Complete(t.Context(), question); err != nil {
				t.Fatal(err)
			}
		}
		if spent := time.Since(start); spent != time.Minute {
			t.Errorf("request 31 went after %v, want 1m", spent)
		}

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := p.Complete(ctx, question)
		_ = wantFault(t, err, provider.Busy, "requests_per_minute")
	})
}

func TestAnAnswerThatHoldsASecretHeaderIsDiscarded(t *testing.T) {
	for value, secret := range map[string]bool{
		"gw-0123456789abcdefghij": true, "The order desk of our shop": false, "https://shop.example/orders": false,
	} {
		p, _ := connect(transport.Config{Header: http.Header{"X-Extra": {value}}}, saying(t, value))
		if _, err := p.Complete(t.Context(), question); (err != nil) != secret {
			t.Errorf("%s: got the error %v", value, err)
		}
	}
}
