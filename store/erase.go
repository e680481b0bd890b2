package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/intentd/intentd/internal/callid"
	"github.com/intentd/intentd/internal/requests"
)

// contentTables hold all that was asked, answered or written about a call.
var contentTables = []string{"intentd_contents", "intentd_labels"}

// Forget erases a call's input, context, replies and messages, and what people
// wrote about it. Its [Summary] stays. A review that is pending expires, and a
// queued call that has not ended is dropped.
func (s *Store) Forget(ctx context.Context, id string) error {
	if _, err := s.Call(ctx, id); err != nil {
		return err
	}
	err := s.db.Write(ctx, func(tx *sql.Tx) error {
		if err := requests.Forget(ctx, tx, id); err != nil { // so that it cannot end afterwards
			return err
		}
		_, err := s.settle(ctx, tx, id, Expired, "") // next, so that no decision adds content afterwards
		for _, table := range contentTables {
			if err == nil {
				_, err = tx.ExecContext(ctx, "DELETE FROM "+table+" WHERE id = $1", id)
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := s.db.Scrub(ctx); err != nil {
		return fmt.Errorf("the content is deleted, but the store's files may still hold a copy. Try again: %w", err)
	}
	return nil
}

// sweepForever removes what is past keep_days, as the service starts and then each minute.
func (s *Store) sweepForever() {
	unscrubbed := true // the last process may have ended before it could
	for failed := false; s.closed.Err() == nil; s.wait(nil, time.After(time.Minute)) {
		ctx, cancel := context.WithTimeout(s.closed, 10*time.Minute)
		erased, err := s.sweep(ctx, time.Now())
		if unscrubbed = unscrubbed || erased; unscrubbed && err == nil {
			err = s.db.Scrub(ctx)
			unscrubbed = err != nil
		}
		cancel()
		if err != nil && !failed && s.closed.Err() == nil {
			s.logger().Warn("old calls could not be removed from the store; this is tried again each minute", "error", err)
		}
		failed = err != nil
	}
}

// sweep reports whether it erased any content. It works in small steps, between which calls are written.
func (s *Store) sweep(ctx context.Context, now time.Time) (erased bool, _ error) {
	keep, err := s.keepTime(ctx)
	if err != nil {
		return false, err
	}
	cutoff := now.Add(-keep)
	if err := s.expire(ctx, cutoff); err != nil {
		return false, err
	}
	erased, err = s.sweepRequests(ctx, now)
	if err != nil {
		return erased, err
	}
	for _, table := range contentTables {
		some, err := s.deleteBefore(ctx, table, cutoff, 100)
		if erased = erased || some; err != nil {
			return erased, err
		}
	}
	for table, before := range map[string]time.Time{"intentd_calls": cutoff, "intentd_tags": cutoff, "intentd_reviews": cutoff.Add(-keep)} {
		if _, err := s.deleteBefore(ctx, table, before, 1000); err != nil {
			return erased, err
		}
	}
	_, err = s.db.Writer.ExecContext(ctx, `DELETE FROM intentd_totals WHERE seconds = 3600 AND start <= $1 OR seconds = 86400 AND start <= $2`,
		cutoff.Add(-time.Hour).Unix(), cutoff.Add(-day).Unix())
	return erased, err
}

// keepTime falls back on the keep_days that the store was last given. Otherwise a process
// that was started without the service's intentd.yaml would erase what the service keeps.
func (s *Store) keepTime(ctx context.Context) (time.Duration, error) {
	const usual, longest = 30, 100 * 365 // twice the longest still fits a Duration
	given, last := s.settings.Load().days, 0
	err := s.db.Reader.QueryRowContext(ctx, `SELECT coalesce(max(value), 0) FROM intentd_settings WHERE name = 'keep_days'`).Scan(&last)
	if err == nil && given > 0 && given != last {
		last = given
		_, err = s.db.Writer.ExecContext(ctx, `INSERT INTO intentd_settings VALUES ('keep_days', $1) ON CONFLICT (name) DO UPDATE SET value = $1`, given)
	}
	return time.Duration(min(cmp.Or(last, usual), longest)) * day, err
}

func (s *Store) expire(ctx context.Context, cutoff time.Time) error {
	for {
		ids, err := s.oldestReviews(ctx, ReviewQuery{Status: Pending}, 200)
		if err != nil || len(ids) == 0 || ids[0] >= callid.Floor(cutoff) {
			return err
		}
		err = s.db.Write(ctx, func(tx *sql.Tx) (err error) {
			for _, id := range ids {
				if err == nil && id < callid.Floor(cutoff) {
					_, err = s.settle(ctx, tx, id, Expired, "")
				}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
}

// deleteBefore deletes the rows of the calls before a time, so many at once, and reports whether there were any.
func (s *Store) deleteBefore(ctx context.Context, table string, before time.Time, atOnce int) (some bool, _ error) {
	statement := fmt.Sprintf(`DELETE FROM %s WHERE id <= (SELECT max(id) FROM (SELECT id FROM %[1]s WHERE id < $1 ORDER BY id LIMIT %d) AS oldest)`, table, atOnce)
	for {
		started := time.Now()
		result, err := s.db.Writer.ExecContext(ctx, statement, callid.Floor(before))
		if err != nil {
			return some, err
		}
		if deleted, err := result.RowsAffected(); deleted == 0 {
			return some, err
		}
		some = true
		s.wait(nil, time.After(time.Since(started))) // SQLite's writers in other processes do not queue, they try again
	}
}
