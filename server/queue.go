package server

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/queue"
	"github.com/intentd/intentd/server/internal/guard"
	"github.com/intentd/intentd/server/internal/problem"
	"github.com/intentd/intentd/store"
)

const (
	keyHeader    = "Idempotency-Key"
	respondAsync = "respond-async"

	keyIgnored = "The Idempotency-Key was ignored, since this service has no store to keep it in. A repeat makes a new call."
)

func readKey(header http.Header) (string, *problem.Problem) {
	keys := header.Values(keyHeader)
	if len(keys) > 1 || len(keys) == 1 && keys[0] == "" {
		return "", badRequest("Send one %s that is not empty, such as a UUID, or leave the header out.", keyHeader)
	}
	return header.Get(keyHeader), nil
}

// prefersAsync reads Prefer, which is a list of words that may each have ;parameters.
func prefersAsync(header http.Header) bool {
	for preference := range strings.SplitSeq(strings.Join(header.Values("Prefer"), ","), ",") {
		if word, _, _ := strings.Cut(preference, ";"); strings.EqualFold(strings.TrimSpace(word), respondAsync) {
			return true
		}
	}
	return false
}

func (c *callRequest) forQueue(caller *guard.Caller, name string) queue.Request {
	request := queue.Request{
		Intent: name, Input: c.input, Context: c.context, Tags: c.tags, Judge: c.judge, Timeout: c.timeout, Caller: caller.Name, Key: c.key,
	}
	if c.action == verify {
		request.Reply = &c.reply
	}
	return request
}

// submit reports whether it answered. A call that would end before it started, as on bad input, is left to get its usual answer.
func (s *Server) submit(w http.ResponseWriter, r *http.Request, caller *guard.Caller, name string, request *callRequest) bool {
	id, err := s.config.Queue.Submit(r.Context(), request.forQueue(caller, name))
	if refusal := s.queueRefusal(r.Context(), caller, err); refusal != nil {
		refusal.Write(w)
		return true
	} else if err != nil {
		return false
	}
	// The server may be below a path that has been stripped.
	target, _, _ := strings.Cut(r.RequestURI, "?")
	prefix, stripped := strings.CutSuffix(target, r.URL.EscapedPath())
	if !stripped {
		prefix = ""
	}
	header := w.Header()
	header.Set("Location", prefix+"/v1/calls/"+id)
	header.Set("Preference-Applied", respondAsync)
	header.Set(idHeader, id)
	state := store.Queued
	if request.key != "" && s.config.Store != nil { // a repeat's call may have come further
		if call, err := s.config.Store.Call(r.Context(), id); err == nil {
			state = call.State
		}
	}
	encoded, err := encode(struct {
		ID    string      `json:"id"`
		State store.State `json:"state"`
	}{id, state})
	writeJSON(w, http.StatusAccepted, encoded, err)
	return true
}

// callOnce makes a call, unless its key has been used or its budget is spent.
func (s *Server) callOnce(ctx context.Context, caller *guard.Caller, name string, request *callRequest, options ...engine.Option) (*engine.Result[json.RawMessage], *problem.Problem) {
	if request.key != "" && s.config.Queue != nil {
		result, err := s.config.Queue.Run(ctx, request.forQueue(caller, name), options...)
		if refusal := s.queueRefusal(ctx, caller, err); refusal != nil || err == nil {
			return &result, refusal
		}
		return nil, unencodable(err)
	}
	if refusal := s.checkBudget(ctx, caller); refusal != nil {
		return nil, refusal
	}
	result := s.call(ctx, caller, name, request, options...)
	if request.key != "" {
		result.Warnings = append(slices.Clip(result.Warnings), keyIgnored)
	}
	return result, nil
}

// queueRefusal returns nil for no error, and for one that is about the call itself.
func (s *Server) queueRefusal(ctx context.Context, caller *guard.Caller, err error) *problem.Problem {
	_, spent := errors.AsType[*store.BudgetError](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return problem.New(statusClientLeft, "The client hung up.")
	case spent:
		return s.budgetRefusal(ctx, caller, err)
	case errors.Is(err, queue.ErrBadKey):
		return badRequest("The %s is too long: %v. Send a UUID, or a hash of what you have.", keyHeader, err)
	case errors.Is(err, queue.ErrKeyReused):
		return problem.New(http.StatusUnprocessableEntity,
			"This %s was first sent with a different body. To get that call's result, send the same body; for a new call, use a new key.", keyHeader)
	case errors.Is(err, queue.ErrUnavailable):
		s.queueTrouble.Do(func() { s.config.Logger.WarnContext(ctx, "queued and keyed calls are being refused", "reason", err) })
		refusal := problem.New(http.StatusServiceUnavailable,
			"The store that keeps queued calls and idempotency keys cannot be reached, or this server is stopping. Send the request again shortly; under the same %s it makes no second call.", keyHeader)
		refusal.RetryAfter = time.Second
		return refusal
	default:
		return nil
	}
}
