// Package spec holds what intent files and intentd.yaml share with Go code:
// their settings and problems as Go values, and their JSON Schemas for editors.
// The reference pages are beside this file.
package spec

import (
	"cmp"
	"time"
)

// Params are sampling settings. Only those that are set are sent.
type Params struct {
	Temperature     *float64
	TopP            *float64
	ReasoningEffort string
}

// OnFail says what a failed rule or validator means for the call.
type OnFail string

// The meanings of a failure. The loader fills in Retry where a file says nothing.
const (
	Retry           OnFail = "retry"
	RetryThenReview OnFail = "retry_then_review"
	Stop            OnFail = "stop"
	Review          OnFail = "review"
	Warn            OnFail = "warn"
)

// ReachesModel reports whether the message of such a failure can be sent to a model.
func (f OnFail) ReachesModel() bool { return f == Retry || f == RetryThenReview }

// JudgeMode says when a second model call reviews an answer.
type JudgeMode string

// The judge modes. The empty mode means OnRequest.
const (
	Never     JudgeMode = "never"
	OnRequest JudgeMode = "on_request"
	Always    JudgeMode = "always"
)

// Limits bound one call. A zero field is not set.
type Limits struct {
	Attempts     int
	ModelCalls   int
	Time         time.Duration
	RequestTime  time.Duration // for one reply
	OutputTokens int           // for one reply
	Tokens       int
	CostUSD      float64
}

// Or returns l with the limits that it does not set taken from others.
func (l Limits) Or(others Limits) Limits {
	return Limits{
		Attempts: cmp.Or(l.Attempts, others.Attempts), ModelCalls: cmp.Or(l.ModelCalls, others.ModelCalls),
		Time: cmp.Or(l.Time, others.Time), RequestTime: cmp.Or(l.RequestTime, others.RequestTime),
		OutputTokens: cmp.Or(l.OutputTokens, others.OutputTokens), Tokens: cmp.Or(l.Tokens, others.Tokens), CostUSD: cmp.Or(l.CostUSD, others.CostUSD),
	}
}

// Outcome is how a call ended.
type Outcome string

// The outcomes.
const (
	Passed Outcome = "passed"
	Held   Outcome = "review"
	Failed Outcome = "failed"
)
