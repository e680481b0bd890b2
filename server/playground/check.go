package playground

import (
	"net/http"
	"path/filepath"

	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server/internal/form"
	"github.com/intentd/intentd/server/internal/problem"
	"github.com/intentd/intentd/server/playground/internal/folder"
)

// report is all that the page shows about a buffer before it is run.
type report struct {
	Problems loader.Diagnostics `json:"problems"`         // each File is a path within the directory
	Intent   *draftIntent       `json:"intent,omitempty"` // if the buffer is an intent that compiles
	Shared   bool               `json:"shared"`
	UsedBy   []string           `json:"used_by"` // the intents that were checked with a shared file
}

type draftIntent struct {
	Revision     string        `json:"revision"`
	Input        *form.Control `json:"input,omitempty"`
	Context      *form.Control `json:"context,omitempty"`
	Tests        []testState   `json:"tests"`
	Model        string        `json:"model"`         // the first that a run would ask
	ModelProblem string        `json:"model_problem"` // why there is none, and what to set
}

type testState struct {
	Name     string `json:"name"`
	Scripted bool   `json:"scripted"`
	// Input and Context are JSON as text, which keeps large numbers whole in a browser.
	Input    string        `json:"input"`
	Context  string        `json:"context"`
	Failures []testFailure `json:"failures"`
}

type testFailure struct {
	Line     int    `json:"line"`
	Message  string `json:"message"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
}

func (p *playground) check(r *http.Request, in buffer) (report, *problem.Problem) {
	if err := folder.CheckPath(in.Path); err != nil {
		return report{}, fileProblem(in.Path, err)
	}
	name := folder.IntentName(in.Path)
	if name == "" {
		return p.checkShared(in)
	}
	revision, problems := p.catalog.Draft(name, []byte(in.Text))
	for i, d := range problems {
		if within, err := filepath.Rel(p.catalog.Dir(), d.File); err == nil {
			problems[i].File = filepath.ToSlash(within)
		}
	}
	if revision == nil {
		return report{Problems: problems}, nil
	}
	intent := &draftIntent{Revision: revision.ID(), Input: form.For(loop.Of(revision).Input), Context: form.For(loop.Of(revision).Context)}
	if models, err := loop.Of(revision).Models(); err != nil {
		intent.ModelProblem = err.Error()
	} else {
		intent.Model = models[0]
	}
	for _, test := range revision.Tests() {
		state := testState{Name: test.Name, Scripted: test.Scripted, Input: string(test.Input), Context: string(test.Context)}
		if test.Scripted {
			state.Failures = failuresOf(revision.RunTest(r.Context(), test))
		}
		intent.Tests = append(intent.Tests, state)
	}
	return report{Problems: problems, Intent: intent}, nil
}

func failuresOf(result loader.TestResult) (failures []testFailure) {
	for _, f := range result.Failures {
		failures = append(failures, testFailure{f.Diagnostic.Line, f.Diagnostic.Message, f.Expected, f.Actual})
	}
	return failures
}
