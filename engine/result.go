package engine

import (
	"cmp"
	"encoding/json"
	"fmt"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/intentd/intentd/internal/gotype"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/registry"
)

// Result is the record of a call. An untyped call has T = json.RawMessage.
type Result[T any] struct {
	Report
	// Value is the checked answer if Success is true, and otherwise zero.
	Value T `json:"value"`
	// Held is the answer that awaits a person, if Outcome is Review.
	Held *T `json:"held"`
	// Fallback is the intent's fallback value, if it has one and Outcome is Failed.
	Fallback *T `json:"fallback"`

	answerShape `json:"-"`
}

// answerShape says how to write a T, such as whether a time.Time is a date.
type answerShape = hidden.Part[*schema.Shape]

// Report is the part of a [Result] that does not depend on the answer's type.
type Report struct {
	// ID is unique and unguessable, and sorts by the time of the call's start.
	ID       string  `json:"id"`
	Intent   string  `json:"intent"`
	Revision string  `json:"revision"`
	Outcome  Outcome `json:"outcome"`
	Ending   Ending  `json:"ending"`
	Success  bool    `json:"success"` // true for Passed alone
	// TablesRevision is the version of the rows in the intent's tables, if it has any. It changes apart from Revision.
	TablesRevision string `json:"tables_revision,omitempty"`

	Issues     []Issue   `json:"issues"`      // of every attempt, so a repaired answer has some
	WarnIssues []Issue   `json:"warn_issues"` // the last answer's findings that only warn
	Attempts   []Attempt `json:"attempts"`    // those that finished their checks
	// Unfinished is an attempt that got its reply and was then cut short, say by a limit.
	Unfinished  *Attempt     `json:"unfinished_attempt,omitempty"`
	Adjustments []Adjustment `json:"adjustments"` // to the last answer

	Steps Steps `json:"steps,omitempty"` // of an intent that has them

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
	// RetryAfterMS is the pause that a provider asked for, if that is why no model replied.
	RetryAfterMS int64 `json:"retry_after_ms,omitzero"`

	Tags           map[string]string `json:"tags"`
	Warnings       []string          `json:"warnings"`
	FailureSummary string            `json:"failure_summary"` // the distinct messages on one line; "" on success

	// Cause joins the errors behind the issues: those of providers, of the
	// call's context, and of the app's validators and judge. It is not in the JSON.
	Cause error `json:"-"`
}

// Attempt is one answer and what the checks made of it.
type Attempt struct {
	Number    int           `json:"number"`
	Provider  string        `json:"provider"`
	Model     string        `json:"model"`
	Passed    bool          `json:"passed"`
	RawOutput string        `json:"raw_output"`
	Stop      provider.Stop `json:"stop"` // why the model stopped writing
	// Answer is the reply as it was read, in the schema's own terms: unchecked,
	// and before any adjustment. It is null if the reply could not be read.
	// For an intent with steps, it has their answers by name.
	Answer     registry.Data  `json:"answer"`
	Edited     bool           `json:"edited"` // RawOutput is changes to an earlier answer, and Answer what they made of it
	Judged     bool           `json:"judged"`
	Usage      provider.Usage `json:"usage"` // without the judge's
	ElapsedMS  int64          `json:"elapsed_ms"`
	Issues     []Issue        `json:"issues"`
	WarnIssues []Issue        `json:"warn_issues"`
}

// Adjustment is one recorded change to an answer.
type Adjustment struct {
	Path   string          `json:"path"` // a JSON Pointer
	From   json.RawMessage `json:"from"`
	To     json.RawMessage `json:"to"`
	Reason string          `json:"reason"`
	// Derived is set for a field with `from`, which had no value before.
	Derived bool `json:"derived,omitzero"`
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

// MarshalJSON writes the result as every interface shows it: what is absent
// is null, and an empty list is [].
func (r Result[T]) MarshalJSON() (_ []byte, err error) {
	written := struct {
		// These come first, for whoever reads the JSON by eye.
		Intent   string  `json:"intent"`
		Revision string  `json:"revision"`
		Outcome  Outcome `json:"outcome"`
		Success  bool    `json:"success"`
		Value    any     `json:"value"`
		Held     any     `json:"held"`
		Fallback any     `json:"fallback"`
		*Report
		FailureSummary *string `json:"failure_summary"`
	}{Intent: r.Intent, Revision: r.Revision, Outcome: r.Outcome, Success: r.Success, Report: &r.Report}
	switch {
	case r.Success:
		written.Value, err = r.encode(r.Value)
	case r.Held != nil:
		written.Held, err = r.encode(*r.Held)
	case r.Fallback != nil:
		written.Fallback, err = r.encode(*r.Fallback)
	}
	if err != nil {
		return nil, err
	}
	if !r.Success {
		written.FailureSummary = &r.FailureSummary
	}
	return jsonv2.Marshal(&written, jsontext.AllowInvalidUTF8(true), jsonv2.Deterministic(true))
}

// UnmarshalJSON reads what MarshalJSON wrote. The answer is read as it was
// from the model, so that a time.Time takes a date.
func (r *Result[T]) UnmarshalJSON(data []byte) error {
	var read struct {
		*Report
		Value    registry.Data `json:"value"`
		Held     registry.Data `json:"held"`
		Fallback registry.Data `json:"fallback"`
	}
	read.Report = &r.Report
	if err := jsonv2.Unmarshal(data, &read, jsontext.AllowInvalidUTF8(true)); err != nil {
		return err
	}
	if mismatch := cmp.Or(gotype.Decode(hidden.Get(read.Value), &r.Value),
		gotype.Decode(hidden.Get(read.Held), &r.Held), gotype.Decode(hidden.Get(read.Fallback), &r.Fallback)); mismatch != nil {
		return fmt.Errorf("the result's answer does not fit its Go type: %w", mismatch)
	}
	return nil
}

// encode writes an app's value by the same rules that read it.
func (r *Result[T]) encode(answer T) (any, error) {
	if raw, untyped := any(answer).(json.RawMessage); untyped {
		return raw, nil
	}
	return gotype.Encode(answer, hidden.Get(r))
}

// Err returns nil if the call passed, and otherwise an [*Error].
func (r Report) Err() error {
	if r.Success {
		return nil
	}
	return &Error{ID: r.ID, Intent: r.Intent, Outcome: r.Outcome, Ending: r.Ending, Issues: r.Issues, summary: r.FailureSummary, cause: r.Cause}
}

// Error is a call that did not pass. It wraps the report's Cause.
type Error struct {
	ID      string
	Intent  string
	Outcome Outcome
	Ending  Ending
	Issues  []Issue

	summary string
	cause   error
}

func (e *Error) Error() string {
	if e.Outcome == Review {
		return e.Intent + " needs review: " + e.summary
	}
	return e.Intent + " failed: " + e.summary
}

func (e *Error) Unwrap() error { return e.cause }

// Totals sum up finished calls.
type Totals struct {
	Calls, Passed, Held, Failed int
	ModelCalls, CacheHits       int
	Usage                       provider.Usage
	CostUSD                     float64 // of the models that have a price
}
