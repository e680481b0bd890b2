package server_test

import (
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/server"
	"github.com/intentd/intentd/spec"
)

// opened returns those of the secrets that open an intent.
func (s *service) opened(intent string, secrets ...string) string {
	var opening []string
	for _, secret := range secrets {
		if s.get("/v1/intents/"+intent, "Authorization: Bearer "+secret).status == http.StatusOK {
			opening = append(opening, secret)
		}
	}
	return strings.Join(opening, " ")
}

func TestTokensFollowTheirFiles(t *testing.T) {
	const (
		shop = "tokens:\n- {name: shop, token_env: SHOP_TOKEN}\n"
		desk = "- {name: desk, token_file: desk}\n"
	)
	t.Setenv("SHOP_TOKEN", "s3cret-s")
	var log strings.Builder
	s, dir := start(t, server.Config{Logger: slog.New(slog.NewTextHandler(&log, nil))}, nil), t.TempDir()
	look := s.handler.Follow(filepath.Join(dir, "intentd.yaml"))
	for _, step := range []struct{ name, file, text, opens, logs string }{
		{"no file, so no tokens", "desk", "s3cret-1\n", "anything s3cret-s s3cret-1 s3cret-2", ""},
		{"the first token", "intentd.yaml", shop, "s3cret-s", "callers=[shop]"},
		{"a second", "intentd.yaml", shop + desk, "s3cret-s s3cret-1", "shop desk"},
		{"two secrets, as Notepad saves them", "desk", "\ufeffs3cret-1\r\ns3cret-2\r\n", "s3cret-s s3cret-1 s3cret-2", "are set"},
		{"one, as PowerShell does", "desk", "\xff\xfes\x003\x00c\x00r\x00e\x00t\x00-\x002\x00\r\x00\n\x00", "s3cret-s s3cret-2", "are set"},
		{"broken YAML", "intentd.yaml", "tokens: [{name: shop, token: s3cret-s", "s3cret-s s3cret-2", "intentd.yaml:1:10"},
		{"a secret's file counts meanwhile", "desk", "s3cret-1", "s3cret-s s3cret-1", "are set"},
		{"an empty file", "intentd.yaml", "", "s3cret-s s3cret-1", "the file is empty"},
		{"a misspelt variable", "intentd.yaml", strings.Replace(shop, "SHOP", "SHPO", 1) + desk, "s3cret-s s3cret-1", "keeps its last good settings"},
		{"a shared secret", "intentd.yaml", shop + desk + "- {name: twin, token_file: desk}\n", "s3cret-s s3cret-1", "`desk` has the same secret"},
		{"mended", "intentd.yaml", shop + desk, "s3cret-s s3cret-1", ""},
		{"a remark is no secret", "desk", "# anything\ns3cret-1", "s3cret-s", "holds more than secrets"},
		{"an emptied secret", "desk", "", "s3cret-s", "is empty"},
		{"a mistake delays no revocation", "intentd.yaml", "tokens:\n- {name: new, token_env: NOT_SET}\n", "", "NOT_SET was not set"},
		{"narrowed", "intentd.yaml", "tokens:\n- {name: shop, token_env: SHOP_TOKEN, intents: refund}\n", "", "are set"},
		{"a misspelt intent", "intentd.yaml", "tokens:\n- {name: shop, token_env: SHOP_TOKEN, intents: [ordre, support/*]}\n", "", "matches no intent"},
		{"widened", "intentd.yaml", shop, "s3cret-s", "are set"},
		{"another setting", "intentd.yaml", shop + "timezone: Europe/Berlin\n", "s3cret-s", "take a restart"},
		{"the last token revoked", "intentd.yaml", "timezone: UTC\n", "", "callers=[]"},
	} {
		log.Reset()
		must(t, os.WriteFile(filepath.Join(dir, step.file), []byte(step.text), 0o600))
		for range 4 {
			look()
		}
		equal(t, step.name, s.opened("order", "anything", "s3cret-s", "s3cret-1", "s3cret-2"), step.opens)
		if restarts := strings.Contains(log.String(), "take a restart"); restarts != (strings.Contains(step.text, "timezone") || step.name == "the first token") {
			t.Errorf("%s: told of a restart: %v", step.name, restarts)
		}
		if logged := log.String(); strings.Count(logged, step.logs) != 1 || strings.Contains(logged, "s3cret") {
			t.Errorf("%s: want %q once and no secret in the log:\n%s", step.name, step.logs, logged)
		}
	}
}

