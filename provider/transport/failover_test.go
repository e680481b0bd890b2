package transport_test

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/internal/playback"
	"github.com/intentd/intentd/provider/transport"
)

func TestAFallbackIsNotKeptWaiting(t *testing.T) {
	withFallback := *question
	withFallback.HasFallback = true
	for name, test := range map[string]struct {
		fault      playback.Response
		requests   int
		retryAfter time.Duration
	}{
		"a rate limit": {playback.Response{Status: 429}.With("Retry-After", "20"), 1, 20 * time.Second},
		"overloaded":   {playback.Response{Status: 503}.With("Retry-After-Ms", "1500"), 1, 1500 * time.Millisecond},
		"a passing fault, which is no reason to change models": {playback.Response{Status: 500}, 3, 0},
	} {
		inBubble(t, name, func(t *testing.T) {
			p, server := connect(transport.Config{}, test.fault)
			start := time.Now()
			_, err := p.Complete(t.Context(), &withFallback)
			failed := wantFault(t, err, provider.Unavailable, "")
			if sent := len(server.Requests()); sent != test.requests || sent == 1 && time.Since(start) > 0 || failed.RetryAfter != test.retryAfter {
				t.Errorf("got %#v after %d requests and %v", failed, sent, time.Since(start))
			}
		})
	}
}

func TestRetryAfterOutlastsTheRetries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, _ := connect(transport.Config{}, playback.Response{Status: 429}.With("Retry-After", "7"))
		_, err := p.Complete(t.Context(), question)
		if failed := wantFault(t, err, provider.Unavailable, "tried 3 times"); failed.RetryAfter != 7*time.Second {
			t.Errorf("RetryAfter is %v", failed.RetryAfter)
		}
	})
}

func TestOurOwnQueueIsNotTheServicesFault(t *testing.T) {
	stall := playback.Response{Stall: true}
	slow := fixture(t, "answer")
	slow.Delay = 9 * time.Second
	for name, test := range map[string]struct {
		config    transport.Config
		responses []playback.Response
		first     time.Duration // the time allowed to the call that is ahead
		want      provider.Fault
	}{
		"no free slot":              {transport.Config{MaxConcurrent: 1}, []playback.Response{stall}, time.Minute, provider.Busy},
		"no turn this minute":       {transport.Config{RequestsPerMinute: 1}, []playback.Response{slow}, time.Minute, provider.Busy},
		"a turn at the last":        {transport.Config{MaxConcurrent: 1}, []playback.Response{slow}, time.Minute, provider.Busy},
		"behind a call that hung":   {transport.Config{MaxConcurrent: 1}, []playback.Response{stall}, 9 * time.Second, ""},
		"no turn to retry an error": {transport.Config{RequestsPerMinute: 10}, []playback.Response{slow, {Status: 500}}, time.Minute, provider.Unavailable},
	} {
		inBubble(t, name, func(t *testing.T) {
			p, _ := connect(test.config, test.responses...)
			ask := func(allowed time.Duration) error {
				ctx, cancel := context.WithTimeout(t.Context(), allowed)
				defer cancel()
				_, err := p.Complete(ctx, question)
				return err
			}
			var ahead sync.WaitGroup
			defer ahead.Wait()
			ahead.Go(func() { _ = ask(test.first) })
			synctest.Wait()

			err := ask(10 * time.Second)
			var got provider.Fault
			if failed, ok := errors.AsType[*provider.Error](err); ok {
				got = failed.Fault
			}
			if got != test.want || errors.Is(err, context.DeadlineExceeded) == (got == provider.Unavailable) {
				t.Errorf("got %#v, want the fault %q", err, test.want)
			}
		})
	}
}

func TestARefusedTokenConcernsOneCall(t *testing.T) {
	token := func(context.Context) (string, error) { return "a-tenant's-token", nil }
	for _, refusal := range []playback.Response{fixture(t, "bad-key"), {Status: 403}, fixture(t, "quota"), {Status: 402}} {
		p, _ := connect(transport.Config{Token: token}, refusal)
		_, err := p.Complete(t.Context(), question)
		_ = wantFault(t, err, provider.Rejected, "")
	}
}

func TestAddressHoldsNoCredentials(t *testing.T) {
	p, _ := connect(transport.Config{
		BaseURL: "https://sam:SECRET@service.test/v1/?code=SECRET&api-version=7", APIKey: "SECRET", Header: http.Header{"X-Key": {"SECRET"}},
	}, playback.Response{})
	if got, want := p.(provider.Addressed).Address(), "https://service.test/v1?api-version=7&code=REDACTED"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
