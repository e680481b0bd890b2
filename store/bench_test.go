//go:build unix

package store_test

import (
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/storetest"
	"github.com/intentd/intentd/loader"
	"github.com/intentd/intentd/spec"
)

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a wrong argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkRecording makes 5,000 calls a second, and gives the CPU time of the whole process, the writing included.
func BenchmarkRecording(b *testing.B) {
	for _, kind := range []string{"no_store", "sqlite", "sqlite_one_tag", "sqlite_all_content", "postgres"} {
		b.Run(kind, func(b *testing.B) {
			location, keeping, options := storetest.SQLite(b), spec.Keeping{}, []loader.Option(nil)
			switch kind {
			case "no_store":
				options = append(options, loader.WithStore(nil))
			case "sqlite_all_content":
				keeping.Content = spec.KeepAll
			case "postgres":
				location = storetest.Postgres(b)
			}
			d := openDesk(b, location, keeping, options...)
			started, before := time.Now(), cpuTime()
			for i := 0; b.Loop(); i++ {
				var tags map[string]string
				if kind == "sqlite_one_tag" {
					tags = map[string]string{"customer": fmt.Sprint(i % 1000)}
				}
				if d.order("A-7 2", engine.WithTags(tags)); i%50 == 0 {
					time.Sleep(time.Until(started.Add(time.Duration(i) * time.Second / 5000)))
				}
			}
			ended := time.Now()
			check(b, d.store.Close())
			b.ReportMetric(float64((cpuTime()-before).Microseconds())/float64(b.N), "cpu-µs/call")
			b.ReportMetric(float64(time.Since(ended).Milliseconds()), "ms-behind")
			b.ReportMetric(float64(d.store.Health().Lost), "lost")
			if info, err := os.Stat(location); err == nil {
				b.ReportMetric(float64(info.Size())/float64(b.N), "bytes/call")
			}
		})
	}
}
