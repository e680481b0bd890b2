package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"iter"
	"time"

	"github.com/intentd/intentd/registry"
)

// The kinds of label. These names are in the database.
const (
	decisionLabel = "decision"
	feedbackLabel = "feedback"
)

// Feedback says whether a call's answer was right.
type Feedback struct {
	Right bool `json:"right"`
	// Value is the right answer, or those of its fields that are known. It may be null.
	Value registry.Data `json:"value"`
	// Input and Context are for a call whose content was not kept.
	Input   registry.Data `json:"input"`
	Context registry.Data `json:"context"`
	By      string        `json:"by"`
	At      time.Time     `json:"at"` // set by the store
}

// GiveFeedback labels a finished call, in place of any earlier feedback, and
// returns the call. The feedback is kept as content is, whatever keep_content says.
func (s *Store) GiveFeedback(ctx context.Context, id string, feedback Feedback) (Call, error) {
	call, err := s.Call(ctx, id)
	if err != nil {
		return Call{}, err
	} else if call.Summary == nil {
		return Call{}, explain(ErrNotFound, "the call %s has not ended yet, or is past `keep_days`, so it takes no feedback", id)
	}
	feedback.At, call.Feedback = time.Now().UTC().Truncate(time.Millisecond), &feedback
	return call, s.db.Write(ctx, func(tx *sql.Tx) error { return s.putLabel(ctx, tx, &call, feedbackLabel, &feedback) })
}

func (s *Store) putLabel(ctx context.Context, tx *sql.Tx, call *Call, kind string, label any) error {
	encoded, err := encode(label)
	if err == nil {
		_, err = tx.ExecContext(ctx, `INSERT INTO intentd_labels (id, kind, intent, label) VALUES ($1, $2, $3, $4)
			ON CONFLICT (id, kind) DO UPDATE SET label = excluded.label`, call.ID, kind, call.Intent, s.db.Erasable(encoded))
	}
	return err
}

func (s *Store) addLabels(ctx context.Context, call *Call) error {
	return s.db.Each(ctx, `SELECT kind, label FROM intentd_labels WHERE id = $1`, []any{call.ID}, func(rows *sql.Rows) error {
		var kind string
		var label sql.RawBytes
		err := rows.Scan(&kind, &label)
		if call.size += len(label); kind == feedbackLabel {
			return cmp.Or(err, decode(label, &call.Feedback))
		}
		var content decisionContent
		// The decision may have been made since the review was read.
		if err = cmp.Or(err, decode(label, &content)); call.Review != nil && call.Review.Status != Pending {
			call.Review.Value, call.Review.Note, call.Review.Overridden = content.Value, content.Note, content.Overridden
		}
		return err
	})
}

// Labelled returns an intent's calls that have a decision or feedback, oldest first.
func (s *Store) Labelled(ctx context.Context, intent string) iter.Seq2[Call, error] {
	return func(yield func(Call, error) bool) {
		for id, err := range s.eachID(ctx, "intentd_labels", intent) {
			var call Call
			if err == nil {
				call, err = s.find(ctx, id)
			}
			if !errors.Is(err, ErrNotFound) && (!yield(call, err) || err != nil) {
				return
			}
		}
	}
}
