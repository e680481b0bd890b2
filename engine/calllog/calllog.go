// Package calllog keeps a record of calls in a file, one line of JSON each,
// for `intentd replay`.
//
// A log holds every input, context and answer in full. Treat it as you treat
// your users' data.
package calllog

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/registry"
)

const (
	version = 1
	// opening is how every line of every version starts.
	opening = `{"call_log":`
)

// Entry is one call.
type Entry struct {
	Version int `json:"call_log"`
	Line    int `json:"-"` // in the log, from 1; set by [Read]

	Time           time.Time     `json:"time"` // the clock that the rules saw, with its zone's offset
	Caller         string        `json:"caller,omitzero"`
	Input          registry.Data `json:"input"`
	Context        registry.Data `json:"context"`
	AskedForJudge  bool          `json:"asked_for_judge"`
	PromptRevision string        `json:"prompt_revision"`
	// Dialect is set only if the attempts have no Answer yet, as in the logs of the first release.
	// It is the schema dialect that their replies were written for.
	Dialect *provider.Dialect `json:"dialect,omitzero"`
	// Validators names the intent's Go validators, whose issues look like those of rules.
	Validators []string                       `json:"validators"`
	Result     engine.Result[json.RawMessage] `json:"result"`
}

// NewEntry returns the entry for a call, as an observer sees it.
func NewEntry(call engine.Call, result engine.Result[json.RawMessage]) Entry {
	return Entry{
		Version: version, Time: call.Now, Caller: call.Caller, AskedForJudge: call.AskedForJudge,
		Input: call.Input, Context: call.Context, PromptRevision: call.PromptRevision, Validators: call.Validators, Result: result,
	}
}

// Call returns what the call was asked to do.
func (e *Entry) Call() engine.Call {
	call := engine.Call{
		ID: e.Result.ID, Caller: e.Caller, Intent: e.Result.Intent, Revision: e.Result.Revision, PromptRevision: e.PromptRevision, Validators: e.Validators,
		Input: e.Input, Context: e.Context, Now: e.Time, AskedForJudge: e.AskedForJudge,
	}
	if len(e.Result.Steps) > 0 && len(e.Result.Attempts) > 0 {
		call.StepAnswers = e.Result.Attempts[0].Answer
	}
	return call
}

// ErrTorn marks a line that a crash or a full disk cut short. The calls before and after it are whole.
var ErrTorn = errors.New("the line is incomplete")

// ErrNotLog marks a line that is whole, but is no call.
var ErrNotLog = errors.New("this is not a logged call")

// Read returns the calls of a log in order, holding one at a time. It goes on
// after an error that matches [ErrTorn], and ends with any other.
func Read(log io.Reader) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		lines, started := bufio.NewReaderSize(log, 64<<10), false
		for number := 1; ; number++ {
			line, err := lines.ReadBytes('\n')
			if err != nil && !errors.Is(err, io.EOF) {
				yield(Entry{}, err)
				return
			}
			if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) > 0 {
				entry, problem := parse(line, started)
				if entry.Line, started = number, true; problem != nil {
					problem = fmt.Errorf("line %d: %w", number, problem)
				}
				if !yield(entry, problem) || problem != nil && !errors.Is(problem, ErrTorn) {
					return
				}
			}
			if err != nil {
				return
			}
		}
	}
}

func parse(line []byte, inLog bool) (entry Entry, err error) {
	// An untyped result needs none of its own methods, with which its text would be read twice.
	type plainResult engine.Result[json.RawMessage]
	err = jsonv2.Unmarshal(line, &struct {
		*Entry
		Result *plainResult `json:"result"`
	}{&entry, (*plainResult)(&entry.Result)})
	switch {
	case entry.Version > version && json.Valid(line):
		return Entry{}, fmt.Errorf("a newer intentd wrote this call, in format %d", entry.Version)
	case err == nil && entry.Version > 0:
		if entry.Result.Ending == "" {
			complete(&entry.Result.Report)
		}
		if !entry.Result.Success {
			entry.Result.Value = nil
		}
		return entry, nil
	case !json.Valid(line) && (inLog || startsLikeLog(line)):
		return Entry{}, ErrTorn
	}
	return Entry{}, ErrNotLog
}

func startsLikeLog(start []byte) bool {
	return bytes.HasPrefix([]byte(opening), start[:min(len(start), len(opening))])
}
