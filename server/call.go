package server

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/server/internal/guard"
	"github.com/intentd/intentd/server/internal/problem"
)

// action is the last part of a call's path.
type action string

const (
	run    action = "run"
	verify action = "verify"
)

func (s *Server) serveRun(w http.ResponseWriter, r *http.Request, caller *guard.Caller) {
	s.serveCall(w, r, caller, run)
}

func (s *Server) serveVerify(w http.ResponseWriter, r *http.Request, caller *guard.Caller) {
	s.serveCall(w, r, caller, verify)
}

func (s *Server) serveCall(w http.ResponseWriter, r *http.Request, caller *guard.Caller, act action) {
	name := r.PathValue("name")
	revision, unknown := s.find(caller, name)
	if unknown != nil {
		unknown.Write(w)
		return
	}
	s.admit(w, r, s.calls, shapeOf(act), func(body string) {
		request, refusal := readCall(body, act)
		if refusal == nil {
			request.key, refusal = readKey(r.Header)
		}
		if refusal != nil {
			refusal.Write(w)
			return
		}
		if s.config.Queue != nil && prefersAsync(r.Header) && s.submit(w, r, caller, name, &request) {
			return
		}
		var options []engine.Option
		events := progress{w: w}
		defer events.close()
		if wantsEvents(r.Header) {
			options = events.options(revision)
		}
		if result, refusal := s.callOnce(r.Context(), caller, name, &request, options...); refusal != nil {
			refusal.Write(w)
		} else {
			events.finish(result)
		}
	})
}

// idHeader names the call in every response to one, a stream too.
const idHeader = "Intentd-Call-Id"

func (s *Server) call(ctx context.Context, caller *guard.Caller, name string, request *callRequest, options ...engine.Option) *engine.Result[json.RawMessage] {
	options = append(options, s.billTo(caller), engine.HideErrors(), engine.WithFacts(request.context), engine.WithTags(request.tags))
	if request.judge {
		options = append(options, engine.UseJudge())
	}
	if request.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, request.timeout)
		defer cancel()
	}
	if request.action == verify {
		return new(s.catalog.Verify(ctx, name, request.input, request.reply, options...))
	}
	return new(s.catalog.Run(ctx, name, request.input, options...))
}

func writeResult(w http.ResponseWriter, result *engine.Result[json.RawMessage]) {
	w.Header().Set(idHeader, result.ID)
	problem.SetRetryAfter(w, time.Duration(result.RetryAfterMS)*time.Millisecond)
	encoded, err := result.MarshalJSON()
	writeJSON(w, statusOf(result.Ending), encoded, err)
}

// writeJSON takes what an encoder returned.
func writeJSON(w http.ResponseWriter, status int, encoded []byte, err error) {
	if err != nil {
		unencodable(err).Write(w)
		return
	}
	encoded = append(encoded, '\n')
	header := w.Header()
	header.Set("Content-Type", "application/json")
	header.Set("Content-Length", strconv.Itoa(len(encoded)))
	w.WriteHeader(status)
	w.Write(encoded)
}

func unencodable(err error) *problem.Problem {
	return problem.New(http.StatusInternalServerError, "The answer could not be written as JSON: %v. This is a fault in intentd.", err)
}

// statusClientLeft is nginx's status for a client that hung up. Only an app's access log sees it.
const statusClientLeft = 499

func statusOf(ending engine.Ending) int {
	switch ending {
	case engine.EndPassed:
		return http.StatusOK
	case engine.EndBadInput, engine.EndMissingFact:
		return http.StatusBadRequest
	case engine.EndCancelled:
		return statusClientLeft
	case engine.EndSetup, engine.EndPanic:
		return http.StatusInternalServerError
	case engine.EndProviderDown, engine.EndProviderRejected, engine.EndProviderSetup:
		return http.StatusBadGateway
	case engine.EndDisabled, engine.EndUnavailable, engine.EndAborted:
		return http.StatusServiceUnavailable
	case engine.EndOutOfTime:
		return http.StatusGatewayTimeout
	default: // no answer passed, within what the limits allow
		return http.StatusUnprocessableEntity
	}
}
