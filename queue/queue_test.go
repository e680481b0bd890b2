package queue_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/queue"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
	"github.com/intentd/intentd/store"
)

func TestAnotherProcessMakesTheCallAsItWasAsked(t *testing.T) {
	onEachStore(t, func(s *site) {
		front, request := s.open(queue.Config{}), order("")
		request.Input = json.RawMessage(`{"email": "Confidential: \u0000 é", "account": 9007199254740993}`)
		request.Context, request.Tags, request.Timeout = map[string]int{"credit": 1}, map[string]string{"customer": "c-17"}, time.Minute
		accepted := time.Now().Add(-72 * time.Hour).UTC()
		id, err := front.SubmitAt(s.Context(), request, accepted)
		s.must(err)
		backlog, err := front.Backlog(s.Context())
		s.must(err)
		s.equal("the backlog", backlog, queue.Backlog{Waiting: 1, Oldest: accepted})

		s.start(queue.Config{})
		got := front.wait(id)
		s.equal("the result", []any{got.ID, got.Ending, string(*got.Held), got.Tags}, []any{id, engine.EndReview, two, request.Tags})
		s.equal("the prompts", s.prompts, []string{"Today is " + accepted.Format(time.DateOnly) + ". Confidential: \x00 é 9007199254740993"})
		s.equal("its reviews", front.count("intentd_reviews WHERE caller = 'shop' AND id = '"+id+"'"), 1)
		s.equal("bodies left", front.count("intentd_request_bodies"), 0)
		backlog, err = front.Backlog(s.Context())
		s.must(err)
		s.equal("the backlog at the end", backlog, queue.Backlog{})
	})
}

func TestAReplyIsVerifiedWithNoModel(t *testing.T) {
	p, request := onSQLite(t).start(queue.Config{}), order("")
	request.Reply = new(`{"quantity": 7}`)
	p.equal("the value", string(p.wait(p.submit(request)).Value), `{"quantity":7}`)
	p.equal("requests to the model", p.asked(), 0)
}

func TestACallThatCannotStartIsNotQueued(t *testing.T) {
	p := onSQLite(t).open(queue.Config{})
	_, err := p.Submit(p.Context(), queue.Request{Intent: "order", Input: 7, Key: "k"})
	if failure, ok := errors.AsType[*engine.Error](err); !ok || failure.Ending != engine.EndBadInput {
		t.Errorf("bad input gives %v", err)
	}
	if _, err := p.Submit(p.Context(), queue.Request{Intent: "ordr"}); !errors.Is(err, loader.ErrNotFound) {
		t.Errorf("an unknown intent gives %v", err)
	}
	p.equal("the ending with a key", p.run(queue.Request{Intent: "ordr", Key: "k"}).Ending, engine.EndUnavailable)
	p.equal("rows", p.count("intentd_requests")+p.count("river_job"), 0)
}

func TestWhatAFaultDoesToAQueuedCall(t *testing.T) {
	fails := func(err error) func(context.Context) error { return func(context.Context) error { return err } }
	hangs := func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }
	busy := func(ctx context.Context) error {
		return &provider.Error{Fault: provider.Busy, Cause: hangs(ctx)}
	}
	for name, test := range map[string]struct {
		fault        func(context.Context) error
		times        int
		age, timeout time.Duration
		ending       engine.Ending
		asked        int
	}{
		"an outage delays it":            {fault: fails(&provider.Error{Fault: provider.Unavailable, Status: 503}), times: 2, ending: engine.EndPassed, asked: 3},
		"but not beyond a day":           {fault: fails(&provider.Error{Fault: provider.Unavailable}), times: 9, age: 25 * time.Hour, ending: engine.EndProviderDown, asked: 1},
		"waiting its turn uses no tries": {fault: busy, times: 3, timeout: time.Minute, ending: engine.EndPassed, asked: 4},
		"a bad key ends it":              {fault: fails(&provider.Error{Fault: provider.Misconfigured, Status: 401}), times: 9, ending: engine.EndProviderSetup, asked: 1},
		"a slow model gets three tries":  {fault: hangs, times: 9, ending: engine.EndOutOfTime, asked: 3},
		"unless the caller set the time": {fault: hangs, times: 9, timeout: time.Minute, ending: engine.EndOutOfTime, asked: 1},
	} {
		t.Run(name, func(t *testing.T) {
			s := onSQLite(t)
			s.addLines("limits: {request_time: 50ms}\n")
			s.answer = func(ctx context.Context, n int) (string, error) {
				if n <= test.times {
					return "", test.fault(ctx)
				}
				return two, nil
			}
			p, request := s.start(queue.Config{}), order("")
			request.Timeout = test.timeout
			s.equal("the ending", p.wait(p.submitAged(request, test.age)).Ending, test.ending)
			s.equal("requests to the model", s.asked(), test.asked)
			s.equal("calls on the record", p.count("intentd_calls WHERE ending = '"+string(test.ending)+"'"), p.count("intentd_calls"))
		})
	}
}

