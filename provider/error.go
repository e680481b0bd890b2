package provider

import "time"

// Fault sorts failed model calls by what can be done about them.
type Fault string

// The faults.
const (
	// Unavailable is a network fault, a rate limit, a server error or a
	// garbled reply that outlasted the retries. A later call may work.
	Unavailable Fault = "unavailable"
	// Busy is a call whose time went on waiting for its turn under this
	// program's own limits. It says nothing of the service.
	Busy Fault = "busy"
	// Misconfigured is a missing or bad key, or an unknown model or URL.
	// No call will work until someone fixes it.
	Misconfigured Fault = "misconfigured"
	// OutOfQuota is spent credit or a spent quota.
	OutOfQuota Fault = "out_of_quota"
	// Rejected concerns this request alone: it is too long, say, holds a file
	// that the service cannot take, or has a token of its own that was refused.
	Rejected Fault = "rejected"
)

// Error is a model call that gave no reply.
type Error struct {
	Fault   Fault
	Status  int    // the HTTP status, or 0
	Message string // what happened and what to do about it
	// RetryAfter is how long the service asked to be left alone, or 0.
	RetryAfter time.Duration
	Usage      Usage // what the service billed all the same
	Cause      error // what lies behind it, such as the context's error, or nil
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the Cause.
func (e *Error) Unwrap() error { return e.Cause }
