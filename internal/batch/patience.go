package batch

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/provider"
)

const (
	// patience outlasts a limit that a provider counts by the minute.
	patience     = 2 * time.Minute
	longestPause = 10 * time.Second

	statusOverloaded = 529 // Anthropic's
)

// callPatiently calls again for as long as the provider says to come back later.
// While a row waits it holds its worker, so the batch slows to what the provider
// takes. Limited is set if patience ran out, unless other rows still get replies.
func (r *runner) callPatiently(ctx context.Context, c call) (result loop.Result, limited bool) {
	began := time.Now()
	for pause := time.Second; ; pause = min(2*pause, longestPause) {
		result = r.job.Revision.Run(ctx, c.input, r.job.optionsFor(c)...)
		r.mu.Lock()
		lastReply := r.lastReply
		r.mu.Unlock()
		if ctx.Err() != nil || !isTurnedAway(result.Report, !lastReply.IsZero()) {
			return result, false
		}
		// Jitter keeps rows that were turned away together from returning together.
		wait := max(pause, time.Duration(result.RetryAfterMS)*time.Millisecond) + rand.N(pause/4)
		if wait > patience || time.Since(began) > patience {
			return result, wait > patience || time.Since(lastReply) > patience/2
		}
		r.wait(ctx, wait, spendingOf(result.Report))
	}
}

// isTurnedAway takes "unavailable" for a pause only from a service that has been seen to work.
func isTurnedAway(report engine.Report, hasReplied bool) bool {
	if report.Ending != engine.EndProviderDown {
		return false
	}
	fault, described := errors.AsType[*provider.Error](report.Cause)
	return report.RetryAfterMS > 0 || described && (fault.Status == http.StatusTooManyRequests || fault.Status == statusOverloaded ||
		fault.Status == http.StatusServiceUnavailable && hasReplied)
}

// wait books what a call spent before it was turned away.
func (r *runner) wait(ctx context.Context, wait time.Duration, spent Spending) {
	if spent != (Spending{}) {
		r.fail(r.store.journal.append(&record{Spent: spent}))
	}
	r.mu.Lock()
	r.spent.Add(spent)
	r.waiting++
	r.mu.Unlock()
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting--
}
