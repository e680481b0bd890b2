package compile

import (
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/loader/internal/constraint"
	"github.com/intentd/intentd/spec"
)

// Difference is the most that an edit changes.
type Difference int

// The differences.
const (
	NoDifference Difference = iota // comments, layout, tests or the off switch
	InAsking                       // how the model is asked
	InChecks                       // anything else
)

// Compare says how two revisions that compiled differ.
func Compare(a, b *Unit) Difference {
	switch {
	case !alike(a.checking(), b.checking()):
		return InChecks
	case !AsksAlike(a, b):
		return InAsking
	}
	return NoDifference
}

// AsksAlike reports whether two revisions make the same requests, whatever they check.
func AsksAlike(a, b *Unit) bool { return alike(a.asking(), b.asking()) }

func alike(a, b any) bool {
	textA, errA := jsonv2.Marshal(a, meaningOnly()...)
	textB, errB := jsonv2.Marshal(b, meaningOnly()...)
	return errA == nil && errB == nil && string(textA) == string(textB)
}

// checking names what it leaves out, so that a key added later counts as a check until someone says otherwise.
func (u *Unit) checking() any {
	rest := *u.Spec
	rest.Tests, rest.Disabled, rest.Rollout, rest.Include, rest.LimitSpans = nil, false, intentfile.Rollout{}, nil, nil
	rest.System, rest.Prompt, rest.History, rest.Examples, rest.Description = nil, diag.Text{}, diag.Text{}, nil, ""
	rest.Models, rest.Params, rest.Escalate, rest.RepairWhole = nil, spec.Params{}, intentfile.Escalation{}, false
	rest.Input, rest.Context, rest.Output = nil, nil, nil // as written, they lack the files that they refer to
	var choices []schema.Choice
	if u.Schemas.Output != nil {
		choices = u.Schemas.Output.Choices()
	}
	return []any{rest, choices, u.Schemas.Derived, constraint.Undescribed(u.documents())}
}

func (u *Unit) asking() any {
	s := u.Spec
	if s.Steps != nil { // their intents have trials of their own
		return nil
	}
	return []any{u.Pipeline.PromptRevision, u.documents(), s.Models, s.Params, s.Escalate, s.RepairWhole}
}

// SameContract reports whether a file that was typed for one revision of a step's intent can run the other.
func SameContract(a, b *Unit) bool { return a.contract() == b.contract() }

func (u *Unit) describeContract() string {
	return fmt.Sprint(constraint.Undescribed(u.documents()), u.program.Private())
}

func (u *Unit) documents() jsonval.Value {
	documents := make([]jsonval.Value, 3)
	for i, s := range []*schema.Schema{u.Schemas.Input, u.Schemas.Context, u.Schemas.Output} {
		if s != nil {
			documents[i] = s.Document()
		}
	}
	return jsonval.NewArray(documents...)
}

// meaningOnly writes what a file says, without where it says it.
func meaningOnly() []jsonv2.Options {
	return []jsonv2.Options{jsonv2.Deterministic(true), jsonv2.WithMarshalers(jsonv2.JoinMarshalers(
		jsonv2.MarshalFunc(func(diag.Span) ([]byte, error) { return []byte("null"), nil }),
		jsonv2.MarshalFunc(func(text diag.Text) ([]byte, error) { return json.Marshal(text.Value) }),
		jsonv2.MarshalFunc(func(data intentfile.Data) ([]byte, error) { return data.Value.MarshalJSON() }),
		jsonv2.MarshalFunc(func(d time.Duration) ([]byte, error) { return strconv.AppendInt(nil, int64(d), 10), nil }),
	))}
}
