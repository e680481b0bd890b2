package tools

import (
	"context"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// listenMethod is the one request that has no answer for as long as its client stays.
const listenMethod = "subscriptions/listen"

// ServeStreams serves one client until in ends and all that it asked is
// answered, or until the server's life ends. It reads no further while
// maxCalls requests are under way, or requests of maxBytes in all.
func (s *Server) ServeStreams(in io.Reader, out io.Writer, maxCalls, maxBytes int) error {
	err := s.mcp.Run(s.life, draining{&mcp.IOTransport{Reader: io.NopCloser(in), Writer: leftOpen{out}, MaxLineLength: maxBytes}, maxCalls, maxBytes})
	if s.life.Err() != nil {
		return nil //nolint:nilerr // being told to stop is no failure
	}
	return err
}

type leftOpen struct{ io.Writer }

func (leftOpen) Close() error { return nil }

// draining keeps the input from the SDK, which would start any number of
// requests, and at the end of the input drop all that are under way.
type draining struct {
	mcp.Transport
	maxCalls, maxBytes int
}

func (d draining) Connect(life context.Context) (mcp.Connection, error) {
	connection, err := d.Transport.Connect(life)
	if err != nil {
		return nil, err
	}
	c := &drainingConnection{Connection: connection, limits: d, unanswered: make(map[jsonrpc.ID]int), answered: make(chan struct{}, 1)}
	c.open, c.giveUp = context.WithCancel(life)
	return c, nil
}

type drainingConnection struct {
	mcp.Connection
	limits draining
	open   context.Context // done once no more answers can be sent
	giveUp context.CancelFunc

	mu         sync.Mutex
	unanswered map[jsonrpc.ID]int // the size of each request
	bytes      int
	answered   chan struct{}
}

func (c *drainingConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	c.await(func() bool { return len(c.unanswered) < c.limits.maxCalls && c.bytes < c.limits.maxBytes })
	message, err := c.Connection.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != listenMethod {
		c.mu.Lock()
		c.bytes += len(request.Params) - c.unanswered[request.ID]
		c.unanswered[request.ID] = len(request.Params)
		c.mu.Unlock()
	}
	if err != nil {
		c.await(func() bool { return len(c.unanswered) == 0 })
	}
	return message, err
}

// await returns once answers have made the condition hold, or no more can be sent.
func (c *drainingConnection) await(holds func() bool) {
	for c.open.Err() == nil {
		c.mu.Lock()
		done := holds()
		c.mu.Unlock()
		if done {
			return
		}
		select {
		case <-c.answered:
		case <-c.open.Done():
		}
	}
}

func (c *drainingConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	response, isResponse := message.(*jsonrpc.Response)
	err := c.Connection.Write(ctx, message)
	if !isResponse {
		return err
	}
	if err != nil {
		c.giveUp()
	}
	c.mu.Lock()
	c.bytes -= c.unanswered[response.ID]
	delete(c.unanswered, response.ID)
	c.mu.Unlock()
	select {
	case c.answered <- struct{}{}:
	default:
	}
	return err
}

func (c *drainingConnection) Close() error {
	c.giveUp()
	return c.Connection.Close()
}
