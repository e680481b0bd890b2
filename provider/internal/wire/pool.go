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
		// A request that fits goes out in one system call. Each waiting HTTP/1 connection keeps this much.
		WriteBufferSize: 8 << 10,
		// Calls share an HTTP/2 connection, so a dead one must be noticed.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
	}
})
