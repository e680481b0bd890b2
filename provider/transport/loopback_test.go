package transport_test

import (
	"bytes"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/openai"
	"github.com/intentd/intentd/provider/transport"
)

func TestDefaultClientKeepsABurstsConnections(t *testing.T) {
	const burst = 120 // more than net/http keeps by default
	answer := []byte(fixture(t, "answer").Body)
	var arrived sync.WaitGroup
	var opened atomic.Int64
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		arrived.Done()
		arrived.Wait()
		w.Write(answer)
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	server.Start()
	defer server.Close()

	p := openai.New(transport.Config{BaseURL: server.URL})
	for range 2 {
		arrived.Add(burst)
		var calls sync.WaitGroup
		for range burst {
			calls.Go(func() {
				if _, err := p.Complete(t.Context(), question); err != nil {
					t.Error(err)
				}
			})
		}
		calls.Wait()
	}
	// On a busy machine net/http gives up on the odd connection.
	if n := opened.Load(); n > burst*3/2 {
		t.Errorf("two bursts of %d calls opened %d connections", burst, n)
	}
}

func TestEndlessReplyIsRefused(t *testing.T) {
	spaces := bytes.Repeat([]byte(" "), 1<<20)
	for name, handler := range map[string]http.HandlerFunc{
		"announced": func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9000000000") },
		"streamed": func(w http.ResponseWriter, _ *http.Request) {
			for {
				if _, err := w.Write(spaces); err != nil {
					return
				}
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(handler)
			defer server.Close()
			_, err := openai.New(transport.Config{BaseURL: server.URL}).Complete(t.Context(), question)
			_ = wantFault(t, err, provider.Rejected, "limit of 16 MiB")
		})
	}
}

func TestUntrustedCertificateIsNotRetried(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	_, err := openai.New(transport.Config{BaseURL: server.URL}).Complete(t.Context(), question)
	_ = wantFault(t, err, provider.Misconfigured, "certificate")
}

func TestARedirectRepeatsARequestOnlyWhereItSaysTo(t *testing.T) {
	answer := []byte(fixture(t, "answer").Body)
	for status, want := range map[int]int64{301: 1, 302: 1, 303: 1, 307: 2, 308: 2} {
		var requests atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if requests.Add(1); r.URL.Path == "/moved" {
				w.Write(answer)
				return
			}
			w.Header().Set("X-Should-Retry", "true")
			http.Redirect(w, r, "/moved", status)
		}))
		_, err := openai.New(transport.Config{BaseURL: server.URL}).Complete(t.Context(), question)
		server.Close()
		if requests.Load() != want || (err == nil) != (want == 2) {
			t.Errorf("status %d: %d requests and the error %v, want %d", status, requests.Load(), err, want)
		}
	}
}
