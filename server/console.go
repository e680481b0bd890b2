package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/sourcediff"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server/internal/form"
	"github.com/intentd/intentd/server/internal/guard"
	"github.com/intentd/intentd/server/internal/marks"
	"github.com/intentd/intentd/server/internal/web"
	"github.com/intentd/intentd/store"
)

// The routes below /console are private to its pages, which take all else from /v1.

func (*Server) serveConsole(w http.ResponseWriter, r *http.Request, _ *guard.Caller) {
	if strings.HasSuffix(r.URL.Path, "/") {
		w.Header().Set("Location", "../console") // http.Redirect would drop a prefix that the app has stripped
		w.WriteHeader(http.StatusMovedPermanently)
		return
	}
	web.Serve(w, r, "console/index.html")
}

func (*Server) serveConsoleFile(w http.ResponseWriter, r *http.Request, _ *guard.Caller) {
	web.Serve(w, r, r.PathValue("name"))
}

// heldView is what the Review page adds to a held answer.
type heldView struct {
	Marks []marks.Mark `json:"marks"`
	// Form is nil if the revision that held the answer cannot check a correction.
	Form  *form.Control       `json:"form"`
	Reads map[string][]string `json:"reads"` // the fields of the answer, by the rule that reads them
}

func (s *Server) serveHeldView(w http.ResponseWriter, r *http.Request, caller *guard.Caller) {
	s.fromStore(w, r, func(ctx context.Context, kept *store.Store) (any, error) {
		call, err := readableCall(ctx, kept, r, caller)
		if err != nil {
			return nil, err
		} else if call.Result == nil || call.Result.Held == nil {
			return nil, store.NoSuchCall(call.ID)
		}
		answer, err := jsonval.Parse(string(*call.Result.Held))
		if err != nil {
			return nil, err
		}
		view := heldView{Marks: marks.Find(hidden.Get(call.Input), answer)}
		switch revision, err := s.catalog.Revision(ctx, call.Intent, call.Result.Revision); {
		case err == nil:
			view.Form = cmp.Or(form.For(loop.Of(revision).Output), &form.Control{Kind: "text"})
			view.Reads = loop.Of(revision).Program.FieldsRead()
		case !errors.Is(err, loader.ErrNoRevision) && !errors.Is(err, loader.ErrRefused):
			return nil, err
		}
		return view, nil
	})
}

// intentsAsked returns those that the caller sees, or the one of them that the query names.
func (s *Server) intentsAsked(r *http.Request, caller *guard.Caller) []loader.Status {
	name := r.URL.Query().Get("intent")
	return slices.DeleteFunc(s.visible(caller), func(status loader.Status) bool { return name != "" && status.Name != name })
}

const callsOnAPage = 20

func (s *Server) serveCalls(w http.ResponseWriter, r *http.Request, caller *guard.Caller) {
	s.fromStore(w, r, func(ctx context.Context, kept *store.Store) (any, error) {
		start, err := startOf(r)
		if err != nil {
			return nil, err
		}
		query := r.URL.Query()
		asked := store.CallQuery{
			Intent: query.Get("intent"), Outcome: engine.Outcome(query.Get("outcome")), Check: query.Get("check"),
			Since: start, Before: query.Get("before"), Limit: callsOnAPage,
		}
		if caller.Intents.IsAll() {
			return kept.Calls(ctx, asked)
		}
		// Intent by intent, so that another team's million calls cost this one nothing.
		var all store.CallPage
		for _, status := range s.intentsAsked(r, caller) {
			asked.Intent, asked.Limit = status.Name, callsOnAPage+1
			page, err := kept.Calls(ctx, asked)
			if err != nil {
				return nil, err
			}
			all.Calls = append(all.Calls, page.Calls...)
		}
		slices.SortFunc(all.Calls, func(a, b store.Summary) int { return cmp.Compare(b.ID, a.ID) })
		if len(all.Calls) > callsOnAPage {
			all.Calls, all.Next = all.Calls[:callsOnAPage], &all.Calls[callsOnAPage-1].ID
		}
		return all, nil
	})
}

// change is the arrival of a revision, which the charts mark.
type change struct {
	Intent   string    `json:"intent"`
	Revision string    `json:"revision"`
	Time     time.Time `json:"time"`
}

func (s *Server) serveChanges(w http.ResponseWriter, r *http.Request, caller *guard.Caller) {
	s.fromStore(w, r, func(ctx context.Context, _ *store.Store) (any, error) {
		start, err := startOf(r)
		if err != nil {
			return nil, err
		}
		var changes []change
		for _, status := range s.intentsAsked(r, caller) {
			revisions, err := s.catalog.Revisions(ctx, status.Name)
			if err != nil && !errors.Is(err, loader.ErrNotFound) {
				return nil, err
			}
			served := slices.DeleteFunc(revisions, func(r loader.RevisionSummary) bool { return r.State == loader.StateRejected })
			for i, revision := range served {
				if isFirst := i == len(served)-1; !isFirst && !revision.Since.Before(start) {
					changes = append(changes, change{status.Name, revision.Revision, revision.Since})
				}
			}
		}
		return map[string][]change{"changes": changes}, nil
	})
}

// serveDiff compares two revisions. With no `old`, every line is new.
func (s *Server) serveDiff(w http.ResponseWriter, r *http.Request, caller *guard.Caller) {
	query := r.URL.Query()
	name := query.Get("intent")
	s.operate(w, caller, name, func() (any, error) {
		var older []loader.Source
		newer, err := s.catalog.Sources(r.Context(), name, query.Get("new"))
		if err == nil && query.Has("old") {
			older, err = s.catalog.Sources(r.Context(), name, query.Get("old"))
		}
		web.Protect(w)
		return map[string][]sourcediff.File{"files": sourcediff.Between(query.Get("old"), older, query.Get("new"), newer)}, err
	})
}
