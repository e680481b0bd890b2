package store

import (
	"errors"
	"fmt"
	"strings"

	"github.com/intentd/intentd/engine"
)

// These match the errors of requests that changed nothing. Any other error is the database's.
var (
	// ErrInvalid is a request that can never work as it is.
	ErrInvalid = errors.New("invalid request")
	// ErrNotFound is an id that no stored call has, or a decision on a call that has no review.
	ErrNotFound = errors.New("not found")
	// ErrSettled is a decision on a review that is no longer pending.
	ErrSettled = errors.New("already settled")
	// ErrUnchecked is a correction that cannot be checked here and now.
	ErrUnchecked = errors.New("cannot be checked")
)

// explained is one of those, with a text that says what to do.
type explained struct {
	kind error
	text string
}

func (e explained) Error() string { return e.text }
func (e explained) Unwrap() error { return e.kind }

func explain(kind error, format string, args ...any) error {
	return explained{kind, fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error { return explain(ErrInvalid, format, args...) }

// RefusedError is a correction that does not fit the schema, a bound Go type or a check that means stop.
type RefusedError struct{ Issues []engine.Issue }

func (e *RefusedError) Error() string {
	const most = 10
	var lines []string
	for _, issue := range e.Issues[:min(len(e.Issues), most)] {
		lines = append(lines, issue.String())
	}
	return "the correction is refused, and the review is still pending: " + strings.Join(lines, "; ")
}
