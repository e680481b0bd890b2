package queue

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"
	"golang.org/x/time/rate"

	"github.com/intentd/intentd/internal/requests"
)

const (
	callsQueue   = "intentd-calls"
	pollInterval = 200 * time.Millisecond

	countUnfinishedJobs = `SELECT count(*) FROM river_job WHERE queue = $1 AND state IN ('available', 'running', 'retryable', 'scheduled')`
)

func (q *Queue) openRiver(workers int) (err error) {
	var driver riverdriver.Driver[*sql.Tx] = riversqlite.New(q.db.Writer)
	if q.db.Postgres {
		driver = riverdatabasesql.New(q.db.Writer)
	}
	config := &river.Config{
		Queues:  map[string]river.QueueConfig{callsQueue: {MaxWorkers: workers}},
		Workers: river.NewWorkers(),
		Logger:  slog.New(sparing{q.logger.Handler(), &rate.Sometimes{Interval: 10 * time.Second}}),

		// Polling works alike on both databases and behind PgBouncer, and needs no connection of its own.
		PollOnly: true, FetchPollInterval: pollInterval, FetchCooldown: 10 * time.Millisecond,

		// River takes a job for dead once it has run this long. A call may take any
		// time, so it ignores the timeout, and showSignsOfLife moves the job's start.
		JobTimeout: requests.Lease, RescueStuckJobsAfter: requests.Lease, JobStuckThreshold: 365 * 24 * time.Hour,

		// The workers decide when to give up, since a call must get a result even then.
		MaxAttempts: 10_000, RetryPolicy: soon{},
		CompletedJobRetentionPeriod: time.Minute,
	}
	river.AddWorker(config.Workers, river.WorkFunc(q.work))
	river.AddWorker(config.Workers, river.WorkFunc(q.deliver))
	for name := range q.webhooks {
		config.Queues[name] = river.QueueConfig{MaxWorkers: deliveriesAtOnce}
	}
	if q.river, err = river.NewClient(driver, config); err != nil {
		return err
	}
	return q.migrate(driver, config.Logger)
}

func (q *Queue) migrate(driver riverdriver.Driver[*sql.Tx], logger *slog.Logger) error {
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: logger})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(q.closed, time.Minute)
	defer cancel()
	return q.db.Alone(ctx, func() error {
		// Each side would discard the other's stuck jobs. With no River here yet, the query fails.
		var foreign string
		if q.db.Reader.QueryRowContext(ctx, `SELECT name FROM river_queue WHERE name NOT LIKE 'intentd-%'`).Scan(&foreign) == nil {
			return fmt.Errorf("another program keeps its River queue `%s` there. Give the store a database of its own, or a schema with ?search_path=NAME", foreign)
		}
		_, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	})
}

// pauseAt returns how long to leave something of that age before the next try.
func pauseAt(age, longest time.Duration) time.Duration {
	pause := min(max(age/4, time.Second), longest)
	return pause - rand.N(pause/4) //nolint:gosec // it only spreads out the tries
}

// soon retries within seconds. The spread parts a call that crashes its process from those that died with it.
type soon struct{}

func (soon) NextRetry(job *rivertype.JobRow) time.Time {
	return time.Now().Add(time.Second + rand.N(time.Duration(job.Attempt*job.Attempt)*time.Second/2+1)) //nolint:gosec // as above
}

// sparing passes on a few of River's warnings. While the store is down, it has one at every poll.
type sparing struct {
	slog.Handler
	sometimes *rate.Sometimes
}

func (s sparing) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && s.Handler.Enabled(ctx, level)
}

func (s sparing) Handle(ctx context.Context, record slog.Record) (err error) {
	record.Message = "the queue has trouble with the store, and keeps trying: " + record.Message
	s.sometimes.Do(func() { err = s.Handler.Handle(ctx, record) })
	return err
}
