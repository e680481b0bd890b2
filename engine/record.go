package engine

import (
	"context"
	"encoding/json"

	"github.com/intentd/intentd/registry"
)

// Recorder keeps finished calls. It must be safe for concurrent use.
type Recorder interface {
	// Record runs before the call returns, so it must be quick. For a held
	// answer, an error means that no person may get to see it, and the result then says so.
	Record(ctx context.Context, record *Record) error
}

// Record is a finished call. Its maps and slices are shared with the caller's
// result, so a [Recorder] copies what it keeps.
type Record struct {
	Call   Call
	Report Report
	// Result writes the answer as JSON, which most records have no need of.
	Result func() Result[json.RawMessage]
}

// Correction is what the checks made of a value that a person gave in place of an answer.
type Correction struct {
	Value registry.Data
	// Refusals are where it breaks the schema, a bound Go type or a check that means stop.
	Refusals []Issue
	// Overridden are the findings of the other rules and validators.
	Overridden []Issue
}
