package clients_test

import (
	"fmt"
	"regexp"
	"testing"
)

// BenchmarkCall times each client against plain HTTP in its language, with lines in the
// answer, in the input or in drafts. The programs time themselves, so pass -benchtime 1x.
func BenchmarkCall(b *testing.B) {
	s := newSite(b, parrot())
	s.copy("testdata/timing", ".")
	s.generate()
	s.lintPython()
	s.compileTypeScript()
	s.serve("--store", "off")
	for _, program := range []string{"timing.py", "timing.ts"} {
		for _, work := range []string{"answer", "input", "drafts"} {
			for _, size := range []struct{ lines, calls int }{{20, 200}, {2000, 5}, {20000, 1}} {
				b.Run(fmt.Sprintf("%s/%s/%d", program, work, size.lines), func(b *testing.B) {
					s := s.in(b)
					for _, way := range []string{"raw", "client"} {
						var cpu, passed float64
						_, err := fmt.Sscan(s.run(fmt.Sprintln(runner(program), work, way, size.lines, size.calls)), &cpu, &passed)
						s.must(err)
						b.ReportMetric(cpu, way+"-cpu-ms")
						b.ReportMetric(passed, way+"-ms")
					}
					b.ReportMetric(0, "ns/op")
				})
			}
		}
	}
}

// BenchmarkGen generates from a thousand invoice intents. `list` shows what loading them costs.
func BenchmarkGen(b *testing.B) {
	s := newSite(b, parrot())
	untested := regexp.MustCompile(`(?ms)^tests:.*`).ReplaceAllString(s.read("../../intents/invoice.yaml"), "")
	for n := range 1000 {
		s.write(fmt.Sprintf("intents/invoice-%d.yaml", n), untested)
	}
	for _, command := range []string{"list", "gen go", "gen python", "gen typescript"} {
		b.Run(command, func(b *testing.B) {
			for b.Loop() {
				s.in(b).run("intentd " + command)
			}
		})
	}
}
