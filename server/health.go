package server

import (
	"net/http"

	"github.com/intentd/intentd/server/internal/guard"
)

func (s *Server) serveLiveness(w http.ResponseWriter, _ *http.Request, _ *guard.Caller) {
	writeValue(w, map[string]bool{"alive": true})
}

// serveReadiness needs no token, so of a broken intent it tells only the name.
// One broken file must not take a replica out of service, so only ?strict,
// which is for a replica that is starting, is ever unready.
func (s *Server) serveReadiness(w http.ResponseWriter, r *http.Request, caller *guard.Caller) {
	readiness := struct {
		Ready  bool     `json:"ready"`
		Broken []string `json:"broken"`
	}{Ready: true}
	code, strict := http.StatusOK, r.URL.Query().Has("strict")
	for _, status := range s.catalog.Status() {
		if status.Problems.HasErrors() && caller.Sees(status.Name) {
			readiness.Broken = append(readiness.Broken, status.Name)
		}
		if strict && status.Live == nil && !status.Disabled {
			code, readiness.Ready = http.StatusServiceUnavailable, false
		}
	}
	encoded, err := encode(readiness)
	writeJSON(w, code, encoded, err)
}

func (s *Server) serveMetrics(w http.ResponseWriter, r *http.Request, _ *guard.Caller) {
	s.config.Metrics.ServeHTTP(w, r)
}
