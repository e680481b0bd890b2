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
// answered, or until the server's life ends.
func (s *Server) ServeStreams(in io.Reader, out io.Writer, maxMessageBytes int) error {
	err := s.mcp.Run(s.life, draining{&mcp.IOTransport{Reader: io.NopCloser(in), Writer: leftOpen{out}, MaxLineLength: maxMessageBytes}})
	if s.life.Err() != nil {
		return nil //nolint:nilerr // being told to stop is no failure
	}
	return err
}

type leftOpen struct{ io.Writer }

func (leftOpen) Close() error { return nil }

// draining keeps the end of the input from the SDK, which would drop every
// request under way, until those are answered.
type draining struct{ mcp.Transport }

func (d draining) Connect(life context.Context) (mcp.Connection, error) {
	connection, err := d.Transport.Connect(life)
	if err != nil {
		return nil, err
	}
	c := &drainingConnection{Connection: connection, unanswered: make(map[jsonrpc.ID]bool), answered: make(chan struct{}, 1)}
	c.open, c.giveUp = context.WithCancel(life)
	return c, nil
}

type drainingConnection struct {
	mcp.Connection
	open   context.Context // done once no more answers can be sent
	giveUp context.CancelFunc

	mu         sync.Mutex
	unanswered map[jsonrpc.ID]bool
	answered   chan struct{}
}

func (c *drainingConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != listenMethod {
		c.mu.Lock()
		c.unanswered[request.ID] = true
		c.mu.Unlock()
	}
	for err != nil && c.owesAnswers() {
		select {
		case <-c.answered:
		case <-c.open.Done():
			return nil, err
		}
	}
	return message, err
}

func (c *drainingConnection) owesAnswers() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.unanswered) > 0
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
