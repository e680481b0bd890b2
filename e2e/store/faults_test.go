//go:build linux

package store_test

import (
	"database/sql"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/intentd/intentd/e2e/internal/postgres"
	"github.com/intentd/intentd/internal/database"
	"github.com/intentd/intentd/internal/storetest"
)

func TestAHeldAnswerSurvivesAKillAsItsResponseArrives(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		kills, s := 3, serve(t, location)
		if fullSize {
			kills = 50
		}
		for range kills {
			var held answer
			s.eventually("the store confirms an answer", func() bool { // on a busy machine it may not, and the result says so
				held = s.call("held")
				return len(held.Warnings) == 0
			})
			must(t, s.process.Process.Kill())
			s = serve(t, location)
			if got := s.ask("/v1/reviews/"+held.ID, `{"decision": "approve"}`).Review; got.Status != "approved" || got.Value != "Hello." {
				t.Fatalf("the review of %+v is %+v", held, got)
			}
		}
	})
}

func TestCallsOutliveTheStoresTrouble(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		s := serve(t, location)
		s.endure("locked", func(during func()) {
			db, err := database.Open(location)
			must(t, err)
			defer db.Close()
			must(t, db.Write(t.Context(), func(tx *sql.Tx) (err error) {
				if db.Postgres {
					_, err = tx.Exec(`LOCK TABLE intentd_calls, intentd_reviews, intentd_totals`)
				}
				during()
				return err
			}))
		})
	})
	t.Run("full", func(t *testing.T) {
		s := serve(t, storetest.SQLite(t))
		s.endure("full", func(during func()) {
			var usual unix.Rlimit
			must(t, unix.Prlimit(s.process.Process.Pid, unix.RLIMIT_FSIZE, nil, &usual))
			must(t, unix.Prlimit(s.process.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Max: usual.Max}, nil)) // no write to a file works
			during()
			must(t, unix.Prlimit(s.process.Process.Pid, unix.RLIMIT_FSIZE, &usual, nil))
		})
	})
	t.Run("stopped", func(t *testing.T) {
		server := postgres.Start(t)
		serve(t, server.URL).endure("stopped", func(during func()) {
			server.Crash()
			during()
			server.Resume()
		})
	})
}

// endure makes calls before and during some trouble. None may fail, and in the end each is in the store, once.
func (s *service) endure(trouble string, cause func(during func())) {
	span := time.Second
	if fullSize {
		span = 12 * time.Second // past every time-out of the store's
	}
	calls := 0
	slowest := func(span time.Duration, input, outcome string, unconfirmed bool) (longest time.Duration) {
		for end := time.Now().Add(span); time.Now().Before(end); time.Sleep(5 * time.Millisecond) {
			started := time.Now()
			got := s.call(input)
			if longest, calls = max(longest, time.Since(started)), calls+1; got.Outcome != outcome || unconfirmed != (len(got.Warnings) > 0) {
				s.Fatalf("a call gave %+v", got)
			}
		}
		return longest.Round(time.Millisecond)
	}
	usual := slowest(span/4, "Dana", "passed", false)
	cause(func() {
		s.Logf("with the store %s, the slowest call that passed took %v, and the slowest held one %v; before, %v",
			trouble, slowest(span, "Dana", "passed", false), slowest(span/2, "held", "review", true), usual)
	})
	s.eventually("every call is recorded", func() bool { return s.ask("/v1/stats", "").Calls == calls })
}
