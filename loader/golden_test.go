package loader_test

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/registry"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// Each case is a directory, and last the diagnostics that it gets. The
// validator in-stock takes an Order, and an intent named bound is bound to one.
func TestBrokenFiles(t *testing.T) {
	for path, archive := range brokenCases(t) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			golden := &archive.Files[len(archive.Files)-1]
			got := diagnose(t, filesOf(archive))
			if got == "" || golden.Name != "diagnostics" {
				t.Fatal("a case must have problems, and end with its diagnostics")
			}
			if *update {
				golden.Data = []byte(got)
				must(t, os.WriteFile(path, txtar.Format(archive), 0o644))
			}
			if diff := cmp.Diff(string(golden.Data), got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func brokenCases(t testing.TB) map[string]*txtar.Archive {
	paths, err := filepath.Glob("testdata/broken/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatal("no cases:", err)
	}
	cases := map[string]*txtar.Archive{}
	for _, path := range paths {
		cases[path], err = txtar.ParseFile(path)
		must(t, err)
	}
	return cases
}

func filesOf(archive *txtar.Archive) files {
	all := files{}
	for _, file := range archive.Files {
		all[file.Name] = string(file.Data)
	}
	return all
}

func diagnose(t *testing.T, directory files) string {
	validators := registry.New()
	registry.Add(validators, "in-stock", func(context.Context, Order, registry.Call) ([]string, error) { return nil, nil })
	opts := []loader.Option{loader.WithRegistry(validators)}
	if text, ok := directory["intentd.yaml"]; ok {
		config, err := loader.ReadConfig(newSite(t, files{"intentd.yaml": text}).path("intentd.yaml"))
		must(t, err)
		opts = append(opts, loader.WithConfig(config))
	}
	catalog := openFS(t, directory, opts...)
	var out strings.Builder
	for _, status := range catalog.Status() {
		if status.Problems.HasErrors() != (status.Live == nil) {
			t.Errorf("%s is live despite errors, or not live without any", status.Name)
		}
		if len(status.Problems) > 0 {
			out.WriteString(status.Problems.Error() + "\n\n")
		}
	}
	if slices.Contains(catalog.Names(), "bound") {
		if _, err := loader.Bind[Email, Order](catalog, "bound", loader.ContextType[Account]()); err != nil {
			out.WriteString(err.Error() + "\n\n")
		}
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// FuzzOpenFS loads an intent beside one other file, which it may include, refer to, read or run.
func FuzzOpenFS(f *testing.F) {
	for _, archive := range brokenCases(f) {
		f.Add(string(archive.Files[0].Data), string(archive.Files[1].Data))
	}
	f.Add(guarded, guardedHouse)
	f.Add(summing, measuring)
	f.Add(`steps: [{name: a, run: measure}]
output: {fields: {n: {from: steps.a.count}}}`, "prompt: Count.\noutput: {fields: {count: integer, twice: {from: output.count * 2}}}")
	f.Add(`prompt: Count.
tables: {t: {file: _t.csv, fields: {count: integer}, model_may_see: [name]}}
output: {fields: {count: integer, 'name?': {from: 'tables.t.find("count", output.count).name'}}}`, "Name;Count\na;1\n")
	f.Fuzz(func(t *testing.T, intent, other string) {
		catalog := openFS(t, files{
			"a.yaml": intent, "_house.yaml": other, "order.schema.yaml": other, "order.schema.json": other, "_mail.json": other, "_t.csv": other, "measure.yaml": other,
		})
		for _, status := range catalog.Status() {
			if status.Problems.HasErrors() != (status.Live == nil) || strings.Contains(status.Problems.Error(), "a fault of its own") {
				t.Errorf("live: %v, problems: %v", status.Live != nil, status.Problems)
			}
			result := catalog.Verify(t.Context(), status.Name, nil, `{"count": 1}`)
			if strings.Contains(result.FailureSummary, "ended in a panic") {
				t.Error(result.FailureSummary)
			}
		}
	})
}
