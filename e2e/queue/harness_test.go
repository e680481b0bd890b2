//go:build unix

// Package queue_test runs replicas of the built intentd on one store, against a
// scripted model on loopback. INTENTD_E2E_LOAD=1 gives the tests their full size.
package queue_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/intentd/intentd/e2e/internal/built"
	"github.com/intentd/intentd/e2e/internal/postgres"
	"github.com/intentd/intentd/internal/database"
	"github.com/intentd/intentd/internal/mockmodel"
	"github.com/intentd/intentd/internal/storetest"
)

const (
	secret = "whsec_bWFkZS11cCBzZWNyZXQgb2YgYSB0ZXN0"
	async  = "Prefer: respond-async"
	intent = `
input: {fields: {order: integer}}
output: {fields: {order: integer, serial: integer}}
prompt: Confirm order number ${input.order}.
limits: {time: 5m}
`
)

var (
	fullSize    = os.Getenv("INTENTD_E2E_LOAD") != ""
	orderNumber = regexp.MustCompile(`order number (\d+)`)
	address     = regexp.MustCompile(`http://127[\d.:]+`)
)

func TestMain(m *testing.M) { built.Main(m) }

func needsFullSize(t *testing.T) {
	if !fullSize {
		t.Skip("INTENTD_E2E_LOAD is not set")
	}
}

// site is what replicas share: a folder, a store, a model and a receiver of webhooks.
type site struct {
	*testing.T
	dir, location string
	postgres      *postgres.Server // nil on SQLite
	db            *database.DB
	env           []string
	client        *http.Client

	think           atomic.Int64 // how long the model takes, in nanoseconds
	limiting        atomic.Bool  // the model answers 429
	asked, answered atomic.Int64 // neither counts a 429
	limited         atomic.Int64

	deaf   atomic.Bool // the receiver drops its connections
	lock   sync.Mutex
	events map[string]string // the call's id, to that of the webhook that said it had finished
}

func onEachStore(t *testing.T, test func(s *site)) {
	t.Run("sqlite", func(t *testing.T) { test(newSite(t, nil)) })
	t.Run("postgres", func(t *testing.T) { test(newSite(t, postgres.Start(t))) })
}

func newSite(t *testing.T, server *postgres.Server) *site {
	s := &site{
		T: t, dir: t.TempDir(), location: storetest.SQLite(t), postgres: server, events: map[string]string{},
		client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}},
	}
	if server != nil {
		s.location = server.URL
	}
	var err error
	s.db, err = database.Open(s.location)
	s.must(err)
	t.Cleanup(func() { s.db.Close() })

	model, receiver := httptest.NewServer(http.HandlerFunc(s.answer)), httptest.NewServer(http.HandlerFunc(s.receive))
	t.Cleanup(model.Close)
	t.Cleanup(receiver.Close)
	s.env = []string{"INTENTD_STORE=" + s.location, "HOOK_SECRET=" + secret}
	for name, value := range mockmodel.Env(model) {
		s.env = append(s.env, name+"="+value)
	}
	s.must(os.WriteFile(filepath.Join(s.dir, "intentd.yaml"), fmt.Appendf(nil, "webhooks: [{url: %q, secret_env: HOOK_SECRET}]", receiver.URL), 0o600))
	s.must(os.Mkdir(filepath.Join(s.dir, "intents"), 0o700))
	s.must(os.WriteFile(filepath.Join(s.dir, "intents", "confirm.yaml"), []byte(intent), 0o600))
	return s
}

// answer numbers its replies, so that no two tries of a call could have the same result.
func (s *site) answer(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	if s.limiting.Load() {
		s.limited.Add(1)
		w.Header().Set("Retry-After", "1")
		http.Error(w, `{"error":{"message":"Slow down."}}`, http.StatusTooManyRequests)
		return
	}
	serial := s.asked.Add(1)
	select {
	case <-time.After(time.Duration(s.think.Load())):
		s.answered.Add(1)
		w.Write(mockmodel.Completion(fmt.Sprintf(`{"order":%s,"serial":%d}`, orderNumber.FindSubmatch(body)[1], serial)))
	case <-r.Context().Done():
	}
}

