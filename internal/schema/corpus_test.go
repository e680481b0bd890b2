package schema_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

func corpus(t *testing.T) string {
	t.Helper()
	dir := os.Getenv("INTENTD_CORPUS")
	if dir == "" {
		t.Skip("INTENTD_CORPUS is not set")
	}
	return dir
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// agreeOnGroup checks a schema's instances, and that its document means the same to the library alone.
func agreeOnGroup(t *testing.T, s *schema.Schema, group jsonval.Value) (instances, decided int) {
	t.Helper()
	reference, err := libraryAlone(s.Document())
	if err != nil && !strings.Contains(err.Error(), "regex") { // the library alone has only RE2
		t.Errorf("the document is not a draft 2020-12 schema: %v", err)
	}
	for _, test := range group.Get("tests").Items() {
		v, valid := test.Get("data"), test.Get("valid").Bool()
		agree(t, s, v, valid)
		if err == nil && (reference.Validate(v.Any()) == nil) != valid {
			t.Errorf("the document gives another verdict on %s", v.Brief())
		}
		if _, sure := s.QuickPass(v); sure {
			decided++
		}
		instances++
	}
	return instances, decided
}

func TestSchemaCorpus(t *testing.T) {
	var schemas, compiled, instances, decided int
	for line := range strings.Lines(read(t, filepath.Join(corpus(t), "real-schemas.jsonl"))) {
		group := parse(t, line)
		schemas++
		schema.Lint(group.Get("schema"))
		s, problems := schema.Compile(group.Get("schema"), schema.Source{})
		if problems != nil {
			t.Logf("%s: %v", group.Get("id"), problems)
			continue
		}
		n, sure := agreeOnGroup(t, s, group)
		compiled, instances, decided = compiled+1, instances+n, decided+sure
	}
	t.Logf("%d of %d schemas compile; the quick pass is sure of %d of %d instances", compiled, schemas, decided, instances)
	if compiled == 0 || compiled*100 < schemas*99 {
		t.Error("fewer than 99% compile")
	}
}

func TestStandardSuiteCorpus(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(corpus(t), "json-schema-test-suite", "draft2020-12", "*.json"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no test files: %v", err)
	}
	var agreed, remote int
	for _, file := range files {
		if filepath.Base(file) == "format.json" {
			continue // it expects formats not to be asserted
		}
		for _, group := range parse(t, read(t, file)).Items() {
			s, problems := schema.Compile(group.Get("schema"), schema.Source{})
			switch {
			case problems == nil:
				n, _ := agreeOnGroup(t, s, group)
				agreed += n
			case strings.Contains(group.Get("schema").String(), "http://localhost:1234/") && needsAnotherDocument(problems[0]):
				remote++ // it needs a schema or meta-schema from the suite's web server
			default:
				t.Errorf("%s, %s: %v", filepath.Base(file), group.Get("description"), problems)
			}
		}
	}
	t.Logf("%d instances checked; %d schemas need remote documents", agreed, remote)
}

func needsAnotherDocument(p schema.Problem) bool {
	return p.Pointer == "/$schema" || strings.Contains(p.Message, "is an address") || strings.Contains(p.Message, "another file") ||
		strings.Contains(p.Message, "absolute path")
}
