package server

import (
	"fmt"
	"mime"
	"net/http"
	"strings"
	"time"

	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/intake"
	"github.com/intentd/intentd/server/internal/problem"
)

// admit calls serve with the request's body, if there is room for both.
func (s *Server) admit(w http.ResponseWriter, r *http.Request, places *intake.Allowance, shape intake.Shape, serve func(body string)) {
	if !places.Take(1) {
		s.refuse(w, intake.Busy(fmt.Sprintf("%d calls in flight", places.Limit)))
		return
	}
	defer places.GiveBack(1)

	if contentType := r.Header.Get("Content-Type"); !isJSON(contentType) {
		problem.Write(w, http.StatusUnsupportedMediaType,
			"The body is sent as %s. Send JSON, with the header `Content-Type: application/json`.", contentType)
	} else if refusal := hidden.Get(s).Serve(w, r, shape, serve); refusal != nil {
		s.refuse(w, refusal)
	}
}

func (s *Server) refuse(w http.ResponseWriter, refusal *intake.Refusal) {
	if refusal.Status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
		if s.config.Metrics != nil {
			s.config.Metrics.CountOverload()
		}
	}
	problem.Write(w, refusal.Status, "%s", refusal.Detail)
}

// isJSON gives a body that names no type the benefit of the doubt.
func isJSON(contentType string) bool {
	if contentType == "" {
		return true
	}
	mediaType, _, _ := mime.ParseMediaType(contentType)
	return mediaType == "application/json" || strings.HasSuffix(mediaType, "+json")
}

// writeTimeout is how long a client may take over one write. A limit on the
// whole response would have to be longer than the longest call.
const writeTimeout = time.Minute

// impatient keeps a client that has stopped reading from holding its place for ever.
type impatient struct{ http.ResponseWriter }

func (w impatient) Write(data []byte) (int, error) {
	w.allowUntil(time.Now().Add(writeTimeout))
	return w.ResponseWriter.Write(data)
}

// FlushError lifts the deadline again, since a stream may then rest for any time.
func (w impatient) FlushError() error {
	w.allowUntil(time.Now().Add(writeTimeout))
	defer w.allowUntil(time.Time{})
	return http.NewResponseController(w.ResponseWriter).Flush()
}

func (w impatient) allowUntil(deadline time.Time) {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(deadline) // an app's own writer may have none
}
