package server

import (
	"net/http"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/intentd/intentd/internal/intake"
	"github.com/intentd/intentd/internal/rollout"
	"github.com/intentd/intentd/server/internal/guard"
	"github.com/intentd/intentd/server/internal/problem"
	"github.com/intentd/intentd/server/internal/web"
	"github.com/intentd/intentd/spec"
)

// session is who uses the console, and what it offers them.
type session struct {
	Name  string   `json:"name"` // "" on a server with no tokens
	Pages []string `json:"pages"`
	// How many calls a trial takes, and how many it needs of the revision before.
	TrialCalls    int `json:"trial_calls"`
	FewestEarlier int `json:"fewest_earlier"`
}

func sessionOf(r *http.Request, caller *guard.Caller) session {
	s := session{Name: caller.Name, TrialCalls: rollout.TrialCalls, FewestEarlier: rollout.FewestEarlier}
	if web.HasEditor(r) {
		s.Pages = append(s.Pages, "edit", "evaluate")
	}
	if caller.May(spec.MayReview) {
		s.Pages = append(s.Pages, "review")
	}
	if caller.May(spec.MayOperate) {
		s.Pages = append(s.Pages, "activity", "revisions")
	}
	return s
}

func (*Server) serveSession(w http.ResponseWriter, r *http.Request, caller *guard.Caller) {
	web.Protect(w)
	writeValue(w, sessionOf(r, caller))
}

// longestSignIn bounds a body that anyone may send.
const longestSignIn = 16 << 10

func (s *Server) serveSignIn(w http.ResponseWriter, r *http.Request, _ *guard.Caller) {
	if refusal := guard.CrossSite(r); refusal != nil {
		refusal.Write(w)
		return
	}
	if r.ContentLength < 0 || r.ContentLength > longestSignIn {
		badRequest("That is too long for a token. Copy only the token, and try again.").Write(w)
		return
	}
	s.admit(w, r, s.calls, intake.Shape{Copies: 2}, func(body string) {
		var form struct {
			Token string `json:"token"`
		}
		if jsonv2.Unmarshal([]byte(body), &form, jsonv2.RejectUnknownMembers(true)) != nil {
			badRequest(`Send {"token": "TOKEN"} and nothing else.`).Write(w)
			return
		}
		switch person := s.access.Load().keyring.Holder(form.Token); {
		case person == nil:
			unauthorized(w, "This service knows no such token. Copy the whole secret, and not the token's name.")
		case !person.May(spec.MayReview) && !person.May(spec.MayOperate):
			problem.Write(w, http.StatusForbidden,
				"That token is for an app, and may only call. Ask for one with `review` or `operate` in its `may`, under `tokens` in the server's intentd.yaml.")
		default:
			guard.SignIn(w, r, form.Token)
			s.serveSession(w, r, person)
		}
	})
}

func (*Server) serveSignOut(w http.ResponseWriter, r *http.Request, _ *guard.Caller) {
	if refusal := guard.CrossSite(r); refusal != nil {
		refusal.Write(w)
		return
	}
	guard.SignOut(w, r)
	w.WriteHeader(http.StatusNoContent)
}
