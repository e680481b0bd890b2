// Package sse writes server-sent events.
package sse

import (
	"net/http"
	"sync"
	"time"
)

// MediaType is the content type of an event stream.
const MediaType = "text/event-stream"

// heartbeat is well under the minute after which proxies tend to drop a silent connection.
const heartbeat = 15 * time.Second

// Event is one message. None of its parts may hold a line break.
type Event struct {
	Name, ID string // both optional
	Data     []byte
}

// Stream is an open response. A write that fails is not reported: the client
// has left, and the request's context says so.
type Stream struct {
	lock  sync.Mutex
	w     http.ResponseWriter // nil once closed
	quiet *time.Timer
}

// Open starts a response with status 200. Close it before the handler returns.
func Open(w http.ResponseWriter) *Stream {
	w.Header().Set("Content-Type", MediaType)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no") // nginx would hold the events back
	s := &Stream{w: w}
	s.quiet = time.AfterFunc(heartbeat, func() { s.write([]byte(":\n\n")) })
	s.write(nil)
	return s
}

// Send writes an event at once.
func (s *Stream) Send(event Event) {
	var frame []byte
	if event.Name != "" {
		frame = append(frame, "event: "+event.Name+"\n"...)
	}
	if event.ID != "" {
		frame = append(frame, "id: "+event.ID+"\n"...)
	}
	frame = append(append(frame, "data: "...), event.Data...)
	s.write(append(frame, "\n\n"...))
}

func (s *Stream) write(frame []byte) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.w != nil {
		s.w.Write(frame)
		_ = http.NewResponseController(s.w).Flush()
		s.quiet.Reset(heartbeat)
	}
}

// Close stops all writing.
func (s *Stream) Close() {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.w = nil
	s.quiet.Stop()
}
