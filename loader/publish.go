package loader

import (
	"cmp"
	"slices"
	"time"
)

// publish decides on the entries, and swaps in all that they change at once. The
// ledger hears first, so that no restart brings back less than what has served.
func (c *Catalog) publish(ready []*entry) {
	starting := c.starting()
	for _, e := range c.entries {
		if e.blocked && !e.undecided {
			ready = append(ready, e)
		}
	}
	slices.SortFunc(ready, usersFirst)
	c.syncIfUp()
	var events []Event
	for _, e := range ready {
		rows := e.course.Load().tables()
		event, happened := c.decide(e, starting)
		if happened && (!starting || event.Kind == Rejected) {
			events = append(events, event)
			if event.Kind == Activated && e.course.Load().Worse {
				events = append(events, Event{Intent: e.name, Kind: Worsened, Old: event.New, New: event.New, Reason: event.Reason})
			}
		}
		c.refreshRows(e)
		if paths := changedPaths(rows, e.course.Load().tables()); paths != nil && !starting && event.Kind != Activated {
			events = append(events, Event{Intent: e.name, Kind: NewRows, Old: event.Old, New: event.Old, Files: paths})
		}
		c.noteIfBrokenUser(e)
	}
	slices.SortStableFunc(events, func(a, b Event) int { return cmp.Compare(a.Intent, b.Intent) })
	if starting && c.options.only == nil {
		c.noteDeletedMeanwhile()
	}
	c.syncIfUp()

	c.serving.Lock()
	defer c.serving.Unlock()
	c.swap(ready, events...)
}

func (c *Catalog) noteDeletedMeanwhile() {
	c.serving.Lock()
	defer c.serving.Unlock()
	for name := range c.states {
		if c.entries[name] == nil && !c.listing.Hides(name) {
			c.noteGone(name)
		}
	}
}

// decide brings an entry in line with its latest files, and says what happened, if anything did.
func (c *Catalog) decide(e *entry, starting bool) (event Event, happened bool) {
	e.undecided, e.blocked = false, false
	event = Event{Intent: e.name, Files: e.paths}
	if course := e.course.Load(); course != nil {
		event.Old = course.serving().ID()
	}
	switch {
	case e.latest == nil && len(e.bindings) == 0:
		return c.remove(e, event)
	case e.latest == nil:
		unit := e.accepted().unit
		event.Problems = unit.Show(Diagnostics{unit.FileErrorf("the file is gone, but the app still uses the intent `%s`", e.name).
			WithHelp("put the file back, or the app will fail to start next time; `disabled: true` in it switches the intent off")})
	default:
		event.New, event.Files = e.latest.unit.Revision, e.changedFiles()
		event.Problems = c.gate(e.latest, e.standing(), toServe)
		for _, user := range users(e.accepted(), e.latest.unit, c.brokenUsers) {
			event.Problems, e.blocked = append(event.Problems, breaks(e.latest.unit, user.name, user.problems)...), true
		}
	}
	if event.Problems.HasErrors() {
		return c.reject(e, event, starting)
	}
	return c.accept(e, event)
}

func (c *Catalog) remove(e *entry, event Event) (_ Event, happened bool) {
	c.serving.Lock()
	defer c.serving.Unlock()
	event.Kind, happened, e.file = Removed, e.file != "", ""
	e.course.Store(nil)
	delete(c.entries, e.name)
	c.noteGone(e.name)
	return event, happened
}

func (c *Catalog) reject(e *entry, event Event, starting bool) (_ Event, happened bool) {
	off := e.latest != nil && saysOff(readAll(c.files, e.paths))
	if starting {
		if restored, wasOff := c.restore(e); restored != nil {
			e.course.Store(restored)
			event.Old, off = restored.serving().ID(), off || wasOff
		}
	}

	c.serving.Lock()
	defer c.serving.Unlock()
	event.Kind, happened = Rejected, e.refused != event.New || !slices.Equal(e.problems, event.Problems)
	if happened {
		e.since, e.refusedAt = time.Now(), time.Now().UTC()
	}
	// Only a file that loads switches an intent on again.
	e.off = off || e.offAhead || e.off && e.accepted() != nil
	e.file, e.problems, e.refused = e.paths[0], event.Problems, event.New
	c.note(e, false)
	return event, happened
}

func (c *Catalog) accept(e *entry, event Event) (_ Event, happened bool) {
	newest := e.latest.revision
	newest.record = c.recordOf(newest)
	var next *course
	if accepted := e.accepted(); accepted == nil || accepted.ID() != newest.ID() {
		next = c.begin(e, newest)
	}

	c.serving.Lock()
	defer c.serving.Unlock()
	off := newest.Disabled() || e.offAhead
	if was := e.course.Load(); next == nil {
		next = new(*was)
		next.newest = newest // whose rows or line endings may differ
		event.Kind, happened = Restored, e.rejected() || e.off != off
	} else {
		event.Kind, event.Reason, happened = Activated, next.Reason, true
		if was == nil {
			event.compareChecks(nil, newest)
		} else {
			event.compareChecks(was.serving(), newest)
		}
	}
	if happened {
		e.since = time.Now()
	}
	e.course.Store(next)
	e.file, e.problems, e.off = e.paths[0], event.Problems, off
	c.note(e, event.Kind == Activated)
	return event, happened
}
