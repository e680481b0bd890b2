package cli

import (
	"context"
	"math"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// paceCollector keeps spare memory to a small share of what is in use until
// ctx is done, unless the operator has tuned the collector.
//
// A busy service's memory is mostly the stacks and buffers of calls that wait
// for a model, and Go would let as much again pile up between collections. A
// fixed GOGC would slow a small heap down and a fixed GOMEMLIMIT would thrash a
// large one, so the soft limit follows the need.
func paceCollector(ctx context.Context) {
	const leastSpare, spareShare = 22 << 20, 18
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	defer debug.SetMemoryLimit(math.MaxInt64)
	needs := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"},
		{Name: "/memory/classes/heap/unused:bytes"},
		{Name: "/memory/classes/heap/stacks:bytes"},
		{Name: "/memory/classes/metadata/mspan/inuse:bytes"},
		{Name: "/memory/classes/metadata/other:bytes"},
		{Name: "/memory/classes/other:bytes"},
	}
	for tick := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		metrics.Read(needs)
		var needed int64
		for _, need := range needs {
			needed += int64(need.Value.Uint64())
		}
		debug.SetMemoryLimit(needed + max(leastSpare, needed/spareShare))
	}
}
