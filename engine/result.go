package engine

import (
	"encoding/json"
	"strings"

	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

// Outcome is how a call ended.
type Outcome = spec.Outcome

// The outcomes.
const (
	Passed = spec.Passed
	Review = spec.Held // the answer passed everything but a rule that asks for a person
	Failed = spec.Failed
)

// Result is all that is known of a call. An untyped call has T = json.RawMessage.
type Result[T any] struct {
	Report
	// Value is the checked answer if Success is true, and otherwise zero.
	Value T `json:"value"`
	// Held is the answer that awaits a person, if Outcome is Review.
	Held *T `json:"held"`
	// Fallback is the intent's fallback value, if it has one and Outcome is Failed.
	Fallback *T `json:"fallback"`
}

// Report is the part of a [Result] that does not depend on the answer's type.
type Report struct {
	Intent   string  `json:"intent"`
	Revision string  `json:"revision"`
	Outcome  Outcome `json:"outcome"`
	Success  bool    `json:"success"` // true for Passed alone

	Issues      []Issue      `json:"issues"`      // of every attempt, so a repaired answer has some
	Attempts    []Attempt    `json:"attempts"`    // those that finished their checks
	Adjustments []Adjustment `json:"adjustments"` // to the last answer

	// Provider, Model and RawOutput describe the last answer. RawOutput is unchecked text.
	Provider  string `json:"provider"`
	Model     string `json:"model"`
	RawOutput string `json:"raw_output"`

	Usage      provider.Usage `json:"usage"`    // of every reply, the judge's included
	CostUSD    *float64       `json:"cost_usd"` // nil unless every model used has a price
	ModelCalls int            `json:"model_calls"`
	Judged     bool           `json:"judged"` // a judge gave a verdict on the last answer
	FromCache  bool           `json:"from_cache"`
	ElapsedMS  int64          `json:"elapsed_ms"`

	Warnings       []string `json:"warnings"`
	FailureSummary string   `json:"failure_summary"` // the distinct messages on one line; "" on success

	// Dialect is the schema dialect that RawOutput was written for; see [WrittenFor].
	Dialect provider.Dialect `json:"-"`

	cause    error
	hopeless bool
	shape    *schema.Shape // of the answer, which says how to write a Go value
}

// Attempt is one answer and what the checks made of it.
type Attempt struct {
	Number    int            `json:"number"`
	Provider  string         `json:"provider"`
	Model     string         `json:"model"`
	Passed    bool           `json:"passed"`
	RawOutput string         `json:"raw_output"`
	Usage     provider.Usage `json:"usage"` // without the judge's
	ElapsedMS int64          `json:"elapsed_ms"`
	Issues    []Issue        `json:"issues"`
	// Warned names the failed checks that only warn, once for each failure.
	Warned []string `json:"-"`
}

// Adjustment is one recorded change to an answer.
type Adjustment struct {
	Path   string          `json:"path"` // a JSON Pointer
	From   json.RawMessage `json:"from"`
	To     json.RawMessage `json:"to"`
	Reason string          `json:"reason"`
}

// Get returns the checked value, or an [*Error] if the call did not pass.
func (r Result[T]) Get() (T, error) { return r.Value, r.Err() }

// Or returns the checked value, or otherwise if the call did not pass.
func (r Result[T]) Or(otherwise T) T {
	if r.Success {
		return r.Value
	}
	return otherwise
}

// Err returns nil if the call passed, and otherwise an [*Error].
func (r Report) Err() error {
	if r.Success {
		return nil
	}
	return &Error{Intent: r.Intent, Outcome: r.Outcome, Issues: r.Issues, cause: r.cause}
}

// Hopeless reports whether the call failed for a reason that every other call
// of this intent would meet too, such as a bad key or a spent quota.
func (r Report) Hopeless() bool { return r.hopeless }

// Error is a call that did not pass. It wraps what cut the call short, if
// anything did: a *provider.Error, a context's error, or a validator's abort.
type Error struct {
	Intent  string
	Outcome Outcome
	Issues  []Issue
	cause   error
}

func (e *Error) Error() string {
	if e.Outcome == Review {
		return e.Intent + " needs review: " + summarize(e.Issues)
	}
	return e.Intent + " failed: " + summarize(e.Issues)
}

func (e *Error) Unwrap() error { return e.cause }

func summarize(issues []Issue) string {
	var distinct []string
	seen := make(map[string]bool)
	for _, issue := range issues {
		if !seen[issue.Message] {
			seen[issue.Message] = true
			distinct = append(distinct, oneLine(issue.Message))
		}
	}
	return strings.Join(distinct, "; ")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
