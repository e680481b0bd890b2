package server

import (
	"net/http"

	"github.com/intentd/intentd/server/internal/guard"
)

func (s *Server) serveLiveness(w http.ResponseWriter, _ *http.Request, _ *guard.Caller) {
	writeValue(w, map[string]bool{"alive": true})
}

// serveReadiness needs no token, so of a broken intent it tells only the name.
// A server is always ready: its catalog has read the directory before it
// exists, and one broken file must not take a replica out of service.
func (s *Server) serveReadiness(w http.ResponseWriter, _ *http.Request, caller *guard.Caller) {
	readiness := struct {
		Ready  bool     `json:"ready"`
		Broken []string `json:"broken"`
	}{Ready: true}
	for _, status := range s.visible(caller) {
		if status.Problems.HasErrors() {
			readiness.Broken = append(readiness.Broken, status.Name)
		}
	}
	writeValue(w, readiness)
}

func (s *Server) serveMetrics(w http.ResponseWriter, r *http.Request, _ *guard.Caller) {
	s.config.Metrics.ServeHTTP(w, r)
}
