package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// heldPatience is the longest that the store delays a call.
	heldPatience = 200 * time.Millisecond
	// gatherTime is the least time between batches, since a transaction costs as much as hundreds of them.
	gatherTime   = 100 * time.Millisecond
	retryPause   = 250 * time.Millisecond
	writeTimeout = 5 * time.Second

	batchCalls, batchBytes   = 1000, 4 << 20
	bufferCalls, bufferBytes = 50_000, 64 << 20
)

var (
	errBufferFull = errors.New("too many calls are waiting for the store")
	errClosed     = errors.New("the store is closed")
	errSlow       = errors.New("the store is slow or down; the answer will be written if it recovers while this process runs")
)

// writer holds the calls that are not yet in the database.
type writer struct {
	patience time.Duration
	limit    int // on the calls in each buffer
	lost     atomic.Int64
	failing  atomic.Bool
	// begun is signalled by any call, and urgent by one that should not wait for others.
	begun, urgent chan struct{}

	lock sync.Mutex
	// Held answers have room of their own, and go first.
	held, plain buffer
	closed      bool
	latest      *entry // of plain, until it is written
}

type buffer struct {
	entries []*entry
	bytes   int
}

func (w *writer) init() {
	w.patience, w.limit = heldPatience, bufferCalls
	w.begun, w.urgent = make(chan struct{}, 1), make(chan struct{}, 1)
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (w *writer) add(e *entry) error {
	b, held := &w.plain, e.forReview()
	if held {
		b, e.durable = &w.held, make(chan struct{})
	}
	if err := w.push(b, e); err != nil {
		w.lost.Add(1)
		return err
	}
	if !held {
		return nil
	}
	select {
	case <-e.durable:
		return nil
	case <-time.After(w.patience):
		return errSlow
	}
}

func (w *writer) push(b *buffer, e *entry) error {
	w.lock.Lock()
	defer w.lock.Unlock()
	switch {
	case w.closed:
		return errClosed
	case len(b.entries) >= w.limit, e.content != nil && b.bytes >= bufferBytes:
		return errBufferFull
	}
	b.entries, b.bytes = append(b.entries, e), b.bytes+len(e.content)
	if b == &w.plain {
		w.latest = e
	}
	if signal(w.begun); e.durable != nil || len(b.entries) >= batchCalls || b.bytes >= batchBytes {
		signal(w.urgent)
	}
	return nil
}

// flush waits, though not for long, until this process's calls so far can be read.
func (s *Store) flush(ctx context.Context) {
	w := &s.writer
	w.lock.Lock()
	latest := w.latest
	if latest != nil && latest.durable == nil {
		latest.durable = make(chan struct{})
		signal(w.urgent)
	}
	w.lock.Unlock()
	if latest != nil && !w.failing.Load() {
		select {
		case <-latest.durable:
		case <-ctx.Done():
		case <-time.After(10 * w.patience):
		}
	}
}

// release tells those who wait that a batch is written.
func (w *writer) release(batch []*entry) {
	w.lock.Lock()
	defer w.lock.Unlock()
	for _, e := range batch {
		if e.durable != nil {
			close(e.durable)
		}
		if e == w.latest {
			w.latest = nil
		}
	}
}

// take removes the next batch from the buffers.
func (w *writer) take() []*entry {
	w.lock.Lock()
	defer w.lock.Unlock()
	var batch []*entry
	size := 0
	for _, b := range []*buffer{&w.held, &w.plain} {
		for len(b.entries) > 0 && len(batch) < batchCalls && size < batchBytes {
			e := b.entries[0]
			b.entries[0], b.entries, b.bytes = nil, b.entries[1:], b.bytes-len(e.content)
			batch, size = append(batch, e), size+len(e.content)
		}
		if len(b.entries) > 0 {
			signal(w.begun)
			signal(w.urgent)
		}
	}
	return batch
}

// writeBehind is the one goroutine that empties the buffers.
func (s *Store) writeBehind() {
	w := &s.writer
	var batch []*entry // it stays as it is until it is written
	var taken time.Time
	var reported struct {
		lost int64
		at   time.Time
	}
	for s.closed.Err() == nil {
		if batch == nil {
			s.wait(w.begun, nil)
			s.wait(w.urgent, time.After(gatherTime-time.Since(taken)))
			taken = time.Now()
			batch = w.take()
		}
		if s.closed.Err() != nil {
			break
		}
		err := s.writeBatch(batch)
		if wasFailing := w.failing.Swap(err != nil); err != nil && !wasFailing {
			s.logger().Error("calls are not reaching the store; they go on working, and their records wait in memory", "error", err)
		} else if err == nil && wasFailing {
			s.logger().Info("calls are reaching the store again")
		}
		if lost := w.lost.Load(); lost > reported.lost && time.Since(reported.at) > time.Minute {
			s.logger().Error("the records of some calls are lost, since too many were waiting for the store", "lost", lost)
			reported.lost, reported.at = lost, time.Now()
		}
		if err == nil {
			batch = nil
		} else {
			s.wait(nil, time.After(retryPause))
		}
	}
	s.writeRest(batch)
}

func (s *Store) wait(signalled <-chan struct{}, timeout <-chan time.Time) {
	select {
	case <-signalled:
	case <-timeout:
	case <-s.closed.Done():
	}
}

// writeRest gives up at the first failure, so that a store that is down does not keep a process from ending.
func (s *Store) writeRest(batch []*entry) {
	w := &s.writer
	w.lock.Lock()
	w.closed = true
	w.lock.Unlock()
	err := s.writeBatch(batch)
	for err == nil {
		if batch = w.take(); batch == nil {
			break
		}
		err = s.writeBatch(batch)
	}
	for ; batch != nil; batch = w.take() {
		w.lost.Add(int64(len(batch)))
	}
	if lost := w.lost.Load(); lost > 0 {
		s.logger().Error("some calls never reached the store", "lost", lost, "error", err)
	}
}

func (s *Store) writeBatch(batch []*entry) error {
	if len(batch) == 0 {
		return nil
	}
	size := 0
	for _, e := range batch {
		size += len(e.content)
	}
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout*time.Duration(1+size/(2*batchBytes)))
	defer cancel()
	err := s.db.Write(ctx, func(tx *sql.Tx) error {
		// A commit may have worked though its reply was lost, and totals must not be added twice.
		if i := slices.IndexFunc(batch, func(e *entry) bool { return !e.saved }); i >= 0 && s.writer.failing.Load() {
			var written bool
			err := tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM intentd_calls WHERE id = $1)`, batch[i].ID).Scan(&written)
			if err != nil || written {
				return err
			}
		}
		if err := s.insertCalls(ctx, tx, batch); err != nil {
			return err
		}
		return s.addTotals(ctx, tx, batch)
	})
	if err == nil {
		s.writer.release(batch)
	}
	return err
}

// Health is how recording fares in this process.
type Health struct {
	Failing bool  // the last write failed
	Lost    int64 // the calls that will never be in the store
}

// Health returns how recording fares. It does not ask the database.
func (s *Store) Health() Health { return Health{s.writer.failing.Load(), s.writer.lost.Load()} }
