// Package install uses the committed project the way that a newcomer gets it: from a clone.
package install

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/mockmodel"
)

const module = "github.com/intentd/intentd"

func run(t *testing.T, dir string, command ...string) string {
	t.Helper()
	process := exec.CommandContext(t.Context(), command[0], command[1:]...)
	process.Dir = dir
	output, err := process.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", command, err, output)
	}
	return strings.TrimSpace(string(output))
}

func clone(t *testing.T) string {
	t.Helper()
	if _, err := os.Stat("../../.git"); err != nil {
		t.Skip("this is not a git checkout")
	}
	model := mockmodel.Start(`{"intent":" Billing ","confidence":0.9}`)
	t.Cleanup(model.Close)
	for name, value := range mockmodel.Env(model) {
		t.Setenv(name, value)
	}
	t.Setenv("OPENAI_API_KEY", "")
	dir := t.TempDir()
	run(t, ".", "git", "clone", "-q", "../..", dir)
	return dir
}

// publish has the go command find the module in a clone, by a git URL, and returns its version.
func publish(t *testing.T, source string) string {
	t.Helper()
	for name, value := range map[string]string{
		"GOSUMDB":   "off", // to look up every library there takes longer than to build it
		"GOPRIVATE": module, "GIT_ALLOW_PROTOCOL": "file", "GIT_CONFIG_COUNT": "1",
		"GIT_CONFIG_KEY_0": "url.file://" + source + ".insteadOf", "GIT_CONFIG_VALUE_0": "https://" + module,
	} {
		t.Setenv(name, value)
	}
	run(t, source, "git", "checkout", "-q", "-B", "under-test") // the go command finds only commits on a branch
	return run(t, source, "git", "rev-parse", "HEAD")
}

func TestGoInstall(t *testing.T) {
	for _, from := range []string{"a clone", "a git URL"} {
		t.Run(from, func(t *testing.T) {
			source, home := clone(t), t.TempDir()
			t.Setenv("GOBIN", home)
			t.Setenv("CGO_ENABLED", "0")
			t.Setenv("XDG_STATE_HOME", t.TempDir())
			if from == "a clone" {
				run(t, source, "go", "install", "./cmd/intentd")
			} else {
				run(t, home, "go", "install", module+"/cmd/intentd@"+publish(t, source))
			}
			if err := errors.Join(os.Rename(filepath.Join(source, "intents"), filepath.Join(home, "intents")), os.RemoveAll(source)); err != nil {
				t.Fatal(err)
			}

			intentd := filepath.Join(home, "intentd")
			contains(t, run(t, home, intentd, "run", "route-message", "--set", "message=hi"), `"intent": "billing"`)
			url, stop := serve(t, home, intentd)
			contains(t, fetch(t, http.MethodGet, url+"/console", ""), "<!doctype html>")
			contains(t, fetch(t, http.MethodPost, url+"/v1/intents/route-message/run", `{"input": {"message": "hi"}}`), `"success":true`)
			stop()
			contains(t, run(t, home, intentd, "stats"), "1 call: 1 (100%) passed")
		})
	}
}

func serve(t *testing.T, dir, intentd string) (url string, stop func()) {
	t.Helper()
	process := exec.CommandContext(t.Context(), intentd, "serve", "--addr", "127.0.0.1:0")
	process.Dir = dir
	log, err := process.StderrPipe()
	if err != nil || process.Start() != nil {
		t.Fatal("the service does not start:", err)
	}
	for lines := bufio.NewScanner(log); url == ""; url = regexp.MustCompile(`http://127[\d.:]+`).FindString(lines.Text()) {
		if !lines.Scan() {
			t.Fatal("the service has ended")
		}
	}
	return url, func() {
		_ = process.Process.Signal(os.Interrupt) // Wait reports a process that has ended badly
		rest, _ := io.ReadAll(log)
		if err := process.Wait(); err != nil {
			t.Fatalf("%v\n%s", err, rest)
		}
	}
}

func fetch(t *testing.T, method, url, body string) string {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return string(text)
}

func contains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("want %q in:\n%s", want, got)
	}
}

func TestAnotherModule(t *testing.T) {
	source, app := clone(t), t.TempDir()
	if err := os.CopyFS(app, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	run(t, app, "go", "mod", "init", "example.test/app")
	run(t, app, "go", "get", module+"@"+publish(t, source))
	run(t, app, "go", "mod", "tidy")

	if output := run(t, app, "go", "run", ".", filepath.Join(source, "intents")); output != `{"intent":"billing","confidence":0.9}` {
		t.Error(output)
	}
	heavy := regexp.MustCompile(`(?im)^.*(redis|opentelemetry|prometheus|modelcontextprotocol|sqlite|cobra|pflag).*$`)
	if linked := heavy.FindAllString(run(t, app, "go", "list", "-deps", "."), -1); len(linked) > 0 {
		t.Errorf("importing loader links %v", linked)
	}
}
