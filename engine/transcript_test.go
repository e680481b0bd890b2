package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/provider"
	"github.com/intentd/intentd/registry"
	"github.com/intentd/intentd/spec"
)

var update = flag.Bool("update", false, "rewrite the golden transcripts")

// TestTranscripts holds exactly what a model is sent. Each case has an intent,
// its input and context, the replies of model b, and the transcript. Model a
// is always down, and the validator `stock` always breaks on its first attempt.
// Whatever no model may hear has SECRET in it.
func TestTranscripts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/transcripts/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			parts := make(map[string]string)
			for _, file := range archive.Files {
				parts[file.Name] = string(file.Data)
			}
			got := transcript(t, parts)
			if *update {
				archive.Files[len(archive.Files)-1].Data = []byte(got)
				if err := os.WriteFile(path, txtar.Format(archive), 0o666); err != nil {
					t.Fatal(err)
				}
				return
			}
			equal(t, "transcript", got, parts["transcript"])
		})
	}
}

func transcript(t *testing.T, parts map[string]string) string {
	b := &fake{dialect: provider.Dialect(strings.TrimSpace(parts["dialect"]))}
	for line := range strings.Lines(parts["replies"]) {
		b.steps = append(b.steps, says(strings.TrimSpace(line)))
	}
	validators := registry.New()
	registry.Add(validators, "stock", func(_ context.Context, _ json.RawMessage, call registry.Call) ([]string, error) {
		if call.Attempt == 1 {
			return nil, errors.New("VALIDATOR-SECRET")
		}
		return nil, nil
	})
	catalog := open(t, parts["intent.yaml"], model(fails(provider.Unavailable)), spec.Config{}, loader.WithProvider("b", b), loader.WithRegistry(validators))
	var r result
	synctest.Test(t, func(t *testing.T) { // for its clock, which stands still
		r = catalog.Run(t.Context(), "it", json.RawMessage(parts["input"]), engine.WithFacts(json.RawMessage(parts["context"])), engine.At(intentfile.DefaultNow))
	})
	if b.heard("SECRET") {
		t.Error("a secret reached the model")
	}

	var out strings.Builder
	for i, request := range b.requests {
		fmt.Fprintf(&out, "=== request %d\n[system]\n%s\n", i+1, request.System)
		for _, message := range request.Messages {
			fmt.Fprintf(&out, "[%s]\n%s\n", message.Role, message.Text)
			for _, file := range message.Files {
				fmt.Fprintf(&out, "[file] %v\n", file)
			}
		}
		fmt.Fprintf(&out, "[schema] %s\n[stable turns] %d\n\n", request.Schema, request.Stable)
	}
	r.Revision = "REVISION"
	r.ID = "..."
	encoded, err := r.MarshalJSON()
	formatted, formatErr := jsontext.AppendFormat(nil, encoded, jsontext.WithIndent("  "))
	if err := errors.Join(err, formatErr); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("%s=== result\n%s\n", &out, formatted)
}
