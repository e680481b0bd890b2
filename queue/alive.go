package queue

import (
	"cmp"
	"context"
	"sync"

	"github.com/intentd/intentd/internal/database"
	"github.com/intentd/intentd/internal/requests"
)

// held is a set of ids.
type held[ID comparable] struct{ ids sync.Map }

func (h *held[ID]) hold(id ID) (release func()) {
	h.ids.Store(&id, nil) // by address, since two goroutines may hold one id
	return func() { h.ids.Delete(&id) }
}

func (h *held[ID]) all() (ids []ID) {
	for id := range h.ids.Range {
		ids = append(ids, *id.(*ID))
	}
	return ids
}

// showSignsOfLife lets a call take hours, and yet be taken over soon after its process dies.
func (q *Queue) showSignsOfLife() {
	for rest(q.closed, requests.Lease/5) {
		if err := q.renew(q.closed); err != nil && q.closed.Err() == nil {
			q.logger.Warn("the store cannot be told which calls are under way, so another process may repeat them", "error", err)
		}
	}
}

func (q *Queue) renew(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requests.Lease/2)
	defer cancel()
	// River has no heartbeat. Its rescuer goes by this column, which it writes in these forms.
	restart := "attempted_at = datetime('now', 'subsec')"
	if q.db.Postgres {
		restart = "attempted_at = now()"
	}
	return cmp.Or(
		requests.Renew(ctx, q.db, q.calls.all()),
		database.UpdateEach(ctx, q.db, "river_job", restart, "state = 'running'", q.jobs.all()))
}
