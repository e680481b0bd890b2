package features

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/intentd/intentd/cmd/intentd/cli"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/server"
)

type instantModel string

func (instantModel) Dialect(string) provider.Dialect { return provider.OpenAI }

func (m instantModel) Complete(_ context.Context, request *provider.Request) (provider.Reply, error) {
	if request.Judge {
		m = `{"problems":[],"passes":true}`
	}
	return provider.Reply{Text: string(m), Stop: provider.Complete}, nil
}

// setup is one feature at one size, in a folder of its own.
type setup struct {
	testing.TB
	dir, input string
	options    []loader.Option
}

func newSetup(tb testing.TB, f feature, n int) *setup {
	s := &setup{TB: tb, dir: tb.TempDir(), input: f.input(n)}
	s.options = []loader.Option{loader.WithProvider("instant", instantModel(f.reply(n))), loader.WithModels("instant/m")}
	s.write("it.yaml", f.intent)
	if f.files != nil {
		for name, text := range f.files(n) {
			s.write(name, text)
		}
	}
	return s
}

func (s *setup) must(err error) {
	if err != nil {
		s.Fatal(err)
	}
}

func (s *setup) write(name, text string) string {
	path := filepath.Join(s.dir, name)
	s.must(os.WriteFile(path, []byte(text), 0o666))
	return path
}

func (s *setup) catalog() *loader.Catalog {
	catalog, err := loader.Open(s.dir, append(s.options, loader.WithoutWatching())...)
	s.must(err)
	_, err = catalog.Lookup("it")
	s.must(err)
	return catalog
}

// poster returns a function that posts the body, and reports whether the answer shows a pass.
func (s *setup) poster(path, body string, passed func(status int, answer []byte) bool) func() bool {
	service := httptest.NewServer(server.New(s.catalog(), server.Config{}))
	s.Cleanup(service.Close)
	var answer bytes.Buffer
	return func() bool {
		request, err := http.NewRequestWithContext(s.Context(), http.MethodPost, service.URL+path, strings.NewReader(body))
		s.must(err)
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}}
		if path == "/mcp" {
			request.Header.Add("Accept", "text/event-stream")
		}
		response, err := service.Client().Do(request)
		s.must(err)
		defer response.Body.Close()
		answer.Reset()
		_, err = answer.ReadFrom(response.Body)
		s.must(err)
		return passed(response.StatusCode, answer.Bytes())
	}
}

func (s *setup) command(args ...string) func() bool {
	return func() bool {
		var complaint bytes.Buffer
		code := cli.Run(s.Context(), append(args, "--dir", s.dir), nil, io.Discard, &complaint, s.options...)
		if code > 1 {
			s.Fatal(&complaint)
		}
		return code == 0
	}
}

const batchRows = 10

// interfaces each return a function that makes some calls and reports whether they passed.
var interfaces = []struct {
	name    string
	calls   int
	prepare func(*setup) func() bool
}{
	{"go", 1, func(s *setup) func() bool {
		catalog, input := s.catalog(), json.RawMessage(s.input)
		return func() bool { return catalog.Run(s.Context(), "it", input).Success }
	}},
	{"http", 1, func(s *setup) func() bool {
		return s.poster("/v1/intents/it/run", `{"input":`+s.input+`}`, func(status int, _ []byte) bool { return status == http.StatusOK })
	}},
	{"mcp", 1, func(s *setup) func() bool {
		return s.poster("/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"it","arguments":`+s.input+`}}`,
			func(_ int, answer []byte) bool { return bytes.Contains(answer, []byte(`"structuredContent"`)) })
	}},
	{"cli", 1, func(s *setup) func() bool { // loading the intent included, starting the process not
		return s.command("run", "it", "--json", "--input", s.write("_input.json", s.input))
	}},
	{"batch", batchRows, func(s *setup) func() bool {
		output := filepath.Join(s.dir, "out.jsonl")
		run := s.command("batch", "it", "--input", s.write("rows.jsonl", strings.Repeat(s.input+"\n", batchRows)), "--output", output)
		return func() bool {
			earlier, _ := filepath.Glob(filepath.Join(s.dir, "*out.jsonl*"))
			for _, path := range earlier {
				s.must(os.Remove(path))
			}
			return run()
		}
	}},
}

func TestEveryFeatureThroughEveryInterface(t *testing.T) {
	for _, f := range features {
		for _, through := range interfaces {
			if passed := through.prepare(newSetup(t, f, 20))(); passed == f.fails {
				t.Errorf("%s through %s: passed is %t", f.name, through.name, passed)
			}
		}
	}
}

func BenchmarkFeatures(b *testing.B) {
	for _, f := range features {
		for _, through := range interfaces {
			for _, n := range []int{20, 2000, 20_000} {
				b.Run(fmt.Sprint(f.name, "/", through.name, "/", n), func(b *testing.B) {
					call := through.prepare(newSetup(b, f, n))
					call() // fills the cache, and what is worked out once per revision
					for b.Loop() {
						if call() == f.fails {
							b.Fatal("the call did not end as expected")
						}
					}
					b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*through.calls), "µs/call")
				})
			}
		}
	}
}
