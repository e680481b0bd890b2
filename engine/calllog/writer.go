package calllog

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/intentd/intentd/engine"
)

// Writer appends calls to a log. It is safe for concurrent use, and several
// processes may share a log on a local disk.
type Writer struct {
	// Logger hears at once that calls are being lost. The default is
	// slog.Default; set another before the first call.
	Logger *slog.Logger

	mu      sync.Mutex
	file    *os.File
	regular bool // as opposed to a pipe or a device
	failing bool
	lost    int
	cause   error // of the first loss
}

// Open opens or creates a log, and makes it readable by its owner alone. It
// refuses a file that holds anything else.
func Open(path string) (*Writer, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot open the call log: %w", err)
	}
	w := &Writer{Logger: slog.Default(), file: file}
	if err := w.claim(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return w, nil
}

func (w *Writer) claim() error {
	info, err := w.file.Stat()
	if w.regular = err == nil && info.Mode().IsRegular(); !w.regular {
		return err
	}
	start := make([]byte, len(opening))
	n, err := w.file.ReadAt(start, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if firstLine, _, _ := bytes.Cut(start[:n], []byte("\n")); !startsLikeLog(firstLine) || n > 0 && len(firstLine) == 0 {
		return fmt.Errorf("%s is not a call log, so no calls are added to it. Name another file", w.file.Name())
	}
	if info.Mode().Perm()&0o077 != 0 {
		return w.file.Chmod(0o600)
	}
	return nil
}

// Observer returns the observer that logs each call as it ends. A call that
// cannot be logged still gets its result.
func (w *Writer) Observer() engine.Observer {
	return engine.Observer{OnResult: func(_ context.Context, call engine.Call, result engine.Result[json.RawMessage]) {
		entry := Entry{
			Version: version, Time: call.Now, AskedForJudge: call.AskedForJudge,
			Input: call.Input, Context: call.Context, PromptRevision: call.PromptRevision, Validators: call.Validators, Result: result,
		}
		line, err := jsonv2.Marshal(&entry, jsontext.AllowInvalidUTF8(true))

		w.mu.Lock()
		defer w.mu.Unlock()
		if err == nil {
			err = w.append(append(line, '\n'))
		}
		w.note(err)
	}}
}

// append makes a single write, so that lines do not mix. It looks at the end
// of the file each time, because any process that shares it may have torn a line.
func (w *Writer) append(line []byte) error {
	if w.regular {
		size, err := w.file.Seek(0, io.SeekEnd)
		if err != nil {
			return err
		}
		var last [1]byte
		if n, _ := w.file.ReadAt(last[:], size-1); n == 1 && last[0] != '\n' { // an empty file has no last byte
			line = append([]byte{'\n'}, line...)
		}
	}
	_, err := w.file.Write(line)
	return err
}

func (w *Writer) note(err error) {
	if err != nil && !w.failing {
		w.Logger.Error("calls are not reaching the call log", "error", err)
	}
	if w.failing = err != nil; w.failing {
		if w.lost++; w.cause == nil {
			w.cause = err
		}
	}
}

// Close closes the log. Its error also says if any call could not be written.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	err := w.file.Close()
	if w.lost > 0 {
		return errors.Join(fmt.Errorf("the call log lacks %d of the calls: %w", w.lost, w.cause), err)
	}
	return err
}
