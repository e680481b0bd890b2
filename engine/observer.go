package engine

import (
	"context"
	"encoding/json"
	"time"

	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/registry"
)

// Observer sees the stages of calls. Any hook may be nil.
//
// Hooks run on the calling goroutine, so they should be quick, and must not
// change what they are given. A hook that starts a stage returns the context
// for that stage, which the hook that ends it receives: return ctx as it is,
// or one that carries a span.
type Observer struct {
	OnCall   func(ctx context.Context, call Call) context.Context
	OnResult func(ctx context.Context, call Call, result Result[json.RawMessage])

	// OnStep and OnStepEnd are OnCall and OnResult for each call that an intent's `steps` make. The hooks
	// below see those calls too: from other goroutines, but never two at once.
	OnStep    func(ctx context.Context, call Call) context.Context
	OnStepEnd func(ctx context.Context, call Call, result Result[json.RawMessage])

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
	ID               string
	Caller           string // see [WithCaller]
	Intent, Revision string
	Step             string // its name, in the call of a step
	Item             int    // its place among that step's calls, from 0
	// PromptRevision changes only with what a model is told.
	PromptRevision string
	Validators     []string // the names of the intent's Go validators
	// Unavailable is why the intent cannot run, such as loader.ErrNotFound, or nil.
	Unavailable error

	Input, Context registry.Data
	Now            time.Time // the clock that the rules see
	AskedForJudge  bool
	// StepAnswers has the answers of the intent's own steps, once they are there.
	StepAnswers registry.Data
}

// Request is one request to a model.
type Request struct {
	*provider.Request
	Provider string
	Attempt  int

	recipient
}

type recipient = hidden.Part[provider.Provider]

// Wire returns the URL and body of the request as its provider sends it. The
// body is nil for a provider that cannot tell.
func (r Request) Wire() (url string, body []byte, err error) {
	if previewer, ok := hidden.Get(r).(provider.Previewer); ok {
		return previewer.Preview(r.Request)
	}
	return "", nil, nil
}
