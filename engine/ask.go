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
func (c *call) ask(ctx context.Context, models *[]*model, build func(*model) *provider.Request) (answer, *halt) {
	if stop := cmp.Or(c.interrupted(ctx), c.exhausted()); stop != nil {
		return answer{}, stop
	}
	var issues []Issue
	var causes []error
	line := restedFirst(*models)
	for i, m := range line {
		got, fault := c.askOne(ctx, m, build(m), i < len(line)-1)
		if fault == nil {
			for _, issue := range issues {
				c.warn(fmt.Sprintf("%s answered as a fallback. %s", m.fullName, issue.Message))
			}
			if len(line) > 1 {
				*models = slices.Concat(line[i:], line[:i])
			}
			return got, nil
		}
		if stop := c.interrupted(ctx); stop != nil {
			return answer{}, &halt{append(issues, stop.issues...), stop.cause}
		}
		issues, causes = append(issues, fault.issues...), append(causes, fault.cause)
	}
	return answer{}, &halt{issues, errors.Join(causes...)}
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

func (c *call) askOne(ctx context.Context, m *model, built *provider.Request, hasFallback bool) (answer, *halt) {
	request := Request{Request: built, Provider: m.providerName, Attempt: c.number, model: m}
	requestCtx := observers(c.observers).request(ctx, request)
	allowed := c.limits.RequestTime
	if deadline, _ := ctx.Deadline(); allowed == 0 && hasFallback {
		allowed = time.Until(deadline) / 2
	}
	if allowed != 0 {
		var cancel context.CancelFunc
		requestCtx, cancel = context.WithTimeout(requestCtx, allowed)
		defer cancel()
	}

	reply, err := m.provider.Complete(requestCtx, built)
	observers(c.observers).reply(requestCtx, request, reply, err)
	if err == nil {
		m.answered()
		c.report.ModelCalls++
		c.bill(m, reply.Usage)
		for _, warning := range reply.Warnings {
			c.warn(warning)
		}
		reply.Model = cmp.Or(reply.Model, m.name)
		return answer{reply, m.providerName, m.dialect}, nil
	}

	failure, described := errors.AsType[*provider.Error](err)
	if described && failure.Usage.Total() > 0 {
		c.bill(m, failure.Usage)
	}
	if ctx.Err() == nil && (!described || failure.Fault != provider.Rejected) {
		m.failed() // neither the caller nor this one request is to blame
	}
	if requestCtx.Err() != nil {
		return answer{}, haltf(FromGuardrail, CheckRequestTime, "%s did not answer within %v. Raise limits.request_time to wait longer.",
			m.fullName, allowed.Round(time.Millisecond)).because(err)
	}
	return answer{}, haltf(FromProvider, CheckProvider, "%s gave no answer: %v", m.fullName, err).because(err)
}

func (c *call) bill(m *model, usage provider.Usage) {
	c.report.Usage.Add(usage)
	if m.price == nil {
		c.unpriced = true
		return
	}
	c.costUSD += m.cost(usage)
}