func TestTheProvidersPauseIsKept(t *testing.T) {
	s := onSQLite(t)
	s.answer = func(context.Context, int) (string, error) {
		return "", &provider.Error{Fault: provider.Unavailable, Status: 429, RetryAfter: time.Hour}
	}
	p := s.start(queue.Config{})
	p.submit(order(""))
	p.awaitPutOff()
	s.equal("jobs put off for an hour", p.count("river_job WHERE scheduled_at > datetime('now', '+50 minutes')"), 1)
}

func TestACallWaitsForAProcessThatHasItsValidators(t *testing.T) {
	onEachStore(t, func(s *site) {
		s.addLines("validators: [stock]\n")
		validators := registry.New()
		registry.Add(validators, "stock", func(context.Context, json.RawMessage, registry.Call) ([]string, error) { return nil, nil })
		app, plain := s.open(queue.Config{}, loader.WithRegistry(validators)), s.start(queue.Config{})
		id := app.submit(order(""))
		plain.awaitPutOff()
		s.must(app.Start())
		s.equal("the ending", plain.wait(id).Ending, engine.EndPassed)
	})
}

func TestACallRunsOnTheRevisionThatIsLiveThen(t *testing.T) {
	s := onSQLite(t)
	p := s.open(queue.Config{})
	id := p.submit(order(""))
	s.addLines("disabled: true\n")
	s.must(p.catalog.Reload())
	s.must(p.Start())
	s.equal("the ending", p.wait(id).Ending, engine.EndDisabled)
}

func TestCallsWaitADayForAnEditToTheInputToBeUndone(t *testing.T) {
	s := onSQLite(t)
	p, path := s.open(queue.Config{}), filepath.Join(s.dir, "order.yaml")
	waiting, tooOld := p.submit(order("")), p.submitAged(order(""), 25*time.Hour)
	accepting, err := os.ReadFile(path)
	s.must(err)

	s.must(os.WriteFile(path, []byte("input: {fields: {mail: string}}\nprompt: ${input.mail}\n"), 0o600))
	s.must(p.catalog.Reload())
	s.must(p.Start())
	s.equal("the old call's ending", p.wait(tooOld).Ending, engine.EndBadInput)
	s.eventually("the other to be put off", func() bool { return p.count("river_job WHERE metadata ->> 'snoozes' IS NOT NULL") == 1 })

	s.must(os.WriteFile(path, accepting, 0o600))
	s.must(p.catalog.Reload())
	s.equal("its ending", p.wait(waiting).Ending, engine.EndPassed)
}

func TestAQueuedCallMeetsARuleThatWasAddedSince(t *testing.T) {
	s := onSQLite(t)
	p := s.open(queue.Config{})
	id := p.submit(order(""))
	s.must(os.WriteFile(filepath.Join(s.dir, "order.yaml"), []byte("prompt: Take it.\nrules: [{rule: output == 'never', message: No., on_fail: stop}]\n"), 0o600))
	s.must(p.catalog.Reload())
	s.must(p.Start())
	s.equal("the ending", p.wait(id).Ending, engine.EndStopped)
}

func TestAValidatorThatIsDownDelaysACallForEightTries(t *testing.T) {
	for downFor, ending := range map[int]engine.Ending{1: engine.EndPassed, 99: engine.EndAborted} {
		t.Run(string(ending), func(t *testing.T) {
			s, validators := onSQLite(t), registry.New()
			s.addLines("validators: [stock]\n")
			registry.Add(validators, "stock", func(context.Context, json.RawMessage, registry.Call) ([]string, error) {
				if s.asked() <= downFor {
					return nil, registry.Abort(nil)
				}
				return nil, nil
			})
			p := s.start(queue.Config{}, loader.WithRegistry(validators))
			id := p.submit(order(""))
			s.eventually("the call to end", func() bool {
				p.exec("UPDATE river_job SET state = 'available', scheduled_at = created_at WHERE state IN ('available', 'scheduled')")
				return p.count("intentd_calls") == 1
			})
			s.equal("the ending, and requests to the model", []any{p.wait(id).Ending, s.asked()}, []any{ending, min(downFor+1, 8)})
		})
	}
}

func TestACallOfADeletedIntentEndsAfterADay(t *testing.T) {
	s := onSQLite(t)
	id := s.open(queue.Config{}).submitAged(order(""), 25*time.Hour)
	s.must(os.Remove(filepath.Join(s.dir, "order.yaml")))
	s.equal("the ending", s.start(queue.Config{}).wait(id).Ending, engine.EndUnavailable)
}

func TestABudgetHoldsBackTheQueue(t *testing.T) {
	p := onSQLite(t).open(queue.Config{Workers: 1})
	p.must(p.store.SetBudget("shop", spec.Budget{USD: 1, Per: spec.Month}))
	first, second, old := p.submit(order("k")), p.submit(order("")), p.submitAged(order(""), 25*time.Hour)
	p.must(p.Start())
	p.equal("the ending of one that has waited a day", p.wait(old).Ending, engine.EndOverLimit)
	p.equal("requests to the model", p.asked(), 1)
	if _, err := p.Submit(p.Context(), order("")); !errors.As(err, new(*store.BudgetError)) {
		t.Errorf("a new call gives %v", err)
	}
	p.equal("a repeat", p.run(order("k")).ID, first)

	p.must(p.store.SetBudget("shop", spec.Budget{USD: 2, Per: spec.Month}))
	p.equal("the ending once the budget is raised", p.wait(second).Ending, engine.EndPassed)
}

