package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/callid"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
)

// ReviewStatus is how far the review of a held answer has come.
type ReviewStatus string

// The statuses. Only Pending ever changes.
const (
	Pending   ReviewStatus = "pending"
	Approved  ReviewStatus = "approved"
	Corrected ReviewStatus = "corrected"
	Rejected  ReviewStatus = "rejected"
	Expired   ReviewStatus = "expired" // undecided when its content was erased
)

// Review is what a person made of a held answer. Its Value, Note and Overridden are erased with the call's content.
type Review struct {
	Status ReviewStatus `json:"status"`
	// Value is the answer to act on, if Status is Approved or Corrected.
	Value registry.Data `json:"value"`
	By    string        `json:"by"`
	At    *time.Time    `json:"at"` // nil while it is pending
	Note  string        `json:"note"`
	// Overridden are the findings that Value has, and that the person has let pass.
	Overridden []engine.Issue `json:"overridden"`
}

func (s *Store) addReview(ctx context.Context, call *Call) error {
	const query = `SELECT intent, revision, caller, status, decided_by, decided_at FROM intentd_reviews WHERE id = $1`
	return s.db.Each(ctx, query, []any{call.ID}, func(rows *sql.Rows) error {
		held, review := Summary{ID: call.ID, Outcome: engine.Review, Ending: engine.EndReview}, new(Review)
		var at int64
		err := rows.Scan(&held.Intent, &held.Revision, &held.Caller, (*string)(&review.Status), &review.By, &at)
		if call.Review = review; at != 0 {
			review.At = new(time.UnixMilli(at).UTC())
		}
		if call.Summary == nil { // the review has outlived it
			call.summarize(&held)
			call.Summary = nil
		}
		return err
	})
}

// ReviewQuery chooses reviews to list. Every field is optional.
type ReviewQuery struct {
	Intent  string
	Intents spec.Scope
	Status  ReviewStatus // "" is Pending
	After   string       // the Next of the page before
	Limit   int          // zero is 50, and the most is 1,000
}

// ReviewPage is some reviews, the oldest first. It is short of the limit if they are very large.
type ReviewPage struct {
	Reviews []Held  `json:"reviews"`
	Next    *string `json:"next"` // nil on the last page
}

// Held is a held answer, with what a person needs to decide it.
type Held struct {
	ID       string            `json:"id"` // the call's
	Intent   string            `json:"intent"`
	Revision string            `json:"revision"`
	Caller   string            `json:"caller"`
	Time     time.Time         `json:"time"`
	Tags     map[string]string `json:"tags"`
	Input    registry.Data     `json:"input"`
	Context  registry.Data     `json:"context"`
	Held     *json.RawMessage  `json:"held"`
	Issues   []engine.Issue    `json:"issues"` // why it was held
	Review
}

// Reviews lists held answers.
func (s *Store) Reviews(ctx context.Context, q ReviewQuery) (page ReviewPage, _ error) {
	limit, err := pageSize(q.Limit, q.After)
	if err != nil {
		return page, err
	}
	if q.Status = cmp.Or(q.Status, Pending); !slices.Contains([]ReviewStatus{Pending, Approved, Corrected, Rejected, Expired}, q.Status) {
		return page, invalid("there is no status `%.40s`. Use pending, approved, corrected, rejected or expired", q.Status)
	}
	ids, err := s.oldestReviews(ctx, q, limit+1)
	if err != nil {
		return page, err
	}
	const mostBytes = 16 << 20
	size := 0
	for i, id := range ids {
		if i == limit || size > mostBytes {
			page.Next = &ids[i-1]
			break
		}
		call, err := s.find(ctx, id)
		if err != nil {
			return page, err
		}
		if size += call.size; call.Review != nil && call.Review.Status == q.Status {
			page.Reviews = append(page.Reviews, call.held())
		}
	}
	return page, nil
}

// oldestReviews asks the index for each intent in turn, so that one team's million rows cost another team nothing.
func (s *Store) oldestReviews(ctx context.Context, q ReviewQuery, limit int) (ids []string, _ error) {
	intents, err := s.texts(ctx, `WITH RECURSIVE names (name) AS (
			SELECT min(intent) FROM intentd_reviews WHERE status = $1
			UNION ALL SELECT (SELECT min(intent) FROM intentd_reviews WHERE status = $1 AND intent > name) FROM names WHERE name IS NOT NULL
		) SELECT name FROM names WHERE name IS NOT NULL`, string(q.Status))
	if err != nil {
		return nil, err
	}
	for _, intent := range intents {
		if !q.Intents.Includes(intent) || q.Intent != "" && q.Intent != intent {
			continue
		}
		some, err := s.texts(ctx, `SELECT id FROM intentd_reviews WHERE status = $1 AND intent = $2 AND id > $3 ORDER BY id`+limitTo(limit),
			string(q.Status), intent, q.After)
		if err != nil {
			return nil, err
		}
		ids = append(ids, some...)
		slices.Sort(ids)
		ids = ids[:min(len(ids), limit)]
	}
	return ids, nil
}

func (c *Call) held() Held {
	r := c.Result
	held := Held{ID: c.ID, Intent: c.Intent, Revision: r.Revision, Caller: c.Caller, Tags: r.Tags, Input: c.Input, Context: c.Context, Held: r.Held, Review: *c.Review}
	if held.Time, _ = callid.Time(c.ID); len(r.Attempts) > 0 {
		held.Issues = r.Attempts[len(r.Attempts)-1].Issues
	}
	return held
}

// Backlog is the held answers of one intent that await a person.
type Backlog struct {
	Pending int64     `json:"pending"`
	Oldest  time.Time `json:"oldest"`
}

// Backlogs returns the backlog of each intent that has one.
func (s *Store) Backlogs(ctx context.Context) (map[string]Backlog, error) {
	backlogs := map[string]Backlog{}
	const query = `SELECT intent, count(*), min(id) FROM intentd_reviews WHERE status = 'pending' GROUP BY intent`
	return backlogs, s.db.Each(ctx, query, nil, func(rows *sql.Rows) error {
		var intent, oldest string
		var backlog Backlog
		err := rows.Scan(&intent, &backlog.Pending, &oldest)
		backlog.Oldest, _ = callid.Time(oldest)
		backlogs[intent] = backlog
		return err
	})
}
