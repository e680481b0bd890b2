package batch_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/batch"
	"github.com/intentd/intentd/internal/cell"
	"github.com/intentd/intentd/internal/sheet"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/spec"
)

const double = `
prompt: ${input.n}
input: {fields: {n: integer}}
output: {fields: {twice: integer}}
rules: [{name: doubled, rule: output.twice == 2 * input.n, message: Double it.}]
limits: {attempts: 1}
`

// doubler is a model that doubles a number for 10 tokens, unless before says otherwise.
type doubler struct {
	calls  atomic.Int64
	before func(ctx context.Context, n int) (wrong bool, err error)
}

func (*doubler) Dialect(string) provider.Dialect { return provider.PromptOnly }

func (d *doubler) Complete(ctx context.Context, request *provider.Request) (provider.Reply, error) {
	n, _ := strconv.Atoi(strings.TrimSpace(request.Messages[0].Text))
	if d.calls.Add(1); d.before != nil {
		if wrong, err := d.before(ctx, n); err != nil {
			return provider.Reply{}, err
		} else if wrong {
			n = -1
		}
	}
	return provider.Reply{Text: fmt.Sprintf(`{"twice": %d}`, 2*n), Stop: provider.Complete, Usage: provider.Usage{InputTokens: 10}}, nil
}

func revisionOf(t testing.TB, intent string, model provider.Provider) *loader.Revision {
	return revisionIn(t, fstest.MapFS{"it.yaml": {Data: []byte(intent)}}, model)
}

func revisionIn(t testing.TB, files fstest.MapFS, model provider.Provider) *loader.Revision {
	catalog, err := loader.OpenFS(files, loader.WithoutWatching(), loader.WithProvider("test", model), loader.WithModels("test/model"))
	must(t, err)
	t.Cleanup(func() { must(t, catalog.Close()) })
	revision, err := catalog.Lookup("it")
	must(t, err)
	return revision
}

// newJob returns a job for the numbers from 1, with a note that needs quoting beside each.
func newJob(t *testing.T, rows int, model *doubler) batch.Job {
	dir, input := t.TempDir(), []byte("n,note\n")
	for n := 1; n <= rows; n++ {
		input = fmt.Appendf(input, "%d,\"é\n\"\"%[1]d\"\n", n)
	}
	job := batch.Job{Revision: revisionOf(t, double, model), Inputs: []string{filepath.Join(dir, "in.csv")}, Output: filepath.Join(dir, "out.csv"), Concurrency: 16}
	writeFile(t, job.Inputs[0], string(input))
	return job
}

func checkComplete(t *testing.T, job batch.Job, rows int) {
	t.Helper()
	want := []byte("n,note,twice,outcome,failure_summary\n")
	for n := 1; n <= rows; n++ {
		want = fmt.Appendf(want, "%d,\"é\n\"\"%[1]d\",%d,passed,\n", n, 2*n)
	}
	if got := readFile(t, job.Output); got != string(want) {
		t.Errorf("the output is:\n%.600s\nwant:\n%.600s", got, want)
	}
	if left, _ := filepath.Glob(job.Output + "*"); len(left) != 2 || strings.Contains(readFile(t, job.Output+".journal"), "é") {
		t.Errorf("want only the output and a journal without the input's cells, got %v", left)
	}
}

func run(t *testing.T, job batch.Job) batch.Status {
	t.Helper()
	status, err := batch.Run(t.Context(), job)
	must(t, err)
	return status
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t testing.TB, path, text string) { must(t, os.WriteFile(path, []byte(text), 0o666)) }

