package wire

import (
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// roomyRequests is how many requests at once get connections with large buffers.
const roomyRequests = 256

// pools is the default transport. An HTTP/1 connection keeps its buffers while
// it waits for a model: large ones save system calls, and small ones let
// thousands of calls wait at once. So a burst overflows into lean connections.
type pools struct {
	roomy, lean *http.Transport
	roomyInUse  atomic.Int64
}

var defaultTransport = sync.OnceValue(func() *pools {
	return &pools{roomy: newPool(8<<10, 16<<10), lean: newPool(512, 512)}
})

func (p *pools) RoundTrip(request *http.Request) (*http.Response, error) {
	if p.roomyInUse.Add(1) > roomyRequests {
		p.roomyInUse.Add(-1)
		return p.lean.RoundTrip(request)
	}
	defer p.roomyInUse.Add(-1)
	return p.roomy.RoundTrip(request)
}

// newPool keeps every connection of a burst for the next one, where
// net/http's own transport would close all but two.
func newPool(readBytes, writeBytes int) *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second, KeepAlive: 30 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 8192,
		IdleConnTimeout:     90 * time.Second,
		ReadBufferSize:      readBytes,
		WriteBufferSize:     writeBytes,
		// Calls share an HTTP/2 connection, so a dead one must be noticed.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
	}
}
