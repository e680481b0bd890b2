package playground

import (
	"net/http"
	"slices"

	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server/internal/evaluation"
	"github.com/intentd/intentd/server/internal/form"
	"github.com/intentd/intentd/server/internal/problem"
	"github.com/intentd/intentd/server/internal/sse"
	"github.com/intentd/intentd/store"
)

// evaluator serves the Evaluate page.
type evaluator struct {
	catalog *loader.Catalog
	kept    *store.Store
}

type subjectRequest struct {
	Intent string `json:"intent"`
}

// subject is what the page needs to know of an intent before a run.
type subject struct {
	Path     string        `json:"path"`
	Files    []string      `json:"files"` // its own, and those that it includes
	Revision string        `json:"revision"`
	Input    []string      `json:"input"` // the names of fields
	Output   []string      `json:"output"`
	Context  *form.Control `json:"context"`
}

func (e evaluator) subject(_ *http.Request, in subjectRequest) (subject, *problem.Problem) {
	all := e.catalog.Status()
	i := slices.IndexFunc(all, func(status loader.Status) bool { return status.Name == in.Intent })
	if i < 0 {
		return subject{}, problem.New(http.StatusNotFound, "There is no intent named `%s`. Choose another.", in.Intent)
	}
	s := subject{Path: all[i].File, Files: []string{all[i].File}}
	if live := all[i].Live; live != nil {
		for _, file := range live.Files() {
			if file.Path != s.Path {
				s.Files = append(s.Files, file.Path)
			}
		}
		p := loop.Of(live).Pipeline
		s.Revision, s.Input, s.Output, s.Context = live.ID(), p.InputShape().FieldNames(), p.OutputShape().FieldNames(), form.For(p.Context)
	}
	return s, nil
}

// run answers with events: any number of progress, and then a report or a refusal.
func (e evaluator) run(w http.ResponseWriter, r *http.Request, order evaluation.Order) {
	stream := sse.Open(w)
	defer stream.Close()
	report, refusal := evaluation.Run(r.Context(), e.catalog, e.kept, order, func(p evaluation.Progress) { send(stream, "progress", p) })
	if refusal != nil {
		send(stream, "refusal", refusal)
	} else {
		send(stream, "report", report)
	}
}
