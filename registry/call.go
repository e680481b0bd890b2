package registry

import (
	"errors"
	"fmt"
	"time"

	"github.com/intentd/intentd/internal/gotype"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/jsonval"
)

// Call is what a validator knows of the call, beside the answer.
type Call struct {
	Intent  string
	Attempt int       // from 1
	Now     time.Time // the clock that the rules see
	With    Data      // the validator's `with` arguments in the intent file
	Input   Data
	Context Data // the app's trusted facts; keep them out of findings
}

// Data is a read-only JSON value. The zero Data is null.
type Data struct{ parsed }

type parsed = hidden.Part[jsonval.Value]

// Decode reads the data into the Go value that target points to, matching
// field names exactly. Null leaves the target as it is.
func (d Data) Decode(target any) error {
	if mismatch := gotype.Decode(hidden.Get(d), target); mismatch != nil {
		return mismatch
	}
	return nil
}

// MarshalJSON implements json.Marshaler.
func (d Data) MarshalJSON() ([]byte, error) { return hidden.Get(d).MarshalJSON() }

// UnmarshalJSON implements json.Unmarshaler. It is also how a test makes the Data of a [Call].
func (d *Data) UnmarshalJSON(data []byte) error {
	value, err := jsonval.Parse(string(data))
	*d = hidden.With(Data{}, value)
	return err
}

// String returns the data as compact JSON.
func (d Data) String() string { return hidden.Get(d).String() }

// ErrAborted matches every error made by [Abort].
var ErrAborted = errors.New("aborted")

// Abort marks err as one that no other answer could avoid, such as a database
// that is down. A validator that returns it ends the call.
func Abort(err error) error {
	if err == nil {
		return ErrAborted
	}
	return fmt.Errorf("%w: %w", ErrAborted, err)
}
