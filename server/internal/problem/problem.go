// Package problem answers a request that has no result with
// application/problem+json (RFC 9457).
package problem

import (
	"fmt"
	"net/http"
	"strconv"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/intentd/intentd/engine"
)

// MediaType is the content type of a problem.
const MediaType = "application/problem+json"

// Problem is why a request was refused. With no `type`, the RFC has Title be
// the name of the status.
type Problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"` // what is wrong and how to fix it
	// Issues are the findings on a correction that is refused.
	Issues []engine.Issue `json:"issues,omitempty"`

	RetryAfter time.Duration `json:"-"` // for the header of that name, if above zero
}

// New returns a problem whose detail is formatted as by fmt.Sprintf.
func New(status int, format string, args ...any) *Problem {
	return &Problem{Title: http.StatusText(status), Status: status, Detail: fmt.Sprintf(format, args...)}
}

// Write sends p as the whole response.
func (p *Problem) Write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", MediaType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	SetRetryAfter(w, p.RetryAfter)
	w.WriteHeader(p.Status)
	_ = jsonv2.MarshalWrite(w, p, jsontext.AllowInvalidUTF8(true)) // fails only if the client has left
	w.Write([]byte("\n"))
}

// Write sends a new problem as the whole response.
func Write(w http.ResponseWriter, status int, format string, args ...any) {
	New(status, format, args...).Write(w)
}

// SetRetryAfter asks the client for a pause, if there is one, in whole seconds.
func SetRetryAfter(w http.ResponseWriter, pause time.Duration) {
	if pause > 0 {
		w.Header().Set("Retry-After", strconv.FormatInt(int64((pause+time.Second-1)/time.Second), 10))
	}
}