func TestAFileThatIsBeingSavedWidensNoToken(t *testing.T) {
	t.Setenv("SHOP_TOKEN", "shop")
	const unlimited = "tokens:\n- name: shop\n  token_env: SHOP_TOKEN\n"
	s, path := start(t, server.Config{}, nil), filepath.Join(t.TempDir(), "intentd.yaml")
	must(t, s.handler.SetTokens([]spec.Token{{Name: "shop", SecretEnv: "SHOP_TOKEN", Intents: spec.Scope{"refund"}}}))
	look := s.handler.Follow(path)
	for _, text := range []string{unlimited, unlimited + "  intents: refund\n", unlimited} {
		must(t, os.WriteFile(path, []byte(text), 0o600))
		look()
		equal(t, "order", s.opened("order", "shop"), "")
	}
	must(t, os.Remove(path))
	look()
	look()
	equal(t, "with the file gone", s.opened("refund", "shop", "anything"), "shop")
}

func TestFollowTokensPolls(t *testing.T) {
	s, path := start(t, server.Config{}, nil), filepath.Join(t.TempDir(), "intentd.yaml")
	must(t, s.handler.SetTokens([]spec.Token{{Name: "shop", Secret: "shop"}}))
	s.handler.FollowTokens(path)
	must(t, os.WriteFile(path, []byte("tokens: []"), 0o600))
	for s.opened("order", "shop") != "" {
		time.Sleep(50 * time.Millisecond)
	}
}

func TestSetTokensRefuses(t *testing.T) {
	s := start(t, server.Config{Tokens: []string{"old"}}, nil)
	for want, tokens := range map[string][]spec.Token{
		"a name of its own":       {{Secret: "a"}},
		`"twice" is not one`:      {{Name: "twice", Secret: "b"}, {Name: "twice", Secret: "a"}},
		"also in INTENTD_TOKENS":  {{Name: "moved", Secret: "a,old"}},
		"its Secret is empty":     {{Name: "blank", Secret: " , "}},
		"holds more than secrets": {{Name: "header", Secret: "Bearer a"}},
	} {
		if err := s.handler.SetTokens(tokens); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		equal(t, want, s.opened("order", "", "a", "Bearer", "old"), "old")
	}
}

func TestRevokingATokenEndsItsStream(t *testing.T) {
	s := startTeams(t)
	stream, err := s.Client().Do(s.request(http.MethodGet, "/mcp", "", as("caller"), mcpAccept, mcpVersion))
	must(t, err)
	defer stream.Body.Close()
	equal(t, "status", stream.StatusCode, http.StatusOK)
	must(t, s.handler.SetTokens(nil))
	_, err = io.ReadAll(stream.Body)
	must(t, err)
}

func TestATokenIsShownItsOwnIntents(t *testing.T) {
	s := startTeams(t)
	equal(t, "broken", s.get("/readyz", as("caller")).at("/broken"), `["ours/broken"]`)
	equal(t, "broken, to a stranger", s.get("/readyz").at("/broken"), `[]`)
	equal(t, "hint", s.get("/v1/intents/ours/ordre", as("caller")).at("/detail"), "\"there is no intent named `ours/ordre`; did you mean `ours/order`?\"")
	const runOurs = "/v1/intents/ours/order/run"
	for holder, want := range map[string]bool{"caller": true, "reviewer": false} {
		equal(t, holder+" is told how to call", strings.Contains(s.get("/openapi.json", as(holder)).body, runOurs), want)
	}
	for holder, want := range map[string]bool{"caller": true, "outsider": false} {
		got := s.post("/mcp", rpcMessage("tools/call", `{"name": "ours_order", "arguments": {"input": "a"}}`), as(holder), mcpAccept, mcpVersion)
		equal(t, holder+" gets an answer", strings.Contains(got.body, "Hello."), want)
	}
	absent, foreign := s.post("/v1/intents/zebra/other/run", "{}", as("caller")), s.post("/v1/intents/zebra/order/run", "{}", as("caller"))
	equal(t, "another team's intent", strings.Replace(foreign.body, "zebra/order", "zebra/other", 1), absent.body)
}

// A call may lose its intent after it was let in, as while it waits in the queue.
func TestAResultThatLeavesTheAppNamesNoOtherIntent(t *testing.T) {
	result := start(t, server.Config{}, nil).catalog.Run(t.Context(), "ordre", "a", engine.HideErrors())
	equal(t, "message", result.Issues[0].Message, "there is no intent named `ordre`")
}
