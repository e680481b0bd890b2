package server_test

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/server"
)

var update = flag.Bool("update", false, "rewrite the golden files")

const (
	runOrder  = "/v1/intents/order/run"
	orderBody = `{"input": {"email": "Two of A-7 please"}}`
	goodOrder = `{"sku":"A-7","quantity":2}`
	badOrder  = `{"sku":"Z-9","quantity":2}`
)

// service is a server on loopback over its own copy of testdata/intents.
type service struct {
	*httptest.Server
	t       *testing.T
	handler *server.Server
	catalog *loader.Catalog
}

// file is an intent that one test adds.
type file struct{ name, text string }

func start(t *testing.T, config server.Config, model provider.Provider, extra ...file) *service {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/intents")))
	for _, f := range extra {
		must(t, os.WriteFile(filepath.Join(dir, f.name), []byte(f.text), 0o600))
	}
	validators := registry.New()
	registry.Add(validators, "database", func(_ context.Context, answer string, _ registry.Call) ([]string, error) {
		err := errors.New(`Get "https://app:hunter2@db.internal/stock?key=hunter3": refused`)
		switch answer {
		case "Error":
			return nil, err
		case "Panic":
			panic(err)
		default:
			return nil, registry.Abort(err)
		}
	})
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	options := []loader.Option{loader.WithoutWatching(), loader.WithSettleTime(0), loader.WithLogger(config.Logger), loader.WithRegistry(validators)}
	if config.Store != nil {
		options = append(options, loader.WithStore(config.Store))
	}
	if model != nil {
		options = append(options, loader.WithProvider("test", model), loader.WithModels("test/model"))
	}
	catalog, err := loader.Open(dir, options...)
	must(t, err)
	handler := server.New(catalog, config)
	s := &service{httptest.NewServer(handler), t, handler, catalog}
	t.Cleanup(func() {
		handler.Close()
		s.Close()
		must(t, catalog.Close())
	})
	return s
}

func (s *service) edit(name, text string) {
	s.t.Helper()
	must(s.t, os.WriteFile(filepath.Join(s.catalog.Dir(), name), []byte(text), 0o600))
	must(s.t, s.catalog.Reload())
}

// request takes headers as "Name: value".
func (s *service) request(method, path, body string, headers ...string) *http.Request {
	r, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, strings.NewReader(body))
	must(s.t, err)
	r.Header.Set("Content-Type", "application/json")
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
	}
	r.Host = r.Header.Get("Host")
	return r
}

type response struct {
	status int
	header http.Header
	body   string
}

// send reports a failure without ending the test, so that any goroutine may call it.
func (s *service) send(r *http.Request) response {
	got, err := s.Client().Do(r)
	if err != nil {
		s.t.Error(err)
		return response{}
	}
	defer got.Body.Close()
	body, err := io.ReadAll(got.Body)
	if err != nil {
		s.t.Error(err)
	}
	return response{got.StatusCode, got.Header, string(body)}
}

func (s *service) post(path, body string, headers ...string) response {
	return s.send(s.request(http.MethodPost, path, body, headers...))
}

func (s *service) get(path string, headers ...string) response {
	return s.send(s.request(http.MethodGet, path, "", headers...))
}

// at returns the JSON at a pointer into the body.
func (r response) at(pointer string) string {
	document, _ := jsonval.Parse(r.body)
	if value, ok := document.At(pointer); ok {
		return value.String()
	}
	return "nothing at " + pointer + " in " + r.body
}

// stalled is a model that answers only when told to.
type stalled struct {
	asked   chan struct{}
	ended   chan error // why it was cut short
	answers chan string
}

func newStalled() *stalled {
	return &stalled{make(chan struct{}, 64), make(chan error, 64), make(chan string)}
}

func (*stalled) Dialect(string) provider.Dialect { return provider.PromptOnly }

func (m *stalled) Complete(ctx context.Context, _ *provider.Request) (provider.Reply, error) {
	m.asked <- struct{}{}
	select {
	case text := <-m.answers:
		return provider.Reply{Text: text, Stop: provider.Complete}, nil
	case <-ctx.Done():
		m.ended <- ctx.Err()
		return provider.Reply{}, ctx.Err()
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

var callID = regexp.MustCompile(`(id":"|id: )\w{32}`)

func golden(t *testing.T, name, got string) {
	t.Helper()
	path, got := filepath.Join("testdata", name), callID.ReplaceAllString(got, "$1...")
	if *update {
		must(t, os.WriteFile(path, []byte(got), 0o600))
	}
	want, err := os.ReadFile(path)
	must(t, err)
	equal(t, path, got, string(want))
}

// greeter is a model that always gives the same scripted reply.
type greeter struct{}

func (greeter) Dialect(string) provider.Dialect { return provider.PromptOnly }

func (greeter) Complete(context.Context, *provider.Request) (provider.Reply, error) {
	return provider.Reply{Text: "Hello.", Stop: provider.Complete, Usage: provider.Usage{InputTokens: 1000}}, nil
}
