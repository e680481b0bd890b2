// Package calllog keeps a record of calls in a file, one line of JSON each,
// for `intentd replay` and `intentd calls`.
//
// A log holds every input, context and answer in full. Treat it as you treat
// your users' data.
package calllog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/provider"
)

// Version is the version of the format that a [Writer] writes.
const Version = 1

// Entry is one line of a log.
type Entry struct {
	Version int `json:"call_log"`
	// Time is the clock that the rules saw, with its zone's offset.
	Time           time.Time                      `json:"time"`
	Input          json.RawMessage                `json:"input"`
	Context        json.RawMessage                `json:"context"`
	AskedForJudge  bool                           `json:"asked_for_judge"`
	PromptRevision string                         `json:"prompt_revision"`
	Dialect        provider.Dialect               `json:"dialect"`
	Result         engine.Result[json.RawMessage] `json:"result"`
}

// Writer appends calls to a log.
type Writer struct {
	mu   sync.Mutex
	file *os.File
	err  error
}

// Open opens a log for appending.
func Open(path string) (*Writer, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot open the call log: %w", err)
	}
	return &Writer{file: file}, nil
}

// Observer returns the observer that logs each call as it ends.
func (w *Writer) Observer() engine.Observer {
	return engine.Observer{OnResult: func(_ context.Context, call engine.Call, result engine.Result[json.RawMessage]) {
		input, _ := call.Input.MarshalJSON()
		facts, _ := call.Context.MarshalJSON()
		line, err := jsonv2.Marshal(Entry{Version, call.Now, input, facts, call.AskedForJudge, call.Pipeline.PromptRevision, result.Dialect, result})
		w.mu.Lock()
		defer w.mu.Unlock()
		if err == nil {
			_, err = io.Writer(w.file).Write(append(line, '\n'))
		}
		if w.err == nil {
			w.err = err
		}
	}}
}

// Close closes the log, and reports any call that could not be written.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return errors.Join(w.err, w.file.Close())
}
