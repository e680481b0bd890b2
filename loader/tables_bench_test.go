package loader_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/intentd/intentd/loader"
)

// From the save of 100,000 rows to their being live, with an index for `find` and one for `closest`.
func BenchmarkTableSaveToLive(b *testing.B) {
	var rows strings.Builder
	rows.WriteString("id,name,limit,since\n")
	for i := range 100_000 {
		fmt.Fprintf(&rows, "V-%d,Müller Trading %x,%d.50,2026-01-%02d\n", i, i*7919, i%900, 1+i%28)
	}
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	s := newSite(b, files{"_v.csv": "id,name,limit,since\n", "x.yaml": `prompt: Read.
tables: {v: {file: _v.csv, fields: {limit: number, since: date}}}
output: {fields: {name: string}}
rules: [{rule: 'has(tables.v.find("name", output.name))', message: '${tables.v.closest("name", output.name, 3)}', on_fail: review}]`}).open()
	before := heap()
	for i := 0; b.Loop(); i++ {
		s.replace("_v.csv", fmt.Sprint(rows.String(), "W-", i, ",New,1,2026-01-01\n"))
		s.await("x", loader.NewRows)
	}
	b.ReportMetric((heap()-before)/float64(rows.Len()), "×file")
}
