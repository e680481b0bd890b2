package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

// Source says which part of a call raised an issue.
type Source string

// The sources.
const (
	FromInput        Source = "input"        // bad input or context; no model was called
	FromProvider     Source = "provider"     // a refusal, a reply cut off, or no reply
	FromVerification Source = "verification" // empty, not JSON, or against the schema
	FromValidator    Source = "validator"    // a rule or a Go validator
	FromJudge        Source = "judge"
	FromGuardrail    Source = "guardrail" // a limit, or an intent that cannot run
)

// The names of the built-in checks. Rules and validators have their own.
const (
	CheckInput   = "input"
	CheckContext = "context"

	CheckRefusal  = "refusal"
	CheckCutOff   = "cut_off"
	CheckProvider = "provider" // no model replied

	CheckEmpty  = "empty"
	CheckJSON   = "json"
	CheckSchema = "schema"
	CheckGoType = "go_type"
	CheckSize   = "size"

	CheckCaller = "caller" // a check passed to the call itself
	CheckJudge  = "judge"

	CheckTime        = "time"
	CheckRequestTime = "request_time"
	CheckModelCalls  = "model_calls"
	CheckTokens      = "tokens"
	CheckCost        = "cost_usd"
	CheckCancelled   = "cancelled"
	CheckDisabled    = "disabled"
	CheckUnavailable = "unavailable" // no such intent, or its file does not load
	CheckSetup       = "setup"       // no model, no price, a missing validator or a wrong Go type
	CheckPanic       = "panic"
)

// Issue is one problem of a call.
type Issue struct {
	Source  Source `json:"source"`
	Attempt int    `json:"attempt"` // from 1; 0 before any attempt
	Message string `json:"message"`
	Path    string `json:"path"` // a JSON Pointer into the answer, or into bad input
	Check   string `json:"check"`
	// OnFail is what the intent says that this failure means. It is empty for an issue that cuts a call short.
	OnFail spec.OnFail `json:"-"`
}

// finding is an issue with what the attempt loop needs to act on it.
type finding struct {
	Issue
	onFail spec.OnFail // OnFail, or review once a retry_then_review has had its retry
	// advice is what the model is told. It differs from Message where that
	// holds something that a model must not see.
	advice string
}

// repairable returns a finding that the model is asked to fix.
func repairable(source Source, check, path, message string) finding {
	return finding{Issue{Source: source, Check: check, Path: path, Message: message, OnFail: spec.Retry}, spec.Retry, message}
}

func (f finding) means(onFail spec.OnFail) finding {
	f.OnFail, f.onFail = onFail, onFail
	return f
}

func (f finding) advising(advice string) finding {
	f.advice = advice
	return f
}

// halt ends a call at once. The attempt that it interrupts is not recorded.
type halt struct {
	issues []Issue
	cause  error
}

func haltf(source Source, check, format string, args ...any) *halt {
	return &halt{issues: []Issue{{Source: source, Check: check, Message: fmt.Sprintf(format, args...)}}}
}

// hopeless reports whether nothing but a change to the set-up would help: with
// several models, whether that is so for each of them.
func (h *halt) hopeless() bool {
	last := h.issues[len(h.issues)-1]
	if last.Source == FromGuardrail {
		return last.Check == CheckSetup || last.Check == CheckDisabled || last.Check == CheckUnavailable
	}
	faults, ok := h.cause.(interface{ Unwrap() []error })
	return ok && last.Source == FromProvider && !slices.ContainsFunc(faults.Unwrap(), func(err error) bool {
		failure, described := errors.AsType[*provider.Error](err)
		return !described || failure.Fault != provider.Misconfigured && failure.Fault != provider.OutOfQuota
	})
}

func (h *halt) because(cause error) *halt {
	h.cause = cause
	return h
}