func readFile(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func TestASlowRowHoldsUpNothingAndLosesNothing(t *testing.T) {
	const rows = 500
	ctx, interrupt := context.WithCancel(t.Context())
	model := &doubler{before: func(ctx context.Context, n int) (bool, error) {
		if n != 1 {
			return false, nil
		}
		<-ctx.Done()
		return false, ctx.Err()
	}}
	job := newJob(t, rows, model)
	job.OnProgress = func(status batch.Status) {
		if status.Ran < rows-1 {
			return
		}
		if _, err := batch.Run(t.Context(), job); err == nil || !strings.Contains(err.Error(), "another batch is writing") {
			t.Errorf("a second run got %v", err)
		}
		interrupt()
	}
	status, err := batch.Run(ctx, job)
	if must(t, err); status.Left != 1 || status.Failed != 0 || status.Stopped.Reason != batch.Interrupted {
		t.Errorf("got %+v", status)
	}
	model.before, job.OnProgress = nil, nil
	if run(t, job); model.calls.Load() != rows+1 {
		t.Errorf("%d calls for %d rows", model.calls.Load(), rows)
	}
	checkComplete(t, job, rows)
}

func TestRowsBehindASlowOneDoNotStayInMemory(t *testing.T) {
	const early, late = 2, 3
	var heap [late + 1]int64
	measured := make(chan struct{})
	job := newJob(t, 0, &doubler{before: func(_ context.Context, n int) (bool, error) {
		switch n {
		case 1:
			<-measured
		case late:
			defer close(measured)
			fallthrough
		case early:
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			heap[n] = int64(stats.HeapAlloc)
		}
		return false, nil
	}})
	job.Concurrency = 2
	writeFile(t, job.Inputs[0], "n,note\n1,\n2,\n"+strings.Repeat("9,"+strings.Repeat("a", 4000)+"\n", 1000)+"3,\n")
	if run(t, job); heap[late]-heap[early] > 1<<20 {
		t.Errorf("4 MB of waiting rows grew the heap by %d bytes", heap[late]-heap[early])
	}
}

// A kill leaves a beginning of the journal, and a beginning of the rows in that.
func TestResumeFromTornFiles(t *testing.T) {
	const rows = 6
	model := &doubler{}
	job := newJob(t, rows, model)
	job.Concurrency, job.MaxTokens = 1, 50
	run(t, job)
	job.MaxTokens = 0
	journal, output := readFile(t, job.Output+".journal"), readFile(t, job.Output)
	for cut := strings.Index(journal, "\n") + 1; cut <= len(journal); cut += 37 {
		kept := strings.Count(journal[:cut], "\n") - 1
		published := len(strings.Join(strings.SplitAfter(output, "\n")[:1+2*kept], ""))
		writeFile(t, job.Output+".journal", journal[:cut])
		writeFile(t, job.Output, output[:published-cut%published/2])
		model.calls.Store(0)
		if status := run(t, job); status.Passed != rows || int(model.calls.Load()) != rows-kept {
			t.Errorf("with %d rows kept: %d calls and %+v", kept, model.calls.Load(), status)
		}
		checkComplete(t, job, rows)
	}
}

func TestARetryThatIsStoppedKeepsTheOutputWholeAndGoesOn(t *testing.T) {
	const rows = 20
	model := &doubler{before: func(_ context.Context, n int) (bool, error) { return n%5 == 0, nil }}
	job := newJob(t, rows, model)
	if status := run(t, job); status.Failed != 4 || status.Checks["doubled"] != 4 {
		t.Fatalf("got %+v", status)
	}

	job.RetryFailed, job.Concurrency = true, 1
	model.before = func(_ context.Context, n int) (bool, error) {
		if n == 15 {
			return false, &provider.Error{Fault: provider.OutOfQuota, Message: "no credit"}
		}
		return n == 5, nil
	}
	status := run(t, job)
	if output := readFile(t, job.Output); status.Left != 2 || strings.Count(output, ",passed,") != 17 || strings.Count(output, ",failed,") != 3 {
		t.Fatalf("got %+v and\n%s", status, output)
	}

	model.before = nil
	if status := run(t, job); status.Ran != 2 || status.Failed != 1 {
		t.Errorf("row 5 has had its retry, but got %+v", status)
	}
	if status := run(t, job); status.Ran != 1 || len(status.Checks) != 0 || status.Tokens != 250 {
		t.Errorf("got %+v", status)
	}
	checkComplete(t, job, rows)
}

func TestARetryKeepsTheSpreadsheetsForm(t *testing.T) {
	model := &doubler{before: func(_ context.Context, n int) (bool, error) { return n == 2, nil }}
	job, utf16 := newJob(t, 0, model), sheet.Style{UTF16: true}
	writeFile(t, job.Inputs[0], string(utf16.Encode("\ufeffn\tnote\r\n1\t\"é\n上\"\r\n2\t\r\n")))
	run(t, job)
	model.before, job.RetryFailed = nil, true
	run(t, job)
	want := "\ufeffn\tnote\ttwice\toutcome\tfailure_summary\r\n1\t\"é\n上\"\t2\tpassed\t\r\n2\t\t4\tpassed\t\r\n"
	if got := readFile(t, job.Output); got != string(utf16.Encode(want)) {
		t.Errorf("got %q", got)
	}
}

func TestAMarkIsAddedOnlyWhereExcelWouldNeedIt(t *testing.T) {
	const accented = "prompt: ${input.n}\ninput: {fields: {n: integer}}\noutput: {fields: {twice: integer}}\n" +
		"rules: [{rule: output.twice > 0, message: Zéro.}]\nlimits: {attempts: 1}"
	for _, c := range []struct {
		name, content string
		marks         int
	}{
		{"excel.csv", "n\r\n1\r\n0\r\n", 1},
		{"rows.jsonl", `{"n": 0}`, 1},
		{"marked.csv", "\ufeffn\r\n0\r\n", 1},
		{"all-ascii.csv", "n\r\n1\r\n", 0},
		{"script.csv", "n\n0\n", 0},
		{"unmarked.csv", "n,né\r\n0,\r\n", 0},
	} {
		model := &doubler{}
		job := newJob(t, 0, model)
		job.Revision, job.Inputs[0] = revisionOf(t, accented, model), filepath.Join(t.TempDir(), c.name)
		writeFile(t, job.Inputs[0], c.content)
		run(t, job)
		first := readFile(t, job.Output)
		if strings.Count(first, sheet.Mark) != c.marks || strings.LastIndex(first, sheet.Mark) > 0 {
			t.Errorf("%s: got %q", c.name, first)
		}
		for _, job.RetryFailed = range []bool{false, true} {
			if status := run(t, job); status.Ran > status.Failed || readFile(t, job.Output) != first {
				t.Errorf("%s, run again: got %+v and %q", c.name, status, readFile(t, job.Output))
			}
		}
	}
}

func TestWhatStopsARun(t *testing.T) {
	const rows = 200
	for fault, want := range map[provider.Fault]struct{ mostCalls, failed int }{
		provider.Misconfigured: {4, 0},
		provider.OutOfQuota:    {4, 0},
		provider.Unavailable:   {54, 50},
		provider.Rejected:      {rows, rows},
	} {
		model := &doubler{before: func(context.Context, int) (bool, error) { return false, &provider.Error{Fault: fault, Message: "no"} }}
		job := newJob(t, rows, model)
		job.Concurrency = 4
		status := run(t, job)
		if calls := int(model.calls.Load()); calls > want.mostCalls || status.Failed < want.failed || want.failed == 0 && status.Left != rows {
			t.Errorf("%s: %d calls and %+v", fault, calls, status)
		}
		model.before, job.RetryFailed = nil, true
		run(t, job)
		checkComplete(t, job, rows)
	}
}

func TestTheBudgetHoldsAtAnyConcurrencyAndOverAllRuns(t *testing.T) {
	job := newJob(t, 100, &doubler{})
	job.MaxTokens = 300
	for range 2 {
		if status := run(t, job); status.Tokens != 300 || status.Passed != 30 || status.Failed != 0 || status.Stopped.Reason != batch.TokensSpent {
			t.Errorf("got %+v", status)
		}
	}
	job.MaxTokens = 1000
	run(t, job)
	checkComplete(t, job, 100)
}

func TestALimitBelowZeroIsNeverNoLimit(t *testing.T) {
	model := &doubler{}
	for setting, spoil := range map[batch.Setting]func(*batch.Job){
		batch.SettingConcurrency: func(job *batch.Job) { job.Concurrency = -1 },
		batch.SettingMaxTokens:   func(job *batch.Job) { job.MaxTokens = -1 },
		batch.SettingMaxCost:     func(job *batch.Job) { job.MaxCostUSD = -0.5 },
	} {
		job := newJob(t, 1, model)
		spoil(&job)
		_, err := batch.Run(t.Context(), job)
		if bad, ok := errors.AsType[*batch.RangeError](err); !ok || bad.Setting != setting {
			t.Errorf("%s: got %v", setting, err)
		}
	}
	job := newJob(t, 1, model)
	job.Options = []engine.Option{engine.WithLimits(spec.Limits{Tokens: -1})}
	if _, err := batch.Run(t.Context(), job); err == nil || model.calls.Load() > 0 {
		t.Errorf("got %v after %d calls", err, model.calls.Load())
	}
}

func TestOtherSettingsAreNamedWithoutFlags(t *testing.T) {
	job := newJob(t, 1, &doubler{})
	run(t, job)
	job.Cells.Dates = cell.DayFirst
	_, err := batch.Run(t.Context(), job)
	refused, ok := errors.AsType[*batch.OutputError](err)
	if !ok || refused.Fault != batch.OtherSettings || !slices.Equal(refused.Changes, []batch.Change{{Setting: batch.SettingDates, Now: "dmy"}}) {
		t.Errorf("got %v", err)
	}
}

func TestAnOutputThatIsChangedMidRunLosesNoRow(t *testing.T) {
	model := &doubler{}
	job := newJob(t, 3, model)
	job.Concurrency = 1
	model.before = func(_ context.Context, n int) (bool, error) {
		if n == 3 {
			return false, os.WriteFile(job.Output, []byte("mine"), 0o666)
		}
		return false, nil
	}
	for _, want := range []string{"changed by another program", "changed after the batch wrote it"} {
		if _, err := batch.Run(t.Context(), job); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(readFile(t, job.Output), "mine") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	must(t, os.Remove(job.Output))
	model.before = nil
	if status := run(t, job); status.Ran > 1 {
		t.Errorf("got %+v", status)
	}
	checkComplete(t, job, 3)
}

func TestOtherRowsInATableAreNotMixedInUnasked(t *testing.T) {
	model := &doubler{}
	withRate := func(rate string) *loader.Revision {
		return revisionIn(t, fstest.MapFS{"it.yaml": {Data: []byte(double + "tables: {rates: _rates.csv}")}, "_rates.csv": {Data: []byte("rate\n" + rate + "\n")}}, model)
	}
	job := newJob(t, 2, model)
	job.Revision = withRate("1")
	run(t, job)
	job.Revision = withRate("2")
	wantRefusal(t, job, batch.OtherSettings)
	job.Mix = true
	if status := run(t, job); status.Ran != 0 {
		t.Errorf("got %+v", status)
	}
}

// The files in testdata/v1 were written in format 1, and are never to be regenerated.
func TestJournalsOfFormat1Open(t *testing.T) {
	for output, due := range map[string]int{"stopped.csv": 3, "finished.csv": 1} {
		job := newJob(t, 4, &doubler{})
		job.Output, job.RetryFailed, job.Mix = filepath.Join(t.TempDir(), output), true, true
		must(t, os.CopyFS(filepath.Dir(job.Output), os.DirFS("testdata/v1")))
		if status := run(t, job); status.Ran != due {
			t.Errorf("%s: got %+v", output, status)
		}
		checkComplete(t, job, 4)

		writeFile(t, job.Output+".journal", `{"batch_journal":2}`+"\n")
		if _, err := batch.Run(t.Context(), job); err == nil || !strings.Contains(err.Error(), "a newer intentd") {
			t.Errorf("format 2: got %v", err)
		}
	}
}
