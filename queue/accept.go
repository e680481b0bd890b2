package queue

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/callid"
	"github.com/intentd/intentd/internal/requests"
	"github.com/intentd/intentd/store"
)

// Submit queues a call, and returns its id once it is durable. A repeat under
// a key gets the first call's id.
//
// Input that does not fit, or an intent that is switched off, queues nothing
// and gives an [*engine.Error]. A spent budget gives a [*store.BudgetError].
func (q *Queue) Submit(ctx context.Context, request Request) (id string, _ error) {
	c, err := q.read(&request)
	if err != nil {
		return "", err
	}
	c.Queued = true
	if id, err = q.accept(ctx, c); errors.Is(err, errRefused) {
		return "", c.refusal
	}
	return id, err
}

const keyNotKept = "The store has not confirmed that it keeps this result, " +
	"so a repeat with the same idempotency key may make a new call, and a held answer may never reach the list of reviews."

// Run makes a call here and now, or waits for the one that has its key. The
// options apply only if this is the first. That one goes on to its end
// whatever becomes of ctx, so that a repeat finds its result.
//
// With an error there is no result. A call that fails has one, as from a catalog.
func (q *Queue) Run(ctx context.Context, request Request, options ...engine.Option) (none engine.Result[json.RawMessage], _ error) {
	options = slices.Clip(options)
	c, err := q.read(&request)
	if err != nil {
		return none, err
	}
	for {
		id, err := q.accept(ctx, c)
		switch {
		case errors.Is(err, errRefused):
			return q.ask(ctx, &request, options...), nil
		case err != nil:
			return none, err
		case id == c.ID:
			return q.runFirst(context.WithoutCancel(ctx), id, &request, options), nil
		}
		if result, err := q.Wait(ctx, id); !errors.Is(err, store.ErrNotFound) {
			return result, err
		}
		// The first call died with its process, which frees the key.
	}
}

func (q *Queue) runFirst(ctx context.Context, id string, request *Request, options []engine.Option) engine.Result[json.RawMessage] {
	defer q.calls.hold(id)()
	var made try
	result := q.ask(ctx, request, append(options, made.under(id))...)
	if err := q.finish(ctx, made.record, 10*time.Second); err == nil {
		return result
	}
	if stored, err := q.result(ctx, id); err == nil { // a worker took it over, or the commit's reply was lost
		return stored
	}
	_ = q.store.Record(ctx, made.record) // the warning covers this too
	result.Warnings = append(slices.Clip(result.Warnings), keyNotKept)
	return result
}

var errRefused = errors.New("the call would end before it started")

// accept returns the id of the call that has c's key, or else adds c and sets its id.
func (q *Queue) accept(ctx context.Context, c *call) (id string, err error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	// Cut short during its commit, it could take a key for a call that nobody makes.
	ctx, cancel := briefly(context.WithoutCancel(ctx), len(c.encoded))
	defer cancel()
	for err = requests.ErrTaken; errors.Is(err, requests.ErrTaken); {
		if id, err = q.join(ctx, c); errors.Is(err, sql.ErrNoRows) {
			id, err = q.add(ctx, c)
		}
	}
	return id, err
}

// join returns sql.ErrNoRows if no call has c's key.
func (q *Queue) join(ctx context.Context, c *call) (id string, _ error) {
	if c.KeyHash == "" {
		return "", sql.ErrNoRows
	}
	first, err := requests.ByKey(ctx, q.db, c.KeyHash)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return "", err
	case err != nil:
	case first.Abandoned():
		if err = requests.DropAbandoned(ctx, q.db, first.ID); err == nil {
			return "", sql.ErrNoRows
		}
	case first.BodyHash != c.BodyHash:
		return "", ErrKeyReused
	case c.Queued && !first.Queued && !first.Done: // this caller is promised a result, even if the first one's process dies
		err = q.db.Write(ctx, func(tx *sql.Tx) error {
			if err := requests.MarkQueued(ctx, tx, first.ID); err != nil {
				return err
			}
			return q.enqueue(ctx, tx, first.ID, c.encoded)
		})
	}
	return first.ID, unavailable(err)
}

func (q *Queue) add(ctx context.Context, c *call) (id string, _ error) {
	if c.refusal != nil {
		return "", errRefused
	}
	if err := q.checkBudget(ctx, c.Caller); err != nil {
		return "", err
	}
	c.ID = callid.New(time.Now())
	err := q.db.Write(ctx, func(tx *sql.Tx) error {
		if err := requests.Add(ctx, tx, c.Row); err != nil || !c.Queued {
			return err
		}
		return q.enqueue(ctx, tx, c.ID, c.encoded)
	})
	if err != nil {
		return "", unavailable(err)
	}
	return c.ID, nil
}

func (q *Queue) enqueue(ctx context.Context, tx *sql.Tx, id string, body []byte) error {
	if err := requests.AddBody(ctx, tx, id, q.db.Erasable(body)); err != nil {
		return err
	}
	_, err := q.river.InsertTx(ctx, tx, callJob{id}, &river.InsertOpts{Queue: callsQueue})
	return err
}

// Wait returns the result of a queued or keyed call, once it has one. The error
// matches [store.ErrNotFound] for any other id, and a day after the call's end.
func (q *Queue) Wait(ctx context.Context, id string) (none engine.Result[json.RawMessage], _ error) {
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		row, err := q.row(ctx, id)
		switch {
		case ctx.Err() != nil:
			return none, ctx.Err()
		case errors.Is(err, sql.ErrNoRows), err == nil && row.Abandoned():
			return none, store.NoSuchCall(id)
		case err != nil:
			return none, unavailable(err)
		case row.Done:
			result, err := q.result(ctx, id)
			return result, unavailable(err)
		case !row.Running && q.draining.Err() != nil:
			return none, unavailable(errors.New("this process is stopping, and the call is still queued"))
		}
		rest(ctx, pause)
	}
}

func (q *Queue) row(ctx context.Context, id string) (requests.Row, error) {
	ctx, cancel := briefly(ctx, 0)
	defer cancel()
	return requests.ByID(ctx, q.db, id)
}

func (q *Queue) result(ctx context.Context, id string) (engine.Result[json.RawMessage], error) {
	ctx, cancel := briefly(ctx, engine.MaxInputBytes/4)
	defer cancel()
	return requests.Result(ctx, q.db, id)
}

func unavailable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

func (q *Queue) checkBudget(ctx context.Context, caller string) error {
	err := q.store.CheckBudget(ctx, caller)
	if _, spent := errors.AsType[*store.BudgetError](err); spent {
		return err
	}
	return unavailable(err)
}
