package server

import (
	"context"
	"errors"
	"net/http"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/intentd/intentd/internal/intake"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server/internal/guard"
	"github.com/intentd/intentd/server/internal/problem"
)

func (s *Server) serveRevisions(w http.ResponseWriter, r *http.Request, caller *guard.Caller) {
	name := r.URL.Query().Get("intent")
	if name == "" {
		badRequest("Name the intent, as in /v1/revisions?intent=NAME.").Write(w)
		return
	}
	s.operate(w, caller, name, func() (any, error) {
		revisions, err := s.catalog.Revisions(r.Context(), name)
		return map[string][]loader.RevisionSummary{"revisions": revisions}, err
	})
}

func (s *Server) serveRollback(w http.ResponseWriter, r *http.Request, caller *guard.Caller) {
	s.move(w, r, caller, s.catalog.Rollback, "if it is not the one before")
}

func (s *Server) servePromote(w http.ResponseWriter, r *http.Request, caller *guard.Caller) {
	s.move(w, r, caller, s.catalog.Promote, "to make sure that the file has not changed since")
}

// move carries out a rollback or a promotion. WhyRevision says when a request should name a revision.
func (s *Server) move(w http.ResponseWriter, r *http.Request, caller *guard.Caller,
	carryOut func(ctx context.Context, name, revision, by string) (loader.Move, error), whyRevision string,
) {
	s.admit(w, r, s.calls, intake.Shape{Copies: 2}, func(body string) {
		var order struct {
			Intent   string `json:"intent"`
			Revision string `json:"revision"`
		}
		if jsonv2.Unmarshal([]byte(body), &order, jsonv2.RejectUnknownMembers(true)) != nil || order.Intent == "" {
			badRequest(`Send {"intent": "NAME"}, with "revision": "ID" too %s, and nothing else.`, whyRevision).Write(w)
			return
		}
		s.operate(w, caller, order.Intent, func() (any, error) { return carryOut(r.Context(), order.Intent, order.Revision, caller.Name) })
	})
}

// operate answers with what an operation on one of the caller's intents gives.
func (s *Server) operate(w http.ResponseWriter, caller *guard.Caller, name string, operation func() (any, error)) {
	if _, unknown := s.find(caller, name); unknown != nil {
		unknown.Write(w)
		return
	}
	switch answer, err := operation(); {
	case err == nil:
		writeValue(w, answer)
	case errors.Is(err, loader.ErrNoRevision):
		problem.Write(w, http.StatusNotFound, "%v", err)
	case errors.Is(err, loader.ErrRefused):
		problem.Write(w, http.StatusConflict, "%v", err)
	case errors.Is(err, loader.ErrNotFound):
		unknownIntent(name, s.visible(caller)).Write(w)
	default:
		s.config.Logger.Error("revisions could not be read or changed", "intent", name, "error", err)
		problem.Write(w, http.StatusServiceUnavailable,
			"The store cannot be reached. Try again soon. An edit to the file, such as `disabled: true`, works without it.")
	}
}
