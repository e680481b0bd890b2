package loop

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/spec"
)

// Standby is the proven revision behind one that is on trial. The two have the
// same checks and limits, and differ only in how they ask.
type Standby struct {
	Pipeline *Pipeline
	// tooSlow is set once it has run out of time, after which none is kept back for it unless it is known to be quick.
	tooSlow atomic.Bool
}

// answerOrHandOver gives the call to the standby if no model replied at all.
func (c *call) answerOrHandOver(ctx context.Context, h *history) *halt {
	stop := c.attempt(ctx, h)
	standby := c.standby
	if standby == nil || h.last != nil || ctx.Err() != nil {
		return stop
	}
	if stop != nil {
		h.abandon(stop, 0)
	}
	reason := summarize(h.issues)
	if h.ending == engine.EndOutOfTime {
		reason = "It took too long."
	}
	notice := fmt.Sprintf("The new revision %s got no reply, so the call went to %s, the one before it. %s", c.pipeline.Revision, standby.Pipeline.Revision, reason)

	c.pipeline, c.standby, *h = standby.Pipeline, nil, history{spent: h.spent}
	stop = c.attempt(ctx, h)
	c.notices = append(c.notices, notice)
	if h.ending == engine.EndOutOfTime {
		standby.tooSlow.Store(true)
	}
	return stop
}

// leaveTimeForStandby bounds the wait for a first reply, if what that leaves is of use to the standby.
func (c *call) leaveTimeForStandby(ctx context.Context) (context.Context, context.CancelFunc) {
	proven, err := (&call{engine: c.engine, pipeline: c.standby.Pipeline, options: c.options}).chooseModels()
	if err != nil {
		return ctx, func() {}
	}
	deadline, _ := ctx.Deadline()
	half := time.Until(deadline) / 2
	usual, _ := proven.answerers[0].health.timing(c.pipeline.Name)
	worthIt := 2*usual < half
	if usual == 0 {
		worthIt = !c.standby.tooSlow.Load() && !slices.Equal(proven.answerers, c.models.answerers)
	}
	if !worthIt {
		return ctx, func() {}
	}
	if _, patience := c.models.answerers[0].health.timing(c.pipeline.Name); patience > 0 && len(c.models.answerers) == 1 {
		half = min(half, max(shortestSilence, patience/2))
	}
	return context.WithTimeout(ctx, half)
}

// timing returns how long the model usually takes for an intent and, if it has fallen silent, how long callers wait. Either is 0 if unknown.
func (h *health) timing(intent string) (usual, patience time.Duration) {
	h.lock.Lock()
	defer h.lock.Unlock()
	if len(h.strikes) == strikesBeforeRest {
		patience = h.patience[intent]
	}
	return h.usual[intent], patience
}

// Providers returns the providers to which a call may send something, sorted.
func (i Intent) Providers() (names []string) {
	c := newCall(i, nil)
	c.judging = i.JudgeMode != spec.Never
	models, _ := c.chooseModels() // what cannot be found is sent nothing
	for _, m := range slices.Concat(models.answerers, models.escalation, models.judges) {
		names = append(names, m.providerName)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
