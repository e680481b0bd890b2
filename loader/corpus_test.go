package loader_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/loader"
)

// schemaGroup is a schema and instances with their verdicts, as both corpora have them.
type schemaGroup struct {
	ID, Description string
	Schema          json.RawMessage
	Tests           []struct {
		Data  json.RawMessage
		Valid bool
	}
}

func corpus(t *testing.T, path string) string {
	dir := os.Getenv("INTENTD_CORPUS")
	if dir == "" {
		t.Skip("INTENTD_CORPUS is not set")
	}
	return filepath.Join(dir, path)
}

// verify loads the schema as an intent's output, and returns how many verdicts it checked.
func (g schemaGroup) verify(t *testing.T) (verdicts int, err error) {
	catalog := openFS(t, files{"a.yaml": "prompt: Describe the record.\noutput: {$ref: a.schema.json}\n", "a.schema.json": string(g.Schema)})
	revision, err := catalog.Lookup("a")
	if err != nil {
		return 0, err
	}
	for _, test := range g.Tests {
		reply := string(test.Data)
		if reply == "null" {
			continue // never an answer
		}
		if loop.Of(revision).IsText() { // the reply is the text itself, trimmed and never empty
			if json.Unmarshal(test.Data, &reply) != nil || reply == "" || reply != strings.TrimSpace(reply) {
				continue
			}
		}
		if result := revision.Verify(t.Context(), nil, reply); result.Success != test.Valid {
			t.Errorf("%s%s: %.200s is valid: %v, but got %s %.300s", g.ID, g.Description, reply, test.Valid, result.Outcome, result.FailureSummary)
		}
		verdicts++
	}
	return verdicts, nil
}

func TestSchemaCorpus(t *testing.T) {
	data, err := os.ReadFile(corpus(t, "real-schemas.jsonl"))
	must(t, err)
	var schemas, loaded, verdicts int
	for line := range strings.Lines(string(data)) {
		var group schemaGroup
		must(t, json.Unmarshal([]byte(line), &group))
		schemas++
		checked, err := group.verify(t)
		if err != nil {
			t.Logf("%s: %.300v", group.ID, err)
			continue
		}
		loaded, verdicts = loaded+1, verdicts+checked
	}
	if t.Logf("%d of %d schemas load; %d verdicts", loaded, schemas, verdicts); verdicts == 0 || loaded*100 < schemas*99 {
		t.Error("fewer than 99% load")
	}
}

func TestStandardSuiteCorpus(t *testing.T) {
	paths, err := filepath.Glob(corpus(t, "json-schema-test-suite/draft2020-12/*.json"))
	must(t, err)
	var verdicts, remote int
	for _, path := range paths {
		if filepath.Base(path) == "format.json" {
			continue // it expects formats not to be asserted
		}
		data, err := os.ReadFile(path)
		must(t, err)
		var groups []schemaGroup
		must(t, json.Unmarshal(data, &groups))
		for _, group := range groups {
			checked, err := group.verify(t)
			switch verdicts += checked; {
			case err == nil:
			case needsTheSuitesServer(group, err):
				remote++
			default:
				t.Errorf("%s, %s: %v", filepath.Base(path), group.Description, err)
			}
		}
	}
	if t.Logf("%d verdicts; %d schemas need remote documents", verdicts, remote); verdicts == 0 {
		t.Error("nothing was checked")
	}
}

func needsTheSuitesServer(group schemaGroup, err error) bool {
	problems, _ := errors.AsType[loader.Diagnostics](err)
	problems = problems.Errors()
	return strings.Contains(string(group.Schema), "http://localhost:1234/") &&
		(strings.Contains(problems[0].Message, "reaches only files") || strings.Contains(problems[0].Message, "does not exist") ||
			strings.Contains(problems[0].Detail(), `"$schema"`))
}
