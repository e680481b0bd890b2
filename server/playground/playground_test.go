package playground_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/intentd/intentd/server"
)

const createRequest = `{"path": "new.yaml", "text": "prompt: Hi", "base": ""}`

func TestOnlyThePageItselfIsAnswered(t *testing.T) {
	s := newSite(t, nil)
	for name, c := range map[string]struct {
		change func(*http.Request)
		status int
	}{
		"another origin":  {func(r *http.Request) { r.Header.Set("Origin", "https://shop.example") }, 403},
		"another port":    {func(r *http.Request) { r.Header.Set("Origin", "http://localhost:3000") }, 403},
		"another site":    {func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "cross-site") }, 403},
		"a foreign host":  {func(r *http.Request) { r.Host = "shop.example:8080" }, 403},
		"another machine": {func(r *http.Request) { r.RemoteAddr = "192.0.2.1:50000" }, 403},
		"a plain form":    {func(r *http.Request) { r.Header.Set("Content-Type", "text/plain") }, 415},
	} {
		r := request(http.MethodPost, "/playground/save", strings.NewReader(createRequest))
		c.change(r)
		if w := s.serve(r); w.Code != c.status || w.Header().Get("Content-Type") != "application/problem+json" {
			t.Errorf("%s: status %d, want %d: %s", name, w.Code, c.status, w.Body)
		}
	}
	s.wantOnDisk("new.yaml", "")
	s.serve(request(http.MethodPost, "/playground/save", strings.NewReader(createRequest)))
	s.wantOnDisk("new.yaml", "prompt: Hi")
}

func TestTheServiceAloneEditsNothing(t *testing.T) {
	s := newSite(t, files{"order.yaml": order})
	if w := s.serve(request(http.MethodGet, "/v1/intents", nil)); !strings.Contains(w.Body.String(), `"order"`) {
		t.Errorf("the service is not behind the playground: %s", w.Body)
	}
	s.handler = server.New(s.catalog, server.Config{})
	for _, endpoint := range []string{"list", "read", "save", "rename", "delete", "check", "complete", "run", "keep"} {
		s.call(404, endpoint, object{})
	}
}

func TestThePageIsSelfContained(t *testing.T) {
	s := newSite(t, nil)
	page := s.serve(request(http.MethodGet, "/", nil))
	if policy := page.Header().Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
	links := regexp.MustCompile(`(?:src|href)="([^"]+)"`).FindAllStringSubmatch(page.Body.String(), -1)
	if len(links) == 0 {
		t.Fatalf("the page is %s", page.Body)
	}
	for _, link := range links {
		if !strings.HasPrefix(link[1], "/console/web/") || s.serve(request(http.MethodGet, link[1], nil)).Code != http.StatusOK {
			t.Errorf("%s is not embedded", link[1])
		}
	}
}

func TestTheStarterHasNoProblems(t *testing.T) {
	starter, err := os.ReadFile(filepath.FromSlash("../internal/web/static/edit/starter.yaml"))
	s := newSite(t, nil)
	s.must(err)
	s.want(s.call(200, "check", object{"path": "new.yaml", "text": string(starter)}), map[string]string{"/problems": "[]", "/intent/input": "message"})
}
