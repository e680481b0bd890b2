package service_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func (s *site) startRedis() (url string) {
	if _, err := exec.LookPath("redis-server"); err != nil {
		s.Skip("redis-server is not installed")
	}
	socket := filepath.Join(s.dir, "redis")
	redis := exec.CommandContext(s.Context(), "redis-server", "--port", "0", "--unixsocket", socket, "--save", "", "--dir", s.dir)
	s.must(redis.Start())
	s.Cleanup(func() { _ = redis.Wait() })
	s.eventually("Redis", func() bool {
		connection, err := net.Dial("unix", socket)
		return err == nil && connection.Close() == nil
	})
	return "unix://" + socket
}

func TestReplicasShareACacheAndADirectory(t *testing.T) {
	s := newSite(t, func() {})
	s.env = append(s.env, "REDIS_URL="+s.startRedis())
	s.must(os.WriteFile(filepath.Join(s.dir, "intentd.yaml"), []byte("cache: {redis_url_env: REDIS_URL}\n"), 0o600))
	s.save("# cache", "cache")
	first, second := s.serve(), s.serve()

	share := func(asker, reuser *replica) (revision string) {
		before := s.asked.Load()
		miss, hit := asker.order(1), reuser.order(1)
		if !miss.Success || miss.FromCache || !hit.Success || !hit.FromCache || hit.Revision != miss.Revision || s.asked.Load() != before+1 {
			t.Errorf("one replica gave %+v, the other %+v, and the model was asked %d times", miss, hit, s.asked.Load()-before)
		}
		return miss.Revision
	}
	old := share(first, second)

	s.save("# cache", "cache", "Extract the order.", "Extract the order, with care.")
	for _, r := range []*replica{first, second} {
		s.eventually("the edit", func() bool { return !strings.Contains(r.get("/v1/intents"), `"revision":"`+old) })
	}
	edited := share(second, first)

	s.save("input.email.", "input.emial.")
	for _, r := range []*replica{first, second} {
		s.eventually("the rejection", func() bool { return strings.Contains(r.get("/readyz"), "sales/order") })
		if got := r.order(1); !got.Success || got.Revision != edited {
			t.Errorf("after a bad edit: %+v", got)
		}
	}
}

func TestTracesReachACollectorBeforeTheProcessEnds(t *testing.T) {
	const traceID, traceIDInHex = "sixteen letters.", "7369787465656e206c6574746572732e"
	received := make(chan string, 8)
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received <- string(body)
	}))
	defer collector.Close()
	s := newSite(t, func() {})
	s.env = append(s.env, "OTEL_EXPORTER_OTLP_ENDPOINT="+collector.URL)
	server := s.serve()
	server.order(1, "Traceparent: 00-"+traceIDInHex+"-00f067aa0ba902b7-01")
	s.must(server.process.Process.Signal(syscall.SIGTERM))
	s.must(server.process.Wait())

	var spans strings.Builder
	for len(received) > 0 {
		spans.WriteString(<-received)
	}
	for text, want := range map[string]bool{traceID: true, "intent sales/order": true, "chat mock": true, "Confidential": false} {
		if strings.Contains(spans.String(), text) != want {
			t.Errorf("the spans hold %q: %v, want %v", text, !want, want)
		}
	}
}
