package server_test

import (
	"log/slog"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/intentd/intentd/internal/storetest"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/queue"
	"github.com/intentd/intentd/server"
	"github.com/intentd/intentd/server/telemetry"
	"github.com/intentd/intentd/spec"
	"github.com/intentd/intentd/store"
)

// holders are the kinds of token, in the order of testdata/permissions.txt, with what each must never be told.
var holders = []struct {
	name    string
	keptOut []string
}{
	{"none", []string{"ours", "zebra"}}, {"wrong", []string{"ours", "zebra"}}, {"unnamed", nil},
	{"caller", []string{"zebra"}}, {"colleague", []string{"zebra"}}, {"reviewer", []string{"zebra"}}, {"operator", []string{"zebra"}},
	{"outsider", []string{"ours"}}, {"admin", nil},
}

func as(holder string) string {
	if holder == "none" {
		return "Authorization: "
	}
	return "Authorization: Bearer secret-of-" + holder
}

// startTeams returns a service that two teams share, each of which has made calls.
func startTeams(t *testing.T) *service {
	t.Helper()
	files := fstest.MapFS{}
	for _, team := range []string{"ours", "zebra"} {
		for name, text := range map[string]string{
			"order":    "prompt: Say hello.\ndescription: For " + team + ".\n",
			"jobs/run": "prompt: Say hello.\n",
			"held":     "prompt: Say hello.\nrules: [{name: " + team + "-asks, rule: output == 'never', message: Ask " + team + "., on_fail: review}]\n",
			"broken":   "prompt: [",
		} {
			files[team+"/"+name+".yaml"] = &fstest.MapFile{Data: []byte(text)}
		}
	}
	quiet, metrics := slog.New(slog.DiscardHandler), telemetry.NewMetrics()
	kept, err := store.Open(storetest.SQLite(t))
	must(t, err)
	prices := &spec.Config{Prices: map[string]spec.Price{"test/model": {Input: 1000}}} // a dollar a call
	catalog, err := loader.OpenFS(files, loader.WithConfig(prices), loader.WithStore(kept), loader.WithLogger(quiet), loader.WithObserver(metrics.Observer()),
		loader.WithProvider("test", greeter{}), loader.WithModels("test/model"))
	must(t, err)
	metrics.Follow(catalog)
	metrics.FollowStore(kept)
	calls, err := queue.Open(kept, catalog, queue.Config{Logger: quiet}) // never started, so calls stay queued
	must(t, err)
	metrics.FollowQueue(calls)
	handler := server.New(catalog, server.Config{Tokens: []string{"secret-of-unnamed"}, Metrics: metrics, Store: kept, Queue: calls, Logger: quiet})
	s := &service{httptest.NewServer(handler), t, handler, catalog}
	t.Cleanup(func() {
		handler.Close()
		s.Close()
		must(t, calls.Close())
		must(t, catalog.Close())
		must(t, kept.Close())
	})

	ours, everything := spec.Scope{"ours/*"}, []spec.Permission{spec.MayCall, spec.MayReview, spec.MayOperate}
	tokens := []spec.Token{
		{Name: "caller", Intents: ours},
		{Name: "colleague", Intents: ours},
		{Name: "reviewer", Intents: ours, May: []spec.Permission{spec.MayReview}},
		{Name: "operator", Intents: ours, May: []spec.Permission{spec.MayOperate}},
		{Name: "outsider", Intents: spec.Scope{"zebra/*"}, May: everything},
		{Name: "admin", May: everything},
	}
	for i := range tokens {
		tokens[i].Secret = "secret-of-" + tokens[i].Name
	}
	must(t, handler.SetTokens(tokens))
	s.callAs("outsider", "zebra/order")
	s.callAs("outsider", "zebra/held")
	return s
}

// callAs makes a call that is tagged with its intent's name, and returns its id.
func (s *service) callAs(holder, intent string, headers ...string) string {
	return s.post("/v1/intents/"+intent+"/run", `{"input": "a", "tags": {"for": "`+intent+`"}}`, append(headers, as(holder))...).header.Get("Intentd-Call-Id")
}

// fixture gives the $words of a request, each made anew.
func (s *service) fixture(word string) string {
	switch word {
	case "passed":
		return s.callAs("caller", "ours/order")
	case "queued":
		return s.callAs("caller", "ours/order", async)
	case "revision":
		revision, err := s.catalog.Lookup("ours/order")
		must(s.t, err)
		return revision.ID()
	case "held":
		return s.callAs("caller", "ours/held")
	}
	s.t.Fatalf("the fixture has no $%s", word)
	return ""
}

func TestEveryRouteWithEveryKindOfToken(t *testing.T) {
	table, err := os.ReadFile("testdata/permissions.txt")
	must(t, err)
	s := startTeams(t)
	untried := s.handler.Routes()
	for route, described := range untried {
		if !described && strings.Contains(route, " /v1/") && !strings.HasPrefix(route, "POST /v1/intents/{name}/") {
			t.Errorf("%s is not in the OpenAPI document", route)
		}
	}
	for row := range strings.Lines(string(table)) {
		columns := strings.Split(row, "|")
		if strings.HasPrefix(row, "#") || len(columns) < 3 {
			continue
		}
		route := strings.TrimSpace(columns[0])
		delete(untried, route)
		method, _, _ := strings.Cut(route, " ")
		var statuses []string
		for _, holder := range holders {
			request := os.Expand(strings.TrimSpace(columns[1]), s.fixture)
			target, body, _ := strings.Cut(request, " ")
			accept := "Accept: application/json"
			if route == "POST /mcp" {
				accept = mcpAccept
			}
			headers := []string{as(holder.name), accept, mcpVersion}
			for _, header := range columns[3:] {
				headers = append(headers, strings.TrimSpace(header))
			}
			got := s.send(s.request(method, target, body, headers...))
			statuses = append(statuses, strconv.Itoa(got.status))
			for _, word := range append(holder.keptOut, "secret-of") {
				// A refusal may repeat what was asked for, once.
				if echoes := min(strings.Count(request, word), 1); strings.Count(strings.ToLower(got.body), word) > echoes {
					t.Errorf("%s %s tells %s of %q: %s", method, request, holder.name, word, got.body)
				}
			}
		}
		equal(t, method+columns[1], statuses, strings.Fields(columns[2]))
	}
	for route := range untried {
		t.Errorf("%s has no row in testdata/permissions.txt", route)
	}
}
