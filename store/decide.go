package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"
	"unicode/utf8"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/registry"
)

// Verdict is what a person says of a held answer.
type Verdict string

// The verdicts.
const (
	Approve Verdict = "approve"
	Correct Verdict = "correct"
	Reject  Verdict = "reject"
)

// Decision settles a review.
type Decision struct {
	Verdict Verdict
	// Value is the whole right answer, for Correct alone: any Go value that
	// fits the intent's output. A json.RawMessage is read as JSON.
	Value any
	By    string
	Note  string
}

// decisionContent is the part of a review that may tell of the answer.
type decisionContent struct {
	Value      registry.Data  `json:"value"`
	Note       string         `json:"note"`
	Overridden []engine.Issue `json:"overridden"`
}

const longestNote = 10_000

// Decide settles the review of a held call, and returns the call. The first
// decision wins: later ones match [ErrSettled]. The catalog checks a correction,
// whose error may be a [*RefusedError] or match [ErrUnchecked]; other verdicts need none.
func (s *Store) Decide(ctx context.Context, catalog *loader.Catalog, id string, d Decision) (Call, error) {
	status := map[Verdict]ReviewStatus{Approve: Approved, Correct: Corrected, Reject: Rejected}[d.Verdict]
	switch {
	case status == "":
		return Call{}, invalid("the decision %.40q is not one of approve, correct and reject", d.Verdict)
	case status == Corrected && d.Value == nil:
		return Call{}, invalid("a correction needs `value`: the whole answer as it should be")
	case status != Corrected && d.Value != nil:
		return Call{}, invalid("`%s` takes no `value`. To change the answer, make the decision `correct`", d.Verdict)
	case utf8.RuneCountInString(d.Note) > longestNote:
		return Call{}, invalid("the note is longer than the limit of %d characters. Shorten it", longestNote)
	}
	call, err := s.Call(ctx, id)
	if err == nil {
		err = call.checkPending()
	}
	if err != nil {
		return Call{}, err
	}
	content := decisionContent{Note: d.Note}
	switch status {
	case Approved:
		content.Overridden, err = call.held().Issues, content.Value.UnmarshalJSON(*call.Result.Held)
	case Corrected:
		content.Value, content.Overridden, err = checkCorrection(ctx, catalog, &call, d.Value)
	}
	if err != nil {
		return Call{}, err
	}
	var won bool
	err = s.db.Write(ctx, func(tx *sql.Tx) (err error) {
		if won, err = s.settle(ctx, tx, id, status, d.By); !won {
			return err
		}
		return s.putLabel(ctx, tx, &call, decisionLabel, &content)
	})
	if err != nil {
		return Call{}, err
	}
	if call, err = s.find(ctx, id); err == nil && !won {
		return Call{}, call.checkPending()
	}
	return call, err
}

func (c *Call) checkPending() error {
	switch review := c.Review; {
	case review == nil && c.Summary != nil && c.Summary.Outcome == engine.Review:
		return explain(ErrNotFound, "the call %s has no review, because `keep_content` was `none` when its answer was held. Change that in intentd.yaml, restart, and make the call again", c.ID)
	case review == nil:
		return explain(ErrNotFound, "the call %s has no review: only an answer that was held, and kept, has one", c.ID)
	case review.Status == Expired, review.Status == Pending && !c.ContentKept:
		return explain(ErrSettled, "the review of %s has expired, and its answer is erased. Make the call again", c.ID)
	case review.Status != Pending:
		return explain(ErrSettled, "the answer of %s was already %s by %q, at %s. The first decision stands",
			c.ID, review.Status, cmp.Or(review.By, "someone"), review.At.Format(time.RFC3339))
	}
	return nil
}

func checkCorrection(ctx context.Context, catalog *loader.Catalog, call *Call, value any) (registry.Data, []engine.Issue, error) {
	checked, err := catalog.CheckCorrection(ctx, call.asked, *call.Result.Held, value)
	if err != nil {
		return registry.Data{}, nil, explain(ErrUnchecked, "the correction cannot be checked, so the review is still pending: %v", err)
	} else if len(checked.Refusals) > 0 {
		return registry.Data{}, nil, &RefusedError{checked.Refusals}
	}
	return checked.Value, checked.Overridden, nil
}

// settle ends a review, and reports whether it was the first to.
func (s *Store) settle(ctx context.Context, tx *sql.Tx, id string, status ReviewStatus, by string) (bool, error) {
	var intent, revision string
	err := tx.QueryRowContext(ctx, `UPDATE intentd_reviews SET status = $1, decided_by = $2, decided_at = $3
		WHERE id = $4 AND status = 'pending' RETURNING intent, revision`, string(status), storable(by), time.Now().UnixMilli(), id).Scan(&intent, &revision)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	} else if err == nil {
		err = s.emit(ctx, tx, Event{ReviewDecided, id, intent, revision, status})
	}
	return err == nil, err
}
