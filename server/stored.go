package server

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/since"
	"github.com/intentd/intentd/server/internal/describe"
	"github.com/intentd/intentd/server/internal/guard"
	"github.com/intentd/intentd/server/internal/problem"
	"github.com/intentd/intentd/store"
)

// storeTimeout keeps requests from piling up on a store that does not answer.
const storeTimeout = 30 * time.Second

// fromStore answers with what ask returns.
func (s *Server) fromStore(w http.ResponseWriter, r *http.Request, ask func(context.Context, *store.Store) (any, error)) {
	if s.config.Store == nil {
		problem.Write(w, http.StatusNotFound, "This service keeps no store, so it has no calls, reviews or stats. Start it with --store and a file or a postgres:// URL.")
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), storeTimeout)
	defer cancel()
	if answer, err := ask(ctx, s.config.Store); err != nil {
		s.storeProblem(r, err).Write(w)
	} else {
		w.Header().Set("Cache-Control", "no-store")
		writeValue(w, answer)
	}
}

func (s *Server) storeProblem(r *http.Request, err error) *problem.Problem {
	if known, ok := errors.AsType[requestError](err); ok {
		return known.Problem
	}
	sentence := func(status int) *problem.Problem {
		return problem.New(status, "%s%s.", strings.ToUpper(err.Error()[:1]), strings.TrimSuffix(err.Error()[1:], "."))
	}
	if refused, ok := errors.AsType[*store.RefusedError](err); ok {
		p := sentence(http.StatusUnprocessableEntity)
		p.Issues = refused.Issues
		return p
	}
	for kind, status := range map[error]int{
		store.ErrInvalid: http.StatusBadRequest, store.ErrNotFound: http.StatusNotFound,
		store.ErrSettled: http.StatusConflict, store.ErrUnchecked: http.StatusServiceUnavailable,
	} {
		if errors.Is(err, kind) {
			return sentence(status)
		}
	}
	if r.Context().Err() == nil {
		s.config.Logger.Warn("the store did not answer a request", "error", err)
	}
	return problem.New(http.StatusServiceUnavailable, "The store is not answering; the server's log says why. Try again in a moment.")
}

// requestError is a problem on its way through [Server.fromStore].
type requestError struct{ *problem.Problem }

func (e requestError) Error() string { return e.Detail }

// checkQuery refuses an unknown parameter, which would otherwise quietly give the wrong rows, and an intent that the caller does not see.
func (s *Server) checkQuery(r *http.Request, caller *guard.Caller, parameters []describe.Parameter) error {
	var known []string
	for _, parameter := range parameters {
		known = append(known, parameter.Name)
	}
	query := r.URL.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if !slices.Contains(known, name) {
			return requestError{badRequest("The address has the unknown parameter `%.40s`; %s", name, diag.Suggest(name, "parameters", known))}
		}
	}
	if intent := query.Get("intent"); intent != "" && !caller.Sees(intent) {
		return requestError{unknownIntent(intent, s.visible(caller))}
	}
	return nil
}

// readableCall returns the call that the path names. Another's is refused exactly as one that does not exist.
func readableCall(ctx context.Context, kept *store.Store, r *http.Request, caller *guard.Caller) (store.Call, error) {
	call, err := kept.Call(ctx, r.PathValue("id"))
	if err == nil && !caller.Reads(call.Intent, call.Caller) {
		return store.Call{}, store.NoSuchCall(call.ID)
	}
	return call, err
}

func (s *Server) serveStoredCall(w http.ResponseWriter, r *http.Request, caller *guard.Caller) {
	s.fromStore(w, r, func(ctx context.Context, kept *store.Store) (any, error) { return readableCall(ctx, kept, r, caller) })
}

var statsParameters = []describe.Parameter{
	{Name: "intent", Description: "Only the calls of this intent."},
	{Name: "since", Description: "How far to go back, such as 12h or 7d; or a date or time.", Schema: `{"type": "string", "format": "since"}`},
	{Name: "by", Description: "intent (the default), revision, model, caller, day, hour, or tag:NAME.", Schema: `{"type": "string", "pattern": "^(intent|revision|model|caller|day|hour|tag:.+)$"}`},
}

func (s *Server) serveStats(w http.ResponseWriter, r *http.Request, caller *guard.Caller) {
	s.fromStore(w, r, func(ctx context.Context, kept *store.Store) (any, error) {
		if err := s.checkQuery(r, caller, statsParameters); err != nil {
			return nil, err
		}
		query := r.URL.Query()
		start, err := startOf(r)
		if err != nil {
			return nil, err
		}
		return kept.Stats(ctx, store.StatsQuery{Intent: query.Get("intent"), Intents: caller.Intents, Since: start, By: store.Grouping(query.Get("by"))})
	})
}

// startOf reads the parameter `since`.
func startOf(r *http.Request) (time.Time, error) {
	start, err := since.Parse(r.URL.Query().Get("since"), time.Now())
	if err != nil {
		return start, requestError{badRequest("`since`: %v.", err)}
	}
	return start, nil
}
