package playground_test

import (
	"bytes"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/server"
	"github.com/intentd/intentd/server/playground"
)

const order = `# An order line.
input: {fields: {email: string}}
prompt: ${input.email}
output: {fields: {sku: string, 'note?': string}}
rules:
  - name: sku-in-email
    rule: input.email.mentions(output.sku)
    message: There is no ${output.sku}.
`

type (
	files  = map[string]string
	object = map[string]any
)

// site is a playground over a folder of its own.
type site struct {
	*testing.T
	dir     string
	catalog *loader.Catalog
	handler http.Handler
}

func newSite(t *testing.T, content files, options ...loader.Option) *site {
	t.Setenv("INTENTD_MODEL", "")
	s := &site{T: t, dir: filepath.Join(t.TempDir(), "intents")}
	s.must(os.Mkdir(s.dir, 0o755))
	for path, text := range content {
		s.write(path, text)
	}
	options = append(options, loader.WithoutWatching(), loader.WithLogger(slog.New(slog.DiscardHandler)))
	catalog, err := loader.Open(s.dir, options...)
	s.must(err)
	s.catalog = catalog
	s.handler = playground.New(catalog, playground.Config{Service: server.New(catalog, server.Config{})})
	return s
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) write(path, text string) {
	s.Helper()
	s.must(os.MkdirAll(filepath.Dir(filepath.Join(s.dir, path)), 0o755))
	s.must(os.WriteFile(filepath.Join(s.dir, path), []byte(text), 0o644))
}

func (s *site) wantOnDisk(path, want string) {
	s.Helper()
	if got, _ := os.ReadFile(filepath.Join(s.dir, path)); string(got) != want {
		s.Errorf("%s holds %q, want %q", path, got, want)
	}
}

// request is one that the page itself could have made.
func request(method, path string, body io.Reader) *http.Request {
	r := httptest.NewRequest(method, path, body)
	r.Host, r.RemoteAddr = "localhost:8080", "127.0.0.1:50000"
	r.Header.Set("Content-Type", "application/json")
	return r
}

func (s *site) serve(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	s.handler.ServeHTTP(w, r)
	return w
}

func (s *site) post(endpoint string, body object) *httptest.ResponseRecorder {
	encoded, _ := json.Marshal(body)
	return s.serve(request(http.MethodPost, "/playground/"+endpoint, bytes.NewReader(encoded)))
}

// call returns the answer of an endpoint, which must have that status.
func (s *site) call(status int, endpoint string, body object) jsonval.Value {
	s.Helper()
	w := s.post(endpoint, body)
	if w.Code != status {
		s.Fatalf("%s: status %d, want %d: %s", endpoint, w.Code, status, w.Body)
	}
	text := w.Body.String()
	if _, transcript, isRun := strings.Cut(text, "event: transcript\ndata: "); isRun {
		text = transcript
	}
	answer, err := jsonval.Parse(text)
	s.must(err)
	return answer
}

func (s *site) hash(path string) string {
	s.Helper()
	return s.call(200, "read", object{"path": path}).Get("hash").Text()
}

// want checks that the value at each pointer holds some text.
func (s *site) want(answer jsonval.Value, parts map[string]string) {
	s.Helper()
	for pointer, want := range parts {
		value, found := answer.At(pointer)
		got := value.String()
		if value.Kind() == jsonval.String {
			got = value.Text()
		}
		if !found || !strings.Contains(got, want) {
			s.Errorf("%s is %s, want %s in it", pointer, got, want)
		}
	}
}
