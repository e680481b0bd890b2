package server_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/intentd/intentd/server"
	"github.com/intentd/intentd/spec"
)

// signIn returns the cookie of a holder's session.
func (s *service) signIn(holder string, headers ...string) *http.Cookie {
	s.t.Helper()
	got := s.post("/console/session", `{"token": " secret-of-`+holder+`\n"}`, headers...)
	cookie, err := http.ParseSetCookie(got.header.Get("Set-Cookie"))
	if err != nil {
		s.t.Fatalf("%s is not signed in: %s", holder, got.body)
	}
	return cookie
}

func carrying(cookie *http.Cookie) string { return "Cookie: " + cookie.Name + "=" + cookie.Value }

func TestTheCookieIsKeptFromScriptsAndOtherSites(t *testing.T) {
	s := startTeams(t)
	cookie := s.signIn("admin")
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteStrictMode || cookie.Secure || strings.Contains(cookie.Value, "secret-of") {
		t.Errorf("the cookie is %s", cookie)
	}
	behindProxy := []string{"Origin: https://intents.example", "Sec-Fetch-Site: same-origin"}
	equal(t, "Secure, behind a proxy that ends TLS", s.signIn("admin", behindProxy...).Secure, true)

	decide := "/v1/reviews/" + s.callAs("caller", "ours/held")
	for _, elsewhere := range []string{"Origin: http://elsewhere.example", "Origin: null", "Sec-Fetch-Site: cross-site", "Sec-Fetch-Site: same-site"} {
		equal(t, "statuses with "+elsewhere, []int{
			s.get("/v1/reviews", carrying(cookie), elsewhere).status,
			s.post(decide, `{"decision": "approve"}`, carrying(cookie), elsewhere).status,
			s.post("/console/session", `{"token": "secret-of-admin"}`, elsewhere).status,
			s.send(s.request(http.MethodDelete, "/console/session", "", elsewhere)).status,
		}, []int{403, 403, 403, 403})
	}
	equal(t, "who decided", s.post(decide, `{"decision": "approve"}`, carrying(cookie), "Origin: "+s.URL).at("/review/by"), `"admin"`)
}

func TestASessionDoesNoMoreThanItsToken(t *testing.T) {
	s := startTeams(t)
	reviewer, admin := s.signIn("reviewer"), s.signIn("admin")
	equal(t, "the reviewer's pages", s.get("/console/session", carrying(reviewer)).at("/pages"), `["review"]`)
	equal(t, "the operator's pages", s.get("/console/session", carrying(s.signIn("operator"))).at("/pages"), `["activity","revisions"]`)
	equal(t, "stats for the reviewer", s.get("/v1/stats", carrying(reviewer)).status, 403)
	equal(t, "another team's reviews", s.get("/v1/reviews?intent=zebra/held", carrying(reviewer)).status, 404)
	equal(t, "a call from a session", s.post("/v1/intents/ours/order/run", `{"input": "a"}`, carrying(admin)).status, 403)
	equal(t, "a session as a token", s.get("/v1/intents", "Authorization: Bearer "+admin.Value).status, 401)
	equal(t, "a session made longer", s.get("/v1/intents", "Cookie: "+admin.Name+"=9"+admin.Value).status, 401)
	// Sealed for secret-of-admin, to end in 2001.
	equal(t, "a session that has ended", s.get("/v1/intents", "Cookie: "+admin.Name+"=1000000000.86ecc025667c1f23197aeeea65bc1f477bed688b9b6cbadb5b5e8dd86e24ca2d").status, 401)
	equal(t, "a session on another replica", startTeams(t).get("/v1/intents", carrying(admin)).status, 200)

	must(t, s.handler.SetTokens([]spec.Token{{Name: "admin", Secret: "secret-of-admin", May: []spec.Permission{spec.MayOperate}}}))
	equal(t, "a revoked token's session", s.get("/v1/intents", carrying(reviewer)).status, 401)
	equal(t, "the pages of a narrowed token", s.get("/console/session", carrying(admin)).at("/pages"), `["activity","revisions"]`)
}

func TestATeamPagesThroughItsOwnCalls(t *testing.T) {
	s := startTeams(t)
	var want, got []string
	for i := range 45 {
		want = append(want, `"`+s.callAs("caller", []string{"ours/order", "ours/held"}[i%2])+`"`)
	}
	for before := ""; before != "null"; {
		page := s.get("/console/calls?before="+before, as("operator"))
		for i := range strings.Count(page.body, `"id":`) {
			got = append(got, page.at("/calls/"+strconv.Itoa(i)+"/id"))
		}
		before = strings.Trim(page.at("/next"), `"`)
	}
	slices.Sort(want)
	slices.Reverse(want)
	equal(t, "the calls", got, want)
}

func TestTheConsoleBelowAPath(t *testing.T) {
	s := start(t, server.Config{}, nil)
	app := httptest.NewServer(http.StripPrefix("/intents", s.handler))
	defer app.Close()
	got, err := app.Client().Get(app.URL + "/intents/console/")
	must(t, err)
	defer got.Body.Close()
	equal(t, "where the page is", got.Request.URL.Path, "/intents/console")
	if policy := got.Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'; script-src 'self';") {
		t.Errorf("the content policy is %q", policy)
	}
}