func TestACallThatKeepsEndingItsProcessIsGivenUp(t *testing.T) {
	p := onSQLite(t).open(queue.Config{})
	id := p.submit(order(""))
	p.exec("UPDATE river_job SET attempt = 10")
	p.must(p.Start())
	got := p.wait(id)
	p.equal("the ending, and requests to the model", []any{got.Ending, p.asked()}, []any{engine.EndPanic, 0})
}

func TestALongCallIsNotTakenForDead(t *testing.T) {
	onEachStore(t, func(s *site) {
		s.stall()
		p := s.start(queue.Config{})
		p.submit(order(""))
		s.eventually("the call to start", func() bool { return s.asked() == 1 })
		p.exec("UPDATE river_job SET attempted_at = '2001-01-01 00:00:00.000'")
		p.exec("UPDATE intentd_requests SET held_until = 1")
		s.must(p.RenewNow(s.Context()))

		backlog, err := p.Backlog(s.Context())
		s.must(err)
		s.equal("calls running", backlog.Running, int64(1))
		s.equal("jobs that River would rescue", p.count("river_job WHERE attempted_at < created_at"), 0)
	})
}

func TestOfTwoTriesOnlyTheFirstToEndCounts(t *testing.T) {
	onEachStore(t, func(s *site) {
		proceed := make(chan struct{})
		s.answer = func(_ context.Context, n int) (string, error) {
			if n == 1 {
				<-proceed
				return `{"quantity":500}`, nil
			}
			return two, nil
		}
		frozen := s.start(queue.Config{})
		id := frozen.submit(order(""))
		s.eventually("the call to start", func() bool { return s.asked() == 1 })
		frozen.Drain()
		frozen.exec("UPDATE intentd_requests SET held_until = 0")
		frozen.exec("UPDATE river_job SET state = 'available'") // as River's rescuer would
		other := s.start(queue.Config{})
		s.equal("the value", string(other.wait(id).Value), two)

		close(proceed)
		s.must(frozen.Close())
		s.equal("the value afterwards", string(other.wait(id).Value), two)
		s.equal("calls, reviews and events", []int{other.count("intentd_calls"), other.count("intentd_reviews"), other.count("intentd_events")}, []int{1, 0, 1})
	})
}

func TestAResultWaitsForAStoreThatIsDown(t *testing.T) {
	s := onSQLite(t)
	proceed := s.stall()
	ended := make(chan struct{})
	p := s.start(queue.Config{}, loader.WithObserver(engine.Observer{OnResult: func(context.Context, engine.Call, result) { close(ended) }}))
	id := p.submit(order(""))
	s.eventually("the call to start", func() bool { return s.asked() == 1 })
	p.exec("ALTER TABLE intentd_requests RENAME TO away")
	close(proceed)
	<-ended
	if _, err := p.Submit(s.Context(), order("")); !errors.Is(err, queue.ErrUnavailable) {
		t.Errorf("a new call gives %v", err)
	}
	time.Sleep(100 * time.Millisecond) // for a write to fail
	p.exec("ALTER TABLE away RENAME TO intentd_requests")
	s.equal("the ending, and requests to the model", []any{p.wait(id).Ending, s.asked()}, []any{engine.EndPassed, 1})
}

func TestClosingFinishesWhatHasStartedAndLeavesTheRest(t *testing.T) {
	onEachStore(t, func(s *site) {
		proceed := s.stall()
		p := s.start(queue.Config{Workers: 1})
		started, waiting := p.submit(order("")), p.submit(order(""))
		s.eventually("the call to start", func() bool { return s.asked() == 1 })
		p.Drain()
		if _, err := p.Wait(s.Context(), waiting); !errors.Is(err, queue.ErrUnavailable) {
			s.Errorf("waiting for a call that will not start here gives %v", err)
		}
		close(proceed)
		s.must(p.Close())
		s.equal("calls done", p.count("intentd_calls WHERE ending = 'passed' AND id = '"+started+"'"), 1)
		s.equal("requests to the model", s.asked(), 1)
		s.equal("the other's ending at the next start", s.start(queue.Config{}).wait(waiting).Ending, engine.EndPassed)
	})
}

func TestAnotherProgramsRiverIsLeftAlone(t *testing.T) {
	onEachStore(t, func(s *site) {
		p := s.open(queue.Config{})
		p.exec("INSERT INTO river_queue (name, updated_at) VALUES ('default', CURRENT_TIMESTAMP)")
		_, err := queue.Open(p.store, p.catalog, queue.Config{})
		if err == nil {
			s.Fatal("the queue opened")
		}
		s.contains("the error", err.Error(), "a database of its own")
	})
}
