package store

import "time"

// SetPatience changes how long a held call waits for the store, so that a test holds on a busy machine.
func (s *Store) SetPatience(patience time.Duration) { s.writer.patience = patience }
