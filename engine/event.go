package engine

import "encoding/json"

// EventKind says what an [Event] tells of. It is also the event's name over HTTP.
type EventKind string

// The kinds of event.
const (
	// EventAttempt starts an attempt.
	EventAttempt EventKind = "attempt"
	// EventFindings has the Issues with which an attempt ended.
	EventFindings EventKind = "findings"
	// EventDraft is an unchecked part of the answer. It has Text, which is
	// added to the string at Path, or a Value, which is put there.
	EventDraft EventKind = "draft"
	// EventReset voids all drafts so far.
	EventReset EventKind = "reset"
	// EventStep says that Done of the calls of a Step have been answered, out Of so many.
	EventStep EventKind = "step"
)

// Event is a stage of a call, for a caller who watches it.
type Event struct {
	Kind    EventKind
	Attempt int
	Issues  []Issue

	Path  string // a JSON Pointer; "" is the whole answer
	Text  string
	Value json.RawMessage // nil if the draft is Text

	Step     string
	Done, Of int
}
