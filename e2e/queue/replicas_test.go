//go:build unix

package queue_test

import (
	"net/http"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/intentd/intentd/e2e/internal/postgres"
)

func TestFiftyAtOnceWithOneKeyMakeOneCall(t *testing.T) {
	onEachStore(t, func(s *site) {
		s.think.Store(int64(300 * time.Millisecond))
		replicas := []*replica{s.serve(1), s.serve(1), s.serve(1)}
		answers := make([]call, 50)
		var all sync.WaitGroup
		for i := range answers {
			all.Go(func() { answers[i] = replicas[i%3].order(7) })
		}
		all.Wait()
		for _, got := range answers {
			if got.Status != http.StatusOK || got != answers[0] {
				s.Fatalf("one answer is %+v, and the first %+v", got, answers[0])
			}
		}
		if s.asked.Load() != 1 {
			s.Errorf("the model was asked %d times", s.asked.Load())
		}
	})
}

func TestASignalLetsAQueuedCallFinish(t *testing.T) {
	s := newSite(t, nil)
	s.think.Store(int64(time.Second))
	first := s.serve(1)
	running := first.order(1, async)
	s.eventually("the call to start", func() bool { return s.asked.Load() == 1 })
	s.must(first.process.Process.Signal(syscall.SIGTERM))
	s.must(first.process.Wait())
	if log := first.said(); strings.Contains(log, "WARN") || strings.Contains(log, "ERROR") {
		t.Errorf("the log has trouble:\n%s", log)
	}
	if got := s.serve(1).call(running.ID); got.State != "done" || s.asked.Load() != 1 {
		t.Errorf("after %d model calls, the call is %+v", s.asked.Load(), got)
	}
}

func TestThreeReplicasDoNearlyThreeTimesTheWork(t *testing.T) {
	needsFullSize(t)
	onEachStore(t, func(s *site) {
		const workers, window = 32, 20 * time.Second
		s.think.Store(int64(time.Second))
		first := s.serve(workers)
		inParallel(5000, func(i int) { first.order(i, async) })
		rate := func() float64 {
			time.Sleep(2 * time.Second)
			before := s.heard()
			time.Sleep(window)
			return float64(s.heard()-before) / window.Seconds()
		}
		one := rate()
		s.serve(workers)
		s.serve(workers)
		three := rate()
		if s.Logf("calls a second: %.1f with one replica and %.1f with three, or %.2f times", one, three, three/one); !(three/one >= 2.5) {
			s.Fail()
		}
	})
}

// These take minutes, nearly all of it waiting.
func TestInRealTime(t *testing.T) {
	needsFullSize(t)
	for name, test := range map[string]func(s *site){
		"a call longer than its lease is made once": func(s *site) {
			s.think.Store(int64(100 * time.Second))
			r := s.serve(2)
			id, keyed := r.order(1, async).ID, make(chan call)
			go func() { keyed <- r.order(2) }()
			time.Sleep(80 * time.Second)
			if got := r.call(id); got.State != "running" {
				s.Errorf("the call is %+v", got)
			}
			if r.order(2) != <-keyed || r.order(1).Status != http.StatusOK || s.asked.Load() != 2 {
				s.Errorf("two calls asked the model %d times", s.asked.Load())
			}
		},
		"a dead process's calls start again": func(s *site) {
			s.think.Store(int64(time.Hour))
			dead := s.serve(1)
			dead.order(1, async)
			go dead.order(2)
			s.eventually("the calls to start", func() bool { return s.asked.Load() == 2 })
			dead.kill()
			died := time.Now()
			s.think.Store(0)
			if got := s.serve(1).order(2); got.Status != http.StatusOK {
				s.Errorf("a repeat got %+v", got)
			}
			freed := time.Since(died)
			s.eventually("the result", func() bool { return s.heard() == 1 })
			s.Logf("the key was free after %v, and the queued call done after %v", freed.Round(time.Second), time.Since(died).Round(time.Second))
		},
		"a webhook arrives after its receiver was down for a minute": func(s *site) {
			s.deaf.Store(true)
			r := s.serve(1)
			r.order(1, async)
			time.Sleep(time.Minute)
			s.deaf.Store(false)
			back := time.Now()
			s.eventually("the webhook", func() bool { return s.heard() == 1 })
			s.Logf("it came %v after the receiver was back", time.Since(back).Round(time.Second))
		},
	} {
		t.Run(name+" on sqlite", func(t *testing.T) { t.Parallel(); test(newSite(t, nil)) })
		t.Run(name+" on postgres", func(t *testing.T) { t.Parallel(); test(newSite(t, postgres.Start(t))) })
	}
}
