// Package playback is a stand-in HTTP service for tests. It lives in memory,
// so that under testing/synctest a pause between retries takes no time.
package playback

import (
	"bufio"
	"bytes"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"
)

// Response is what the service does with one request.
type Response struct {
	Status int
	Header http.Header
	Body   string

	Delay     time.Duration // before the response
	Err       error         // returned instead of a response
	Stall     bool          // no response until the request's context ends
	BreaksOff bool          // the connection is lost after Body
	SplitAt   int           // one read of Body ends at this offset
}

// Load reads a file that holds an HTTP response as it travels: a status line,
// headers, an empty line and the body.
func Load(t testing.TB, files fs.FS, name string) Response {
	t.Helper()
	data, err := fs.ReadFile(files, name)
	if err != nil {
		t.Fatal(err)
	}
	response, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(data)), nil)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return Response{Status: response.StatusCode, Header: response.Header, Body: string(body)}
}

// With returns r with one more header.
func (r Response) With(name, value string) Response {
	header := http.Header{}
	maps.Copy(header, r.Header)
	header.Set(name, value)
	r.Header = header
	return r
}

// Request is a request as it arrived.
type Request struct {
	URL    string
	Header http.Header
	Body   string
	At     time.Time
}

// Service gives its responses in order, and then repeats the last.
type Service struct {
	responses []Response

	mu       sync.Mutex
	requests []Request
}

// New returns a service with at least one response.
func New(responses ...Response) *Service { return &Service{responses: responses} }

// Client returns a client whose every request, to whatever host, reaches s.
func (s *Service) Client() *http.Client { return &http.Client{Transport: s} }

// Requests returns the requests so far.
func (s *Service) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// RoundTrip implements [http.RoundTripper].
func (s *Service) RoundTrip(request *http.Request) (*http.Response, error) {
	var sent bytes.Buffer
	if request.Body != nil {
		defer request.Body.Close()
		if _, err := sent.ReadFrom(request.Body); err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	next := s.responses[min(len(s.requests), len(s.responses)-1)]
	s.requests = append(s.requests, Request{request.URL.String(), request.Header.Clone(), sent.String(), time.Now()})
	s.mu.Unlock()

	if next.Stall || next.Delay > 0 {
		var due <-chan time.Time
		if !next.Stall {
			due = time.After(next.Delay)
		}
		select {
		case <-due:
		case <-request.Context().Done():
			return nil, request.Context().Err()
		}
	}
	if next.Err != nil {
		return nil, next.Err
	}
	body := io.MultiReader(strings.NewReader(next.Body[:next.SplitAt]), strings.NewReader(next.Body[next.SplitAt:]))
	if next.BreaksOff {
		body = io.MultiReader(body, iotest.ErrReader(io.ErrUnexpectedEOF))
	}
	return &http.Response{StatusCode: next.Status, Header: next.Header.Clone(), Body: io.NopCloser(body), ContentLength: -1}, nil
}
