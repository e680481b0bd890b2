package loader

import (
	"slices"
	"time"

	"github.com/intentd/intentd/loader/internal/cutshort"
	"github.com/intentd/intentd/loader/internal/tree"
)

// entry is all that a catalog knows of one intent. Catalog.changing guards it.
type entry struct {
	name      string
	paths     []string   // where its file was last seen; several if files compete for the name
	latest    *candidate // what the files make now; nil if there is no file
	goneAt    time.Time  // when the file was found missing
	undecided bool       // status does not reflect latest yet
	status    *Status    // as published; nil until there is something to say
	refused   string     // the revision that was last rejected
	bindings  []binding
}

func (e *entry) live() *Revision {
	if e.status == nil {
		return nil
	}
	return e.status.Live
}

// standing is what an edit to an intent must live up to.
type standing struct {
	live     *Revision
	bindings []binding // only ever appended to
}

func (e *entry) standing() standing { return standing{e.live(), e.bindings} }

func (e *entry) rejected() bool { return e.status != nil && e.status.Problems.HasErrors() }

func (e *entry) upToDate(paths []string, files *tree.Cache) bool {
	return e.latest != nil && slices.Equal(e.paths, paths) &&
		!slices.ContainsFunc(e.latest.unit.Files, func(f *tree.File) bool { return !files.Current(f) })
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
	if live := e.live(); live != nil {
		for _, file := range live.unit.Files {
			before[file.Path] = file
		}
	}
	for _, file := range e.latest.unit.Files {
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
		if e.latest != nil && e.live() != nil {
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
	case e.latest == nil && e.live() == nil:
		return now // nothing is lost
	case e.latest == nil:
		return e.goneAt.Add(c.options.settle)
	case slices.ContainsFunc(e.latest.unit.Files, c.files.Moved):
		return now.Add(c.options.quiet + 1) // it may hold parts from before and after a write
	}
	var changedAt time.Time
	for _, file := range e.latest.unit.Files {
		if at := c.files.ChangedAt(file); at.After(changedAt) {
			changedAt = at
		}
	}
	settled := changedAt.Add(c.options.settle)
	if !settled.After(now) {
		return now
	}
	if live := e.live(); live == nil && cutshort.New(e.latest.unit) || live != nil && cutshort.Edit(live.unit, e.latest.unit) {
		return settled
	}
	return now
}

// decide sets an entry's status from its latest files, and says what happened, if anything did.
func (c *Catalog) decide(e *entry) (event Event, happened bool) {
	e.undecided = false
	before, live := e.status, e.live()
	wasRejected := e.rejected()
	event = Event{Intent: e.name}
	if live != nil {
		event.Old = live.ID()
	}
	if e.latest == nil && len(e.bindings) == 0 {
		e.status, event.Kind, event.Files = nil, Removed, e.paths
		return event, before != nil
	}

	if e.latest == nil {
		event.Files = e.paths
		event.Problems = live.unit.Show(Diagnostics{live.unit.FileErrorf("the file is gone, but the app still uses the intent `%s`", e.name).
			WithHelp("put the file back, or the app will fail to start next time; `disabled: true` in it switches the intent off")})
	} else {
		event.New, event.Files = e.latest.unit.Revision, e.changedFiles()
		event.Problems = c.gate(e.latest, e.standing(), false)
	}
	e.status = &Status{Name: e.name, File: e.paths[0], Live: live, Problems: event.Problems, Since: time.Now()}
	if !event.Problems.HasErrors() {
		e.status.Live = e.latest.revision
	}
	switch {
	case event.Problems.HasErrors():
		event.Kind, happened = Rejected, !wasRejected || e.refused != event.New || !slices.Equal(before.Problems, event.Problems)
		e.refused = event.New
	case event.New == event.Old:
		event.Kind, happened = Restored, wasRejected
	default:
		event.Kind, happened = Activated, true
		var checks []string
		if live != nil {
			checks = live.Checks()
		}
		event.ChecksAdded, event.ChecksRemoved = without(e.status.Live.Checks(), checks), without(checks, e.status.Live.Checks())
	}
	if !happened {
		e.status.Since = before.Since
	}
	return event, happened
}

func without(names, others []string) (rest []string) {
	excluded := make(map[string]bool, len(others))
	for _, name := range others {
		excluded[name] = true
	}
	for _, name := range names {
		if !excluded[name] {
			rest = append(rest, name)
		}
	}
	return rest
}
