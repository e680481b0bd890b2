package loop

import (
	"context"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/provider"
)

type observers []engine.Observer

func (all observers) call(ctx context.Context, call engine.Call) context.Context {
	for _, o := range all {
		if o.OnCall != nil {
			ctx = o.OnCall(ctx, call)
		}
	}
	return ctx
}

// result takes a function so that no JSON is made for observers that do not want it.
func (all observers) result(ctx context.Context, call engine.Call, untyped func() Result) {
	var result *Result
	for _, o := range all {
		if o.OnResult == nil {
			continue
		}
		if result == nil {
			result = new(untyped())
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

func (all observers) attemptEnd(ctx context.Context, attempt engine.Attempt) {
	for _, o := range all {
		if o.OnAttemptEnd != nil {
			o.OnAttemptEnd(ctx, attempt)
		}
	}
}

func (all observers) request(ctx context.Context, request engine.Request) context.Context {
	for _, o := range all {
		if o.OnRequest != nil {
			ctx = o.OnRequest(ctx, request)
		}
	}
	return ctx
}

func (all observers) reply(ctx context.Context, request engine.Request, reply *provider.Reply, err error) {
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

func (all observers) judgeEnd(ctx context.Context, problems []engine.Issue) {
	for _, o := range all {
		if o.OnJudgeEnd != nil {
			o.OnJudgeEnd(ctx, problems)
		}
	}
}
