package engine

import (
	"fmt"

	"github.com/intentd/intentd/internal/jsonval"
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
	CheckTags    = "tags"

	CheckRefusal  = "refusal"
	CheckCutOff   = "cut_off"
	CheckProvider = "provider" // no model replied

	CheckEmpty  = "empty"
	CheckJSON   = "json"
	CheckEdit   = "edit" // changes that could not be made to the answer before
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
	CheckUnavailable = "unavailable"
	CheckStep        = "step" // one that cannot run
	CheckSetup       = "setup"
	CheckPanic       = "panic"
)

// Issue is one problem of a call.
type Issue struct {
	Source  Source `json:"source"`
	Attempt int    `json:"attempt"` // from 1; 0 before any attempt
	Message string `json:"message"`
	Path    string `json:"path"` // a JSON Pointer into the answer, or into bad input
	Check   string `json:"check"`
	// OnFail is what the failure meant. It is Stop for whatever ends a call at once.
	OnFail spec.OnFail `json:"on_fail"`
}

// String returns the issue as "attempt 2: sku-in-email at lines[0].sku: The email does not mention A-7."
func (i Issue) String() string {
	text := i.Check
	if i.Path != "" {
		text += " at " + jsonval.Dotted(i.Path)
	}
	if i.Attempt > 0 {
		text = fmt.Sprintf("attempt %d: %s", i.Attempt, text)
	}
	return text + ": " + i.Message
}
