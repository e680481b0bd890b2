package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intake"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server/internal/describe"
	"github.com/intentd/intentd/server/internal/guard"
	"github.com/intentd/intentd/spec"
	"github.com/intentd/intentd/store"
)

var reviewParameters = []describe.Parameter{
	{Name: "intent", Description: "Only the reviews of this intent."},
	{Name: "status", Description: "The default is pending.", Schema: `{"type": "string", "enum": ["pending", "approved", "corrected", "rejected", "expired"]}`},
	{Name: "after", Description: "The `next` of the page before.", Schema: `{"type": "string", "format": "call-id"}`},
	{Name: "limit", Description: "The most reviews on a page. The default is 50.", Schema: `{"type": "integer", "minimum": 1, "maximum": 1000}`},
}

func (s *Server) serveReviews(w http.ResponseWriter, r *http.Request, caller *guard.Caller) {
	s.fromStore(w, r, func(ctx context.Context, kept *store.Store) (any, error) {
		if err := s.checkQuery(r, caller, reviewParameters); err != nil {
			return nil, err
		}
		query := r.URL.Query()
		limit, err := strconv.Atoi(query.Get("limit"))
		if query.Get("limit") != "" && (err != nil || limit == 0) {
			return nil, requestError{badRequest("`limit` must be a whole number from 1 to 1000.")}
		}
		if err := s.checkStoredIntent(ctx, kept, caller, query.Get("intent")); err != nil {
			return nil, err
		}
		return kept.Reviews(ctx, store.ReviewQuery{
			Intent: query.Get("intent"), Intents: caller.Intents, Status: store.ReviewStatus(query.Get("status")), After: query.Get("after"), Limit: limit,
		})
	})
}

// checkStoredIntent keeps a misspelt name from looking like an intent with nothing to review. A deleted intent still has its calls.
func (s *Server) checkStoredIntent(ctx context.Context, kept *store.Store, caller *guard.Caller, name string) error {
	if _, err := s.catalog.Lookup(name); name == "" || !errors.Is(err, loader.ErrNotFound) {
		return nil
	}
	page, err := kept.Calls(ctx, store.CallQuery{Intent: name, Limit: 1})
	if err == nil && len(page.Calls) == 0 {
		return requestError{unknownIntent(name, s.visible(caller))}
	}
	return err
}

func (s *Server) serveDecision(w http.ResponseWriter, r *http.Request, caller *guard.Caller) {
	s.aboutCall(w, r, caller, `{"decision": "approve"}`, []string{"decision", "value", "note"},
		func(ctx context.Context, kept *store.Store, body jsonval.Value) (any, error) {
			if body.Get("decision").Kind() != jsonval.String {
				return nil, requestError{badRequest("The body needs `decision`: \"approve\", \"correct\" or \"reject\".")}
			}
			if note := body.Get("note"); !note.IsNull() && note.Kind() != jsonval.String {
				return nil, requestError{badRequest("`note` is %s. Write a text, in quotes.", note.Brief())}
			}
			decision := store.Decision{Verdict: store.Verdict(body.Get("decision").Text()), Note: body.Get("note").Text(), By: caller.Name}
			if value := body.Get("value"); !value.IsNull() {
				decision.Value = value
			}
			return kept.Decide(ctx, s.catalog, r.PathValue("id"), decision)
		})
}

func (s *Server) serveFeedback(w http.ResponseWriter, r *http.Request, caller *guard.Caller) {
	s.aboutCall(w, r, caller, `{"right": false, "value": ...}`, []string{"right", "value", "input", "context"},
		func(ctx context.Context, kept *store.Store, body jsonval.Value) (any, error) {
			if body.Get("right").Kind() != jsonval.Bool {
				return nil, requestError{badRequest("The body needs `right`: true or false, without quotes.")}
			}
			return kept.GiveFeedback(ctx, r.PathValue("id"), store.Feedback{
				Right: body.Get("right").Bool(), By: caller.Name,
				Value: loop.Data(body.Get("value")), Input: loop.Data(body.Get("input")), Context: loop.Data(body.Get("context")),
			})
		})
}

// aboutCall has act work on a body with those fields, if the caller may know of the call that the path names.
func (s *Server) aboutCall(w http.ResponseWriter, r *http.Request, caller *guard.Caller, example string, fields []string,
	act func(context.Context, *store.Store, jsonval.Value) (any, error),
) {
	s.admit(w, r, s.calls, intake.Shape{Data: [][]string{{"value"}, {"input"}, {"context"}}, Copies: 8}, func(text string) {
		body, refusal := readObject(text, example)
		for _, field := range body.Members() {
			if !slices.Contains(fields, field.Name) {
				refusal = cmp.Or(refusal, badRequest("The body has the unknown field `%.80s`; %s", field.Name, diag.Suggest(field.Name, "fields", fields)))
			}
		}
		if refusal != nil {
			refusal.Write(w)
			return
		}
		s.fromStore(w, r, func(ctx context.Context, kept *store.Store) (any, error) {
			if _, err := readableCall(ctx, kept, r, caller); err != nil {
				return nil, err
			}
			return act(ctx, kept, body)
		})
	})
}

// backlogs is for the status of intents, which has to come whatever the store does. It is nil if they are not known, or not for this caller.
func (s *Server) backlogs(ctx context.Context, caller *guard.Caller) map[string]store.Backlog {
	if s.config.Store == nil || s.config.Store.Health().Failing || !caller.May(spec.MayReview) && !caller.May(spec.MayOperate) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	backlogs, err := s.config.Store.Backlogs(ctx)
	if err != nil {
		return nil
	}
	return backlogs
}
