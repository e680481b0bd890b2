package server

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/server/internal/problem"
)

// action is the last part of a call's path.
type action string

const (
	run    action = "run"
	verify action = "verify"
)

func (s *Server) serveCall(w http.ResponseWriter, r *http.Request, name string, act action) {
	if _, err := s.catalog.Lookup(name); errors.Is(err, loader.ErrNotFound) {
		refuseUnknown(w, err)
		return
	}
	s.admit(w, r, &s.calls, func(body string) {
		request, refusal := readCall(body, act)
		switch {
		case refusal != nil:
			refusal.Write(w)
		case wantsEvents(r.Header):
			events := progress{w: w}
			defer events.close()
			events.finish(s.call(r.Context(), name, &request, engine.Observe(events.observer())))
		default:
			writeResult(w, s.call(r.Context(), name, &request))
		}
	})
}

func (s *Server) call(ctx context.Context, name string, request *callRequest, options ...engine.Option) *engine.Result[json.RawMessage] {
	if !request.context.IsNull() {
		options = append(options, engine.WithFacts(request.context))
	}
	if request.judge {
		options = append(options, engine.UseJudge())
	}
	if request.action == verify {
		return new(s.catalog.Verify(ctx, name, request.input, request.reply, options...))
	}
	return new(s.catalog.Run(ctx, name, request.input, options...))
}

func (s *Server) has(name string) bool {
	_, err := s.catalog.Lookup(name)
	return !errors.Is(err, loader.ErrNotFound)
}

func refuseUnknown(w http.ResponseWriter, err error) {
	problem.Write(w, http.StatusNotFound, "%v", err)
}

func writeResult(w http.ResponseWriter, result *engine.Result[json.RawMessage]) {
	encoded, err := result.MarshalJSON()
	writeJSON(w, statusOf(&result.Report), encoded, err)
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

// statusOf goes by the last issue, which is the one that ended the call.
func statusOf(report *engine.Report) int {
	if report.Success {
		return http.StatusOK
	}
	if report.Outcome == engine.Review || len(report.Issues) == 0 {
		return http.StatusUnprocessableEntity
	}
	switch last := report.Issues[len(report.Issues)-1]; {
	case last.Source == engine.FromInput:
		return http.StatusBadRequest
	case last.Source == engine.FromProvider && last.Check == engine.CheckProvider:
		return http.StatusBadGateway
	case last.Source == engine.FromGuardrail:
		return guardrailStatus(last.Check)
	case errors.Is(report.Err(), registry.ErrAborted): // what a validator depends on is down
		return http.StatusServiceUnavailable
	default:
		return http.StatusUnprocessableEntity
	}
}

func guardrailStatus(check string) int {
	switch check {
	case engine.CheckTime, engine.CheckRequestTime:
		return http.StatusGatewayTimeout
	case engine.CheckDisabled, engine.CheckUnavailable:
		return http.StatusServiceUnavailable
	case engine.CheckSetup, engine.CheckPanic:
		return http.StatusInternalServerError
	case engine.CheckCancelled:
		return statusClientLeft
	default: // no answer passed within the model calls, tokens or money allowed
		return http.StatusUnprocessableEntity
	}
}
