package wire

import (
	"net"
	"net/http"
	"sync"
	"time"
)

// defaultTransport keeps every connection of a burst for the next one, where
// net/http's own would close all but two.
var defaultTransport = sync.OnceValue(func() *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second, KeepAlive: 30 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: 8192,
		IdleConnTimeout:     90 * time.Second,
		// A connection keeps its buffers while it waits for a model, and thousands may wait.
		ReadBufferSize:  1 << 10,
		WriteBufferSize: 2 << 10,
		// Calls share an HTTP/2 connection, so a dead one must be noticed.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
	}
})
