package database

import (
	"bytes"
	"context"
	"errors"
	"time"
)

// Erasable returns JSON in the form to store if deleting it is to leave no copy.
// SQLite moves the first part of a row from page to page, and even secure_delete
// does not wipe where it was. A page of spaces keeps the JSON out of that part.
func (db *DB) Erasable(json []byte) []byte {
	if db.Postgres {
		return json
	}
	const pageSize = 4096
	return append(bytes.Repeat([]byte(" "), pageSize), json...)
}

// Scrub empties SQLite's write-ahead log, which has pages as they were before
// rows were deleted. PostgreSQL reuses such space in its own time.
func (db *DB) Scrub(ctx context.Context) error {
	if db.Postgres {
		return nil
	}
	// The checkpoint that empties the log keeps writers out while it waits for
	// readers. So another does the copying first, and each wait is short.
	const patience, tries = 100 * time.Millisecond, 50
	for range tries {
		if _, err := db.Writer.ExecContext(ctx, `PRAGMA wal_checkpoint(PASSIVE)`); err != nil {
			return err
		}
		var busy, pages, copied int
		brief, cancel := context.WithTimeout(ctx, patience)
		err := db.Writer.QueryRowContext(brief, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &pages, &copied)
		timedOut := brief.Err() != nil
		cancel()
		if err == nil && busy == 0 || err != nil && !timedOut {
			return err
		}
		time.Sleep(patience)
	}
	return errors.New("another program keeps reading the store")
}
