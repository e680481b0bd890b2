//go:build unix

package loader_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/intentd/intentd/loader"
)

// typical returns an intent with five rules, an example and a scripted test. No two share an expression.
func typical(n int) string {
	return strings.ReplaceAll(`description: Turn a customer's email into an order line.
input:
  fields:
    email: string
context:
  fields:
    max_quantity: integer
prompt: |
  Extract purchase request NNN from this email.
  ${input.email}
output:
  fields:
    contact: string
    sku: {type: string, pattern: '^A-\d{4}$'}
    quantity: {type: integer, minimum: 1}
    deliver_by?: date
rules:
  - rule: input.email.mentions(output.sku) || output.quantity == NNN
    message: The email does not mention ${output.sku}.
  - when: has(output.deliver_by)
    rule: output.deliver_by <= today + days(NNN)
    message: ${output.deliver_by} is too far off.
  - rule: output.quantity <= context.max_quantity + NNN
    message: More than ${context.max_quantity} needs approval.
    on_fail: review
  - rule: output.contact.size() < NNN
    message: ${output.contact} is too long for a name.
  - rule: output.quantity != NNN
    message: ${output.quantity} is an order number.
examples:
  - input: {email: Two of A-0007 please. Sam}
    output: {contact: Sam, sku: A-0007, quantity: 2}
tests:
  - input: {email: 40 x A-1192. Dana}
    context: {max_quantity: 100}
    replies:
      - answer: {contact: Dana, sku: A-1129, quantity: 40}
      - answer: {contact: Dana, sku: A-1192, quantity: 40}
    expect: {attempts: 2}
`, "NNN", fmt.Sprint(100+n))
}

func cpuTime(b *testing.B) time.Duration {
	var used syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &used))
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

func BenchmarkCatalog(b *testing.B) {
	for _, size := range []int{1000, 10000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			s := newSite(b, nil)
			for i := range size {
				s.write(fmt.Sprintf("team%d/intent%d.yaml", i/100, i), typical(i))
			}
			b.Run("cold load", func(b *testing.B) { benchmarkColdLoad(b, s) })

			s.open(loader.WithPollInterval(2*time.Second), loader.WithSettleTime(2*time.Second))
			b.Run("save to live", func(b *testing.B) { benchmarkSave(b, s) })
			b.Run("idle", benchmarkIdle)
		})
	}
}

func benchmarkColdLoad(b *testing.B, s *site) {
	heap, cpu := measure().heap, cpuTime(b)
	var catalog *loader.Catalog
	for b.Loop() {
		var err error
		catalog, err = loader.Open(s.dir, loader.WithoutWatching())
		must(b, err)
	}
	b.ReportMetric(float64((cpuTime(b)-cpu).Milliseconds())/float64(b.N), "cpu-ms/op")
	b.ReportMetric(float64(measure().heap-heap)/1e6, "MB-retained")
	lookup(b, catalog, "team0/intent0")
}

func benchmarkSave(b *testing.B, s *site) {
	var waits []time.Duration
	cpu := cpuTime(b)
	for b.Loop() {
		start := time.Now()
		s.write("team0/intent0.yaml", fmt.Sprintf("# saved at %v\n%s", start, typical(len(waits))))
		s.await("team0/intent0", loader.Activated)
		waits = append(waits, time.Since(start))
	}
	slices.Sort(waits)
	b.ReportMetric(waits[len(waits)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(float64((cpuTime(b)-cpu).Milliseconds())/float64(b.N), "cpu-ms/op")
}

func benchmarkIdle(b *testing.B) {
	time.Sleep(5 * time.Second) // files that were just written are read once more
	runtime.GC()
	cpu := cpuTime(b)
	for b.Loop() {
		time.Sleep(10 * time.Second)
	}
	b.ReportMetric(100*(cpuTime(b)-cpu).Seconds()/b.Elapsed().Seconds(), "%core")
}
