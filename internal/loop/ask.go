package loop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/provider"
)

type (
	request = provider.Request
	dialect = provider.Dialect
)

// modelReply is a reply, and who wrote it for which schema.
type modelReply struct {
	provider.Reply
	providerName string
	dialect      dialect
}

// asked is what came of asking for one reply.
type asked struct {
	reply    *modelReply // nil if there is none
	spent    spending
	warnings []string
	// models has the one that answered first, so that a repair goes to the model that erred.
	models  []*model
	forEdit bool // the request was for changes to the last answer

	// These are for the answers of steps.
	steps    engine.Steps
	repaired []engine.Issue
	warned   []finding

	// These are for a reply that was not asked for in this call.
	fromCache bool
	standing  []finding // of checks that cannot be run again
	halt      *halt     // in place of a reply
}

// turn is one model's place in the order of asking.
type turn struct {
	*model
	probe time.Duration // if set, the most that a model which has been silent gets to show that it is back
	due   time.Time     // if set, the end of a pause that the model asked for
}

// await reports whether the turn came before ctx was done.
func (t turn) await(ctx context.Context) bool {
	if t.due.IsZero() {
		return true
	}
	select {
	case <-time.After(time.Until(t.due)):
		return true
	case <-ctx.Done():
		return false
	}
}

// ask gets one reply from the first of the models that gives one.
func (c *call) ask(ctx context.Context, models []*model, before spending, attempt int, build func(*model) *request) (got asked, _ *halt) {
	if stop := cmp.Or(c.interrupted(ctx), c.exhausted(before)); stop != nil {
		return got, stop
	}
	turns, ready := c.takeTurns(ctx, models)
	faults := make(map[*model]*halt)
	for i := 0; i < len(turns) && turns[i].await(ctx); i++ {
		t := turns[i]
		built := build(t.model)
		if stop := c.unaffordable(t.model, built, before.plus(got.spent)); stop != nil {
			return got, stop
		}
		built.HasFallback = i < ready-1
		held, stop := c.whole.reserve(ctx, c)
		if stop != nil {
			return got, stop
		}
		reply, spent, fault := c.askOne(ctx, t, built, held, attempt, i < len(turns)-1)
		if got.spent = got.spent.plus(spent); fault == nil {
			got.reply, got.warnings, got.models = reply, reply.Warnings, models
			if t.model != models[0] {
				place := slices.Index(models, t.model)
				got.models = slices.Concat(models[place:], models[:place])
				got.warnings = slices.Concat(passedOver(models[:place], faults, t.model), got.warnings)
			}
			return got, nil
		}
		stop = c.interrupted(ctx)
		if stop != nil && fault.ending == engine.EndOutOfTime { // the fault would only repeat the interruption
			stop.issues[0].Message = t.fullName + " had not answered yet. " + stop.issues[0].Message
		} else {
			faults[t.model] = fault
		}
		if stop != nil {
			return got, unanswered(models, faults, stop)
		}
		// If no other model answers, a pause is worth waiting out after all.
		if pause := fault.retryAfter; built.HasFallback && pause > 0 && pause <= provider.MaxPause && pause < timeLeft(ctx) {
			turns = append(turns, turn{model: t.model, due: time.Now().Add(pause)})
		}
	}
	return got, unanswered(models, faults, c.interrupted(ctx))
}

// takeTurns puts the models that are resting last, and counts the others.
func (c *call) takeTurns(ctx context.Context, models []*model) (turns []turn, ready int) {
	if len(models) == 1 {
		return []turn{{model: models[0]}}, 1
	}
	var resting []turn
	for _, m := range models {
		if rests, probe := m.health.rests(c.pipeline.Name, c.share(ctx, true)); rests {
			resting = append(resting, turn{model: m})
		} else {
			turns = append(turns, turn{model: m, probe: probe})
		}
	}
	return append(turns, resting...), len(turns)
}

// share returns how long a model may take over one reply.
func (c *call) share(ctx context.Context, othersFollow bool) time.Duration {
	left := timeLeft(ctx)
	if othersFollow {
		left /= 2
	}
	return cmp.Or(c.limits.RequestTime, left)
}

func timeLeft(ctx context.Context) time.Duration {
	deadline, _ := ctx.Deadline()
	return time.Until(deadline)
}

// askOne keeps its frame small, since thousands of calls may be waiting in it.
func (c *call) askOne(ctx context.Context, t turn, built *request, held reservation, attempt int, othersFollow bool) (_ *modelReply, spent spending, _ *halt) {
	defer func() { c.whole.settle(held, spent) }()
	got, seen := &modelReply{providerName: t.providerName, dialect: t.dialect()}, t.request(built, attempt)
	requestCtx := c.observers.request(ctx, seen)
	sent := sending{intent: c.pipeline.Name, at: time.Now(), share: c.share(ctx, othersFollow)}
	allowed := sent.share
	if othersFollow && t.probe > 0 {
		allowed = min(allowed, t.probe)
	}
	if othersFollow || c.limits.RequestTime > 0 {
		var cancel context.CancelFunc
		requestCtx, cancel = context.WithTimeout(requestCtx, allowed)
		defer cancel()
	}

	var err error
	got.Reply, err = t.provider.Complete(requestCtx, built)
	if watcher, watched := built.Watcher.(*replyWatch); watched {
		watcher.end(got.Stop, err)
	}
	c.observers.reply(requestCtx, seen, &got.Reply, err)
	if err != nil {
		spent, fault := c.noReply(ctx, requestCtx, t.model, sent, allowed, err)
		return nil, spent, fault
	}
	c.noteReply(ctx, t.model, sent, got.Warnings)
	got.Model = cmp.Or(got.Model, t.name)
	return got, c.billReply(t.model, built, got), nil
}

