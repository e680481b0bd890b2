//go:build unix

package queue_test

import (
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestEveryAcceptedCallEndsOnceWhateverBreaks(t *testing.T) {
	onEachStore(t, func(s *site) {
		calls, workers, betweenKills, outage := 600, 8, 300*time.Millisecond, time.Second
		if fullSize {
			calls, workers, betweenKills, outage = 20_000, 32, 3*time.Second, 20*time.Second
			if s.postgres != nil {
				calls = 100_000
			}
		} else {
			s.Parallel()
		}
		s.think.Store(int64(50 * time.Millisecond))
		var replicas [3]atomic.Pointer[replica]
		for i := range replicas {
			replicas[i].Store(s.serve(workers))
		}
		anyReplica := func() *replica { return replicas[rand.N(len(replicas))].Load() }

		// A client sends each order until it is accepted, and notes the first result that it sees of some.
		started, ids, serials := time.Now(), make([]string, calls), make([]int, calls)
		var accepted atomic.Int64
		var clients sync.WaitGroup
		clients.Go(func() {
			inParallel(calls, func(i int) {
				for ; s.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
					if got := anyReplica().order(i, async); got.Status == http.StatusAccepted {
						ids[i] = got.ID
						accepted.Add(1)
						return
					} else if got.Status != 0 && got.Status != http.StatusServiceUnavailable {
						s.Errorf("order %d got status %d", i, got.Status)
					}
				}
			})
			inParallel(calls/10, func(i int) {
				if got := anyReplica().call(ids[i*10]); got.Result != nil {
					serials[i*10] = got.Result.Value.Serial
				}
			})
		})
		s.Cleanup(clients.Wait)

		kills, crashed, limited := 0, s.postgres == nil, false
		lastHeard, progress := 0, time.Now()
		for done := false; !done; kills++ {
			time.Sleep(betweenKills)
			victim := &replicas[rand.N(len(replicas))]
			victim.Load().kill()
			victim.Store(s.serve(workers))

			switch answered := int(s.answered.Load()); {
			case !limited && answered > calls/10:
				limited = true
				s.limiting.Store(true)
				s.eventually("a 429", func() bool { return s.limited.Load() > 0 })
				time.AfterFunc(outage, func() { s.limiting.Store(false) })
			case !crashed && answered > calls/4:
				crashed = true
				s.postgres.Crash()
				time.Sleep(outage / 4)
				s.postgres.Resume()
			}
			if heard := s.heard(); heard > lastHeard {
				lastHeard, progress = heard, time.Now()
			} else if time.Since(progress) > 5*time.Minute {
				s.Fatalf("stuck with %d calls accepted and %d finished. A replica says:\n%s", accepted.Load(), heard, anyReplica().said())
			}
			done = lastHeard == calls || !fullSize && limited && crashed && kills >= 4 && accepted.Load() == int64(calls)
		}
		clients.Wait()
		if !fullSize { // skip the wait for the leases of the dead
			for i := range replicas {
				replicas[i].Load().kill()
			}
			kills += len(replicas)
			for _, statement := range []string{
				"UPDATE intentd_requests SET held_until = 0", "DELETE FROM river_leader",
				"UPDATE river_job SET attempted_at = '2001-01-01 00:00:00.000' WHERE state = 'running'",
			} {
				_, err := s.db.Writer.ExecContext(s.Context(), statement)
				s.must(err)
			}
			survivor := s.serve(64)
			anyReplica = func() *replica { return survivor }
		}
		s.eventually("a webhook for every call", func() bool { return s.heard() >= calls })
		elapsed := time.Since(started)

		inParallel(calls, func(i int) {
			got := anyReplica().call(ids[i])
			if got.State != "done" || got.Result.ID != ids[i] || got.Result.Value.Order != i || serials[i] != 0 && serials[i] != got.Result.Value.Serial {
				s.Errorf("order %d, first seen with serial %d, is now %+v with %+v", i, serials[i], got, got.Result)
			}
		})
		var recorded, left int
		s.must(s.db.Reader.QueryRowContext(s.Context(), "SELECT (SELECT count(*) FROM intentd_calls), (SELECT count(*) FROM intentd_request_bodies)").Scan(&recorded, &left))
		if recorded != calls || s.heard() != calls || left != 0 {
			s.Errorf("of %d calls, %d are on the record, %d were announced and %d still have their request", calls, recorded, s.heard(), left)
		}
		// Only what a process had under way when it was killed may be asked again.
		repeats := int(s.asked.Load()) - calls
		if repeats > kills*workers {
			s.Errorf("%d model calls were repeated, and %d kills explain at most %d", repeats, kills, kills*workers)
		}
		s.Logf("%d calls in %v, through %d kills and %d replies of 429; %d model calls were repeated", calls, elapsed.Round(time.Second), kills, s.limited.Load(), repeats)
	})
}
