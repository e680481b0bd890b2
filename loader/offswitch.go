package loader

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/intentd/intentd/internal/parse"
	"github.com/intentd/intentd/loader/internal/tree"
)

func saysOff(own []*tree.File) bool {
	return slices.ContainsFunc(own, func(file *tree.File) bool { return parse.SwitchedOff(file.Path, []byte(file.Text)) })
}

// switchOff stops an intent's calls without waiting for its file to settle, compile or pass its tests.
// Ahead is set if the scan under way has read an older text of the file.
func (c *Catalog) switchOff(e *entry, ahead bool) {
	c.serving.Lock()
	defer c.serving.Unlock()
	if e.offAhead = e.offAhead || ahead; e.off || e.file == "" {
		return
	}
	e.off, e.since = true, time.Now()
	c.note(e, false)
	c.swap([]*entry{e}, Event{Intent: e.name, Kind: SwitchedOff, Files: []string{e.file}})
}

// guardSwitches looks out for `disabled: true` while a scan is busy, say with another file's slow tests.
func (c *Catalog) guardSwitches() (stop func()) {
	paths := make(map[*entry][]string, len(c.entries))
	for _, e := range c.entries {
		paths[e] = e.paths
	}
	ctx, cancel := context.WithCancel(context.Background())
	var guard sync.WaitGroup
	guard.Go(func() {
		files, seen := tree.NewCache(c.dir), map[*entry][]*tree.File{}
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(200 * time.Millisecond):
			}
			files.Refresh(tree.Doubt{})
			for e, own := range paths {
				if ctx.Err() != nil {
					return
				}
				if read := readAll(files, own); !slices.Equal(read, seen[e]) {
					if seen[e] = read; saysOff(read) {
						c.switchOff(e, true)
					}
				}
			}
		}
	})
	return func() {
		cancel()
		guard.Wait()
	}
}
