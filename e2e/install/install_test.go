// Package install uses the committed project the way that a newcomer gets it: from a clone.
package install

import (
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

func TestGoInstall(t *testing.T) {
	source, bin := clone(t), t.TempDir()
	t.Setenv("GOBIN", bin)
	t.Setenv("CGO_ENABLED", "0")
	run(t, source, "go", "install", "./cmd/intentd")
	output := run(t, bin, filepath.Join(bin, "intentd"), "run", "route-message", "--dir", filepath.Join(source, "intents"), "--set", "message=hi")
	if !strings.Contains(output, `"intent": "billing"`) {
		t.Error(output)
	}
}

func TestAnotherModule(t *testing.T) {
	source, app := clone(t), t.TempDir()
	for name, value := range map[string]string{
		"GOPRIVATE": module, "GIT_ALLOW_PROTOCOL": "file", "GIT_CONFIG_COUNT": "1",
		"GIT_CONFIG_KEY_0": "url.file://" + source + ".insteadOf", "GIT_CONFIG_VALUE_0": "https://" + module,
	} {
		t.Setenv(name, value)
	}
	if err := os.CopyFS(app, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	run(t, source, "git", "checkout", "-q", "-B", "under-test") // the go command finds only commits on a branch
	run(t, app, "go", "mod", "init", "example.test/app")
	run(t, app, "go", "get", module+"@"+run(t, source, "git", "rev-parse", "HEAD"))
	run(t, app, "go", "mod", "tidy")

	if output := run(t, app, "go", "run", ".", filepath.Join(source, "intents")); output != `{"intent":"billing","confidence":0.9}` {
		t.Error(output)
	}
	heavy := regexp.MustCompile(`(?im)^.*(redis|opentelemetry|prometheus|modelcontextprotocol|sqlite|cobra|pflag).*$`)
	if linked := heavy.FindAllString(run(t, app, "go", "list", "-deps", "."), -1); len(linked) > 0 {
		t.Errorf("importing loader links %v", linked)
	}
}
