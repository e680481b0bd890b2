// Package playground_test drives `intentd dev` in a real Chromium.
package playground_test

import (
	"bufio"
	"context"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/intentd/intentd/e2e/internal/built"
	"github.com/intentd/intentd/internal/mockmodel"
)

func TestMain(m *testing.M) { built.Main(m) }

// project is a folder with a copy of some intents.
type project struct {
	*testing.T
	dir    string
	server *exec.Cmd // the latest `intentd dev`
	env    []string  // all of it, so that no real model is ever configured
}

func newProject(t *testing.T, intents string) *project {
	p := &project{T: t, dir: t.TempDir(), env: []string{}}
	p.must(os.CopyFS(p.path(""), os.DirFS(intents)))
	return p
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) path(file string) string { return filepath.Join(p.dir, "intents", file) }

func (p *project) read(file string) string {
	p.Helper()
	data, err := os.ReadFile(p.path(file))
	p.must(err)
	return string(data)
}

func (p *project) write(file, text string) {
	p.Helper()
	p.must(os.WriteFile(p.path(".next"), []byte(text), 0o644))
	p.must(os.Rename(p.path(".next"), p.path(file))) // so the page never sees half of it
}

func (p *project) wantInFile(file string, wanted ...string) {
	p.Helper()
	for _, want := range wanted {
		if text := p.read(file); !strings.Contains(text, want) {
			p.Errorf("%s lacks %q:\n%s", file, want, text)
		}
	}
}

// mock has a model on loopback give these replies in turn.
func (p *project) mock(replies ...string) {
	p.useModel(mockmodel.Start(strings.Join(replies, "\n")))
}

func (p *project) useModel(server *httptest.Server) {
	p.Cleanup(server.Close)
	for name, value := range mockmodel.Env(server) {
		p.env = append(p.env, name+"="+value)
	}
}

func (p *project) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, built.Binary, args...)
	cmd.Dir, cmd.Env = p.dir, p.env
	return cmd
}

// dev starts the playground, and returns its URL.
func (p *project) dev(address string) string {
	cmd := p.command(p.Context(), "dev", "--addr", address)
	p.server = cmd
	stdout, err := cmd.StdoutPipe()
	p.must(err)
	p.must(cmd.Start())
	p.Cleanup(func() { _ = cmd.Wait() }) // killed as the test's context ends
	greeting, err := bufio.NewReader(stdout).ReadString('\n')
	p.must(err)
	_, url, _ := strings.Cut(greeting, " is at ")
	return strings.TrimSpace(url)
}
