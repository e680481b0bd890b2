package server_test

import (
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/intentd/intentd/provider/scripted"
	"github.com/intentd/intentd/server"
	"github.com/intentd/intentd/server/telemetry"
)

func TestTokens(t *testing.T) {
	s := start(t, server.Config{Tokens: []string{"first", "second", ""}, Metrics: telemetry.NewMetrics()}, scripted.New())
	for _, path := range []string{"/v1/intents", "/v1/intents/order", runOrder, "/openapi.json", "/metrics", "/mcp", "/nowhere", "/healthz/../metrics"} {
		got := s.get(path)
		equal(t, path, got.status, http.StatusUnauthorized)
		equal(t, path, got.header.Get("WWW-Authenticate"), `Bearer realm="intentd"`)
	}
	for authorization, want := range map[string]int{
		"Bearer first": 200, "bearer second": 200,
		"Bearer firs": 401, "Bearer first,second": 401, "Bearer ": 401, "Basic first": 401, "first": 401,
	} {
		equal(t, authorization, s.get("/metrics", "Authorization: "+authorization, "Host: intentd.example.com").status, want)
	}
	for _, path := range []string{"/healthz", "/readyz"} {
		equal(t, path, s.get(path, "Host: pod.example.com").status, http.StatusOK)
	}
}

func TestNilMetricsAreNone(t *testing.T) {
	var metrics *telemetry.Metrics
	equal(t, "status", start(t, server.Config{Metrics: metrics}, nil).get("/metrics").status, http.StatusNotFound)
}

func TestWhatAnImportLinks(t *testing.T) {
	const unasked = "redis|opentelemetry|prometheus|cobra|pflag"
	for pkg, heavy := range map[string]string{".": unasked, "../loader": unasked + "|modelcontextprotocol|sqlite|pgx|river"} {
		linked, err := exec.CommandContext(t.Context(), "go", "list", "-deps", pkg).Output()
		must(t, err)
		equal(t, pkg, regexp.MustCompile(`(?m)^.*(`+heavy+`).*$`).FindAllString(string(linked), -1), nil)
	}
}

func TestWithoutTokensOnlyLocalRequestsAreServed(t *testing.T) {
	s := start(t, server.Config{}, scripted.New())
	for headers, want := range map[string]int{
		"Host: localhost:8080":                                200,
		"Host: [::1]:8080":                                    200,
		"Host: localhost|Origin: http://localhost":            200,
		"Sec-Fetch-Site: cross-site|Sec-Fetch-Dest: document": 200,
		"Host: example.com":                                   403,
		"Host: localhost.example.com":                         403,
		"Host: example.com|Origin: http://example.com":        403,
		"Host: localhost:8080|Origin: http://localhost:3000":  403,
		"Origin: null":                                        403,
		"Sec-Fetch-Site: cross-site|Sec-Fetch-Dest: script":   403,
		"Sec-Fetch-Site: same-site|Sec-Fetch-Dest: iframe":    403,
	} {
		for _, path := range []string{"/v1/intents", "/readyz"} {
			equal(t, path+" with "+headers, s.get(path, strings.Split(headers, "|")...).status, want)
		}
	}
	unguarded := start(t, server.Config{Unguarded: true}, scripted.New())
	equal(t, "unguarded", unguarded.get("/v1/intents", "Host: example.com").status, http.StatusOK)
}

func TestReadinessNamesBrokenIntentsAndNoMore(t *testing.T) {
	got := start(t, server.Config{Tokens: []string{"token"}}, scripted.New()).get("/readyz")
	equal(t, "body", got.body, `{"ready":true,"broken":["broken"]}`+"\n")
}

func TestListAndDetail(t *testing.T) {
	s := start(t, server.Config{}, scripted.New())
	list := s.get("/v1/intents")
	equal(t, "name", list.at("/intents/0/name"), `"broken"`)
	equal(t, "revision", list.at("/intents/0/revision"), `""`)
	equal(t, "line", list.at("/intents/0/problems/0/line"), "2")
	equal(t, "problems", list.at("/intents/1/problems"), "[]")

	order := s.get("/v1/intents/order")
	equal(t, "description", order.at("/description"), `"Read an order."`)
	equal(t, "checks", order.at("/checks"), `["sku-in-email","within-limit"]`)
	equal(t, "schema", order.at("/output_schema/properties/quantity"), `{"type":"integer","minimum":1}`)
	equal(t, "a name that ends like an action", s.get("/v1/intents/jobs/run").at("/output_schema"), `{"type":"string"}`)
	equal(t, "never loaded", s.get("/v1/intents/broken").at("/output_schema"), "null")
}

func TestABadEditLeavesTheLastGoodRevisionServing(t *testing.T) {
	s := start(t, server.Config{}, scripted.New(scripted.Answer(goodOrder)))
	revision := s.get("/v1/intents/order").at("/revision")
	s.edit("order.yaml", "prompt: [")
	equal(t, "broken", s.get("/readyz").at("/broken"), `["broken","order"]`)
	equal(t, "revision", s.post(runOrder, orderBody).at("/revision"), revision)
}
