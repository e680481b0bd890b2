package loader

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/intentd/intentd/loader/internal/tree"
)

// Reload reads every file again, and returns when what it found is live or
// rejected. It takes no short cut past a file that may be half written, so
// after a new file, a deletion or the removal of a check it takes the settle
// time. A file that is still changing after that is left for later.
//
// The error is for a directory that cannot be read. Problems of files are in [Catalog.Status].
func (c *Catalog) Reload() error {
	latest := time.Now().Add(2 * c.options.settle)
	for last := false; ; {
		due, err := c.scan(tree.Doubt{All: true})
		if err != nil || due.IsZero() || last {
			return err
		}
		last = time.Now().After(latest)
		select {
		case <-time.After(time.Until(due)):
		case <-c.closed:
			return errors.New("the catalog was closed before the reload had finished")
		}
	}
}

// scan brings the catalog in line with the files. If a change has to wait, it
// returns when to scan again.
func (c *Catalog) scan(doubt tree.Doubt) (due time.Time, err error) {
	defer c.subscribers.deliver(c.options.engine.Logger)
	c.changing.Lock()
	defer c.changing.Unlock()

	if err := c.list(); err != nil {
		return time.Time{}, err
	}
	c.files.Refresh(doubt)
	stale := c.findStale(doubt.All)
	if len(stale) > 0 && !c.starting() {
		for _, e := range stale {
			if saysOff(readAll(c.files, e.paths)) {
				c.switchOff(e, false)
			}
		}
		defer c.guardSwitches()()
	}
	c.rebuild(stale)
	ready, due := c.sortOut()
	if len(ready) > 0 || c.starting() {
		c.publish(ready)
	}
	if len(stale) > 0 || len(ready) > 0 {
		c.forgetUnused()
	}
	return due, nil
}

func (c *Catalog) starting() bool { return c.served.Load() == nil }

// list finds the intents' files. While the directory is gone, nothing changes.
func (c *Catalog) list() error {
	logger := c.options.engine.Logger
	listing, err := c.find()
	if err != nil {
		if !c.vanished && !c.starting() {
			logger.Warn("the intents directory cannot be read; every intent keeps serving", "dir", c.Dir(), "error", cause(err))
		}
		c.vanished = true
		for _, e := range c.entries {
			e.goneAt = time.Time{} // a directory that is being deleted loses its files first
		}
		return fmt.Errorf("the intents directory `%s` cannot be read: %w", cmp.Or(c.Dir(), "."), cause(err))
	}
	if c.vanished {
		logger.Info("the intents directory is back", "dir", c.Dir())
	}
	for folder, err := range listing.Unreadable {
		if c.listing.Unreadable[folder] == nil && !errors.Is(err, fs.ErrNotExist) {
			logger.Warn("a folder of intents cannot be read", "folder", folder, "error", cause(err))
		}
	}
	c.listing, c.vanished = listing, false
	return nil
}

func (c *Catalog) find() (tree.Listing, error) {
	if c.options.only == nil {
		return c.dir.List()
	}
	listing := tree.Listing{Intents: map[string][]string{}, Folders: []string{"."}}
	for _, name := range c.options.only {
		if paths := c.dir.Find(name); len(paths) > 0 {
			listing.Intents[name] = paths
		}
	}
	_, err := fs.Stat(c.dir.FS, ".")
	return listing, err
}

// findStale returns the intents whose files have changed. With retry it
// includes the rejected ones, which may have lacked only a validator.
func (c *Catalog) findStale(retry bool) (stale []*entry) {
	c.serving.Lock()
	defer c.serving.Unlock()
	for name, e := range c.entries {
		if _, listed := c.listing.Intents[name]; !listed && !c.listing.Hides(e.paths[0]) {
			e.noteGone()
		}
	}
	for name, paths := range c.listing.Intents {
		e := c.entries[name]
		if e == nil {
			e = &entry{name: name}
			c.entries[name] = e
		}
		if !e.upToDate(paths, c.files) || retry && e.rejected() || e.offAhead {
			e.paths, e.goneAt, e.undecided, e.offAhead = paths, time.Time{}, true, false
			stale = append(stale, e)
		}
	}
	return stale
}

func (c *Catalog) rebuild(stale []*entry) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, e := range stale {
		group.Go(func() error {
			e.latest = c.build(e.name, readAll(c.files, e.paths), c.files)
			e.latest.tables = c.followTables(e)
			return nil
		})
	}
	_ = group.Wait() // a build reports through its candidate
}

func (c *Catalog) forgetUnused() {
	var used []*tree.File
	for _, e := range c.entries {
		if e.latest != nil {
			used = append(used, e.latest.files()...)
		}
	}
	c.files.Keep(used)
}
