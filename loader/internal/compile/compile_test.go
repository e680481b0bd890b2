package compile_test

import (
	"fmt"
	"log/slog"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/intentd/intentd/loader"
)

// Memory stands in for time here, as it does not depend on the machine.
func TestManyErrorsOnOneLineCostNoMoreEach(t *testing.T) {
	for name, c := range map[string]struct{ file, item string }{
		"schema":     {`{"prompt": "Count.", "output": {"properties": {%s}}}`, `"f#": {"minimum": "a"}`},
		"references": {`{"prompt": "Count.", "output": {"$defs": {%s}, "properties": {%[1]s}}}`, `"f#": {"$ref": "#/$defs/none"}`},
		"fallback":   {`{"prompt": "Count.", "output": {"items": "integer"}, "fallback": [%s]}`, `"f#"`},
	} {
		bytesEach := func(count int) uint64 {
			items := make([]string, count)
			for i := range items {
				items[i] = strings.Replace(c.item, "#", fmt.Sprint(i), 1)
			}
			files := fstest.MapFS{"a.json": {Data: fmt.Appendf(nil, c.file, strings.Join(items, ","))}}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			catalog, err := loader.OpenFS(files, loader.WithLogger(slog.New(slog.DiscardHandler)))
			if err != nil {
				t.Fatal(err)
			}
			defer catalog.Close()
			if reported := strings.Count(catalog.Status()[0].Problems.Error(), ": error: "); reported != count {
				t.Fatalf("%s: %d of %d errors are reported", name, reported, count)
			}
			runtime.ReadMemStats(&after)
			return (after.TotalAlloc - before.TotalAlloc) / uint64(count)
		}
		if few, many := bytesEach(500), bytesEach(4000); many > 2*few {
			t.Errorf("%s: an error costs %d bytes among few, and %d among many", name, few, many)
		}
	}
}
