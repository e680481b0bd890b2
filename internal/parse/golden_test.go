package parse_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/parse"
	"github.com/intentd/intentd/internal/schema"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// readers are named after the folders of testdata/broken.
var readers = map[string]func(name string, data []byte) diag.List{
	"intent":  problemsOf(parse.Intent),
	"include": problemsOf(parse.Include),
	"schema":  problemsOf(parse.Schema),
	"config":  problemsOf(parse.Config),
	"data": func(name string, data []byte) diag.List {
		_, problems := parse.Data(name, data, schema.Anything)
		return problems
	},
}

func problemsOf[T any](read func(string, []byte) (T, diag.List)) func(string, []byte) diag.List {
	return func(name string, data []byte) diag.List {
		_, problems := read(name, data)
		return problems
	}
}

func samples(t testing.TB, pattern string) []string {
	t.Helper()
	var paths []string
	for _, extension := range []string{".yaml", ".json"} {
		matches, _ := filepath.Glob(pattern + extension)
		paths = append(paths, matches...)
	}
	if len(paths) == 0 {
		t.Fatalf("no files match %s", pattern)
	}
	return paths
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestBrokenFiles(t *testing.T) {
	for _, path := range samples(t, "testdata/broken/*/*") {
		kind, name := filepath.Base(filepath.Dir(path)), filepath.Base(path)
		t.Run(kind+"/"+name, func(t *testing.T) {
			problems := readers[kind](name, readFile(t, path))
			if len(problems) == 0 {
				t.Fatal("no problem was found")
			}
			got := problems.Error() + "\n"
			if strings.Contains(got, "made-up") {
				t.Errorf("a secret is shown:\n%s", got)
			}
			if *update {
				if err := os.WriteFile(path+".out", []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(string(readFile(t, path+".out")), got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func Fuzz(f *testing.F) {
	for _, path := range append(samples(f, "testdata/broken/*/*"), samples(f, "testdata/valid/*")...) {
		f.Add(readFile(f, path), strings.HasSuffix(path, ".json"))
	}
	f.Fuzz(func(t *testing.T, data []byte, isJSON bool) {
		name := map[bool]string{false: "f.yaml", true: "f.json"}[isJSON]
		for _, read := range readers {
			for _, problem := range read(name, data) {
				if problem.Line < 1 || problem.Column < 1 || strings.Contains(problem.Message, "\n") {
					t.Errorf("badly formed problem: %s", problem.Detail())
				}
				_ = problem.Detail()
			}
		}
		if intent, problems := parse.Intent(name, data); !problems.HasErrors() && intent.Prompt.Value == "" {
			t.Error("an intent with no prompt was accepted")
		}
	})
}
