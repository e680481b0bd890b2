package engine

import (
	"context"
	"time"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

// answer is a reply, and who wrote it for which schema.
type answer struct {
	provider.Reply
	providerName string
	dialect      provider.Dialect
}

// attempts is the loop: ask, check, and ask again with the findings.
func (c *call) attempts(ctx context.Context) *halt {
	for c.number = 1; ; c.number++ {
		attemptCtx, started := c.observers.attempt(ctx, c.number), time.Now()
		got, findings, stop := c.attempt(attemptCtx)
		c.record(attemptCtx, got, findings, stop, started)
		switch {
		case stop != nil:
			return stop
		case len(findings) == 0:
			c.report.Outcome = Passed
			return nil
		case onlyForReview(findings):
			c.report.Outcome = Review
			return nil
		case anyMeans(findings, spec.Stop), c.number >= c.limits.Attempts:
			return nil
		}
		c.coaching.learn(c.last.resendable, findings)
	}
}

// attempt gets one answer and puts it through the seven checks.
func (c *call) attempt(ctx context.Context) (got *answer, findings []finding, stop *halt) {
	if got, stop = c.obtain(ctx); stop != nil {
		return got, nil, stop
	}
	stop = c.check(ctx, got) // 1 to 6
	findings = c.escalate(c.last.findings)
	if stop != nil || !onlyForReview(findings) {
		return got, findings, stop
	}
	if c.judging { // 7
		var problems []finding
		if problems, stop = c.judge(ctx); stop != nil || len(problems) > 0 {
			return got, append(findings, problems...), stop
		}
	}
	return got, findings, c.overspent(ctx)
}

// onlyForReview reports whether nothing but a person's approval, if that, stands in the answer's way.
func onlyForReview(findings []finding) bool {
	return !anyMeans(findings, spec.Retry, spec.RetryThenReview, spec.Stop)
}

// obtain asks a model, unless the caller has supplied the reply.
func (c *call) obtain(ctx context.Context) (got *answer, stop *halt) {
	if c.supplied != nil {
		got = c.supplied
	} else if got, stop = c.ask(ctx, &c.candidates, c.answerRequest); stop != nil {
		return got, stop
	}
	c.adopt(got)
	return got, nil
}

// adopt makes got the answer that the result describes.
func (c *call) adopt(got *answer) {
	r := &c.report
	r.Provider, r.Model, r.RawOutput, r.Dialect, r.Judged = got.providerName, got.Model, got.Text, got.dialect, false
}

// escalate turns retry_then_review into review once its retry is spent or cannot be had.
func (c *call) escalate(findings []finding) []finding {
	canRetry := c.number < c.limits.Attempts && c.exhausted() == nil
	for i, f := range findings {
		if f.onFail == spec.RetryThenReview && (!canRetry || c.coaching.retried[f.Check]) {
			findings[i].onFail = spec.Review
		}
	}
	return findings
}

func (c *call) record(ctx context.Context, got *answer, findings []finding, stop *halt, started time.Time) {
	if got == nil {
		got = new(answer)
	}
	attempt := Attempt{
		Number: c.number, Provider: got.providerName, Model: got.Model, RawOutput: got.Text, Usage: got.Usage,
		Passed: stop == nil && len(findings) == 0, ElapsedMS: time.Since(started).Milliseconds(), Issues: issuesOf(findings),
	}
	if stop != nil {
		attempt.Issues = append(attempt.Issues, stop.issues...)
	} else {
		attempt.Warned = c.last.warned
	}
	for i := range attempt.Issues {
		attempt.Issues[i].Attempt = c.number
	}
	c.report.Issues = append(c.report.Issues, attempt.Issues[:len(findings)]...) // abandon adds those of the halt
	if stop == nil {
		c.report.Attempts = append(c.report.Attempts, attempt)
	}
	c.observers.attemptEnd(ctx, attempt)
}
