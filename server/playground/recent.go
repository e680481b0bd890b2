package playground

import (
	"encoding/json"
	"slices"
	"sync"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/hidden"
)

// A run holds its input, files and all, so few are remembered.
const (
	maxRuns     = 16
	maxRunBytes = engine.MaxInputBytes // of all but the latest together
)

type finishedRun struct {
	call   engine.Call
	result engine.Result[json.RawMessage]
}

func (run finishedRun) size() int {
	input, _ := hidden.Get(run.call.Input).Measure()
	context, _ := hidden.Get(run.call.Context).Measure()
	return input + context + len(run.result.RawOutput)
}

// recentRuns are the runs that can still be kept as tests.
type recentRuns struct {
	lock  sync.Mutex
	runs  []finishedRun
	bytes int
}

func (r *recentRuns) add(run finishedRun) {
	r.lock.Lock()
	defer r.lock.Unlock()
	for len(r.runs) == maxRuns || r.bytes > maxRunBytes {
		r.bytes -= r.runs[0].size()
		r.runs = slices.Delete(r.runs, 0, 1)
	}
	r.runs, r.bytes = append(r.runs, run), r.bytes+run.size()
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
