// Package outbox holds events from the transaction that causes them until a
// process with webhooks takes them. So a command, or an app with no queue, can
// cause a webhook without knowing its address or its secret.
package outbox

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/intentd/intentd/internal/callid"
)

// Data is what a receiver is told. It is never content.
type Data struct {
	ID       string `json:"id,omitempty"` // of the call
	Intent   string `json:"intent"`
	Revision string `json:"revision"`
	Outcome  string `json:"outcome,omitempty"`
	Ending   string `json:"ending,omitempty"`
	Status   string `json:"status,omitempty"` // of the review
}

// Event is a webhook's body, with an id that starts with its time.
type Event struct {
	ID      string `json:"id"`
	Intent  string `json:"-"`
	Payload string `json:"payload"`
}

// Add writes an event in the form that Standard Webhooks recommends.
func Add(ctx context.Context, tx *sql.Tx, eventType string, data Data) error {
	now := time.Now().UTC()
	payload, err := json.Marshal(struct {
		Type      string    `json:"type"`
		Timestamp time.Time `json:"timestamp"`
		Data      Data      `json:"data"`
	}{eventType, now.Truncate(time.Millisecond), data})
	if err == nil {
		_, err = tx.ExecContext(ctx, `INSERT INTO intentd_events VALUES ($1, $2, $3)`, callid.New(now), data.Intent, string(payload))
	}
	return err
}

// Take removes up to limit of the oldest events. No two transactions get the same one.
func Take(ctx context.Context, tx *sql.Tx, limit int) (events []Event, _ error) {
	rows, err := tx.QueryContext(ctx, `DELETE FROM intentd_events
		WHERE id IN (SELECT id FROM intentd_events ORDER BY id LIMIT $1) RETURNING id, intent, payload`, limit)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var event Event
		if err := rows.Scan(&event.ID, &event.Intent, &event.Payload); err != nil {
			return nil, err
		}
		events = append(events, event)
	}
	return events, rows.Err()
}
