package playground

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server/internal/problem"
	"github.com/intentd/intentd/server/playground/internal/folder"
	"github.com/intentd/intentd/server/playground/internal/inserttest"
)

// maxRuns is small because a run holds its input, files and all.
const maxRuns = 16

type finishedRun struct {
	call     engine.Call
	result   engine.Result[json.RawMessage]
	tooLarge bool // for any file to hold, so only its id is remembered
}

func (run finishedRun) size() int {
	input, _ := hidden.Get(run.call.Input).Measure()
	context, _ := hidden.Get(run.call.Context).Measure()
	return input + context + len(run.result.RawOutput)
}

// recentRuns are the runs that can still be kept as tests.
type recentRuns struct {
	lock sync.Mutex
	runs []finishedRun
}

func (r *recentRuns) add(run finishedRun) {
	if id := run.result.ID; run.size() > folder.MaxFileBytes {
		run = finishedRun{tooLarge: true}
		run.result.ID = id
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	if len(r.runs) == maxRuns {
		r.runs = slices.Delete(r.runs, 0, 1)
	}
	r.runs = append(r.runs, run)
}

func (r *recentRuns) find(id string) (finishedRun, bool) {
	r.lock.Lock()
	defer r.lock.Unlock()
	for _, run := range r.runs {
		if run.result.ID == id {
			return run, true
		}
	}
	return finishedRun{}, false
}

type keepRequest struct {
	Text string `json:"text"` // the buffer
	Run  string `json:"run"`
	Name string `json:"name"`
}

type kept struct {
	Text string `json:"text"`
	Line int    `json:"line"` // where the test starts
}

// keep returns the buffer with a run added as a test that passes. It saves nothing.
func (p *playground) keep(r *http.Request, in keepRequest) (kept, *problem.Problem) {
	refuse := func(format string, args ...any) (kept, *problem.Problem) {
		return kept{}, problem.New(http.StatusUnprocessableEntity, format, args...)
	}
	name := strings.TrimSpace(in.Name)
	isNamed := func(test loader.Test) bool { return test.Name == name }
	run, found := p.runs.find(in.Run)
	switch {
	case !found:
		return refuse("That run is no longer at hand. Run it again, then keep it.")
	case run.tooLarge:
		return refuse("That run is larger than the limit of %d MiB on a file. Run it with a smaller input, then keep it.", folder.MaxFileBytes>>20)
	case name == "":
		return refuse("Give the test a name that says what it shows.")
	}
	before, _ := p.catalog.Draft(run.result.Intent, []byte(in.Text))
	if before == nil {
		return refuse("Fix the problems listed under the editor first.")
	}
	if slices.ContainsFunc(before.Tests(), isNamed) {
		return refuse("Another test is named %q. Choose another name.", name)
	}

	item, err := before.FormatTest(name, run.call, run.result)
	switch {
	case err != nil && before.ID() != run.result.Revision:
		return refuse("The intent has changed since this run, and the test would fail. Run it again, then keep it.")
	case err != nil:
		return refuse("Nothing was added: %v.", err)
	}
	text, line, err := inserttest.Into(in.Text, string(item))
	if err != nil {
		return refuse("Nothing was added: %v.", err)
	}

	// A test that fails would keep the saved file from going live.
	after, problems := p.catalog.Draft(run.result.Intent, []byte(text))
	passes := after != nil && slices.ContainsFunc(after.Tests(), func(test loader.Test) bool {
		return isNamed(test) && after.RunTest(r.Context(), test).Passed
	})
	if !passes {
		return refuse("Nothing was added, because the file would not go live with this test:\n%v", problems)
	}
	return kept{text, line}, nil
}
