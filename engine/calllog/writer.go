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
	"path/filepath"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/intentd/intentd/engine"
)

// Writer appends calls to a log. It is safe for concurrent use, and several
// processes may share a log on a local disk. It follows rotation: once the file
// is renamed or deleted, the next call goes to a new one at the same path.
type Writer struct {
	// Logger hears at once that calls are being lost. The default is
	// slog.Default; set another before the first call.
	Logger *slog.Logger

	path    string // absolute, in case the process changes its folder
	mu      sync.Mutex
	file    *os.File
	opened  os.FileInfo
	closed  bool
	failing bool
	lost    int
	cause   error // of the first loss
}

// Open opens or creates a log, and makes it readable by its owner alone. It
// refuses a file that holds anything else.
func Open(path string) (*Writer, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the call log: %w", err)
	}
	w := &Writer{Logger: slog.Default(), path: absolute}
	if w.file, w.opened, err = openFile(path); err != nil {
		return nil, err
	}
	return w, nil
}

func openFile(path string) (*os.File, os.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot open the call log: %w", err)
	}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() { // as opposed to a pipe or a device
		err = claim(file, info)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

func claim(file *os.File, info os.FileInfo) error {
	start := make([]byte, len(opening))
	n, err := file.ReadAt(start, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if firstLine, _, _ := bytes.Cut(start[:n], []byte("\n")); !startsLikeLog(firstLine) || n > 0 && len(firstLine) == 0 {
		return fmt.Errorf("%s is not a call log, so no calls are added to it. Name another file", file.Name())
	}
	if info.Mode().Perm()&0o077 != 0 {
		return file.Chmod(0o600)
	}
	return nil
}

// Observer returns the observer that logs each call as it ends. A call that
// cannot be logged still gets its result.
func (w *Writer) Observer() engine.Observer {
	return engine.Observer{OnResult: func(_ context.Context, call engine.Call, result engine.Result[json.RawMessage]) {
		line, err := jsonv2.Marshal(new(NewEntry(call, result)), jsontext.AllowInvalidUTF8(true))

		w.mu.Lock()
		defer w.mu.Unlock()
		if err == nil {
			// If the path cannot be used, the file that was there is better than none.
			err = errors.Join(w.follow(), w.append(append(line, '\n')))
		}
		w.note(err)
	}}
}

// follow moves on to the file at the path, if that is no longer the open one.
func (w *Writer) follow() error {
	if w.closed || !w.opened.Mode().IsRegular() {
		return nil
	}
	if now, err := os.Stat(w.path); err == nil && os.SameFile(now, w.opened) {
		return nil
	}
	file, info, err := openFile(w.path)
	if err != nil {
		return err
	}
	rotated := w.file
	w.file, w.opened = file, info
	return rotated.Close()
}

// append makes a single write, so that lines do not mix. It looks at the end
// of the file each time, because any process that shares it may have torn a line.
func (w *Writer) append(line []byte) error {
	if w.opened.Mode().IsRegular() {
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
	} else if err == nil && w.failing {
		w.Logger.Info("calls are reaching the call log again", "missed", w.lost)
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
	w.closed = true
	err := w.file.Close()
	if w.lost > 0 {
		return errors.Join(fmt.Errorf("the call log lacks %d of the calls: %w", w.lost, w.cause), err)
	}
	return err
}
