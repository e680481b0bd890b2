//go:build linux

// Package store_test runs the built intentd on stores that are killed, locked, full and large.
package store_test

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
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

var fullSize = os.Getenv("INTENTD_E2E_LOAD") == "1"

func TestMain(m *testing.M) { built.Main(m) }

const intent = `
prompt: Greet ${input}.
rules: [{name: asks, rule: input != "held", message: Ask a person., on_fail: review}]
`

type service struct {
	*testing.T
	process *exec.Cmd
	url     string
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func serve(t *testing.T, location string) *service {
	dir, model := t.TempDir(), mockmodel.Start("Hello.")
	t.Cleanup(model.Close)
	must(t, os.WriteFile(filepath.Join(dir, "greet.yaml"), []byte(intent), 0o600))
	s := &service{T: t, process: exec.CommandContext(t.Context(), built.Binary, "serve", "--addr", "127.0.0.1:0", "--dir", dir)}
	s.process.Env = []string{"INTENTD_STORE=" + location}
	for name, value := range mockmodel.Env(model) {
		s.process.Env = append(s.process.Env, name+"="+value)
	}
	log, err := s.process.StderrPipe()
	must(t, err)
	must(t, s.process.Start())
	t.Cleanup(func() { _ = s.process.Wait() })
	for lines := bufio.NewScanner(log); s.url == ""; s.url = regexp.MustCompile(`http://127\S+`).FindString(lines.Text()) {
		if !lines.Scan() {
			t.Fatal("the service has ended")
		}
	}
	go io.Copy(io.Discard, log) //nolint:errcheck // it ends with the process
	return s
}

// answer has the parts of the service's answers that these tests read.
type answer struct {
	ID, Outcome string
	Warnings    []string
	Calls       int
	Review      struct{ Status, Value string }
}

// ask posts a body, or gets if there is none.
func (s *service) ask(path, body string) (a answer) {
	s.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(s.Context(), method, s.url+path, strings.NewReader(body))
	must(s, err)
	response, err := http.DefaultClient.Do(request)
	must(s, err)
	defer response.Body.Close()
	must(s, json.NewDecoder(response.Body).Decode(&a))
	return a
}

func (s *service) call(input string) answer {
	return s.ask("/v1/intents/greet/run", `{"input": "`+input+`"}`)
}

func (s *service) eventually(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatal("still waiting until", what)
		}
	}
}
