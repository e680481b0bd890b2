package server

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/intentd/intentd/server/internal/problem"
)

// allowance is a count that may not pass a limit. It refuses and never waits.
type allowance struct {
	limit int64
	used  atomic.Int64
}

func (a *allowance) take(n int64) bool {
	if a.used.Add(n) > a.limit {
		a.used.Add(-n)
		return false
	}
	return true
}

func (a *allowance) giveBack(n int64) { a.used.Add(-n) }

// admit calls serve with the request's body, if there is room for both.
func (s *Server) admit(w http.ResponseWriter, r *http.Request, places *allowance, serve func(body string)) {
	if !places.take(1) {
		s.refuseBusy(w, fmt.Sprintf("%d calls in flight", places.limit))
		return
	}
	defer places.giveBack(1)

	if contentType := r.Header.Get("Content-Type"); !isJSON(contentType) {
		problem.Write(w, http.StatusUnsupportedMediaType,
			"The body is sent as %s. Send JSON, with the header `Content-Type: application/json`.", contentType)
		return
	}
	body := meteredBody{bodies: &s.bodies}
	defer body.release()
	err := body.read(w, r, s.config.MaxBodyBytes)
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case err == nil:
		serve(body.text())
	case tooLarge:
		problem.Write(w, http.StatusRequestEntityTooLarge,
			"The body is larger than the limit of %s. Send less, or split it over several calls.", sizeInWords(s.config.MaxBodyBytes))
	case errors.Is(err, errNoRoom):
		s.refuseBusy(w, sizeInWords(s.bodies.limit)+" of request bodies in flight")
	case errors.Is(err, os.ErrDeadlineExceeded):
		problem.Write(w, http.StatusRequestTimeout, "The body took too long to arrive. Send it again.")
	default:
		problem.Write(w, http.StatusBadRequest, "The body could not be read: %v. Send it again.", err)
	}
}

func (s *Server) refuseBusy(w http.ResponseWriter, limit string) {
	if s.config.Metrics != nil {
		s.config.Metrics.CountOverload()
	}
	w.Header().Set("Retry-After", "1")
	problem.Write(w, http.StatusServiceUnavailable, "The server is at its limit of %s. No model was called; try again in a second.", limit)
}

// isJSON gives a body that names no type the benefit of the doubt.
func isJSON(contentType string) bool {
	if contentType == "application/json" || contentType == "" {
		return true
	}
	mediaType, _, _ := mime.ParseMediaType(contentType)
	return mediaType == "application/json" || strings.HasSuffix(mediaType, "+json")
}

func sizeInWords(bytes int64) string {
	if bytes%(1<<20) == 0 {
		return fmt.Sprint(bytes>>20, " MiB")
	}
	return fmt.Sprint(bytes, " bytes")
}

var errNoRoom = errors.New("no room for the body")

// meteredBody is a request's body, counted against an allowance. It grows as
// the bytes arrive, so a length that is only claimed takes no room from others.
type meteredBody struct {
	bodies *allowance
	data   []byte
}

func (b *meteredBody) read(w http.ResponseWriter, r *http.Request, limit int64) error {
	const firstStep = 16 << 10
	if r.ContentLength > limit {
		return &http.MaxBytesError{Limit: limit}
	}
	if r.ContentLength >= 0 {
		limit = r.ContentLength
	}
	source := http.MaxBytesReader(w, r.Body, limit)
	for {
		if size := int64(cap(b.data)); int64(len(b.data)) == size {
			grown := min(max(4*size, firstStep), limit+1) // one more, to find the end
			if !b.bodies.take(grown - size) {
				return errNoRoom
			}
			b.data = append(make([]byte, 0, grown), b.data...)
		}
		n, err := source.Read(b.data[len(b.data):cap(b.data)])
		if b.data = b.data[:len(b.data)+n]; errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// text makes no copy: nothing writes to the bytes once they are read.
func (b *meteredBody) text() string { return unsafe.String(unsafe.SliceData(b.data), len(b.data)) }

func (b *meteredBody) release() { b.bodies.giveBack(int64(cap(b.data))) }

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
