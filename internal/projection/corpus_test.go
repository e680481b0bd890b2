package projection_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/projection"
	"github.com/intentd/intentd/internal/schema"
)

type realSchema struct {
	id     string
	schema *schema.Schema
	valid  []jsonval.Value
}

func realSchemas(t *testing.T) (loadable []realSchema) {
	folder := os.Getenv("INTENTD_CORPUS")
	if folder == "" {
		t.Skip("INTENTD_CORPUS is not set")
	}
	data, err := os.ReadFile(filepath.Join(folder, "real-schemas.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var entry struct {
			ID     string
			Schema jsonval.Value
			Tests  []struct {
				Valid bool
				Data  jsonval.Value
			}
		}
		if err := json.Unmarshal([]byte(line), &entry); err != nil {
			t.Fatal(err)
		}
		s, _ := schema.Compile(entry.Schema, schema.Source{})
		if s == nil {
			continue
		}
		loaded := realSchema{id: entry.ID, schema: s}
		for _, test := range entry.Tests {
			if test.Valid && !test.Data.IsNull() {
				loaded.valid = append(loaded.valid, test.Data)
			}
		}
		loadable = append(loadable, loaded)
	}
	return loadable
}

func TestSchemaCorpus(t *testing.T) {
	corpus := realSchemas(t)
	for _, dialect := range dialects {
		t.Run(dialect, func(t *testing.T) {
			native, instances := 0, 0
			for _, c := range corpus {
				p := projection.New(c.schema, dialect)
				if p.Native != nil {
					native++
				}
				instances += len(c.valid)
				verify(t, c.id, p, dialect, c.valid)
			}
			t.Logf("%d of %d schemas (%.1f%%) go natively; %d valid instances", native, len(corpus), 100*float64(native)/float64(len(corpus)), instances)
			if native < len(corpus)/2 {
				t.Error("most schemas go by the prompt")
			}
		})
	}
}

// verify checks that p is in its dialect, and that it loses none of the valid values.
func verify(t *testing.T, name string, p *projection.Projection, dialect string, valid []jsonval.Value) {
	t.Helper()
	for _, v := range valid {
		if back, recased := p.Undo(p.Apply(v)); !back.Equal(v) || recased != nil {
			t.Errorf("%s: %s came back as %s", name, v, back)
		}
	}
	if p.Native == nil {
		if p.InPrompt == "" || p.Reason == "" {
			t.Errorf("%s: neither native nor in the prompt with a reason", name)
		}
		return
	}
	wire := parse(t, string(p.Native))
	if faults := checkDialect(dialect, wire); faults != nil {
		t.Errorf("%s: %q", name, faults)
	}
	// Undeclared members are the one loss allowed, so the wire is opened to them.
	opened := compile(t, withoutClosing(wire).String())
	for _, v := range valid {
		if findings := opened.Check(p.Apply(v), "answer"); findings != nil {
			t.Errorf("%s: the wire schema refuses %s: %v", name, v.Brief(), findings)
		}
	}
}

func withoutClosing(v jsonval.Value) jsonval.Value {
	switch v.Kind() {
	case jsonval.Array:
		items := slices.Clone(v.Items())
		for i := range items {
			items[i] = withoutClosing(items[i])
		}
		return jsonval.NewArray(items...)
	case jsonval.Object:
		var members []jsonval.Member
		for _, m := range v.Members() {
			// An object without properties stays closed: opening it would hide a narrowed map.
			if m.Name != "additionalProperties" || m.Value.Kind() != jsonval.Bool || len(v.Get("properties").Members()) == 0 {
				members = append(members, jsonval.Member{Name: m.Name, Value: withoutClosing(m.Value)})
			}
		}
		return jsonval.NewObject(members...)
	default:
		return v
	}
}
