// Package requests is the store's table of calls that are queued or have an
// idempotency key. It sees to it that a key has one call, and a call one result.
package requests

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/database"
)

const (
	// Lease is how long a process counts as alive after its last sign of life.
	Lease = 20 * time.Second
	// ResultLife is how long a result is kept, and with it the call's key.
	ResultLife = 24 * time.Hour
)

// ErrTaken means that another call has the key, another process has the call, or the call has ended.
var ErrTaken = errors.New("another process was first")

// Row is a call.
type Row struct {
	ID, Intent, Caller string
	KeyHash, BodyHash  string
	// Queued calls have a body and a job, so they outlive their process.
	Queued, Running, Done bool
	// BodyBytes is the size of what [Start] would return.
	BodyBytes int64
}

// Abandoned reports whether the call died with its process.
func (r *Row) Abandoned() bool { return !r.Queued && !r.Running && !r.Done }

// ByID returns sql.ErrNoRows for an unknown call.
func ByID(ctx context.Context, db *database.DB, id string) (Row, error) {
	return find(ctx, db, "id", id)
}

// ByKey returns sql.ErrNoRows for a key that is free.
func ByKey(ctx context.Context, db *database.DB, keyHash string) (Row, error) {
	return find(ctx, db, "key_hash", keyHash)
}

func find(ctx context.Context, db *database.DB, column, value string) (r Row, err error) {
	err = db.Reader.QueryRowContext(ctx, `SELECT id, intent, caller, body_hash, queued, held_until > $2, done_at > 0,
		coalesce((SELECT length(body) FROM intentd_request_bodies WHERE id = r.id), 0)
		FROM intentd_requests r WHERE `+column+` = $1`, value, time.Now().UnixMilli()).
		Scan(&r.ID, &r.Intent, &r.Caller, &r.BodyHash, &r.Queued, &r.Running, &r.Done, &r.BodyBytes)
	return r, err
}

// Result returns sql.ErrNoRows unless the call is done.
func Result(ctx context.Context, db *database.DB, id string) (result engine.Result[json.RawMessage], _ error) {
	var encoded []byte
	err := db.Reader.QueryRowContext(ctx, `SELECT result FROM intentd_requests WHERE id = $1 AND done_at > 0`, id).Scan(&encoded)
	if err == nil {
		err = jsonv2.Unmarshal(encoded, &result)
	}
	if !result.Success {
		result.Value = nil
	}
	return result, err
}

// Add adds a call. One that is not queued starts as this process's own.
func Add(ctx context.Context, tx *sql.Tx, r Row) error {
	heldUntil := time.Now().Add(Lease).UnixMilli()
	if r.Queued {
		heldUntil = 0
	}
	return one(tx.ExecContext(ctx, `INSERT INTO intentd_requests (id, intent, caller, queued, key_hash, body_hash, held_until)
		VALUES ($1, $2, $3, $4, nullif($5, ''), $6, $7) ON CONFLICT DO NOTHING`, r.ID, r.Intent, r.Caller, r.Queued, r.KeyHash, r.BodyHash, heldUntil))
}

// MarkQueued makes a call that is under way a queued one.
func MarkQueued(ctx context.Context, tx *sql.Tx, id string) error {
	return one(tx.ExecContext(ctx, `UPDATE intentd_requests SET queued = TRUE WHERE id = $1 AND NOT queued AND done_at = 0`, id))
}

