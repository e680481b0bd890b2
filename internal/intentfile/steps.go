package intentfile

import "github.com/intentd/intentd/internal/jsonval"

// Step runs another intent.
type Step struct {
	Name, Run   Text
	When, Each  Text // expressions
	Concurrency int
	// Input and Context are nil for the fields of the same names.
	Input, Context *StepValue
}

// StepValue is a step's input or context, or a part of one.
type StepValue struct {
	Name     string // if it is a member of an object
	Span     Span
	Kind     jsonval.Kind
	Parts    []*StepValue  // of an object or a list
	Template Text          // for a string
	Literal  jsonval.Value // for any other kind
}
