package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/intentd/intentd/provider"
)

// ask gets one reply from the first of the models that gives one, and moves
// that model to the front, so that a repair goes to the model that erred.
func (c *call) ask(ctx context.Context, models *[]*model, build func(*model) *provider.Request) (*answer, *halt) {
	if stop := cmp.Or(c.interrupted(ctx), c.exhausted()); stop != nil {
		return nil, stop
	}
	var faults []*halt
	line := restedFirst(*models)
	for i, m := range line {
		got, fault := c.askOne(ctx, m, build(m), i < len(line)-1)
		if fault == nil {
			if len(line) > 1 {
				c.fellBack(m, faults)
				*models = slices.Concat(line[i:], line[:i])
			}
			return got, nil
		}
		if stop := c.interrupted(ctx); stop != nil {
			return nil, joined(append(faults, stop))
		}
		faults = append(faults, fault)
	}
	return nil, joined(faults)
}

func (c *call) fellBack(to *model, faults []*halt) {
	for _, fault := range faults {
		c.warn(fmt.Sprintf("%s answered as a fallback. %s", to.fullName, fault.issues[0].Message))
	}
}

func joined(halts []*halt) *halt {
	var issues []Issue
	var causes []error
	for _, h := range halts {
		issues, causes = append(issues, h.issues...), append(causes, h.cause)
	}
	return &halt{issues, errors.Join(causes...)}
}

func restedFirst(models []*model) []*model {
	if len(models) == 1 {
		return models
	}
	var ready, resting []*model
	for _, m := range models {
		if m.resting() {
			resting = append(resting, m)
		} else {
			ready = append(ready, m)
		}
	}
	return append(ready, resting...)
}

// askOne keeps its frame small, since thousands of calls may be waiting in it.
func (c *call) askOne(ctx context.Context, m *model, built *provider.Request, hasFallback bool) (*answer, *halt) {
	request := Request{Request: built, Provider: m.providerName, Attempt: c.number, model: m}
	requestCtx := c.observers.request(ctx, request)
	allowed := c.limits.RequestTime
	if deadline, _ := ctx.Deadline(); allowed == 0 && hasFallback {
		allowed = time.Until(deadline) / 2
	}
	if allowed != 0 {
		var cancel context.CancelFunc
		requestCtx, cancel = context.WithTimeout(requestCtx, allowed)
		defer cancel()
	}

	got := &answer{providerName: m.providerName, dialect: m.dialect}
	var err error
	got.Reply, err = m.provider.Complete(requestCtx, built)
	c.observers.reply(requestCtx, request, &got.Reply, err)
	if err != nil {
		return nil, c.unanswered(ctx, requestCtx, m, allowed, err)
	}
	m.answered()
	c.report.ModelCalls++
	c.bill(m, got.Usage)
	for _, warning := range got.Warnings {
		c.warn(warning)
	}
	got.Model = cmp.Or(got.Model, m.name)
	return got, nil
}

func (c *call) unanswered(ctx, requestCtx context.Context, m *model, allowed time.Duration, err error) *halt {
	failure, described := errors.AsType[*provider.Error](err)
	if described && failure.Usage.Total() > 0 {
		c.bill(m, failure.Usage)
	}
	if ctx.Err() == nil && (!described || failure.Fault != provider.Rejected) {
		m.failed() // neither the caller nor this one request is to blame
	}
	if requestCtx.Err() != nil {
		return haltf(FromGuardrail, CheckRequestTime, "%s did not answer within %v. Raise limits.request_time to wait longer.",
			m.fullName, allowed.Round(time.Millisecond)).because(err)
	}
	return haltf(FromProvider, CheckProvider, "%s gave no answer: %v", m.fullName, err).because(err)
}

func (c *call) bill(m *model, usage provider.Usage) {
	c.report.Usage.Add(usage)
	if m.price == nil {
		c.unpriced = true
		return
	}
	c.costUSD += m.cost(usage)
}
