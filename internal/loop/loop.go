package loop

import (
	"context"
	"slices"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/spec"
)

// attempt is the records of the stages that one answer went through. A stage that was not reached left its zero value.
type attempt struct {
	number  int
	started time.Time
	asked   asked
	read    reading
	checked checked
	verdict verdict

	// findings are those of all the stages, but for the ones that only warn.
	findings []finding
	halt     *halt
	ending   engine.Ending // "" if the call goes on
}

// loop asks, checks, and asks again with the findings.
func (c *call) loop(ctx context.Context, h *history) {
	for h.ending == "" {
		a := &attempt{number: len(h.attempts) + 1, started: time.Now()}
		attemptCtx := c.observers.attempt(ctx, a.number)
		a.halt = c.guard(func() *halt { return c.try(attemptCtx, h, a) })
		a.ending = c.endingOf(a)
		c.observers.attemptEnd(attemptCtx, h.add(a))
	}
}

// try gets one answer and puts it through the seven checks. It fills in a as
// it goes, so that what was paid for is on record whatever happens next.
func (c *call) try(ctx context.Context, h *history, a *attempt) (stop *halt) {
	if a.asked, stop = c.obtain(ctx, h, a.number); stop != nil {
		return stop
	}
	spent := h.spent.plus(a.asked.spent)
	canRetry := a.number < c.limits.Attempts && c.exhausted(spent) == nil
	if stop = c.examine(ctx, h, a, canRetry); stop != nil || !onlyForReview(a.findings) {
		return stop
	}
	if c.judging {
		a.verdict, stop = c.judge(ctx, h.models.judges, spent, a.number, a.checked.shown)
		if a.findings = append(a.findings, a.verdict.findings...); stop != nil || len(a.verdict.findings) > 0 {
			return stop
		}
	}
	return c.overspent(ctx, spent.plus(a.verdict.asked.spent))
}

// obtain asks a model, unless steps do that or the caller has supplied the reply.
func (c *call) obtain(ctx context.Context, h *history, number int) (asked, *halt) {
	if c.pipeline.Steps != nil {
		return c.runSteps(ctx)
	}
	if c.supplied != nil {
		return c.supplied[number-1], c.supplied[number-1].halt
	}
	if c.standby != nil && number == 1 {
		var cancel context.CancelFunc
		ctx, cancel = c.leaveTimeForStandby(ctx)
		defer cancel()
	}
	models := h.models.answerers
	if number == c.pipeline.EscalateFrom {
		models = appendNew(slices.Clone(c.models.escalation), models...)
	}
	var forEdit bool
	got, stop := c.ask(ctx, models, h.spent, number, func(m *model) *request {
		forEdit = h.coaching.editRoom > 0 && c.pipeline.TakesEdits() && m.editing.worthAsking()
		built := c.answerRequest(m, &h.coaching, forEdit)
		if c.watch != nil && c.pipeline.Stream && !forEdit {
			built.Watcher = c.watch.reply(m, !h.coaching.answer.IsNull() && c.pipeline.TakesEdits())
		}
		return built
	})
	got.forEdit = forEdit
	return got, stop
}

// examine is checks 1 to 6. It turns retry_then_review into review once its
// retry is spent or cannot be had.
func (c *call) examine(ctx context.Context, h *history, a *attempt, canRetry bool) (stop *halt) {
	if c.pipeline.Steps != nil {
		a.read = reading{value: c.vars.Steps}
		a.checked, stop = c.check(ctx, a.number, c.pipeline.Blank, 0)
		a.checked.warned = append(a.asked.warned, a.checked.warned...)
	} else if a.read = c.read(a.asked.reply, h); len(a.read.findings) == 0 {
		a.checked, stop = c.check(ctx, a.number, a.read.value, len(a.read.resendable))
	}
	if interruption := c.interrupted(ctx); interruption != nil {
		return interruption // checks that were cut short say nothing of the answer
	}
	a.findings = slices.Concat(a.read.findings, a.checked.findings, a.asked.standing)
	for i, f := range a.findings {
		if f.means == spec.RetryThenReview && (!canRetry || h.coaching.retried[f.Check]) {
			a.findings[i].means = spec.Review
		}
	}
	return stop
}

// endingOf is the retry policy: it returns why the call ends with a, or "" if it goes on.
func (c *call) endingOf(a *attempt) engine.Ending {
	stopping := slices.IndexFunc(a.findings, func(f finding) bool { return f.means == spec.Stop })
	switch {
	case a.halt != nil:
		return a.halt.ending
	case len(a.findings) == 0:
		return engine.EndPassed
	case onlyForReview(a.findings):
		return engine.EndReview
	case stopping >= 0:
		return a.findings[stopping].ending()
	case a.number >= c.limits.Attempts:
		return engine.EndChecksFailed
	}
	return ""
}

// onlyForReview reports whether nothing but a person's approval, if that, stands in the answer's way.
func onlyForReview(findings []finding) bool {
	return !slices.ContainsFunc(findings, func(f finding) bool { return f.means != spec.Review })
}
