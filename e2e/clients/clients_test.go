package clients_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/intentd/intentd/loader"
)

var fullSize = os.Getenv("INTENTD_E2E_LOAD") != ""

// TestClients generates one file in each language for all intents, and runs testdata/programs with it.
func TestClients(t *testing.T) {
	s := newSite(t, parrot())
	s.copy("testdata/programs", ".")
	s.copy("testdata/intents", "intents")
	s.copy("../../intents", "intents")
	samples := slices.Concat(samplesWithSteps, s.samplesFromTests(), s.samplesFromCorpus())
	s.generate()
	s.write("intents/ticket.yaml", s.read("testdata/edited/ticket.yaml"))
	s.serve()
	samples = s.passing(samples)
	s.write("samples.json", s.json(samples))

	service, err := url.Parse(s.url)
	s.must(err)
	proxy := faultyProxy(service)
	t.Cleanup(proxy.Close)
	s.env = append(s.env, "FAULTY_URL="+proxy.URL)

	t.Run("python", func(t *testing.T) {
		s := s.in(t)
		s.lintPython()
		s.run("PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest -q -W error --tb=short")
		s.compareCalls("python-calls.json", samples)
	})
	t.Run("typescript", func(t *testing.T) {
		s := s.in(t)
		s.compileTypeScript()
		s.run("node --test-reporter=spec client.test.js")
		s.compareCalls("typescript-calls.json", samples)
	})
}

// sample is a call to verify, which each client makes with its own types.
type sample struct {
	Intent  string          `json:"intent"`
	Input   json.RawMessage `json:"input"`
	Context json.RawMessage `json:"context"`
	Reply   string          `json:"reply"`
	value   any             // that the service gives
}

// The files' own tests stand in for steps, and so have no replies to take.
var samplesWithSteps = []sample{
	{Intent: "read-contract", Input: terms, Reply: `{"parts": [` + clauses + `]}`},
	{Intent: "read-document", Input: terms, Reply: `{"sorted": {"kind": "contract"}, "contract": {"parts": [` + clauses + `]}}`},
}

var terms = json.RawMessage(`{"text": "Invoices are due within 30 days."}`)

const clauses = `{"clauses": [{"topic": "payment", "quote": "Invoices are due within 30 days."}]}`

// samplesFromTests returns the last answer of each scripted test that ends in a pass.
func (s *site) samplesFromTests() (samples []sample) {
	catalog, err := loader.OpenFS(os.DirFS(filepath.Join(s.dir, "intents")))
	s.must(err)
	defer catalog.Close()
	for _, name := range catalog.Names() {
		revision, err := catalog.Lookup(name)
		s.must(err)
		for _, test := range revision.Tests() {
			if result := revision.RunTest(s.Context(), test).Result; result.Success && result.RawOutput != "" {
				samples = append(samples, sample{Intent: name, Input: test.Input, Context: test.Context, Reply: result.RawOutput})
			}
		}
	}
	return samples
}

// samplesFromCorpus adds intents that take and give real schemas, and returns a call for each valid object of those.
func (s *site) samplesFromCorpus() (samples []sample) {
	corpus := os.Getenv("INTENTD_CORPUS")
	if corpus == "" {
		s.Log("INTENTD_CORPUS is not set, so no real schemas are tried")
		return nil
	}
	for i, line := range strings.Split(strings.TrimSpace(s.read(filepath.Join(corpus, "real-schemas.jsonl"))), "\n") {
		if i%20 != 0 && !fullSize {
			continue
		}
		var entry struct {
			Schema json.RawMessage
			Tests  []struct {
				Data  json.RawMessage
				Valid bool
			}
		}
		s.must(json.Unmarshal([]byte(line), &entry))
		name := fmt.Sprint("real", i)
		files := fstest.MapFS{
			name + ".schema.json": {Data: entry.Schema},
			name + ".yaml":        {Data: fmt.Appendf(nil, "prompt: Copy this.\ninput: {$ref: %s.schema.json}\noutput: {$ref: %[1]s.schema.json}\n", name)},
		}
		catalog, err := loader.OpenFS(files)
		s.must(err)
		_, err = catalog.Lookup(name)
		if s.must(catalog.Close()); err != nil { // the loader's tests say how many may not load
			continue
		}
		s.must(os.CopyFS(filepath.Join(s.dir, "intents"), files))
		for _, test := range entry.Tests {
			if test.Valid {
				samples = append(samples, sample{Intent: name, Input: test.Data, Reply: string(test.Data)})
			}
		}
	}
	return samples
}

// passing returns the samples that pass over plain HTTP, with their values. Others depend on a test's date or tables.
func (s *site) passing(samples []sample) (passing []sample) {
	covered := map[string]bool{}
	for _, sample := range samples {
		var result struct {
			Success bool
			Value   any
		}
		s.ask("/v1/intents/"+sample.Intent+"/verify", map[string]any{"input": sample.Input, "context": sample.Context, "reply": sample.Reply}, &result)
		if covered[sample.Intent] = covered[sample.Intent] || result.Success; result.Success {
			sample.value = result.Value
			passing = append(passing, sample)
		}
	}
	for name, ok := range covered {
		if !ok {
			s.Log("no sample passes for ", name)
		}
	}
	if s.Logf("%d of %d samples of %d intents pass", len(passing), len(samples), len(covered)); len(passing) <= len(samples)*3/4 {
		s.Fatal("that is too few")
	}
	return passing
}

// compareCalls checks that each sample's input and answer came through a client's types unchanged.
func (s *site) compareCalls(idFile string, samples []sample) {
	var ids []string
	s.must(json.Unmarshal([]byte(s.read(filepath.Join(s.dir, idFile))), &ids))
	sameTextOrInstant := cmp.Comparer(func(a, b string) bool {
		timeA, errA := time.Parse(time.RFC3339, a)
		timeB, errB := time.Parse(time.RFC3339, b)
		return a == b || errA == nil && errB == nil && timeA.Sub(timeB).Abs() < time.Millisecond
	})
	for i, sample := range samples {
		var input any
		var call struct {
			Input    any
			Feedback struct{ Value any }
		}
		s.must(json.Unmarshal([]byte(s.json(sample.Input)), &input))
		s.ask("/v1/calls/"+ids[i], nil, &call)
		if diff := cmp.Diff([]any{input, sample.value}, []any{call.Input, call.Feedback.Value}, sameTextOrInstant); diff != "" {
			s.Errorf("%s: the input and the answer (-want +got):\n%s", sample.Intent, diff)
		}
	}
}
