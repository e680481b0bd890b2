package queue

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/outbox"
	"github.com/intentd/intentd/internal/requests"
)

// try takes a call's record in place of the store, since it may not be the one that counts.
type try struct{ record *engine.Record }

func (t *try) Record(_ context.Context, record *engine.Record) error {
	t.record = record
	return nil
}

func (t *try) under(id string) engine.Option {
	return func(o *engine.Options) { o.ID, o.Recorder = id, t }
}

// finish writes a call's result, its record, its review and its events, all or none.
// It keeps trying for up to that long, but not once the queue drains.
func (q *Queue) finish(ctx context.Context, record *engine.Record, patience time.Duration) error {
	report := &record.Report
	result, err := record.Result().MarshalJSON()
	if err != nil {
		return err
	}
	write := func() error {
		ctx, cancel := briefly(ctx, len(result))
		defer cancel()
		return q.store.RecordWith(ctx, record, func(tx *sql.Tx) error {
			if queued, err := requests.Finish(ctx, tx, report.ID, q.db.Erasable(result), keepsKey(report.Ending)); err != nil || !queued {
				return err
			}
			return outbox.Add(ctx, tx, "call.finished", outbox.Data{
				ID: report.ID, Intent: report.Intent, Revision: report.Revision, Outcome: string(report.Outcome), Ending: string(report.Ending),
			})
		})
	}
	patient, cancel := context.WithTimeout(q.draining, patience)
	defer cancel()
	for {
		if err := write(); err == nil || errors.Is(err, requests.ErrTaken) || !rest(patient, time.Second/2) {
			return err
		}
	}
}

// keepsKey reports whether the ending is the model's and the checks' word on the request.
// After any other, a repeat deserves a new call.
func keepsKey(ending engine.Ending) bool {
	switch ending {
	case engine.EndPassed, engine.EndReview, engine.EndChecksFailed, engine.EndStopped, engine.EndRefused,
		engine.EndMissingFact, engine.EndUnjudged, engine.EndOverLimit:
		return true
	default:
		return false
	}
}
