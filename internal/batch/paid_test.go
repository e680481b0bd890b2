package batch_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/intentd/intentd/internal/batch"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/sheet"
	"github.com/intentd/intentd/internal/sheet/workbook"
	"github.com/intentd/intentd/provider"
)

func inEachFormat(t *testing.T, test func(*testing.T, batch.Job, *doubler)) {
	for _, name := range []string{"out.csv", "out.jsonl", "out.xlsx"} {
		t.Run(name, func(t *testing.T) {
			model := &doubler{}
			job := newJob(t, 0, model)
			job.Output, job.Concurrency = filepath.Join(t.TempDir(), name), 1
			test(t, job, model)
		})
	}
}

// wantRows holds an output to its rows, each as its note and its answer.
func wantRows(t *testing.T, job batch.Job, want string) {
	t.Helper()
	file, err := workbook.Open(job.Output, "", func([]string) int { return 1 })
	must(t, err)
	defer file.Close()
	var got []string
	for row, err := range file.Rows() {
		must(t, err)
		var cells jsonval.Builder
		for i, name := range file.Columns {
			cells = cells.With(name, row.Cells[i])
		}
		note, twice := cells.Value().Get("note"), cells.Value().Get("twice")
		if file.Format == sheet.JSONLines {
			note, twice = cells.Value().Get("columns").Get("note"), cells.Value().Get("value").Get("twice")
		}
		got = append(got, note.Text()+twice.Text())
	}
	if strings.Join(got, " ") != want {
		t.Errorf("the output has %v, want %s", got, want)
	}
}

func wantRefusal(t *testing.T, job batch.Job, fault batch.OutputFault) {
	t.Helper()
	_, err := batch.Run(t.Context(), job)
	if refused, ok := errors.AsType[*batch.OutputError](err); !ok || refused.Fault != fault {
		t.Errorf("got %v, want the fault %s", err, fault)
	}
}

func failsWith(fault provider.Fault, from int) func(context.Context, int) (bool, error) {
	return func(_ context.Context, n int) (bool, error) {
		if n < from {
			return false, nil
		}
		return false, &provider.Error{Fault: fault, Message: "no"}
	}
}

func TestAnEditedInputPaysOnlyForWhatChanged(t *testing.T) {
	inEachFormat(t, func(t *testing.T, job batch.Job, model *doubler) {
		writeFile(t, job.Inputs[0], "n,note\n1,a\ntwo,b\n3,c\n3,d\n4,e\n5,f\n")
		run(t, job)
		wantRows(t, job, "a2 b c6 d6 e8 f10")

		// One cell is corrected and one changed, a row goes and one comes, the notes are new, and so is the order.
		writeFile(t, job.Inputs[0], "note;n\nu;3\nv;7\nw;2\nx;3\ny;1\nz;40\n")
		wantRefusal(t, job, batch.InputEdited)
		job.RetryFailed, model.before = true, failsWith(provider.Misconfigured, 40)
		if status := run(t, job); !status.Untouched || status.Left != 1 {
			t.Errorf("got %+v", status)
		}
		wantRows(t, job, "a2 b c6 d6 e8 f10")

		model.before = nil
		if status := run(t, job); status.Ran != 1 || status.Passed != 6 || status.Failed != 0 || status.ModelCalls != 5+3 {
			t.Errorf("got %+v", status)
		}
		wantRows(t, job, "u6 v14 w4 x6 y2 z80")

		for _, other := range []string{"100,another\n200,file\n300,\n", "1,a sample\n"} {
			writeFile(t, job.Inputs[0], "n,note\n"+other)
			wantRefusal(t, job, batch.Foreign)
		}
		wantRows(t, job, "u6 v14 w4 x6 y2 z80")
	})
}

func TestAnOverwriteKeepsTheOldRowsUntilItHasAllTheNew(t *testing.T) {
	inEachFormat(t, func(t *testing.T, job batch.Job, model *doubler) {
		writeFile(t, job.Inputs[0], "n,note\n1,a\n2,b\nthree,c\n")
		run(t, job)
		journal := readFile(t, job.Output+".journal")

		writeFile(t, job.Inputs[0], "n,note\n1,x\n2,y\n3,z\n")
		job.Overwrite = true
		for _, fault := range []provider.Fault{provider.Misconfigured, provider.Unavailable, provider.Rejected} {
			model.before = failsWith(fault, 0)
			if status := run(t, job); !status.Untouched || status.Left != 3 || readFile(t, job.Output+".journal") != journal {
				t.Errorf("%s: got %+v", fault, status)
			}
		}
		model.before = failsWith(provider.OutOfQuota, 3)
		run(t, job)
		wantRows(t, job, "a2 b4 c")

		model.before = nil
		if status := run(t, job); status.Ran != 1 || status.Passed != 3 {
			t.Errorf("got %+v", status)
		}
		wantRows(t, job, "x2 y4 z6")
		if left, _ := filepath.Glob(job.Output + "*"); len(left) != 2 {
			t.Errorf("left behind: %v", left)
		}
	})
}

func TestAStoppedOutputHasItsRowsAndGoesOn(t *testing.T) {
	inEachFormat(t, func(t *testing.T, job batch.Job, model *doubler) {
		writeFile(t, job.Inputs[0], "n,note\n1,a\n2,b\n3,c\n4,d\n")
		job.MaxTokens, model.before = 20, func(_ context.Context, n int) (bool, error) { return n == 1 || n == 4, nil }
		run(t, job)
		wantRows(t, job, "a b4")

		must(t, os.Remove(job.Output))
		job.MaxTokens = 0
		run(t, job)
		wantRows(t, job, "a b4 c6 d")

		job.RetryFailed, model.before = true, nil
		if run(t, job); model.calls.Load() != 6 {
			t.Errorf("%d calls", model.calls.Load())
		}
		wantRows(t, job, "a2 b4 c6 d8")
	})
}

func TestAProviderThatSaysToComeBackIsWaitedFor(t *testing.T) {
	const rows = 70
	for _, c := range []struct {
		status            int
		lasts, retryAfter time.Duration
		stopped           batch.StopReason
	}{
		{http.StatusTooManyRequests, 8 * time.Second, 0, ""},
		{http.StatusTooManyRequests, time.Minute, 30 * time.Second, ""},
		{http.StatusServiceUnavailable, 8 * time.Second, 0, ""},
		{http.StatusTooManyRequests, time.Hour, 0, batch.RateLimited},
		{http.StatusTooManyRequests, time.Hour, time.Hour, batch.RateLimited},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ends := time.Now().Add(c.lasts)
				job := newJob(t, rows, &doubler{before: func(_ context.Context, n int) (bool, error) {
					if n <= 5 || time.Now().After(ends) {
						return false, nil
					}
					return false, &provider.Error{Fault: provider.Unavailable, Status: c.status, RetryAfter: c.retryAfter, Message: "later"}
				}})
				job.Concurrency = 4
				if status := run(t, job); status.Failed != 0 || status.Stopped.Reason != c.stopped {
					t.Errorf("got %+v", status)
				}
				time.Sleep(time.Hour + time.Second)
				run(t, job)
				checkComplete(t, job, rows)
			})
		})
	}
}
