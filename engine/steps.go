package engine

import (
	"encoding/json"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/intentd/intentd/internal/jsonval"
)

// Steps are the steps of a call, in order, as far as it got. In JSON they are
// an object with a result for each step: a list for one with `each`, and null for one that was skipped.
type Steps []Step

// Step is the calls that one step made. They have a Value only if the whole call passed.
type Step struct {
	Name    string
	Each    bool
	Results []Result[json.RawMessage]
}

// MarshalJSON implements json.Marshaler.
func (steps Steps) MarshalJSON() ([]byte, error) {
	text := []byte("{")
	for i, step := range steps {
		var results any
		if step.Each {
			results = step.Results
		} else if len(step.Results) > 0 {
			results = step.Results[0]
		}
		encoded, err := jsonv2.Marshal(results, jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return nil, err
		}
		if i > 0 {
			text = append(text, ',')
		}
		text = append(append(jsonval.AppendString(text, step.Name), ':'), encoded...)
	}
	return append(text, '}'), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (steps *Steps) UnmarshalJSON(data []byte) error {
	written, err := jsonval.ParseWrapper(string(data))
	*steps = nil
	for _, member := range written.Members() {
		step, results := Step{Name: member.Name, Each: member.Value.Kind() == jsonval.Array}, member.Value
		if results.Kind() == jsonval.Object {
			results = jsonval.NewArray(results)
		}
		if err := jsonv2.Unmarshal(results.AppendJSON(nil), &step.Results); err != nil {
			return err
		}
		*steps = append(*steps, step)
	}
	return err
}
