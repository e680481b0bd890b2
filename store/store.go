// Package store keeps a catalog's calls, reviews and revisions, in an SQLite
// file or on a PostgreSQL server that replicas share.
//
// Pass a [Store] to loader.WithStore. A store that is down, locked or full
// fails no call: records wait in a bounded buffer, and what does not fit is counted.
package store

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/intentd/intentd/internal/database"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/spec"
)

//go:embed migrations
var migrations embed.FS

// Store is an open store. It is safe for concurrent use, and several processes may open the same one.
type Store struct {
	db     *database.DB
	shared //nolint:unused // read through database.Of

	settings atomic.Pointer[settings]
	writer   writer
	ledger   ledger

	// closed ends the work in the background.
	closed     context.Context
	close      context.CancelFunc
	background sync.WaitGroup
	sweeping   sync.Once
}

// shared is the database, for the queue.
type shared = hidden.Part[*database.DB] //nolint:unused // as its field

type settings struct {
	content spec.KeepContent
	days    int // zero or less if none are given
	logger  *slog.Logger
}

// Open opens the store at a postgres:// URL or in a file, which it creates if
// need be. It brings an older store up to date, and refuses a newer one untouched.
func Open(location string) (*Store, error) {
	db, err := database.Open(location)
	if err != nil {
		return nil, fmt.Errorf("the store cannot be opened: %w", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if err := db.Migrate(ctx, migrations); err != nil {
		return nil, errors.Join(fmt.Errorf("the store %s cannot be opened: %w", db.Name, err), db.Close())
	}
	s := new(hidden.With(Store{db: db}, db))
	s.closed, s.close = context.WithCancel(context.Background())
	s.configure(spec.Keeping{}, slog.Default())
	s.writer.init()
	s.background.Go(s.writeBehind)
	s.ledger.init()
	s.background.Go(s.writeSpend)
	return s, nil
}

// OpenExisting is [Open] for a program that looks into a service's store. It
// leaves keep_days to the service, and creates no file: the error then matches fs.ErrNotExist.
func OpenExisting(location string) (*Store, error) {
	if !database.IsServer(location) {
		if _, err := os.Stat(location); err != nil {
			return nil, err
		}
	}
	s, err := Open(location)
	if err == nil {
		s.sweeping.Do(func() {})
	}
	return s, err
}

// Start applies the operator's settings, and from then on removes the calls that are too old. A catalog calls it.
func (s *Store) Start(keeping spec.Keeping, logger *slog.Logger) {
	s.configure(keeping, logger)
	s.sweeping.Do(func() { s.background.Go(s.sweepForever) })
}

func (s *Store) configure(keeping spec.Keeping, logger *slog.Logger) {
	s.settings.Store(&settings{cmp.Or(keeping.Content, spec.KeepReview), keeping.Days, logger})
}

func (s *Store) logger() *slog.Logger { return s.settings.Load().logger }

// String returns the file's path, or the server's address without its secrets.
func (s *Store) String() string { return s.db.Name }

// Close writes the calls that are waiting, if it can within a few seconds, and closes the store.
func (s *Store) Close() error {
	s.close()
	s.background.Wait()
	return s.db.Close()
}
