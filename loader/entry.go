package loader

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/intentd/intentd/loader/internal/cutshort"
	"github.com/intentd/intentd/loader/internal/tree"
)

// entry is all that a catalog knows of one intent.
type entry struct {
	name string

	// Catalog.changing guards these.
	paths     []string   // where its file was last seen; several if files compete for the name
	latest    *candidate // what the files make now; nil if there is no file
	goneAt    time.Time  // when the file was found missing
	undecided bool       // what serves does not reflect latest yet
	blocked   bool       // latest was rejected for the sake of a file that runs it

	// These are written under both of the catalog's locks.
	file      string // "" until there is something to say
	problems  Diagnostics
	refused   string // the revision that was last rejected
	refusedAt time.Time
	bindings  []binding

	// These are written under Catalog.serving.
	course   atomic.Pointer[course] // nil if no revision has loaded
	since    time.Time
	off      bool
	offAhead bool // by a text of the file that no scan has read yet
}

// accepted returns the newest revision that loaded, or nil.
func (e *entry) accepted() *Revision {
	if course := e.course.Load(); course != nil {
		return course.newest
	}
	return nil
}

// standing is what an edit to an intent must live up to.
type standing struct {
	live     *Revision
	bindings []binding // only ever appended to
}

func (e *entry) standing() standing { return standing{e.accepted(), e.bindings} }

func (e *entry) rejected() bool { return e.problems.HasErrors() }

func (e *entry) upToDate(paths []string, files *tree.Cache) bool {
	return e.latest != nil && slices.Equal(e.paths, paths) &&
		!slices.ContainsFunc(e.latest.files(), func(f *tree.File) bool { return !files.Current(f) }) &&
		len(withOthers(e.latest.tables, e.course.Load().tables())) == len(e.latest.tables) // a rollback may have brought back a table
}

func (e *entry) noteGone() {
	if e.latest != nil {
		e.latest, e.undecided = nil, true
	}
	if e.goneAt.IsZero() {
		e.goneAt = time.Now()
	}
}

// changedFiles returns the paths whose content differs between the live revision and the latest files.
func (e *entry) changedFiles() (paths []string) {
	before := map[string]*tree.File{}
	if live := e.accepted(); live != nil {
		for _, file := range slices.Concat(live.unit.Files, e.course.Load().tables()) {
			before[file.Path] = file
		}
	}
	for _, file := range e.latest.files() {
		if old := before[file.Path]; old == nil || !old.Same(file) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// sortOut returns the entries whose change can be decided now, and when the first of the others can be.
func (c *Catalog) sortOut() (ready []*entry, due time.Time) {
	now, unsettled := time.Now(), map[string]bool{}
	for _, e := range c.entries {
		if !e.undecided {
			continue
		}
		until := c.heldUntil(e, now)
		if !until.After(now) {
			ready = append(ready, e)
			continue
		}
		if due.IsZero() || until.Before(due) {
			due = until
		}
		if e.latest != nil && e.accepted() != nil {
			for _, path := range e.changedFiles() {
				unsettled[path] = true
			}
		}
	}
	// Intents that share an edited file wait for each other.
	return slices.DeleteFunc(ready, func(e *entry) bool {
		return len(unsettled) > 0 && e.latest != nil && slices.ContainsFunc(e.changedFiles(), func(path string) bool { return unsettled[path] })
	}), due
}

// heldUntil returns how long a change must wait to show that its writer has finished.
func (c *Catalog) heldUntil(e *entry, now time.Time) time.Time {
	switch {
	case c.starting():
		return now
	case e.latest == nil && e.accepted() == nil:
		return now // nothing is lost
	case e.latest == nil:
		return e.goneAt.Add(c.options.settle)
	case slices.ContainsFunc(e.latest.files(), c.files.Moved):
		return now.Add(c.options.quiet + 1) // it may hold parts from before and after a write
	}
	var changedAt time.Time
	for _, file := range e.latest.files() {
		if at := c.files.ChangedAt(file); at.After(changedAt) {
			changedAt = at
		}
	}
	settled := changedAt.Add(c.options.settle)
	if !settled.After(now) {
		return now
	}
	if live := e.accepted(); live == nil && cutshort.New(e.latest.unit) ||
		live != nil && (cutshort.Edit(live.unit, e.latest.unit) || cutshort.Rows(e.course.Load().tables(), e.latest.tables)) {
		return settled
	}
	return now
}
