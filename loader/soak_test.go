package loader_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/intentd/intentd/loader"
)

// stamped returns an intent whose schema, adjustment and rule each hold n, and agree only within one revision.
func stamped(n int) string {
	return fmt.Sprintf(`description: '%d'
output:
  fields:
    count: {type: integer, maximum: %[1]d}
adjust:
  - {set: {count: %[1]d}, reason: Stamped.}
rules:
  - {name: same, rule: output.count == %[1]d, message: Mixed.}
prompt: Count the apples.
`, n)
}

func TestSoak(t *testing.T) {
	const callers, edits, intents = 64, 2000, 4
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	type counted struct {
		Count int `json:"count"`
	}
	name := func(i int) string { return fmt.Sprintf("team%d/a", i%intents) }
	s := newSite(t, nil)
	for i := range intents {
		s.write(name(i)+".yaml", stamped(0))
	}
	s.open(loader.WithQuietTime(0), loader.WithSettleTime(0))
	defer s.Close()

	var stamps sync.Map // by revision: what the first call on it got
	var calls atomic.Int64
	var calling sync.WaitGroup
	turns := make(chan struct{}, callers) // callers that ran flat out would starve the reloads on a small machine
	for i := range callers {
		bound, err := loader.Bind[string, counted](s.Catalog, name(i))
		must(t, err)
		calling.Go(func() {
			for range turns {
				result := bound.Verify(t.Context(), "apples", `{"count": 0}`)
				if stamp, _ := stamps.LoadOrStore(result.Revision, result.Value.Count); !result.Success || stamp != result.Value.Count {
					t.Errorf("revision %s gave %v, and then %+v", result.Revision, stamp, result)
				}
				calls.Add(1)
			}
		})
	}
	stop := keepDoing(func() {
		for range 4 {
			turns <- struct{}{}
		}
	})

	var warm usage
	for n := 1; n <= edits; n++ {
		if n%3 == 0 {
			s.replace(name(n)+".yaml", []string{broken, stamped(n) + "colour: red\n", strings.ReplaceAll(stamped(n), "count", "total")}[n/3%3]+fmt.Sprintln("#", n))
			s.await(name(n), loader.Rejected)
		} else {
			s.replace(name(n)+".yaml", stamped(n))
			if stamp, _ := stamps.LoadOrStore(s.await(name(n), loader.Activated).New, n); stamp != n {
				t.Fatalf("edit %d gave %v", n, stamp)
			}
		}
		if n == edits/10 {
			warm = measure()
		}
	}
	end := measure()
	stop()
	close(turns)
	calling.Wait()
	t.Logf("%d calls; after warming up %+v, at the end %+v", calls.Load(), warm, end)
	// A reload's workers may still be ending. The test's own record of revisions takes some of the memory.
	if end.goroutines > warm.goroutines+4 || end.watches > warm.watches || end.heap > warm.heap+1<<20 {
		t.Errorf("%+v grew to %+v", warm, end)
	}
}

type usage struct{ goroutines, watches, heap int }

// measure counts watches only on Linux.
func measure() usage {
	runtime.GC()
	runtime.GC() // the first only moves what pools hold
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	u := usage{goroutines: runtime.NumGoroutine(), heap: int(memory.HeapAlloc)}
	descriptors, _ := filepath.Glob("/proc/self/fdinfo/*")
	for _, descriptor := range descriptors {
		info, _ := os.ReadFile(descriptor)
		u.watches += strings.Count(string(info), "inotify wd:")
	}
	return u
}
