package batch

import (
	"cmp"
	"fmt"
	"strings"
)

// These errors say what is wrong. How to change a setting is for the caller to add.

// RangeError is a setting with a value that it cannot have.
type RangeError struct {
	Setting Setting
	Allowed string // such as "from 1 to 4096"
}

func (e *RangeError) Error() string { return fmt.Sprintf("%s must be %s", e.Setting, e.Allowed) }

// UnsettledError is an input that needs a setting which the job lacks: a cell
// has two readings, or no column gives a required field of the context.
type UnsettledError struct {
	Setting Setting // SettingFacts, or one of the job's Cells
	problem string
}

func (e *UnsettledError) Error() string { return e.problem }

// UnpricedError is a budget in dollars for a model that has no price.
type UnpricedError struct{ Model string }

func (e *UnpricedError) Error() string {
	return fmt.Sprintf("the budget cannot be kept, because `%s` has no price. Add one under `prices` in intentd.yaml", e.Model)
}

// OutputError is an output that was refused, and left as it is.
type OutputError struct {
	Path    string
	Fault   OutputFault
	Changes []Change // for OtherColumns and OtherSettings
	problem string
}

// OutputFault is why an output is refused.
type OutputFault string

// The faults. Overwrite sets aside all but the first two, RetryFailed the third, and Mix the last.
const (
	IsInput       OutputFault = "is_input"
	Busy          OutputFault = "busy" // another batch is writing it
	InputEdited   OutputFault = "input_edited"
	Foreign       OutputFault = "foreign" // it is not, as it stands, what a batch wrote for this input
	OtherColumns  OutputFault = "other_columns"
	OtherSettings OutputFault = "other_settings"
)

func refuse(path string, fault OutputFault, format string, args ...any) *OutputError {
	return &OutputError{Path: path, Fault: fault, problem: fmt.Sprintf(format, args...)}
}

func (e *OutputError) Error() string {
	if len(e.Changes) == 0 {
		return e.problem
	}
	changes := make([]string, len(e.Changes))
	for i, c := range e.Changes {
		changes[i] = fmt.Sprintf("%s was %s and is now %s", c.Setting, cmp.Or(c.Was, "not set"), cmp.Or(c.Now, "not set"))
	}
	return e.problem + ": " + strings.Join(changes, "; ")
}

// Change is a setting that is not what an output was written with.
type Change struct {
	Setting  Setting
	Was, Now string // "" if it is not set
}
