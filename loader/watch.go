package loader

import (
	"path/filepath"
	"time"

	"github.com/intentd/intentd/loader/internal/tree"
	"github.com/intentd/intentd/loader/internal/watch"
)

// watch scans after events, when a waiting change is due, and on a slow poll.
// Events only make it quicker: the poll alone finds every change.
func (c *Catalog) watch() {
	hints := watch.New(c.dir.Root, c.options.engine.Logger)
	defer hints.Close()
	poll := time.NewTicker(c.options.poll)
	defer poll.Stop()
	next := time.NewTimer(c.options.poll)
	next.Stop()
	defer next.Stop()

	for {
		var doubt tree.Doubt
		if !c.options.deaf && hints.Follow(c.folders()) {
			doubt.All = true // what happened before the watch began raised no event
			next.Reset(c.options.quiet)
		}
		select {
		case <-c.closed:
			return
		case <-poll.C:
			doubt.Some = true
		case <-next.C:
		case <-hints.Stirred():
			doubt.Names = hints.Gather(c.options.quiet)
		}
		// A directory that cannot be read has been logged, and the next poll tries again.
		if due, _ := c.scan(doubt); !due.IsZero() {
			next.Reset(time.Until(due))
		}
	}
}

// folders returns every folder in which a change could matter.
func (c *Catalog) folders() map[string]bool {
	c.changing.Lock()
	defer c.changing.Unlock()
	folders := c.files.Folders()
	for _, folder := range c.listing.Folders {
		folders[filepath.Join(c.dir.Root, filepath.FromSlash(folder))] = true
	}
	return folders
}
