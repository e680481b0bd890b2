//go:build unix

package calllog_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheLogFollowsRotation(t *testing.T) {
	rename := func(path string) error { return os.Rename(path, path+".1") }
	for name, steps := range map[string][]func(path string) error{
		"rename":            {rename},
		"rename and create": {rename, func(path string) error { return os.WriteFile(path, nil, 0o644) }},
		"delete":            {os.Remove},
		"copytruncate":      {func(path string) error { return os.Truncate(path, 0) }},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "calls.jsonl")
			w := open(t, path)
			for range 2 {
				w.Observer().OnResult(t.Context(), call, result)
				for _, step := range steps {
					if err := step(path); err != nil {
						t.Fatal(err)
					}
				}
				w.Observer().OnResult(t.Context(), call, result)
				if whole, torn := read(t, path); whole != 1 || torn != 0 {
					t.Errorf("%d whole lines and %d torn", whole, torn)
				}
			}
			if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
				t.Errorf("%v, %v", info, err)
			}
			if err := w.Close(); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestALogThatCannotBeReopenedSaysSoAndKeepsItsCalls(t *testing.T) {
	path := filepath.Join(t.TempDir(), "calls.jsonl")
	var said strings.Builder
	w := open(t, path)
	w.Logger = slog.New(slog.NewTextHandler(&said, nil))
	if os.Rename(path, path+".1") != nil || os.WriteFile(path, []byte("my notes\n"), 0o600) != nil {
		t.Fatal("cannot rotate")
	}
	w.Observer().OnResult(t.Context(), call, result)
	if kept, _ := read(t, path+".1"); kept != 1 || !strings.Contains(said.String(), "is not a call log") {
		t.Errorf("the old file has %d calls, and the log says %q", kept, &said)
	}

	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	w.Observer().OnResult(t.Context(), call, result)
	if whole, _ := read(t, path); whole != 1 || !strings.Contains(said.String(), `again" missed=1`) {
		t.Errorf("%d calls once the path is free, and the log says %q", whole, &said)
	}
}
