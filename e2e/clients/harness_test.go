// Package clients_test runs the clients that intentd generates, and the manual's
// programs in their languages, against the built service. To enable it, run
// ./install and `npm install` in this folder.
package clients_test

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/intentd/intentd/e2e/internal/built"
	"github.com/intentd/intentd/internal/mockmodel"
)

const token = "test-token"

const settings = `store: {keep_content: all}
tokens: [{name: app, token_env: INTENTD_TOKEN, may: [call, review, operate]}]
`

func TestMain(m *testing.M) { built.Main(m) }

// site is an app's folder, in which programs find the tools and the service.
type site struct {
	testing.TB
	dir, url string
	env      []string
}

func newSite(t testing.TB, model *httptest.Server) *site {
	t.Cleanup(model.Close)
	venv, _ := filepath.Abs(".venv")
	modules, _ := filepath.Abs("node_modules")
	for _, needed := range []string{venv, modules} {
		if _, err := os.Stat(needed); err != nil {
			t.Skip("run ./install and `npm install` in e2e/clients")
		}
	}
	s := &site{TB: t, dir: t.TempDir()}
	s.env = []string{
		"PATH=" + strings.Join([]string{filepath.Join(s.dir, "bin"), filepath.Join(venv, "bin"), filepath.Join(modules, ".bin"), os.Getenv("PATH")}, ":"),
		"HOME=" + s.dir, "INTENTD_TOKEN=" + token, "MYPY_CACHE_DIR=" + filepath.Join(venv, "mypy-cache"),
	}
	for name, value := range mockmodel.Env(model) {
		s.env = append(s.env, name+"="+value)
	}
	s.copy("testdata/config", ".")
	s.must(os.Mkdir(filepath.Join(s.dir, "bin"), 0o700))
	s.must(os.Symlink(built.Binary, filepath.Join(s.dir, "bin", "intentd")))
	s.must(os.Symlink(modules, filepath.Join(s.dir, "node_modules")))
	s.write("intentd.yaml", settings)
	return s
}

// in returns the site for a subtest.
func (s *site) in(t testing.TB) *site { return &site{t, s.dir, s.url, s.env} }

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) copy(from, to string) { s.must(os.CopyFS(filepath.Join(s.dir, to), os.DirFS(from))) }

func (s *site) read(path string) string {
	text, err := os.ReadFile(path)
	s.must(err)
	return string(text)
}

func (s *site) write(name, text string) {
	path := filepath.Join(s.dir, name)
	s.must(os.MkdirAll(filepath.Dir(path), 0o700))
	s.must(os.WriteFile(path, []byte(text), 0o600))
}

func (s *site) command(ctx context.Context, line string) *exec.Cmd {
	shell := exec.CommandContext(ctx, "sh", "-ec", line)
	shell.Dir, shell.Env, shell.WaitDelay = s.dir, s.env, time.Second
	return shell
}

// run returns what the shell's commands printed, all of which must succeed.
func (s *site) run(lines ...string) string {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), 8*time.Minute)
	defer cancel()
	output, err := s.command(ctx, strings.Join(lines, "\n")).CombinedOutput()
	if err != nil {
		s.Fatalf("%q: %v\n%s", lines, err, output)
	}
	return string(output)
}

func (s *site) generate() {
	s.run("intentd gen python --output intents.py", "intentd gen typescript --output intents.ts")
}

// lintPython checks the folder's Python, generated or not.
func (s *site) lintPython() { s.run("ruff check --ignore-noqa .", "ruff format --diff .", "mypy .") }

// compileTypeScript checks the folder's TypeScript, generated or not, and writes its JavaScript.
func (s *site) compileTypeScript() { s.run("biome check --error-on-warnings --colors=off", "tsc") }

// serve starts the service, which ends with the test.
func (s *site) serve(flags ...string) {
	process := s.command(s.Context(), "exec intentd serve --addr 127.0.0.1:0 "+strings.Join(flags, " "))
	stderr, err := process.StderrPipe()
	s.must(err)
	s.must(process.Start())
	s.Cleanup(func() { _ = process.Wait() })
	log, said := bufio.NewReader(stderr), ""
	for s.url == "" {
		line, err := log.ReadString('\n')
		if said += line; err != nil {
			s.Fatalf("the service ended, saying:\n%s", said)
		}
		s.url = regexp.MustCompile(`http://127[\d.:]+`).FindString(line)
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	s.env = append(s.env, "INTENTD_URL="+s.url)
}

// ask sends the body, or a GET if that is nil, and decodes the answer.
func (s *site) ask(path string, body, answer any) {
	method, encoded := http.MethodGet, ""
	if body != nil {
		method, encoded = http.MethodPost, s.json(body)
	}
	request, err := http.NewRequestWithContext(s.Context(), method, s.url+path, strings.NewReader(encoded))
	s.must(err)
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	s.must(err)
	defer response.Body.Close()
	s.must(json.NewDecoder(response.Body).Decode(answer))
}

func (s *site) json(value any) string {
	encoded, err := json.Marshal(value)
	s.must(err)
	return string(encoded)
}
