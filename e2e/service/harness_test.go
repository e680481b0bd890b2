// Package service_test runs the built intentd as a service, against a model on
// loopback. Run `npm install` in this folder to enable the tests of other
// people's clients. The test of replicas needs redis-server.
package service_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/intentd/intentd/e2e/internal/built"
	"github.com/intentd/intentd/internal/mockmodel"
)

const (
	token  = "test-token"
	answer = `{"sku":"A-7","quantity":2,"parts":[{"name":"box","parts":[{"name":"lid"}]}]}`
)

func TestMain(m *testing.M) { built.Main(m) }

// site is a folder with one intent, and a model that always gives the same answer.
type site struct {
	*testing.T
	dir, file string
	env       []string
	asked     atomic.Int64
	client    *http.Client
}

// newSite takes what the model does before it answers.
func newSite(t *testing.T, think func()) *site {
	s := &site{T: t, dir: t.TempDir(), client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 10_000}}}
	s.file = filepath.Join(s.dir, "intents", "sales", "order.yaml")
	s.must(os.MkdirAll(filepath.Dir(s.file), 0o700))
	s.save()

	completion := mockmodel.Completion(answer)
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		s.asked.Add(1)
		think()
		w.Write(completion)
	}))
	t.Cleanup(model.Close)
	s.env = []string{"PATH=" + os.Getenv("PATH"), "INTENTD_TOKENS=other," + token, "INTENTD_TOKEN=" + token}
	for name, value := range mockmodel.Env(model) {
		s.env = append(s.env, name+"="+value)
	}
	return s
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// save writes the intent atomically, with pairs of old and new text replaced.
func (s *site) save(replacements ...string) {
	text, err := os.ReadFile("testdata/order.yaml")
	s.must(err)
	s.must(os.WriteFile(s.file+".tmp", []byte(strings.NewReplacer(replacements...).Replace(string(text))), 0o600))
	s.must(os.Rename(s.file+".tmp", s.file))
}

func (s *site) eventually(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatal("still waiting for ", what)
		}
	}
}

// replica is a running `intentd serve`.
type replica struct {
	*site
	process *exec.Cmd
	url     string
	log     chan string // all of it, once the process has ended
}

func (s *site) serve(flags ...string) *replica {
	r := &replica{site: s, log: make(chan string, 1)}
	r.process = exec.CommandContext(s.Context(), built.Binary, append([]string{"serve", "--addr", "127.0.0.1:0"}, flags...)...)
	r.process.Dir, r.process.Env = s.dir, s.env
	reader, writer, err := os.Pipe()
	s.must(err)
	r.process.Stderr = writer
	s.must(r.process.Start())
	writer.Close()
	s.Cleanup(func() { _ = r.process.Wait() })

	log, first := bufio.NewReader(reader), ""
	for r.url == "" {
		line, err := log.ReadString('\n')
		if first += line; err != nil {
			s.Fatalf("the server ended, saying:\n%s", first)
		}
		r.url = regexp.MustCompile(`http://127\S+`).FindString(line)
	}
	go func() {
		defer reader.Close()
		rest, _ := io.ReadAll(log)
		r.log <- first + string(rest)
	}()
	return r
}

func (r *replica) send(ctx context.Context, method, path, body string, headers ...string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, r.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	for _, header := range append(headers, "Content-Type: application/json", "Authorization: Bearer "+token) {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	return r.client.Do(request)
}

func (r *replica) get(path string) string {
	response, err := r.send(r.Context(), http.MethodGet, path, "")
	r.must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	r.must(err)
	return string(body)
}

type result struct {
	Status    int
	Err       error
	Success   bool   `json:"success"`
	Revision  string `json:"revision"`
	FromCache bool   `json:"from_cache"`
	Summary   string `json:"failure_summary"`
}

// order makes one call. Each number gives another input.
func (r *replica) order(number int64, headers ...string) (got result) {
	body := fmt.Sprintf(`{"input": {"email": "Confidential order %d: two of A-7"}}`, number)
	response, err := r.send(r.Context(), http.MethodPost, "/v1/intents/sales/order/run", body, headers...)
	if err != nil {
		return result{Err: err}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err == nil {
		err = json.Unmarshal(text, &got)
	}
	got.Status, got.Err = response.StatusCode, err
	return got
}