func (s *site) receive(_ http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || s.deaf.Load() {
		panic(http.ErrAbortHandler)
	}
	var event struct {
		Type string
		Data struct{ ID, Outcome string }
	}
	verifier, _ := standardwebhooks.NewWebhook(secret)
	if err := verifier.Verify(body, r.Header); err != nil || json.Unmarshal(body, &event) != nil || event.Type != "call.finished" || event.Data.Outcome != "passed" {
		s.Errorf("the receiver got %s: %v", body, err)
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	id := r.Header.Get(standardwebhooks.HeaderWebhookID)
	if earlier := s.events[event.Data.ID]; earlier != "" && earlier != id {
		s.Errorf("the call %s finished twice", event.Data.ID)
	}
	s.events[event.Data.ID] = id
}

func (s *site) heard() int {
	s.lock.Lock()
	defer s.lock.Unlock()
	return len(s.events)
}

// replica is a running `intentd serve`.
type replica struct {
	*site
	process  *exec.Cmd
	url, log string
}

func (s *site) serve(workers int) *replica {
	s.Helper()
	log, err := os.CreateTemp(s.dir, "log")
	s.must(err)
	defer log.Close()
	r := &replica{site: s, log: log.Name()}
	r.process = exec.Command(built.Binary, "serve", "--addr", "127.0.0.1:0", "--queue-workers", strconv.Itoa(workers))
	r.process.Dir, r.process.Env, r.process.Stderr = s.dir, s.env, log
	s.must(r.process.Start())
	s.Cleanup(r.kill)
	if !holdsWithin(time.Minute, func() bool {
		r.url = address.FindString(r.said())
		return r.url != ""
	}) {
		s.Fatalf("a replica did not start, and said:\n%s", r.said())
	}
	return r
}

func (r *replica) said() string {
	text, _ := os.ReadFile(r.log)
	return string(text)
}

func (r *replica) kill() {
	_ = r.process.Process.Kill() // it may have ended
	_ = r.process.Wait()
}

// call is any answer of the service, as far as the tests read it. Its Status is 0 if none came.
type call struct {
	Status    int
	ID, State string
	Value     struct{ Order, Serial int }
	Result    *call
}

func (r *replica) send(method, path, body string, headers ...string) (got call) {
	request, err := http.NewRequestWithContext(r.Context(), method, r.url+path, strings.NewReader(body))
	if err != nil {
		panic(err)
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return call{}
	}
	defer response.Body.Close()
	if text, err := io.ReadAll(response.Body); err != nil || json.Unmarshal(text, &got) != nil {
		return call{}
	}
	got.Status = response.StatusCode
	return got
}

// order uses its number as its key.
func (r *replica) order(number int, headers ...string) call {
	return r.send(http.MethodPost, "/v1/intents/confirm/run", fmt.Sprintf(`{"input": {"order": %d}}`, number),
		append(headers, "Idempotency-Key: "+strconv.Itoa(number))...)
}

func (r *replica) call(id string) call { return r.send(http.MethodGet, "/v1/calls/"+id, "") }

// inParallel does something for each number below n, 16 at a time.
func inParallel(n int, do func(i int)) {
	var next atomic.Int64
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() {
			for i := next.Add(1) - 1; i < int64(n); i = next.Add(1) - 1 {
				do(int(i))
			}
		})
	}
	all.Wait()
}

func holdsWithin(patience time.Duration, holds func() bool) bool {
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// eventually allows the five minutes within which a dead process's calls must start again.
func (s *site) eventually(what string, holds func() bool) {
	s.Helper()
	if !holdsWithin(5*time.Minute, holds) {
		s.Fatal("still waiting for ", what)
	}
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}
