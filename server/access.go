package server

import (
	"context"
	"net/http"
	"sync"

	"github.com/intentd/intentd/server/internal/guard"
	"github.com/intentd/intentd/server/internal/problem"
	"github.com/intentd/intentd/spec"
)

// access is who may use the server. It is replaced whole when the tokens change.
type access struct {
	named   []spec.Token
	keyring guard.Keyring
	guarded bool     // every request needs a token, even if none is left
	tools   sync.Map // by *guard.Caller

	// life ends the streams of MCP clients, which then come back and show their tokens again.
	life context.Context
	end  context.CancelFunc
}

func (s *Server) admitOnly(next *access) {
	next.life, next.end = context.WithCancel(s.closing)
	if last := s.access.Swap(next); last != nil {
		last.end()
	}
}

// identify returns who sent a request, or refuses it and returns nil.
func (s *Server) identify(w http.ResponseWriter, r *http.Request, tokenIsOptional bool) *guard.Caller {
	current := s.access.Load()
	if !current.guarded {
		if refusal := guard.Foreign(r); refusal != nil && !s.config.Unguarded {
			refusal.Write(w)
			return nil
		}
		return guard.Owner
	}
	if caller := current.keyring.Identify(r); caller != nil {
		return caller
	}
	if tokenIsOptional {
		return current.keyring.Stranger()
	}
	if person := current.keyring.SignedIn(r); person != nil {
		if refusal := guard.CrossSite(r); refusal != nil {
			refusal.Write(w)
			return nil
		}
		return person
	}
	detail := "Send the header `Authorization: Bearer TOKEN`, with a token from this server's INTENTD_TOKENS or from `tokens` in its intentd.yaml."
	if r.Header.Get("Authorization") != "" {
		detail = "This server does not know the token that was sent. " + detail
	}
	unauthorized(w, detail)
	return nil
}

func unauthorized(w http.ResponseWriter, detail string) {
	w.Header().Set("WWW-Authenticate", `Bearer realm="intentd"`)
	problem.Write(w, http.StatusUnauthorized, "%s", detail)
}
