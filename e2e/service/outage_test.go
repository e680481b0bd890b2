package service_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/intentd/intentd/internal/mockmodel"
)

const plain = "prompt: Say hello.\n"

func hello(w http.ResponseWriter, _ *http.Request) { w.Write(mockmodel.Completion("Hello.")) }

func slowHello(w http.ResponseWriter, r *http.Request) {
	time.Sleep(500 * time.Millisecond)
	hello(w, r)
}

// newPair is a site with those intents, whose default model is first/m, with a healthy spare/m as its fallback.
func newPair(t *testing.T, first http.HandlerFunc, intents map[string]string) *site {
	t.Parallel()
	s := &site{T: t, dir: t.TempDir(), client: new(http.Client), env: []string{}}
	primary := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		s.asked.Add(1)
		first(w, r)
	}))
	spare := httptest.NewServer(http.HandlerFunc(hello))
	t.Cleanup(primary.Close)
	t.Cleanup(spare.Close)
	s.write("intentd.yaml", fmt.Sprintf(`models: {default: [first/m, spare/m]}
providers:
  first: {kind: openai, base_url: %[1]q}
  narrow: {kind: openai, base_url: %[1]q, max_concurrent: 1}
  keyless: {kind: openai, base_url: %[1]q, api_key_env: UNSET}
  spare: {kind: openai, base_url: %[2]q}
`, primary.URL, spare.URL))
	for name, text := range intents {
		s.write("intents/"+name+".yaml", text)
	}
	return s
}

func (s *site) write(name, text string) {
	path := filepath.Join(s.dir, name)
	s.must(os.MkdirAll(filepath.Dir(path), 0o700))
	s.must(os.WriteFile(path, []byte(text), 0o600))
}

type reply struct {
	Status            int
	Provider, Outcome string
	Warnings          []string
}

// ask gives up after patience, and then returns nothing.
func (r *replica) ask(intent, input string, patience time.Duration) (got reply) {
	ctx, cancel := context.WithTimeout(r.Context(), patience)
	defer cancel()
	response, err := r.send(ctx, http.MethodPost, "/v1/intents/"+intent+"/run", fmt.Sprintf(`{"input": %q}`, input))
	if err == nil {
		defer response.Body.Close()
		_ = json.NewDecoder(response.Body).Decode(&got)
		got.Status = response.StatusCode
	}
	return got
}

func (r *replica) stop() (log string) {
	r.must(r.process.Process.Kill())
	return <-r.log
}

func together(times int, do func()) {
	var group sync.WaitGroup
	for range times {
		group.Go(do)
	}
	group.Wait()
}

func TestCallersWhoLeaveAHungModelSendLaterOnesToTheFallback(t *testing.T) {
	server := newPair(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, map[string]string{"it": plain}).serve()
	for range 4 {
		together(3, func() { server.ask("it", "x", 3*time.Second) })
		if server.ask("it", "x", 3*time.Second).Provider == "spare" {
			return
		}
	}
	t.Error("no call was answered")
}

func TestAPauseSendsTheCallToTheFallback(t *testing.T) {
	s := newPair(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "20")
		w.WriteHeader(http.StatusTooManyRequests)
	}, map[string]string{"it": plain})
	if got := s.serve().ask("it", "x", time.Minute); got.Provider != "spare" || s.asked.Load() != 1 {
		t.Errorf("%+v after %d requests", got, s.asked.Load())
	}
}

func TestAHastyIntentCostsNoOtherItsModel(t *testing.T) {
	const hasty = "limits: {request_time: 50ms}\n"
	for _, first := range []string{"first", "narrow"} { // at the second, most calls run out of time in our own queue
		t.Run(first, func(t *testing.T) {
			intent := plain + "model: [" + first + "/m, spare/m]\n"
			server := newPair(t, slowHello, map[string]string{"it": intent, "hasty": intent + hasty}).serve()
			together(6, func() { server.ask("hasty", "x", time.Minute) })
			if got := server.ask("it", "x", time.Minute); got.Provider != first {
				t.Errorf("%+v", got)
			}
		})
	}
}

func TestAnOutageIsLoggedOnceEachWayAndWarnsEveryCaller(t *testing.T) {
	var s *site
	s = newPair(t, func(w http.ResponseWriter, r *http.Request) {
		if s.asked.Load() > 3 {
			hello(w, r)
			return
		}
		w.WriteHeader(http.StatusUnauthorized)
	}, map[string]string{"it": plain, "alone": plain + "model: first/m\n"})
	server := s.serve()
	for call := range 5 {
		if got := server.ask("it", "x", time.Minute); got.Provider != "spare" || len(got.Warnings) != 1 {
			t.Errorf("call %d: %+v", call, got)
		}
	}
	together(2, func() { server.ask("alone", "x", time.Minute) })
	if log := server.stop(); strings.Count(log, "is failing") != 1 || strings.Count(log, "answering again") != 1 {
		t.Errorf("the log says:\n%s", log)
	}
}

func TestAPostIsNotRepeatedAfterSeeOther(t *testing.T) {
	s := newPair(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/done", http.StatusSeeOther) }, map[string]string{"it": plain})
	if got := s.serve().ask("it", "x", time.Minute); s.asked.Load() != 1 {
		t.Errorf("%+v after %d requests", got, s.asked.Load())
	}
}

func TestARequestFarPastItsTokensIsNotSent(t *testing.T) {
	s := newPair(t, hello, map[string]string{"it": plain + "limits: {tokens: 20000}\n"})
	if got := s.serve().ask("it", strings.Repeat("word ", 120_000), time.Minute); got.Outcome != "failed" || s.asked.Load() != 0 {
		t.Errorf("%+v after %d requests", got, s.asked.Load())
	}
}

func TestWhatCannotBeCalledDoesNotGoLive(t *testing.T) {
	s := newPair(t, hello, map[string]string{"unpriced": plain, "keyless": plain + "model: keyless/m\n"})
	if got := s.serve().ask("keyless", "x", time.Minute); got.Status != http.StatusServiceUnavailable {
		t.Errorf("with no key: %+v", got)
	}
	config, err := os.ReadFile(filepath.Join(s.dir, "intentd.yaml"))
	s.must(err)
	s.write("intentd.yaml", string(config)+"ceilings: {cost_usd: 1}\n")
	if output := s.command("check", "intents/unpriced.yaml"); !strings.Contains(output, "has no price") {
		t.Errorf("with no price, check says: %s", output)
	}
	if got := s.serve().ask("unpriced", "x", time.Minute); got.Status != http.StatusServiceUnavailable {
		t.Errorf("with no price: %+v", got)
	}
}

func TestIdenticalCallsShareAnAnswerThatIsHeld(t *testing.T) {
	const callers = 40
	s := newPair(t, slowHello, map[string]string{"it": plain + "cache: 10m\nrules: [{rule: size(output) > 99, message: Short., on_fail: review}]\n"})
	server := s.serve()
	together(callers, func() {
		if got := server.ask("it", "x", time.Minute); got.Outcome != "review" {
			t.Errorf("%+v", got)
		}
	})
	if s.asked.Load() > callers/2 { // a caller who comes after the answer makes another
		t.Errorf("%d requests", s.asked.Load())
	}
}
