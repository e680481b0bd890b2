package cli

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// paceCollector keeps garbage to a small share of a large heap until ctx is
// done, unless the operator has tuned the collector.
//
// A busy service's memory is mostly the buffers of calls that wait for a
// model. Go would let as much again pile up between collections. A fixed GOGC
// would slow a small heap down, and a fixed GOMEMLIMIT would thrash a large one.
func paceCollector(ctx context.Context) {
	const (
		garbageBytes           = 32 << 20
		minPercent, maxPercent = 15, 100
	)
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	defer debug.SetGCPercent(maxPercent)
	inUse := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	for current, tick := maxPercent, time.Tick(200*time.Millisecond); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
		metrics.Read(inUse)
		bytes := max(1, inUse[0].Value.Uint64()+inUse[1].Value.Uint64())
		if percent := int(min(max(100*garbageBytes/bytes, minPercent), maxPercent)); percent != current {
			current = percent
			debug.SetGCPercent(percent)
		}
	}
}
