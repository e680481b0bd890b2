// Package engine holds what a checked model call takes and gives: its
// [Option] values, its [Result], and the [Observer] of its steps. Package
// loader makes the calls.
//
// A call renders a prompt, asks a model, and puts the reply through seven
// checks: not refused, not cut off, not empty, one JSON value, the schema, the
// rules and validators, and the judge. Findings go back to the model until an
// answer passes or a limit is reached. The result says what was checked; a
// call never returns an error and never panics.
package engine

// MaxInputBytes is the limit on a call's input, and on its context.
const MaxInputBytes = 32 << 20