// noteReply tells the log what an operator would not learn otherwise, each thing once.
func (c *call) noteReply(ctx context.Context, m *model, sent sending, warnings []string) {
	if m.health.answered(sent) {
		c.engine.config.Logger.InfoContext(ctx, "a model is answering again", "model", m.fullName)
	}
	for _, warning := range warnings {
		if m.health.isNews(warning) {
			c.engine.config.Logger.InfoContext(ctx, "a model answers with a warning", "model", m.fullName, "warning", warning)
		}
	}
}

// noReply says why a request failed, and holds it against the model if that is fair.
func (c *call) noReply(ctx, requestCtx context.Context, m *model, sent sending, allowed time.Duration, err error) (spent spending, fault *halt) {
	failure, described := errors.AsType[*provider.Error](err)
	if !described {
		failure = &provider.Error{Fault: provider.Unavailable}
	}
	if failure.Usage.Total() > 0 {
		spent = m.bill(failure.Usage, 0)
	}

	failing, reason := false, "it does not answer in time"
	switch {
	case failure.Fault == provider.Rejected, failure.Fault == provider.Busy: // no fault of the model's
		reason = Loggable(failure)
	case requestCtx.Err() != nil && failure.Status == 0:
		failing = m.health.silent(sent, ctx.Err() != nil)
	default:
		failing, reason = m.health.failed(failure.RetryAfter), Loggable(failure)
	}
	if failing {
		c.logger().WarnContext(ctx, "a model is failing; calls go to their fallback if they have one", "model", m.fullName, "reason", reason)
	} else if !errors.Is(ctx.Err(), context.Canceled) && m.health.missed() {
		c.logger().WarnContext(ctx, "a model has answered none of its last requests, but keeps its place", "model", m.fullName, "reason", reason)
	}

	if requestCtx.Err() != nil && failure.Status == 0 {
		fault = haltf(engine.EndOutOfTime, engine.FromGuardrail, engine.CheckRequestTime, "%s did not answer within %v.", m.fullName, allowed.Round(time.Millisecond))
		switch {
		case failure.Fault == provider.Busy:
			fault.issues[0].Message += " " + failure.Message
		case allowed == sent.share:
			fault.issues[0].Message += " Raise limits.request_time to wait longer."
		}
		return spent, fault.because(err)
	}
	said := err.Error()
	if !described { // so it is from an app's own provider, and not written for callers
		said = c.errorText(engine.CheckProvider, err)
	}
	fault = haltf(engine.EndProviderDown, engine.FromProvider, engine.CheckProvider, "%s gave no answer: %s", m.fullName, said).because(err)
	switch fault.retryAfter = failure.RetryAfter; failure.Fault {
	case provider.Rejected:
		fault.ending = engine.EndProviderRejected
	case provider.Misconfigured, provider.OutOfQuota:
		fault.ending = engine.EndProviderSetup
	}
	return spent, fault
}

// Loggable says what went wrong without the service's own words, where those may quote the input.
func Loggable(failure *provider.Error) string {
	if failure.Status != 0 && failure.Fault != provider.Misconfigured && failure.Fault != provider.OutOfQuota {
		return fmt.Sprintf("%s (HTTP %d)", failure.Fault, failure.Status)
	}
	return cmp.Or(failure.Message, string(failure.Fault))
}

// passedOver returns a warning for each model that should have answered before the one that did.
func passedOver(models []*model, faults map[*model]*halt, answerer *model) (warnings []string) {
	for _, m := range models {
		reason := m.fullName + " has been failing, and is left alone for a while."
		if fault := faults[m]; fault != nil {
			reason = fault.issues[0].Message
		}
		warnings = append(warnings, answerer.fullName+" answered as a fallback. "+reason)
	}
	return warnings
}

// unanswered joins the faults of the models, and what interrupted the asking if anything did.
func unanswered(models []*model, faults map[*model]*halt, interruption *halt) *halt {
	// The most hopeful ending stands, since one model that works is enough.
	hope := []engine.Ending{engine.EndProviderSetup, engine.EndProviderRejected, engine.EndProviderDown, engine.EndOutOfTime}
	joined := &halt{ending: hope[0]}
	var causes []error
	for _, m := range models {
		fault := faults[m]
		if fault == nil {
			continue
		}
		joined.issues, causes = append(joined.issues, fault.issues...), append(causes, fault.cause)
		if slices.Index(hope, fault.ending) > slices.Index(hope, joined.ending) {
			joined.ending = fault.ending
		}
		if fault.retryAfter > 0 {
			joined.retryAfter = min(fault.retryAfter, cmp.Or(joined.retryAfter, fault.retryAfter))
		}
	}
	if interruption != nil {
		joined.ending, joined.retryAfter = interruption.ending, 0
		joined.issues, causes = append(joined.issues, interruption.issues...), append(causes, interruption.cause)
	}
	return joined.because(joinErrors(causes))
}
