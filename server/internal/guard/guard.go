// Package guard decides who may use a server: holders of a token, or else
// only programs on the same machine.
package guard

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/intentd/intentd/server/internal/problem"
)

// Local refuses what a web page elsewhere could make a browser send to a
// server on loopback: a request from another origin, and a request under a
// foreign host name that has been pointed at this machine (DNS rebinding).
func Local(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !isLoopback(r.Host):
			problem.Write(w, http.StatusForbidden,
				"With no tokens set, this server answers only to localhost, and the request names the host %q. Use localhost, or serve with INTENTD_TOKENS set.", r.Host)
		case isCrossOrigin(r):
			problem.Write(w, http.StatusForbidden, "This server takes no requests from pages on other sites. Call it from your app's back end.")
		default:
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
	if origin := r.Header.Get("Origin"); origin != "" {
		_, host, _ := strings.Cut(origin, "://")
		return !strings.EqualFold(host, r.Host)
	}
	site := r.Header.Get("Sec-Fetch-Site")
	followsLink := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
	return (site == "cross-site" || site == "same-site") && !followsLink
}

// Bearer refuses a request that does not carry one of the tokens.
func Bearer(tokens []string, next http.Handler) http.Handler {
	// Digests are all of one length, so comparing them shows nothing of a token's.
	digests := make([][sha256.Size]byte, len(tokens))
	for i, token := range tokens {
		digests[i] = sha256.Sum256([]byte(token))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		token = strings.TrimSpace(token)
		given, matches := sha256.Sum256([]byte(token)), 0
		for i := range digests {
			matches |= subtle.ConstantTimeCompare(given[:], digests[i][:])
		}
		if matches == 0 || token == "" || !strings.EqualFold(scheme, "Bearer") {
			w.Header().Set("WWW-Authenticate", `Bearer realm="intentd"`)
			problem.Write(w, http.StatusUnauthorized, "Send the header `Authorization: Bearer TOKEN`, with one of the tokens in this server's INTENTD_TOKENS.")
			return
		}
		next.ServeHTTP(w, r)
	})
}
