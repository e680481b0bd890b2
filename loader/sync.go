package loader

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/intentd/intentd/internal/rollout"
	"github.com/intentd/intentd/loader/internal/compile"
	"github.com/intentd/intentd/loader/internal/tree"
)

// syncEvery lets replicas agree on a rollback within a second or so.
const syncEvery = 500 * time.Millisecond

// shared is what a catalog knows of the ledger that it shares with its replicas and its later self.
type shared struct {
	ledger  rollout.Ledger
	failing atomic.Bool // so that no edit waits for a store that is known to be down

	// syncing is held for a whole exchange with the ledger.
	syncing  sync.Mutex
	position int64
	reread   atomic.Bool // some state could not be followed, for want of the store

	// Catalog.serving guards these.
	states  map[string]rollout.State // the ledger's last of each intent
	unsaved map[string]unsaved
}

// unsaved is a state that the ledger has yet to hear of.
type unsaved struct {
	rollout.State
	revisions []*Revision
	tables    []*tree.File
	// arrived is set for a revision that was just accepted. Any other change
	// is dropped if a replica has accepted a newer one meanwhile.
	arrived bool
}

// storeError is a failure of the store, as against a refusal.
type storeError struct{ error }

func (e storeError) Error() string { return "the store cannot be used: " + e.error.Error() }
func (e storeError) Unwrap() error { return e.error }

func isStoreError(err error) bool {
	_, is := errors.AsType[storeError](err)
	return is
}

// consult bounds one request to the ledger. One that carries more gets longer.
func (c *Catalog) consult(ctx context.Context, extra time.Duration, request func(context.Context) error) error {
	if c.starting() {
		extra += 30 * time.Second // what is not restored now never is
	}
	bounded, cancel := context.WithTimeout(ctx, 2*time.Second+extra)
	defer cancel()
	err := request(bounded)
	if err == nil || errors.Is(err, rollout.ErrBehind) || errors.Is(err, rollout.ErrUnknown) {
		return err
	}
	if c.reread.Store(true); ctx.Err() == nil && !c.failing.Swap(true) {
		c.options.engine.Logger.Warn("revisions cannot be saved or shared for now; edits still go live", "error", err)
	}
	return storeError{err}
}

// lastState returns where an intent stands, saved or not.
func (c *Catalog) lastState(name string) (state rollout.State, known bool) {
	c.serving.Lock()
	defer c.serving.Unlock()
	if state, known = c.states[name]; c.unsaved[name].arrived || c.unsaved[name].Revision == state.Revision && known {
		return c.unsaved[name].State, true
	}
	return state, known
}

// recentCalls returns how the store saw a revision fare, if it can say.
func (c *Catalog) recentCalls(ctx context.Context, revision *Revision, since time.Time) (tally rollout.Tally) {
	if !c.failing.Load() {
		_ = c.consult(ctx, 0, func(ctx context.Context) (err error) { // this program's own count is there to fall back on
			tally, err = c.ledger.Recent(ctx, revision.Name(), revision.ID(), since)
			return err
		})
	}
	return tally
}

// note marks an entry's state as unsaved. The caller holds Catalog.serving.
func (c *Catalog) note(e *entry, arrived bool) {
	if e.course.Load() != nil {
		state := e.state()
		state.arrived = arrived && state.Revision != c.states[e.name].Revision || c.unsaved[e.name].arrived
		c.unsaved[e.name] = state
	}
}

func (e *entry) state() unsaved {
	course := e.course.Load()
	state := rollout.State{Intent: e.name, Revision: course.newest.ID(), Since: course.since, Decision: course.Decision, Off: e.off}
	if e.problems.HasErrors() && e.refused != "" && e.refused != state.Revision {
		state.Refused, state.RefusedAt, state.RefusedFor = e.refused, e.refusedAt, fmt.Sprintf("%.300s", e.problems.Errors()[0])
	}
	tables := course.tables()
	state.Rows = compile.VersionOf(tables)
	return unsaved{State: state, revisions: []*Revision{course.newest, course.other}, tables: tables}
}

// noteGone keeps a deleted file's revision from being restored. The caller holds Catalog.serving.
func (c *Catalog) noteGone(name string) {
	if delete(c.unsaved, name); c.states[name].Revision != "" {
		state := c.states[name]
		state.Gone = true
		c.unsaved[name] = unsaved{State: state}
	}
}

// keepInSync follows what replicas and commands decide, and saves what the store missed.
func (c *Catalog) keepInSync() {
	ticks := time.NewTicker(syncEvery)
	defer ticks.Stop()
	for {
		select {
		case <-ticks.C:
			c.syncAndTell()
		case <-c.closed:
			c.syncAndTell()
			return
		}
	}
}

func (c *Catalog) syncAndTell() {
	defer c.subscribers.deliver(c.options.engine.Logger)
	c.syncing.Lock()
	defer c.syncing.Unlock()
	_ = c.sync(context.Background()) // it has been logged, and will be tried again
}

// syncIfUp is for a scan, which must not be held up.
func (c *Catalog) syncIfUp() {
	if !c.failing.Load() {
		c.syncing.Lock()
		defer c.syncing.Unlock()
		_ = c.sync(context.Background()) // it has been logged, and will be tried again
	}
}

