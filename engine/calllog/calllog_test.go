package calllog_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/engine/calllog"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/registry"
)

var (
	call = engine.Call{
		PromptRevision: "p1", Validators: []string{"in-stock"},
		Input: loop.Data(jsonval.NewString("two\nlines")), Context: loop.Data(jsonval.NewInt(9007199254740993)),
		Now: time.Date(2026, 10, 1, 0, 30, 0, 0, time.FixedZone("", 2*3600)), AskedForJudge: true,
	}
	result = engine.Result[json.RawMessage]{Value: json.RawMessage(`{"n":1}`), Report: engine.Report{
		Intent: "count", Revision: "r1", Outcome: engine.Passed, Ending: engine.EndPassed, Success: true, RawOutput: `{"n": 1}`,
		Attempts: []engine.Attempt{{Number: 1, Passed: true, Stop: provider.Complete, RawOutput: `{"n": 1}`}},
	}}
)

func open(t *testing.T, path string) *calllog.Writer {
	w, err := calllog.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = w.Close() })
	return w
}

// read checks that each whole line of a log is the call above.
func read(t *testing.T, path string) (whole, torn int) {
	log, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for entry, err := range calllog.Read(bytes.NewReader(log)) {
		if errors.Is(err, calllog.ErrTorn) {
			torn++
			continue
		}
		whole++
		want := calllog.Entry{
			Version: 1, Line: entry.Line, Time: call.Now, Input: call.Input, Context: call.Context,
			AskedForJudge: true, PromptRevision: "p1", Validators: []string{"in-stock"}, Result: result,
		}
		ignored := cmp.Options{cmpopts.IgnoreUnexported(result), cmpopts.IgnoreFields(entry, "Dialect")}
		if diff := cmp.Diff(want, entry, cmpopts.EquateEmpty(), cmp.Transformer("JSON", registry.Data.String), ignored); err != nil || diff != "" || entry.Time.Day() != 1 {
			t.Fatalf("%v, at %v:\n%s", err, entry.Time, diff)
		}
	}
	return whole, torn
}

func TestWritersShareALog(t *testing.T) {
	path := filepath.Join(t.TempDir(), "calls.jsonl")
	if err := os.WriteFile(path, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	var group sync.WaitGroup
	for range 2 {
		observer := open(t, path).Observer()
		for range 100 {
			group.Go(func() { observer.OnResult(t.Context(), call, result) })
		}
	}
	group.Wait()
	if whole, torn := read(t, path); whole != 200 || torn != 0 {
		t.Errorf("%d whole lines and %d torn", whole, torn)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("%v, %v", info.Mode(), err)
	}
}

// testdata/v1.jsonl was written in format 1, and is never to be regenerated.
func TestALogOfFormat1TornAnywhereTakesMoreCalls(t *testing.T) {
	if whole, _ := read(t, "testdata/v1.jsonl"); whole != 1 {
		t.Fatalf("%d calls", whole)
	}
	line, _ := os.ReadFile("testdata/v1.jsonl")
	path := filepath.Join(t.TempDir(), "calls.jsonl")
	for cut := 1; cut < len(line)-1; cut += 7 {
		if err := os.WriteFile(path, line[:cut], 0o600); err != nil {
			t.Fatal(err)
		}
		for calls := range 3 {
			if whole, torn := read(t, path); whole != calls || torn != 1 {
				t.Fatalf("cut at %d: %d whole lines and %d torn", cut, whole, torn)
			}
			open(t, path).Observer().OnResult(t.Context(), call, result)
		}
	}
}

func TestOtherFilesAreNotReadAsLogs(t *testing.T) {
	for log, want := range map[string]string{"id,text\n1,a\n": "not a logged call", `{"row":1}`: "not a logged call", `{"call_log":2,"time":7}`: "a newer intentd"} {
		var problems []error
		for _, err := range calllog.Read(strings.NewReader(log)) {
			problems = append(problems, err)
		}
		if len(problems) != 1 || !strings.Contains(fmt.Sprint(problems), want) {
			t.Errorf("%q: got %v, want %s", log, problems, want)
		}
	}
}

func TestLostCallsAreReported(t *testing.T) {
	w := open(t, filepath.Join(t.TempDir(), "calls.jsonl"))
	var logged bytes.Buffer
	w.Logger = slog.New(slog.NewTextHandler(&logged, nil))
	if err := w.Close(); err != nil { // which makes every write fail
		t.Fatal(err)
	}
	for range 3 {
		w.Observer().OnResult(t.Context(), call, result)
	}
	if err := w.Close(); err == nil || !strings.Contains(err.Error(), "lacks 3 of the calls") || strings.Count(logged.String(), "ERROR") != 1 {
		t.Errorf("got %v, and logged:\n%s", err, &logged)
	}
}

func TestAnEntryNamesItsCaller(t *testing.T) {
	line, err := json.Marshal(calllog.NewEntry(engine.Call{Caller: "shop"}, result))
	if err != nil || !bytes.Contains(line, []byte(`"caller":"shop"`)) {
		t.Errorf("got %s, %v", line, err)
	}
}
