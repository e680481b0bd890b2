package server

import (
	"errors"
	"net/http"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server/internal/describe"
	"github.com/intentd/intentd/server/internal/problem"
)

type intentSummary struct {
	Name        string              `json:"name"`
	Revision    string              `json:"revision"` // "" if none ever loaded
	Description string              `json:"description"`
	Disabled    bool                `json:"disabled"`
	Problems    []loader.Diagnostic `json:"problems"`
}

type intentDetail struct {
	intentSummary
	Since   time.Time     `json:"since"`
	Checks  []string      `json:"checks"`
	Input   jsonval.Value `json:"input_schema"`
	Context jsonval.Value `json:"context_schema"`
	Output  jsonval.Value `json:"output_schema"`
}

func summarize(status loader.Status) intentSummary {
	summary := intentSummary{Name: status.Name, Problems: status.Problems}
	if live := status.Live; live != nil {
		summary.Revision, summary.Description, summary.Disabled = live.ID(), live.Description(), live.Disabled()
	}
	return summary
}

func (s *Server) serveList(w http.ResponseWriter, _ *http.Request) {
	var intents []intentSummary
	for _, status := range s.catalog.Status() {
		intents = append(intents, summarize(status))
	}
	writeValue(w, map[string][]intentSummary{"intents": intents})
}

func (s *Server) serveIntent(w http.ResponseWriter, name string) {
	for _, status := range s.catalog.Status() {
		if status.Name != name {
			continue
		}
		detail := intentDetail{intentSummary: summarize(status), Since: status.Since.UTC()}
		if live := status.Live; live != nil {
			detail.Checks, detail.Output = live.Checks(), describe.Output(loop.Of(live).Pipeline)
			detail.Input, detail.Context = describe.Schema(loop.Of(live).Input), describe.Schema(loop.Of(live).Context)
		}
		writeValue(w, detail)
		return
	}
	if _, err := s.catalog.Lookup(name); errors.Is(err, loader.ErrNotFound) {
		refuseUnknown(w, err)
	} else {
		problem.Write(w, http.StatusNotFound, "The intent `%s` has only just appeared. Ask again.", name)
	}
}

func (s *Server) serveOpenAPI(w http.ResponseWriter, _ *http.Request) {
	document := describe.OpenAPI(describe.Live(s.catalog), s.config.Version, len(s.config.Tokens) > 0)
	writeJSON(w, http.StatusOK, document.AppendJSON(nil), nil)
}

// serveHealth needs no token, so of a broken intent it tells only the name.
// A server is always ready: its catalog has read the directory before it
// exists, and one broken file must not take a replica out of service.
func (s *Server) serveHealth(w http.ResponseWriter, r *http.Request) {
	if !allows(w, r, http.MethodGet, http.MethodHead) {
		return
	}
	if r.URL.Path == "/healthz" {
		writeValue(w, map[string]bool{"alive": true})
		return
	}
	readiness := struct {
		Ready  bool     `json:"ready"`
		Broken []string `json:"broken"`
	}{Ready: true}
	for _, status := range s.catalog.Status() {
		if status.Problems.HasErrors() {
			readiness.Broken = append(readiness.Broken, status.Name)
		}
	}
	writeValue(w, readiness)
}

func writeValue(w http.ResponseWriter, value any) {
	encoded, err := encode(value)
	writeJSON(w, http.StatusOK, encoded, err)
}

func encode(value any) ([]byte, error) { return jsonv2.Marshal(value, jsontext.AllowInvalidUTF8(true)) }
