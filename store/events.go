package store

import (
	"context"
	"database/sql"

	"github.com/intentd/intentd/internal/outbox"
)

// EventType names what happened.
type EventType string

// The events of reviews.
const (
	ReviewRequested EventType = "review.requested"
	ReviewDecided   EventType = "review.decided" // also when it expires
)

// Event is a change that others may want to hear of. It holds no content.
type Event struct {
	Type     EventType
	ID       string // of the call, if it is about one
	Intent   string
	Revision string
	Status   ReviewStatus // of the review, if it is about one
}

// emit has the webhooks hear of a change, if its transaction commits.
func (*Store) emit(ctx context.Context, tx *sql.Tx, event Event) error {
	return outbox.Add(ctx, tx, string(event.Type), outbox.Data{ID: event.ID, Intent: event.Intent, Revision: event.Revision, Status: string(event.Status)})
}
