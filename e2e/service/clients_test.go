package service_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/intentd/intentd/e2e/internal/built"
)

// npmSite is a site whose folder has the clients and their packages.
func npmSite(t *testing.T) *site {
	modules, _ := filepath.Abs("node_modules")
	if _, err := os.Stat(modules); err != nil {
		t.Skip("run `npm install` in e2e/service")
	}
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("node is not installed")
	}
	s := newSite(t, func() {})
	s.must(os.CopyFS(s.dir, os.DirFS("testdata")))
	s.must(os.Symlink(modules, filepath.Join(s.dir, "node_modules")))
	s.must(os.WriteFile(filepath.Join(s.dir, "package.json"), []byte(`{"type": "module"}`), 0o600))
	return s
}

func (s *site) node(args ...string) string {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), 2*time.Minute)
	defer cancel()
	var stderr strings.Builder
	node := exec.CommandContext(ctx, "node", args...)
	node.Dir, node.Env, node.Stderr, node.WaitDelay = s.dir, s.env, &stderr, time.Second
	output, err := node.Output()
	if err != nil {
		s.Fatalf("node %v: %v\n%s%s", args, err, output, &stderr)
	}
	return string(output)
}

func TestGeneratedClient(t *testing.T) {
	s := npmSite(t)
	s.must(os.CopyFS(filepath.Join(s.dir, "intents"), os.DirFS("../../intents"))) // their types must compile too
	server := s.serve()
	s.env = append(s.env, "INTENTD_URL="+server.url)
	s.must(os.WriteFile(filepath.Join(s.dir, "openapi.json"), []byte(server.get("/openapi.json")), 0o600))

	s.node("node_modules/.bin/openapi-typescript", "openapi.json", "--output", "api.ts")
	s.node("node_modules/.bin/tsc", "--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022", "client.ts")
	if got, want := s.node("client.js"), "200 passed 2 lid\n400 /email\n"; got != want {
		t.Errorf("the client printed %q, want %q", got, want)
	}
}

// The packages sdk and client speak the protocol with and without sessions.
func TestOfficialMCPClients(t *testing.T) {
	const want = `sales_order: Read an order.
2
tool error: No answer passed the checks (sku-in-email), so none is given.
Read a sale.
`
	for _, library := range []string{"sdk", "client"} {
		for _, transport := range []string{"stdio", "http"} {
			t.Run(library+"/"+transport, func(t *testing.T) {
				s := npmSite(t)
				target := []string{built.Binary, "mcp"}
				if transport == "http" {
					target = []string{s.serve().url + "/mcp"}
				}
				if got := s.node(append([]string{"agent.mjs", library, s.file}, target...)...); got != want {
					t.Errorf("the agent printed:\n%swant:\n%s", got, want)
				}
			})
		}
	}
}
