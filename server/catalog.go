package server

import (
	"errors"
	"net/http"
	"path"
	"slices"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server/internal/describe"
	"github.com/intentd/intentd/server/internal/guard"
	"github.com/intentd/intentd/server/internal/problem"
	"github.com/intentd/intentd/spec"
	"github.com/intentd/intentd/store"
)

type intentSummary struct {
	Name        string              `json:"name"`
	Revision    string              `json:"revision"` // "" if none ever loaded
	Description string              `json:"description"`
	Disabled    bool                `json:"disabled"`
	Rollout     loader.Rollout      `json:"rollout,omitzero"`
	Problems    []loader.Diagnostic `json:"problems"`
	Reviews     store.Backlog       `json:"reviews,omitzero"`
}

type intentDetail struct {
	intentSummary
	Since   time.Time     `json:"since"`
	Checks  []string      `json:"checks"`
	Input   jsonval.Value `json:"input_schema"`
	Context jsonval.Value `json:"context_schema"`
	Output  jsonval.Value `json:"output_schema"`
}

func summarize(status loader.Status, backlogs map[string]store.Backlog) intentSummary {
	summary := intentSummary{Name: status.Name, Disabled: status.Disabled, Rollout: status.Rollout, Problems: status.Problems, Reviews: backlogs[status.Name]}
	if live := status.Live; live != nil {
		summary.Revision, summary.Description = live.ID(), live.Description()
	}
	return summary
}

// visible returns the state of the intents that a caller sees.
func (s *Server) visible(caller *guard.Caller) []loader.Status {
	return slices.DeleteFunc(s.catalog.Status(), func(status loader.Status) bool { return !caller.Sees(status.Name) })
}

// find returns an intent's live revision, which is nil if none has loaded.
// Another team's intent is refused exactly as one that does not exist.
func (s *Server) find(caller *guard.Caller, name string) (*loader.Revision, *problem.Problem) {
	if revision, err := s.catalog.Lookup(name); caller.Sees(name) && !errors.Is(err, loader.ErrNotFound) {
		return revision, nil
	}
	return nil, unknownIntent(name, s.visible(caller))
}

func unknownIntent(name string, visible []loader.Status) *problem.Problem {
	names := make([]string, len(visible))
	for i, status := range visible {
		names[i] = status.Name
	}
	return problem.New(http.StatusNotFound, "there is no intent named `%s`; %s", name, diag.Suggest(name, "intents", names))
}

func (s *Server) serveList(w http.ResponseWriter, r *http.Request, caller *guard.Caller) {
	backlogs := s.backlogs(r.Context(), caller)
	var intents []intentSummary
	for _, status := range s.visible(caller) {
		intents = append(intents, summarize(status, backlogs))
	}
	writeValue(w, map[string][]intentSummary{"intents": intents})
}

func (s *Server) serveIntent(w http.ResponseWriter, r *http.Request, caller *guard.Caller) {
	name, visible := r.PathValue("name"), s.visible(caller)
	i := slices.IndexFunc(visible, func(status loader.Status) bool { return status.Name == name })
	if act := action(path.Base(name)); i < 0 && name != string(act) && (act == run || act == verify) {
		refuseMethod(w, r, []string{http.MethodPost}) // only now, since an intent may itself be called jobs/run
		return
	} else if i < 0 {
		unknownIntent(name, visible).Write(w)
		return
	}
	status := visible[i]
	detail := intentDetail{intentSummary: summarize(status, s.backlogs(r.Context(), caller)), Since: status.Since.UTC()}
	if live := status.Live; live != nil {
		detail.Checks, detail.Output = live.Checks(), describe.Output(loop.Of(live).Pipeline)
		detail.Input, detail.Context = describe.Schema(loop.Of(live).Input), describe.Schema(loop.Of(live).Context)
	}
	writeValue(w, detail)
}

func (s *Server) serveOpenAPI(w http.ResponseWriter, _ *http.Request, caller *guard.Caller) {
	var operations []describe.Route
	for _, route := range s.routes {
		if route.api.ID != "" && route.needs.met(caller) {
			operations = append(operations, describe.Route{Method: route.method, Path: route.path, Operation: route.api})
		}
	}
	var intents []*loader.Revision
	if caller.May(spec.MayCall) {
		intents = describe.Live(s.catalog, caller.Intents)
	}
	document := describe.OpenAPI(operations, intents, s.config.Version, s.access.Load().guarded)
	writeJSON(w, http.StatusOK, document.AppendJSON(nil), nil)
}

func writeValue(w http.ResponseWriter, value any) {
	encoded, err := encode(value)
	writeJSON(w, http.StatusOK, encoded, err)
}

func encode(value any) ([]byte, error) { return jsonv2.Marshal(value, jsontext.AllowInvalidUTF8(true)) }
