// Package guard decides who may use a server: holders of a token, or else
// only programs on the same machine.
package guard

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/intentd/intentd/server/internal/problem"
)

// Foreign refuses what a web page elsewhere could make a browser send to a
// server on loopback: a request from another origin, and a request under a
// foreign host name that has been pointed at this machine (DNS rebinding).
// It returns nil for any other.
func Foreign(r *http.Request) *problem.Problem {
	if !isLoopback(r.Host) {
		return problem.New(http.StatusForbidden,
			"With no tokens set, this server answers only to localhost, and the request names the host %q. Use localhost, or serve with INTENTD_TOKENS set.", r.Host)
	}
	return CrossSite(r)
}

// CrossSite refuses a request that a page of another origin made, and returns nil for any other.
func CrossSite(r *http.Request) *problem.Problem {
	if isCrossOrigin(r) {
		return problem.New(http.StatusForbidden, "This server takes no requests from pages on other sites. Call it from your app's back end.")
	}
	return nil
}

// Local passes on the requests that are not [Foreign].
func Local(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refusal := Foreign(r); refusal != nil {
			refusal.Write(w)
		} else {
			next.ServeHTTP(w, r)
		}
	})
}

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}

// isCrossOrigin is stricter than http.CrossOriginProtection, which lets every GET through.
func isCrossOrigin(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	if origin := r.Header.Get("Origin"); origin != "" && site != "same-origin" { // which holds even if a proxy has changed the host
		_, host, _ := strings.Cut(origin, "://")
		return !strings.EqualFold(host, r.Host)
	}
	followsLink := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
	return (site == "cross-site" || site == "same-site") && !followsLink
}
