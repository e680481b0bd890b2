package service_test

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// TestLoad keeps calls in flight while the intent is edited, well and badly.
// INTENTD_E2E_LOAD=1 gives the full size, which needs 20,000 file descriptors.
func TestLoad(t *testing.T) {
	const memoryLimitMB = 800
	callers, latency, duration := 100, 100*time.Millisecond, 2*time.Second
	if os.Getenv("INTENTD_E2E_LOAD") == "1" {
		callers, latency, duration = 5000, time.Second, 30*time.Second
	}
	s := newSite(t, func() { time.Sleep(latency) })
	server := s.serve()

	var calls, failures atomic.Int64
	var stop atomic.Bool
	var revisions sync.Map
	var running sync.WaitGroup
	defer running.Wait()
	defer stop.Store(true)
	for i := range callers {
		running.Go(func() {
			time.Sleep(latency * time.Duration(i) / time.Duration(callers))
			for !stop.Load() {
				if got := server.order(calls.Add(1)); got.Success {
					revisions.Store(got.Revision, true)
				} else if failures.Add(1) <= 3 {
					t.Errorf("%+v", got)
				}
			}
		})
	}

	served := func() (n int) {
		for range revisions.Range {
			n++
		}
		return n
	}
	peakInFlight, started := 0, time.Now()
	for edit := 0; time.Since(started) < duration || served() < 3 && time.Since(started) < 2*time.Minute; edit++ {
		if edit%3 == 2 {
			s.save("input.email.", "input.emial.")
		} else {
			s.save("Extract the order.", fmt.Sprintf("Extract the order, take %d.", edit))
		}
		time.Sleep(500 * time.Millisecond)
		peakInFlight = max(peakInFlight, numberAfter(`(?m)^intentd_calls_in_flight`, server.get("/metrics")))
	}
	stop.Store(true)
	running.Wait()

	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", server.process.Process.Pid)) // Linux only
	peakMB := numberAfter("VmHWM:", string(status)) * 1024 / 1e6
	t.Logf("%d calls on %d revisions, %d failed; up to %d in flight; peak memory %d MB", calls.Load(), served(), failures.Load(), peakInFlight, peakMB)
	if served() < 3 || peakMB >= memoryLimitMB {
		t.Errorf("want calls on at least 3 revisions, and less than %d MB", memoryLimitMB)
	}
}

func numberAfter(pattern, text string) (n int) {
	if match := regexp.MustCompile(pattern + `\s+(\d+)`).FindStringSubmatch(text); match != nil {
		n, _ = strconv.Atoi(match[1])
	}
	return n
}

// The model answers nothing until the end, so the refusal cannot have waited for a place.
func TestRefusalPastTheCapAndDrainOnSIGTERM(t *testing.T) {
	const places = 200
	held := make(chan struct{})
	release := sync.OnceFunc(func() { close(held) })
	defer release()
	s := newSite(t, func() { <-held })
	server := s.serve("--max-in-flight", strconv.Itoa(places))

	listener, err := server.send(t.Context(), http.MethodGet, "/mcp", "", "Accept: text/event-stream")
	s.must(err)
	defer listener.Body.Close()
	results := make(chan result, places)
	for i := range int64(places) {
		go func() { results <- server.order(i) }()
	}
	s.eventually("every call to reach the model", func() bool { return s.asked.Load() == places })
	if got := server.order(places); got.Status != http.StatusServiceUnavailable {
		t.Errorf("past the cap: %+v", got)
	}

	s.must(server.process.Process.Signal(syscall.SIGTERM))
	s.eventually("the server to stop taking calls", func() bool { return server.order(places).Err != nil })
	release()
	for range places {
		if got := <-results; !got.Success {
			t.Fatalf("a call in flight was lost: %+v", got)
		}
	}
	s.must(server.process.Wait())
	if log := <-server.log; strings.Contains(log, "Confidential") || strings.Contains(log, "A-7") || strings.Contains(log, token) {
		t.Errorf("the log holds an input, a reply or a token:\n%s", log)
	}
}
