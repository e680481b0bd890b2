package store

import (
	"cmp"
	"context"
	"time"
)

// SetPatience changes how long a held call waits for the store, so that a test holds on a busy machine.
func (s *Store) SetPatience(patience time.Duration) { s.writer.patience = patience }

// SetLedger stops the clock of budgets, and lets them wait longer, so that a test holds on a busy machine.
func (s *Store) SetLedger(now time.Time, timeout time.Duration) {
	s.ledger.clock.Store(&ledgerClock{func() time.Time { return now }, timeout})
}

// Sweep does at once what a service does each minute, as if it were that time.
func (s *Store) Sweep(ctx context.Context, now time.Time) error {
	s.flush(ctx)
	_, err := s.sweep(ctx, now)
	return cmp.Or(err, s.db.Scrub(ctx))
}

// SetBufferLimit changes how many calls may wait.
func (s *Store) SetBufferLimit(calls int) { s.writer.limit = calls }

// CountTexts returns how many different files the store keeps.
func (s *Store) CountTexts(ctx context.Context) (count int, err error) {
	err = s.db.Reader.QueryRowContext(ctx, `SELECT count(*) FROM intentd_texts`).Scan(&count)
	return count, err
}
