package playground

import (
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server/internal/form"
	"github.com/intentd/intentd/server/internal/problem"
	"github.com/intentd/intentd/server/playground/internal/folder"
)

// maxShownInput keeps a test's photo from being sent again at every keystroke.
const maxShownInput = 256 << 10

// report is all that the page shows about a buffer before it is run.
type report struct {
	Kind     folder.Kind  `json:"kind"`
	Problems []finding    `json:"problems"`
	Intent   *draftIntent `json:"intent,omitempty"` // if the buffer is an intent that compiles
	UsedBy   []string     `json:"used_by"`
	// Breaks are the files that do not load if this one alone is saved.
	Breaks []string `json:"breaks"`
	// With are the other files whose unsaved changes bear on this one.
	With []string `json:"with"`
	// Served is the file as it was before a save that was rejected.
	Served *string `json:"served,omitzero"`
}

type draftIntent struct {
	Revision     string        `json:"revision"`
	Tables       string        `json:"tables"` // the version of the rows, or "" if it has none
	Steps        []string      `json:"steps"`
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

func (p *playground) check(r *http.Request, in edits) (report, *problem.Problem) {
	checked := report{Kind: folder.KindOf(in.Path)}
	if err := folder.CheckPath(in.Path); err != nil || checked.Kind == folder.Copy {
		return checked, fileProblem(in.Path, err)
	}
	together := p.draft(in)
	alone := together
	if len(in.Others) > 0 {
		alone = p.draft(edits{buffer: in.buffer})
		others := slices.Sorted(maps.Keys(in.Others))
		checked.With = slices.DeleteFunc(slices.Clone(others), func(other string) bool { return !p.related(in.Path, other, together.revision) })
		if len(checked.With) == 0 && !together.sameAs(alone) {
			checked.With = others
		}
	}
	checked.Problems, checked.Breaks, checked.Served = together.problems, alone.broken, p.stillServed(in.Path)
	for _, user := range p.usersOf(in.Path) {
		checked.UsedBy = append(checked.UsedBy, user.Name)
	}
	if together.revision != nil {
		checked.Intent = describeDraft(r.Context(), together.revision)
	}
	return checked, nil
}

// related reports whether one of two files uses the other. The revision, if any, is a draft of the first.
func (p *playground) related(path, other string, revision *loader.Revision) bool {
	uses := func(user, used string) bool {
		return slices.ContainsFunc(p.usersOf(used), func(status loader.Status) bool { return status.File == user })
	}
	return takesIn(revision, other) || uses(path, other) || uses(other, path)
}

func describeDraft(ctx context.Context, revision *loader.Revision) *draftIntent {
	compiled := loop.Of(revision)
	intent := &draftIntent{Revision: revision.ID(), Tables: compiled.TablesRevision, Input: form.For(compiled.Input), Context: form.For(compiled.Context)}
	for _, step := range compiled.Steps {
		intent.Steps = append(intent.Steps, step.Name)
	}
	if models, err := compiled.Models(); err != nil {
		intent.ModelProblem = err.Error()
	} else {
		intent.Model = models[0]
	}
	for _, test := range revision.Tests() {
		state := testState{Name: test.Name, Scripted: test.Scripted, Context: string(test.Context)}
		if len(test.Input) <= maxShownInput {
			state.Input = string(test.Input)
		}
		if test.Scripted {
			state.Failures = failuresOf(revision.RunTest(ctx, test))
		}
		intent.Tests = append(intent.Tests, state)
	}
	return intent
}

func failuresOf(result loader.TestResult) (failures []testFailure) {
	for _, f := range result.Failures {
		failures = append(failures, testFailure{f.Diagnostic.Line, f.Diagnostic.Message, f.Expected, f.Actual})
	}
	return failures
}
