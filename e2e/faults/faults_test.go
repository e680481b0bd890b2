// Package faults runs thousands of calls against a server that fails in every way that real ones do.
package faults

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/intentd/intentd/internal/mockmodel"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider/openai"
	"github.com/intentd/intentd/provider/transport"
)

const intent = `
prompt: Repeat the number in ticket-${input}
output: {fields: {ticket: integer}}
limits: {request_time: 10s, time: 60s}
`

// wrong fits the schema, so only the transport stands between a faulty reply and a false pass.
var wrong = mockmodel.Completion(`{"ticket":-1}`)

var faults = []http.HandlerFunc{
	status(429), status(500), status(529),
	func(w http.ResponseWriter, _ *http.Request) { // reset
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_ = conn.(*net.TCPConn).SetLinger(0)
			_ = conn.Close()
		}
	},
	func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, // stall
	func(w http.ResponseWriter, _ *http.Request) { // half a body
		w.Header().Set("Content-Length", fmt.Sprint(len(wrong)))
		w.Write(wrong[:len(wrong)*2/3])
	},
	func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `<html><body>{"ticket":-1}</body></html>`) },
	func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"choices":[]}`) },
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(code)
		w.Write(wrong)
	}
}

type server struct {
	faultOneIn       int
	lock             sync.Mutex
	random           *rand.Rand
	complete, faulty atomic.Int64
}

var ticket = regexp.MustCompile(`ticket-(\d+)`)

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.lock.Lock()
	fail, which := s.faultOneIn > 0 && s.random.IntN(s.faultOneIn) == 0, s.random.IntN(len(faults))
	s.lock.Unlock()
	if fail {
		s.faulty.Add(1)
		faults[which](w, r)
		return
	}
	s.complete.Add(1)
	w.Write(mockmodel.Completion(fmt.Sprintf(`{"ticket":%s}`, ticket.FindSubmatch(body)[1])))
}

func (s *server) as(t *testing.T, name string) loader.Option {
	s.random = rand.New(rand.NewPCG(1, 2))
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	return loader.WithProvider(name, openai.New(transport.Config{BaseURL: listener.URL}))
}

func TestAThirdOfRepliesFaulty(t *testing.T) {
	const calls, callers, tokensPerReply = 5000, 500, 120
	for name, models := range map[string][]string{"alone": {"shaky/m"}, "with a fallback": {"shaky/m", "healthy/m"}} {
		t.Run(name, func(t *testing.T) {
			shaky, healthy := &server{faultOneIn: 3}, &server{}
			catalog, err := loader.OpenFS(fstest.MapFS{"echo.yaml": {Data: []byte(intent)}},
				shaky.as(t, "shaky"), healthy.as(t, "healthy"), loader.WithModels(models...))
			if err != nil {
				t.Fatal(err)
			}
			defer catalog.Close()

			var next, tokens atomic.Int64
			var running sync.WaitGroup
			for range callers {
				running.Go(func() {
					for n := next.Add(1); n <= calls; n = next.Add(1) {
						r := catalog.Run(t.Context(), "echo", n)
						tokens.Add(int64(r.Usage.Total()))
						if r.Success && string(r.Value) != fmt.Sprintf(`{"ticket":%d}`, n) || !r.Success && len(models) > 1 {
							t.Errorf("call %d: %s %s", n, r.Value, r.FailureSummary)
						}
					}
				})
			}
			running.Wait()

			totals, replies := catalog.Totals(), shaky.complete.Load()+healthy.complete.Load()
			t.Logf("%d faults, %d complete replies, %+v", shaky.faulty.Load(), replies, totals)
			if tokens.Load() != replies*tokensPerReply || int64(totals.Usage.Total()) != tokens.Load() {
				t.Errorf("usage is %d tokens, but the servers billed %d", tokens.Load(), replies*tokensPerReply)
			}
			if totals.Passed < calls*3/4 || shaky.faulty.Load() == 0 {
				t.Error("retries saved too few calls, or nothing went wrong")
			}
		})
	}
}
