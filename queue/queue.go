// Package queue makes calls that outlive their caller: queued calls, which any
// process on the same store may work, and calls with an idempotency key. It
// also delivers webhooks.
//
// The jobs are River's, in the store's database. A call may be made more than
// once, if its process dies, but it gets exactly one result.
package queue

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/intentd/intentd/internal/callid"
	"github.com/intentd/intentd/internal/database"
	"github.com/intentd/intentd/internal/requests"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/spec"
	"github.com/intentd/intentd/store"
)

// DefaultWorkers is the default for [Config.Workers].
const DefaultWorkers = 64

// Config holds a queue's settings. Every field is optional.
type Config struct {
	// Workers is how many queued calls this process makes at once, up to 10,000.
	Workers int
	// Webhooks must be the same in every process on the store that has any.
	Webhooks []spec.Webhook
	// Logger defaults to slog.Default. Inputs and replies are never logged.
	Logger *slog.Logger
}

var (
	// ErrUnavailable matches the error of a store that is down or full, and of
	// a wait that [Queue.Drain] ended. The same request may work later.
	ErrUnavailable = errors.New("the queue is unavailable")
	// ErrBadKey matches the error for a key that is too long.
	ErrBadKey = fmt.Errorf("an idempotency key may have up to %d bytes", longestKey)
	// ErrKeyReused matches the error for a key that belongs to a different request.
	ErrKeyReused = errors.New("this idempotency key was first sent with a different request")
)

// Queue takes calls, and works those that any process on its store has taken. It is safe for concurrent use.
type Queue struct {
	store    *store.Store
	db       *database.DB
	catalog  *loader.Catalog
	logger   *slog.Logger
	river    *river.Client[*sql.Tx]
	webhooks map[string]*webhook // by the name of River's queue for each
	room     *semaphore.Weighted // for the bodies of the calls being worked

	waitWarnings rate.Sometimes

	// What this process has under way, and so must show signs of life for.
	calls held[string]
	jobs  held[int64]

	// What is working ends with draining, and what is in the background with closed.
	draining, closed    context.Context
	drain, close        context.CancelFunc
	working, background sync.WaitGroup
}

// Open returns the store's queue, which takes calls of the catalog's intents.
// The catalog should record in the same store. Close the queue before either.
func Open(kept *store.Store, catalog *loader.Catalog, config Config) (*Queue, error) {
	webhooks, err := webhooksOf(config.Webhooks)
	if err != nil {
		return nil, err
	}
	q := &Queue{
		store: kept, db: database.Of(kept), catalog: catalog, webhooks: webhooks,
		logger: cmp.Or(config.Logger, slog.Default()), room: semaphore.NewWeighted(roomBytes), waitWarnings: rate.Sometimes{Interval: time.Minute},
	}
	q.closed, q.close = context.WithCancel(context.Background())
	q.draining, q.drain = context.WithCancel(q.closed)
	if err := q.openRiver(cmp.Or(config.Workers, DefaultWorkers)); err != nil {
		q.close()
		return nil, fmt.Errorf("the queue in %s cannot be opened: %w", kept, err)
	}
	q.background.Go(q.showSignsOfLife)
	return q, nil
}

// Start has this process work queued calls and deliver webhooks, in the
// background. Call it once, when the callers' budgets have been set.
func (q *Queue) Start() error {
	if err := q.river.Start(q.draining); err != nil {
		return fmt.Errorf("the queue in %s cannot start: %w", q.store, err)
	}
	q.working.Go(func() { <-q.river.Stopped() })
	if len(q.webhooks) > 0 {
		q.warnOfIdleWebhooks()
		q.working.Go(q.relayEvents)
	}
	return nil
}

// Drain has this process start no more queued calls, and returns at once. Those
// under way finish, and the others are left for another process or the next start.
func (q *Queue) Drain() { q.drain() }

// Close drains the queue, and waits for the queued calls that are under way.
func (q *Queue) Close() error {
	q.drain()
	q.working.Wait()
	q.close()
	q.background.Wait()
	for _, hook := range q.webhooks {
		hook.client.CloseIdleConnections()
	}
	return nil
}

// Backlog is the queued calls that are not done, over all processes.
type Backlog struct {
	Waiting, Running int64
	Oldest           time.Time // when the first of them was accepted; zero if there are none
	Webhooks         int64     // deliveries to this queue's webhooks that are not yet made
}

// Backlog asks the store how much work is left.
func (q *Queue) Backlog(ctx context.Context) (b Backlog, err error) {
	var oldest string
	if b.Waiting, b.Running, oldest, err = requests.Count(ctx, q.db); err != nil {
		return b, err
	}
	b.Oldest, _ = callid.Time(oldest)
	for name := range q.webhooks {
		var left int64
		if err := q.db.Reader.QueryRowContext(ctx, countUnfinishedJobs, name).Scan(&left); err != nil {
			return b, err
		}
		b.Webhooks += left
	}
	return b, nil
}

// briefly bounds one exchange with the store that moves so many bytes.
func briefly(ctx context.Context, bytes int) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, 5*time.Second+time.Duration(bytes>>20)*time.Second/2)
}

// rest reports whether the time passed before ctx ended.
func rest(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}
