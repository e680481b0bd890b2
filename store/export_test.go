package store

import "time"

// SetPatience changes how long a held call waits for the store, so that a test holds on a busy machine.
func (s *Store) SetPatience(patience time.Duration) { s.writer.patience = patience }

// SetLedger stops the clock of budgets, and lets them wait longer, so that a test holds on a busy machine.
func (s *Store) SetLedger(now time.Time, timeout time.Duration) {
	s.ledger.clock.Store(&ledgerClock{func() time.Time { return now }, timeout})
}