// AddBody keeps what a queued call asks, until it is done.
func AddBody(ctx context.Context, tx *sql.Tx, id string, body []byte) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO intentd_request_bodies VALUES ($1, $2)`, id, body)
	return err
}

// DropAbandoned frees a call's key, unless the call has come back to life.
func DropAbandoned(ctx context.Context, db *database.DB, id string) error {
	_, err := db.Writer.ExecContext(ctx, `DELETE FROM intentd_requests WHERE id = $1 AND NOT queued AND done_at = 0 AND held_until <= $2`, id, time.Now().UnixMilli())
	return err
}

// Start makes a queued call this process's own, and returns its body.
func Start(ctx context.Context, db *database.DB, id string) (body []byte, _ error) {
	now := time.Now()
	err := db.Writer.QueryRowContext(ctx, `UPDATE intentd_requests SET held_until = $3 WHERE id = $1 AND done_at = 0 AND held_until <= $2
		RETURNING (SELECT body FROM intentd_request_bodies WHERE id = $1)`, id, now.UnixMilli(), now.Add(Lease).UnixMilli()).Scan(&body)
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrTaken
	}
	return body, err
}

// Renew extends the leases of calls that are still under way.
func Renew(ctx context.Context, db *database.DB, ids []string) error {
	return database.UpdateEach(ctx, db, "intentd_requests", "held_until = $1", "held_until > 0", ids, time.Now().Add(Lease).UnixMilli())
}

// Release puts a call back among those that wait.
func Release(ctx context.Context, db *database.DB, id string) error {
	_, err := db.Writer.ExecContext(ctx, `UPDATE intentd_requests SET held_until = 0 WHERE id = $1`, id)
	return err
}

// Finish gives a call its one result and erases its body. It reports whether the call was queued.
func Finish(ctx context.Context, tx *sql.Tx, id string, result []byte, keepKey bool) (queued bool, _ error) {
	err := tx.QueryRowContext(ctx, `UPDATE intentd_requests SET result = $2, done_at = $3, held_until = 0, key_hash = CASE WHEN $4 THEN key_hash END
		WHERE id = $1 AND done_at = 0 RETURNING queued`, id, result, time.Now().UnixMilli(), keepKey).Scan(&queued)
	if errors.Is(err, sql.ErrNoRows) {
		return false, ErrTaken
	} else if err == nil && queued {
		_, err = tx.ExecContext(ctx, `DELETE FROM intentd_request_bodies WHERE id = $1`, id)
	}
	return queued, err
}

// Count returns how many queued calls wait and how many run, and the id of the oldest, if there is one.
func Count(ctx context.Context, db *database.DB) (waiting, running int64, oldest string, err error) {
	err = db.Reader.QueryRowContext(ctx, `SELECT count(*) FILTER (WHERE held_until <= $1), count(*) FILTER (WHERE held_until > $1), coalesce(min(id), '')
		FROM intentd_requests WHERE done_at = 0 AND queued`, time.Now().UnixMilli()).Scan(&waiting, &running, &oldest)
	return waiting, running, oldest, err
}

// Forget erases a call's body and result, and frees its key. One that has not ended never will.
func Forget(ctx context.Context, tx *sql.Tx, id string) error {
	_, err := tx.ExecContext(ctx, `DELETE FROM intentd_requests WHERE id = $1`, id)
	if err == nil {
		_, err = tx.ExecContext(ctx, `DELETE FROM intentd_request_bodies WHERE id = $1`, id)
	}
	return err
}

// Prune removes some of the calls that ended or were abandoned before a time, and reports whether there were any.
func Prune(ctx context.Context, db *database.DB, before time.Time) (bool, error) {
	err := one(db.Writer.ExecContext(ctx, `DELETE FROM intentd_requests WHERE id IN (SELECT id FROM intentd_requests
		WHERE done_at BETWEEN 1 AND $1 OR done_at = 0 AND NOT queued AND held_until < $1 LIMIT 500)`, before.UnixMilli()))
	if errors.Is(err, ErrTaken) {
		return false, nil
	}
	return err == nil, err
}

// EndedSince reports whether any call has ended since a time.
func EndedSince(ctx context.Context, db *database.DB, since time.Time) (ended bool, err error) {
	err = db.Reader.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM intentd_requests WHERE done_at > $1)`, since.UnixMilli()).Scan(&ended)
	return ended, err
}

func one(result sql.Result, err error) error {
	if err != nil {
		return err
	}
	changed, err := result.RowsAffected()
	if err == nil && changed == 0 {
		return ErrTaken
	}
	return err
}
