package queue_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/queue"
)

func TestFiftyAtOnceWithOneKeyMakeOneCall(t *testing.T) {
	onEachStore(t, func(s *site) {
		replicas := []*process{s.start(queue.Config{}), s.start(queue.Config{})}
		results := make([]string, 50)
		var all sync.WaitGroup
		for i := range results {
			all.Go(func() {
				p := replicas[i%2]
				if i%5 == 4 {
					if _, err := p.Submit(s.Context(), order("k")); err != nil {
						s.Error(err)
					}
				}
				encoded, _ := p.run(order("k")).MarshalJSON()
				results[i] = string(encoded)
			})
		}
		all.Wait()
		s.contains("the result", results[0], `"value":`+two)
		for _, got := range results {
			s.equal("a result", got, results[0])
		}
		s.equal("requests to the model, and calls", []int{s.asked(), replicas[0].count("intentd_calls")}, []int{1, 1})
	})
}

func TestWhatCountsAsARepeat(t *testing.T) {
	s := onSQLite(t)
	p, base := s.open(queue.Config{}), order("k")
	base.Input = json.RawMessage(`{"email": "a", "account": 9007199254740993}`)
	first := p.run(base)
	for name, test := range map[string]struct {
		change func(*queue.Request)
		joins  bool
		err    error
	}{
		"other spacing and order": {change: func(r *queue.Request) { r.Input = json.RawMessage(`{"account":9007199254740993,"email":"\u0061"}`) }, joins: true},
		"another last digit":      {change: func(r *queue.Request) { r.Input = json.RawMessage(`{"email": "a", "account": 9007199254740992}`) }, err: queue.ErrKeyReused},
		"bad input":               {change: func(r *queue.Request) { r.Input = 7 }, err: queue.ErrKeyReused},
		"another context":         {change: func(r *queue.Request) { r.Context = map[string]int{"credit": 1} }, err: queue.ErrKeyReused},
		"a reply to verify":       {change: func(r *queue.Request) { r.Reply = new("") }, err: queue.ErrKeyReused},
		"another caller":          {change: func(r *queue.Request) { r.Caller = "desk" }},
		"another key":             {change: func(r *queue.Request) { r.Key = "K" }},
		"a key that is too long":  {change: func(r *queue.Request) { r.Key = strings.Repeat("k", 256) }, err: queue.ErrBadKey},
	} {
		request := base
		test.change(&request)
		if got, err := p.Run(s.Context(), request); !errors.Is(err, test.err) || (got.ID == first.ID) != test.joins {
			t.Errorf("%s: joined %v, error %v", name, got.ID == first.ID, err)
		}
	}
	s.addLines("disabled: true\n")
	s.must(p.catalog.Reload())
	s.equal("a repeat once the intent is off", p.run(base).ID, first.ID)
}

func TestAKeyedCallOutlivesItsCaller(t *testing.T) {
	s := onSQLite(t)
	ctx, hangUp := context.WithCancel(s.Context())
	s.answer = func(ctx context.Context, _ int) (string, error) {
		hangUp()
		return two, ctx.Err()
	}
	p := s.open(queue.Config{})
	_, err := p.Run(ctx, order("k"))
	s.must(err)
	s.equal("the ending, and requests to the model", []any{p.run(order("k")).Ending, s.asked()}, []any{engine.EndPassed, 1})
}

func TestAFaultFreesTheKeyAndAVerdictDoesNot(t *testing.T) {
	onEachStore(t, func(s *site) {
		s.addLines("limits: {attempts: 1, request_time: 50ms}\n")
		s.answer = func(ctx context.Context, n int) (string, error) {
			switch n {
			case 1:
				return "", &provider.Error{Fault: provider.Unavailable}
			case 2:
				<-ctx.Done()
				return "", ctx.Err()
			default:
				return "No.", nil
			}
		}
		p, bad := s.open(queue.Config{}), order("k")
		bad.Input = 7
		endings := []engine.Ending{p.run(bad).Ending}
		for range 4 {
			endings = append(endings, p.run(order("k")).Ending)
		}
		s.equal("the endings", endings, []engine.Ending{engine.EndBadInput, engine.EndProviderDown, engine.EndOutOfTime, engine.EndChecksFailed, engine.EndChecksFailed})
		s.equal("requests to the model", s.asked(), 3)
	})
}

// die starts a keyed call in a process that then falls silent, and returns what ends its lease.
func (s *site) die() (lapse func()) {
	s.answer = func(_ context.Context, n int) (string, error) {
		if n == 1 {
			<-s.Context().Done()
		}
		return two, nil
	}
	dead := s.open(queue.Config{})
	s.must(dead.Close())
	var running sync.WaitGroup
	running.Go(func() { _, _ = dead.Run(s.Context(), order("k")) })
	s.Cleanup(running.Wait)
	s.eventually("the call to start", func() bool { return s.asked() == 1 })
	return func() { dead.exec("UPDATE intentd_requests SET held_until = 1") }
}

func TestACrashFreesTheKey(t *testing.T) {
	onEachStore(t, func(s *site) {
		lapse, p := s.die(), s.open(queue.Config{})
		repeat := make(chan result)
		go func() { repeat <- p.run(order("k")) }()
		lapse()
		s.equal("the ending, and requests to the model", []any{(<-repeat).Ending, s.asked()}, []any{engine.EndPassed, 2})
	})
}

func TestAQueuedRepeatGetsItsResultThoughTheFirstCallCrashes(t *testing.T) {
	onEachStore(t, func(s *site) {
		lapse, p := s.die(), s.start(queue.Config{})
		id := p.submit(order("k"))
		p.awaitPutOff()
		s.equal("requests to the model while the first may be alive", s.asked(), 1)
		lapse()
		s.equal("the ending", p.wait(id).Ending, engine.EndPassed)
	})
}
