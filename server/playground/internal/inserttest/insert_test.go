package inserttest_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/intentd/intentd/server/playground/internal/inserttest"
)

var update = flag.Bool("update", false, "rewrite the expected output")

const item = `  - name: kept
    now: 2026-10-01T09:00:00Z
    input:
      id: 9007199254740993
      sku: "007"
      text: |-
        one

          # two
`

func sources(t testing.TB) map[string]string {
	files, _ := filepath.Glob("testdata/*.in")
	texts := map[string]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		texts[strings.TrimSuffix(file, ".in")] = string(text)
	}
	return texts
}

func TestInto(t *testing.T) {
	for name, source := range sources(t) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			got, line, err := inserttest.Into(source, item)
			if err != nil {
				got = "error: " + err.Error() + "\n"
			} else if start := strings.Join(strings.Split(got, "\n")[line-1:][:2], ""); !strings.Contains(start, "kept") {
				t.Errorf("the test does not start on line %d", line)
			}
			if *update {
				if err := os.WriteFile(name+".out", []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, _ := os.ReadFile(name + ".out")
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func FuzzInto(f *testing.F) {
	for _, source := range sources(f) {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		edited, _, err := inserttest.Into(source, item)
		if err == nil && strings.Count(edited, "#") != strings.Count(source, "#")+1 {
			t.Errorf("a comment was lost:\n%s", edited)
		}
	})
}
