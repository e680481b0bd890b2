package server

import (
	"net/http"
	"slices"
	"strings"

	"github.com/intentd/intentd/server/internal/describe"
	"github.com/intentd/intentd/server/internal/guard"
	"github.com/intentd/intentd/server/internal/problem"
	"github.com/intentd/intentd/spec"
)

// route is one method on one path. They stand in for http.ServeMux, whose
// patterns cannot put /run after a name with slashes, and whose refusals are
// not problem+json.
type route struct {
	method string
	// path may hold {name}, which can have slashes, or {id}. The request's PathValue has it.
	path  string
	needs *need
	// serve must tell nothing of an intent that the caller does not see.
	serve func(*Server, http.ResponseWriter, *http.Request, *guard.Caller)
	api   describe.Operation
}

// need is what a route asks of its caller.
type need struct {
	met    func(*guard.Caller) bool
	remedy string // completes "It needs …"
}

var (
	open      = &need{met: func(*guard.Caller) bool { return true }} // not even a token
	anyToken  = &need{met: func(*guard.Caller) bool { return true }}
	toCall    = permitted(spec.MayCall)
	toMonitor = &need{(*guard.Caller).Monitors, "`operate` in its `may`, and no list of `intents`"}
)

// permitted asks for any one of the permissions.
func permitted(permissions ...spec.Permission) *need {
	words := make([]string, len(permissions))
	for i, permission := range permissions {
		words[i] = "`" + string(permission) + "`"
	}
	return &need{func(c *guard.Caller) bool { return slices.ContainsFunc(permissions, c.May) }, strings.Join(words, " or ") + " in its `may`"}
}

// match returns the name and value of the route's parameter in a path.
func (r *route) match(path string) (name, value string, ok bool) {
	before, rest, has := strings.Cut(r.path, "{")
	if !has {
		return "", "", path == r.path || path == r.path+"/"
	}
	name, after, _ := strings.Cut(rest, "}")
	value, starts := strings.CutPrefix(path, before)
	value, ends := strings.CutSuffix(value, after)
	return name, value, starts && ends && value != "" && (name == "name" || !strings.Contains(value, "/"))
}

// routeOf returns the request's route, or else the methods that its path takes.
func (s *Server) routeOf(r *http.Request) (found *route, methods []string) {
	var path string // of the first route that matches: a later one would take /run for a part of the name
	for i := range s.routes {
		route := &s.routes[i]
		switch name, value, ok := route.match(r.URL.Path); {
		case !ok:
		case route.method == r.Method, route.method == http.MethodGet && r.Method == http.MethodHead:
			if name != "" {
				r.SetPathValue(name, value)
			}
			return route, nil
		case methods != nil && route.path != path:
		case route.method == http.MethodGet:
			path, methods = route.path, append(methods, http.MethodGet, http.MethodHead)
		default:
			path, methods = route.path, append(methods, route.method)
		}
	}
	return nil, methods
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w = impatient{w}
	route, methods := s.routeOf(r)
	switch caller := s.identify(w, r, route != nil && route.needs == open); {
	case caller == nil:
	case route != nil && route.needs.met(caller):
		route.serve(s, w, r, caller)
	case route != nil:
		problem.Write(w, http.StatusForbidden, "The token `%s` may not do this. It needs %s, under `tokens` in the server's intentd.yaml.", caller.Name, route.needs.remedy)
	case methods != nil:
		refuseMethod(w, r, methods)
	default:
		problem.Write(w, http.StatusNotFound,
			"There is nothing at %s. GET /v1/intents lists the intents, /openapi.json describes how to call them, and /console is for a browser.", r.URL.Path)
	}
}

func refuseMethod(w http.ResponseWriter, r *http.Request, methods []string) {
	w.Header().Set("Allow", strings.Join(methods, ", "))
	if r.Method == http.MethodPost && strings.HasPrefix(r.URL.Path, "/v1/intents") {
		problem.Write(w, http.StatusMethodNotAllowed, "To call an intent, end the path with /run or /verify, as in POST /v1/intents/NAME/run.")
	} else {
		problem.Write(w, http.StatusMethodNotAllowed, "%s does not take %s. Use %s.", r.URL.Path, r.Method, methods[0])
	}
}