// sync reads what is new in the ledger, and adds what is unsaved. The caller holds syncing.
func (c *Catalog) sync(ctx context.Context) (err error) {
	for err = rollout.ErrBehind; errors.Is(err, rollout.ErrBehind); {
		if err = c.catchUp(ctx); err == nil {
			err = c.save(ctx)
		}
	}
	if err == nil && c.failing.Swap(false) {
		c.options.engine.Logger.Info("revisions are saved and shared again")
	}
	return err
}

func (c *Catalog) catchUp(ctx context.Context) error {
	after, rereading := c.position, c.reread.Swap(false)
	if rereading {
		after = 0
	}
	var states []rollout.State
	err := c.consult(ctx, 0, func(ctx context.Context) (err error) {
		if states, after, err = c.ledger.Newest(ctx, after); err == nil {
			c.position = after
		}
		return err
	})
	for _, state := range states {
		if err == nil {
			err = c.follow(ctx, state, false)
		}
	}
	return err
}

// follow takes over a decision about the revision that this program has, whoever made it.
// A verdict of its own that is not yet saved gives way to news, and to a person's order.
func (c *Catalog) follow(ctx context.Context, state rollout.State, ordered bool) error {
	c.serving.Lock()
	isNews := ordered || c.states[state.Intent] != state
	c.states[state.Intent] = state
	if own := c.unsaved[state.Intent]; isNews && own.Revision == state.Revision {
		own.Decision, own.Since, own.arrived = state.Decision, state.Since, false
		c.unsaved[state.Intent] = own
	}
	e := c.entries[state.Intent]
	if e != nil && state.Gone { // from the folder of another program, but not from this one's
		c.note(e, false)
	}
	c.serving.Unlock()
	if e == nil {
		return nil
	}
	for {
		was := e.course.Load()
		switch {
		case was == nil || was.newest.ID() != state.Revision:
			return nil
		case was.Decision != state.Decision && !isNews:
			return nil
		case was.Decision == state.Decision && (was.Stage == rollout.Live || was.other != nil):
			return nil
		}
		next, err := c.resume(ctx, e, state, was.newest)
		if err != nil || c.steerFrom(was, e, next) {
			return err
		}
	}
}

func (c *Catalog) steerFrom(was *course, e *entry, next *course) bool {
	c.serving.Lock()
	defer c.serving.Unlock()
	if e.course.Load() != was {
		return false
	}
	if c.steer(e, next); c.unsaved[e.name].Revision == next.newest.ID() {
		c.note(e, false)
	}
	return true
}

func (c *Catalog) save(ctx context.Context) error {
	c.serving.Lock()
	taken := maps.Clone(c.unsaved)
	var changes []rollout.Change
	for _, name := range slices.Sorted(maps.Keys(taken)) {
		if own, last := taken[name], c.states[name]; own.State != last && (own.arrived || own.Revision == last.Revision) {
			changes = append(changes, changeOf(last, own))
		}
	}
	c.serving.Unlock()
	if err := c.append(ctx, changes); err != nil {
		return err
	}

	c.serving.Lock()
	defer c.serving.Unlock()
	for name, own := range taken {
		if now := c.unsaved[name]; now.State == own.State {
			delete(c.unsaved, name)
		} else if now.Revision == own.Revision {
			now.arrived = false
			c.unsaved[name] = now
		}
	}
	return nil
}

func changeOf(last rollout.State, now unsaved) rollout.Change {
	change := rollout.Change{State: now.State, Sources: map[string][]rollout.File{}}
	for _, revision := range now.revisions {
		if revision != nil {
			change.Sources[revision.ID()] = revision.sources()
		}
	}
	if now.Rows != last.Rows {
		change.Sources[rollout.Rows] = nil
		for _, file := range now.tables {
			change.Sources[rollout.Rows] = append(change.Sources[rollout.Rows], rollout.File{Path: file.Path, Text: file.Text})
		}
	}
	change.RolledBack = now.Stage == rollout.RolledBack && (last.Revision != now.Revision || last.Stage != now.Stage || last.Other != now.Other)
	change.TurnedWorse = now.Worse && !last.Worse
	return change
}

// append needs syncing to be held.
func (c *Catalog) append(ctx context.Context, changes []rollout.Change) error {
	if len(changes) == 0 {
		return nil
	}
	const perChange, perByte = 10 * time.Millisecond, time.Microsecond
	var extra time.Duration
	for _, change := range changes {
		extra += perChange
		for _, file := range slices.Concat(change.Sources[change.Revision], change.Sources[rollout.Rows]) {
			extra += time.Duration(len(file.Text)) * perByte
		}
	}
	if err := c.consult(ctx, extra, func(ctx context.Context) error { return c.ledger.Append(ctx, c.position, changes) }); err != nil {
		return err
	}
	c.position += int64(len(changes))
	c.serving.Lock()
	defer c.serving.Unlock()
	for _, change := range changes {
		c.states[change.Intent] = change.State
	}
	return nil
}
