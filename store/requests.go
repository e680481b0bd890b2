package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/intentd/intentd/internal/requests"
)

// addRequest adds what the queue knows, if the call is queued or has a key.
func (s *Store) addRequest(ctx context.Context, call *Call) error {
	row, err := requests.ByID(ctx, s.db, call.ID)
	switch {
	case err != nil, row.Abandoned():
	case row.Done:
		if result, failed := requests.Result(ctx, s.db, call.ID); failed == nil {
			call.Intent, call.Caller, call.Result = row.Intent, row.Caller, &result
		} else {
			err = failed
		}
	case row.Running:
		call.Intent, call.Caller, call.State = row.Intent, row.Caller, Running
	default:
		call.Intent, call.Caller, call.State = row.Intent, row.Caller, Queued
	}
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

// sweepRequests reports whether any content has been erased, here or by a queued call that ended lately.
func (s *Store) sweepRequests(ctx context.Context, now time.Time) (erased bool, err error) {
	cutoff := now.Add(-requests.ResultLife)
	if _, err := s.deleteBefore(ctx, "intentd_events", cutoff, 1000); err != nil {
		return false, err
	}
	for {
		started := time.Now()
		if some, err := requests.Prune(ctx, s.db, cutoff); err != nil {
			return erased, err
		} else if !some {
			break
		}
		erased = true
		s.wait(nil, time.After(time.Since(started)))
	}
	ended, err := requests.EndedSince(ctx, s.db, now.Add(-5*time.Minute))
	return erased || ended, err
}
