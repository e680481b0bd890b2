package server_test

import (
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"github.com/intentd/intentd/server"
	"github.com/intentd/intentd/server/telemetry"
)

func zeros(bytes int) string { return "[" + strings.Repeat("0,", bytes/2-1) + "0]" }

// Each of these ends in a mistake that parsing would have found.
func TestWhatIsOverALimitIsRefusedUnparsed(t *testing.T) {
	s := start(t, server.Config{}, nil)
	text := `"` + strings.Repeat("a", 32<<20+10) + `"`
	for _, c := range []struct{ path, body, want string }{
		{runOrder, "\ufeff" + `{"input": ` + text + `,,`, "`input` is larger than the limit of 32 MiB"},
		{runOrder, `{"input": 1, "context": ` + text + `,,`, "`context` is larger than the limit of 32 MiB"},
		{runOrder, `{"tags": ` + zeros(1<<20) + `,,`, "100,000 values outside `input` and `context`"},
		{"/mcp", `{"params": {"arguments": ` + text + `,,`, "`arguments` is larger than the limit of 32 MiB"},
		{"/mcp", `{"params": {"_meta": ` + zeros(1<<20) + `,,`, "100,000 values outside `arguments`"},
	} {
		if got := s.post(c.path, c.body); got.status != http.StatusRequestEntityTooLarge || !strings.Contains(got.body, c.want) {
			t.Errorf("want %s, got %d %s", c.want, got.status, got.body)
		}
	}
}

func TestEscapesAndSpacingDoNotCountAgainstAnInput(t *testing.T) {
	body := `{"reply": "Fine.", "input": ["` + strings.Repeat(`\u00e9`, 3<<20) + `"` + strings.Repeat(" ", 16<<20) + `]}`
	equal(t, "status", start(t, server.Config{}, nil).post("/v1/intents/jobs/run/verify", body).status, http.StatusOK)
}

func TestAHeavyCallShutsOutOnlyOtherHeavyOnes(t *testing.T) {
	model := newStalled()
	s := start(t, server.Config{Metrics: telemetry.NewMetrics()}, model)
	const verify = "/v1/intents/jobs/run/verify"
	heavy := `{"reply": "Fine.", "input": 1` + strings.Repeat(" ", 15<<20) + `}`
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		s.handler.ServeHTTP(httptest.NewRecorder(), s.request("POST", runOrder, orderBody+strings.Repeat(" ", 1<<20), "Host: localhost"))
	}()
	<-model.asked
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	refused := s.post(verify, heavy)
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > uint64(len(heavy))/2 {
		t.Error("a body that had no chance was read into memory")
	}
	equal(t, "heavy", refused.status, http.StatusServiceUnavailable)
	equal(t, "Retry-After", refused.header.Get("Retry-After"), "1")
	equal(t, "counted", strings.Contains(s.get("/metrics").body, "intentd_overload_refusals_total 1\n"), true)
	equal(t, "small", s.post(verify, `{"reply": "Fine."}`).status, http.StatusOK)
	model.answers <- goodOrder
	<-finished
	equal(t, "heavy, once there is room", s.post(verify, heavy).status, http.StatusOK)
}

func TestANegativeLimitMeansTheDefault(t *testing.T) {
	s := start(t, server.Config{MaxInFlight: -1, MaxBodyBytes: -1}, saying(goodOrder))
	equal(t, "status", s.post(runOrder, orderBody).status, http.StatusOK)
	w, r := httptest.NewRecorder(), s.request("POST", runOrder, orderBody, "Host: localhost")
	r.ContentLength = 64<<20 + 1
	s.handler.ServeHTTP(w, r)
	equal(t, w.Body.String(), strings.Contains(w.Body.String(), "limit of 64 MiB"), true)
}
