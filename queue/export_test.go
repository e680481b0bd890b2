package queue

import (
	"context"
	"database/sql"
	"time"

	"github.com/intentd/intentd/internal/callid"
	"github.com/intentd/intentd/internal/requests"
)

// SubmitAt queues a call as if it had been accepted at that time.
func (q *Queue) SubmitAt(ctx context.Context, request Request, accepted time.Time) (string, error) {
	c, err := q.read(&request)
	if err != nil {
		return "", err
	}
	c.ID, c.Queued = callid.New(accepted), true
	return c.ID, q.db.Write(ctx, func(tx *sql.Tx) error {
		if err := requests.Add(ctx, tx, c.Row); err != nil {
			return err
		}
		return q.enqueue(ctx, tx, c.ID, c.encoded)
	})
}

// RenewNow shows the signs of life that are otherwise shown every few seconds.
func (q *Queue) RenewNow(ctx context.Context) error { return q.renew(ctx) }
