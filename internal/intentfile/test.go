package intentfile

import (
	"time"

	"github.com/intentd/intentd/spec"
)

// DefaultNow is the clock of examples, and of scripted tests that set none.
var DefaultNow = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// Test is one entry of an intent's tests.
type Test struct {
	Name      Text      // the loader makes one up if the file gives none
	Now       time.Time // zero if left out
	Input     *Data
	InputFile Text
	Context   *Data
	Tables    *Data // rows in place of those in the files
	Judge     bool
	Replies   []Reply // nil for a test that runs only on a real model
	Steps     *Data   // the answers of the steps, in place of Replies
	Expect    Expectation
}

// ReplyKind is the key that a scripted reply is written under.
type ReplyKind string

// The kinds of scripted reply.
const (
	Answer        ReplyKind = "answer"
	Edit          ReplyKind = "edit"
	RawText       ReplyKind = "text"
	Refusal       ReplyKind = "refusal"
	CutOff        ReplyKind = "cut_off"
	ProviderError ReplyKind = "error"
	Verdict       ReplyKind = "judge"
)

// Reply scripts one model call.
type Reply struct {
	Span     Span
	Kind     ReplyKind
	Answer   Data     // for Answer, and for Edit its list of changes
	Problems []string // for Verdict; none passes
	Text     string   // for the other kinds
	Findings []StandIn
}

// StandIn is what a Go validator is taken to say of a scripted reply.
type StandIn struct {
	Validator Text
	Messages  []string
}

// Expectation is what a test's call must lead to.
type Expectation struct {
	Spans      map[string]Span // of each key that the file gives, such as "attempts"
	Outcome    spec.Outcome    // the loader fills in Passed
	Attempts   *int
	ModelCalls *int
	Failed     []Text // the checks that failed on any attempt; nil if left out
	Output     *Data  // the fields given must match
	That       []Text // expressions
}
