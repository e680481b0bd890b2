package wire

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/provider/transport"
)

// queue holds requests back to the operator's limits. Time that runs out here
// is never laid at the service's door.
type queue struct {
	host  string
	slots chan struct{} // nil without MaxConcurrent
	pace  *rate.Limiter // nil without RequestsPerMinute

	// stalled is set while the latest request with a fair share of its time got no response.
	stalled atomic.Bool
}

func newQueue(config transport.Config, host string) *queue {
	q := &queue{host: host}
	if config.MaxConcurrent > 0 {
		q.slots = make(chan struct{}, config.MaxConcurrent)
	}
	if config.RequestsPerMinute > 0 {
		q.pace = rate.NewLimiter(rate.Limit(config.RequestsPerMinute)/60, 1)
	}
	return q
}

// run makes a request when its turn comes.
func (q *queue) run(ctx context.Context, request func() (provider.Reply, *failure)) (provider.Reply, *failure) {
	if q.slots == nil && q.pace == nil || ctx.Err() != nil {
		return request()
	}
	arrived := time.Now()
	if q.slots != nil {
		select {
		case q.slots <- struct{}{}:
			defer func() { <-q.slots }()
		case <-ctx.Done():
			return provider.Reply{}, q.busy(ctx)
		}
	}
	if q.pace != nil && q.pace.Wait(ctx) != nil || ctx.Err() != nil {
		return provider.Reply{}, q.busy(ctx)
	}

	sent := time.Now()
	reply, failed := request()
	switch {
	case failed == nil || ctx.Err() == nil:
		q.stalled.Store(false)
	case time.Since(sent) >= sent.Sub(arrived):
		q.stalled.Store(true)
	case !q.stalled.Load(): // its turn came too late to show anything
		failed = q.busy(ctx)
	}
	return reply, failed
}

func (q *queue) busy(ctx context.Context) *failure {
	limit := "`max_concurrent` and `requests_per_minute`"
	if q.pace == nil {
		limit = "`max_concurrent`"
	} else if q.slots == nil {
		limit = "`requests_per_minute`"
	}
	failed := final(provider.Busy, fmt.Sprintf(
		"the call's turn at %s did not come within the time allowed; make fewer calls at once, or raise the time limit or the provider's %s", q.host, limit))
	// The limiter gives up early on a turn that lies past the deadline.
	failed.err.Cause = cmp.Or(ctx.Err(), context.DeadlineExceeded)
	return failed
}
