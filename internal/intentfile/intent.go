// Package intentfile holds an intent file as its author wrote it, each part
// with its place in the source. The parts are not yet checked against each other.
package intentfile

import (
	"time"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/spec"
)

type (
	// Text is a string and its place in a file. It is zero if the file leaves it out.
	Text = diag.Text
	// Span is a place in a file.
	Span = diag.Span
)

// Intent is one intent file, or a file of shared parts that others include.
type Intent struct {
	Span        Span // the start of the file
	Description string
	Models      []Text // aliases or provider/model, in fallback order
	Params      spec.Params
	Include     []Text
	Disabled    bool
	Locale      string // a BCP 47 tag, for how the sources write numbers and dates

	// Input, Context and Output are JSON Schemas with the shorthand spelled
	// out, or nil if left out.
	Input, Context, Output *Data

	System  []Text // templates: those of included files, then the file's own
	Prompt  Text   // a template
	History Text   // one ${expr}

	Steps []Step // in place of all that asks a model

	Tables     []Table
	Let        []Let
	Adjust     []Adjustment
	Rules      []Rule
	Validators []Validator
	Judge      Judge

	Escalate    Escalation
	RepairWhole bool // repair: whole
	Stream      bool
	StreamSpan  Span
	Limits      spec.Limits
	LimitSpans  map[string]Span // by key, such as "model_calls"
	Cache       time.Duration   // 0 is off
	Fallback    *Data
	Rollout     Rollout
	Examples    []Example
	Tests       []Test
}

// Data is a JSON value written in a file.
type Data struct {
	Value jsonval.Value
	// Locate returns where the part at a JSON Pointer was written: its key
	// (or, lacking one, its value) and its value. For a part that is not
	// there it gives the nearest enclosing part that is.
	Locate func(pointer string) (key, value Span)
}

// Table names a file of rows.
type Table struct {
	Name, File Text
	Fields     *Data  // the schema of a row, as far as it is written; nil if left out
	Visible    []Text // model_may_see
}

// Let names an expression for the rules.
type Let struct {
	Name, Expr Text
}

// Rule is a condition that an answer must meet.
type Rule struct {
	// Name is what results call the rule. The loader makes one up if the file gives none.
	Name             Text
	Rule, When, Each Text // expressions
	Message          Text // a template
	OnFail           spec.OnFail
	OnFailSpan       Span // zero if it is the default
}

// Adjustment is a recorded change to an answer.
type Adjustment struct {
	When, Each Text // expressions
	Set        []Assignment
	Reason     Text
}

// Assignment sets the field at a dotted path.
type Assignment struct {
	Path Text
	// Template is set if the value is a string, which may be one ${expr};
	// otherwise the value is Literal.
	Template *Text
	Literal  Data
}

// Validator names a Go validator.
type Validator struct {
	Name       Text
	With       jsonval.Value // null if left out
	OnFail     spec.OnFail
	OnFailSpan Span // zero if it is the default
}

// Judge is an intent's judge settings.
type Judge struct {
	Span           Span           // of the key `judge`, if the file has it
	Mode           spec.JudgeMode // "" if the file names none
	Criteria       Text           // a template
	Models         []Text
	PassUnreadable bool // on_unreadable: pass
}

// Escalation names the models that answer once others have failed the checks.
type Escalation struct {
	Span        Span
	Models      []Text
	FromAttempt int
}

// Rollout is how an edit to the way of asking goes live. The zero value is a trial on all calls.
type Rollout struct {
	Immediate bool
	Start     float64 // the share of calls that it gets until it is promoted, if above 0
}

// Example is an input and a right answer, shown to the model.
type Example struct {
	Input, Output Data
}
