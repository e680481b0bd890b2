package engine

import (
	"context"
	"encoding/json"
	"time"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/registry"
)

// Observer sees the steps of calls. Any hook may be nil.
//
// Hooks run on the calling goroutine, so they should be quick, and must not
// change what they are given. A hook that starts a step returns the context
// for that step, which the hook that ends it receives: return ctx as it is,
// or one that carries a span.
type Observer struct {
	OnCall   func(ctx context.Context, call Call) context.Context
	OnResult func(ctx context.Context, call Call, result Result[json.RawMessage])

	OnAttempt func(ctx context.Context, number int) context.Context
	// OnAttemptEnd also reports an attempt that was cut short, which the
	// result leaves out of Attempts.
	OnAttemptEnd func(ctx context.Context, attempt Attempt)

	OnRequest func(ctx context.Context, request Request) context.Context
	OnReply   func(ctx context.Context, request Request, reply provider.Reply, err error)

	OnJudge    func(ctx context.Context) context.Context
	OnJudgeEnd func(ctx context.Context, problems []Issue)
}

// Call is what a call was asked to do.
type Call struct {
	Pipeline       *Pipeline
	Input, Context registry.Data
	Now            time.Time // the clock that the rules see
	AskedForJudge  bool
}

// Request is one request to a model.
type Request struct {
	*provider.Request
	Provider string
	Attempt  int

	model *model
}

// Wire returns the URL and body of the request as its provider sends it. The
// body is nil for a provider that cannot tell.
func (r Request) Wire() (url string, body []byte, err error) {
	if previewer, ok := r.model.provider.(provider.Previewer); ok {
		return previewer.Preview(r.Request)
	}
	return "", nil, nil
}

type observers []Observer

func (all observers) call(ctx context.Context, call Call) context.Context {
	for _, o := range all {
		if o.OnCall != nil {
			ctx = o.OnCall(ctx, call)
		}
	}
	return ctx
}

// result takes a function so that no JSON is made for observers that do not want it.
func (all observers) result(ctx context.Context, call Call, fill func(*Result[json.RawMessage])) {
	var result *Result[json.RawMessage]
	for _, o := range all {
		if o.OnResult == nil {
			continue
		}
		if result == nil {
			result = new(Result[json.RawMessage])
			fill(result)
		}
		o.OnResult(ctx, call, *result)
	}
}

func (all observers) attempt(ctx context.Context, number int) context.Context {
	for _, o := range all {
		if o.OnAttempt != nil {
			ctx = o.OnAttempt(ctx, number)
		}
	}
	return ctx
}

func (all observers) attemptEnd(ctx context.Context, attempt Attempt) {
	for _, o := range all {
		if o.OnAttemptEnd != nil {
			o.OnAttemptEnd(ctx, attempt)
		}
	}
}

func (all observers) request(ctx context.Context, request Request) context.Context {
	for _, o := range all {
		if o.OnRequest != nil {
			ctx = o.OnRequest(ctx, request)
		}
	}
	return ctx
}

func (all observers) reply(ctx context.Context, request Request, reply *provider.Reply, err error) {
	for _, o := range all {
		if o.OnReply != nil {
			o.OnReply(ctx, request, *reply, err)
		}
	}
}

func (all observers) judge(ctx context.Context) context.Context {
	for _, o := range all {
		if o.OnJudge != nil {
			ctx = o.OnJudge(ctx)
		}
	}
	return ctx
}

func (all observers) judgeEnd(ctx context.Context, problems []finding) {
	for _, o := range all {
		if o.OnJudgeEnd != nil {
			o.OnJudgeEnd(ctx, issuesOf(problems))
		}
	}
}
