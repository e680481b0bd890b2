package loader

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/rollout"
	"github.com/intentd/intentd/loader/internal/compile"
)

// course is which revisions of an intent serve, and how the newest is watched. It never changes.
type course struct {
	rollout.Decision
	since   time.Time
	newest  *Revision
	other   *Revision // nil unless it serves or stands by
	standby *loop.Standby
	watch   *rollout.Watch
}

// serving returns the revision that gets the calls, or all but a trial's share.
func (c *course) serving() *Revision {
	if c.other != nil && (c.Stage == rollout.RolledBack || c.Share > 0 && c.Share < 1) {
		return c.other
	}
	return c.newest
}

func (c *course) show() Rollout {
	shown := rolloutOf(c.newest.ID(), c.Decision)
	if c.Stage != rollout.Live && c.other == nil {
		return Rollout{Revision: shown.Revision, State: StateLive, Reason: fmt.Sprintf("This program cannot run %s, the revision to go back to. Its log says why.", c.Other)}
	}
	return shown
}

// run makes a call on the revision whose turn it is, and learns from how it went.
func run[Out any](ctx context.Context, c *Catalog, name string, input any, opts []engine.Option) (result engine.Result[Out]) {
	intents := *c.served.Load()
	s := intents[name]
	if s == nil || s.course == nil {
		return loop.Run[Out](ctx, c.intent(name), input, opts...)
	}
	t := c.takeTurn(intents, s)
	result = loop.Run[Out](ctx, t.intent, input, opts...)
	t.end(&result.Report)
	return result
}

// turn is one call on its revision.
type turn struct {
	catalog  *Catalog
	entry    *entry
	revision *Revision
	intent   loop.Intent
	watch    *rollout.Watch
	call     rollout.Call
}

func (c *Catalog) takeTurn(intents map[string]*served, s *served) turn {
	t := turn{catalog: c, entry: s.entry, revision: s.course.newest, watch: s.course.watch}
	if s.course.serving() != t.revision && (t.watch == nil || rand.Float64() >= s.course.Share) {
		t.revision, t.watch = s.course.other, nil
	}
	if t.intent = c.link(intents, t.revision); t.watch != nil {
		t.intent.Standby, t.call = s.course.standby, t.watch.Begin()
	}
	return t
}

func (t *turn) end(report *engine.Report) {
	sign := rollout.SignOf(t.revision.ID(), report)
	t.revision.record.Add(sign, report.Success && report.Revision == t.revision.ID())
	if t.watch != nil {
		if verdict, reason := t.watch.End(t.call, sign); verdict != rollout.Undecided {
			t.catalog.heed(t.entry, t.watch, verdict, reason)
		}
	}
}

// heed acts on a verdict before the next call starts, and leaves the store to catch up.
func (c *Catalog) heed(e *entry, watch *rollout.Watch, verdict rollout.Verdict, reason string) {
	c.serving.Lock()
	defer c.serving.Unlock()
	was := e.course.Load()
	if was == nil || was.watch != watch || verdict == rollout.Doubtful && was.Worse {
		return
	}
	next := &course{since: was.since, newest: was.newest, Decision: rollout.Decision{Stage: rollout.Live, Other: was.Other, Reason: reason}}
	switch onTrial := was.Stage == rollout.Trial; {
	case verdict == rollout.Doubtful:
		next = new(*was)
		next.Worse, next.Reason = true, reason
	case verdict == rollout.Worse && onTrial:
		next.Stage, next.other = rollout.RolledBack, was.other
	case verdict == rollout.Worse:
		next.Worse = true
	case onTrial:
		next.Worse = was.Worse
	default:
		next.Reason = was.Reason
	}
	c.steer(e, next)
	c.note(e, false)
	go c.syncAndTell()
}

// steer changes what serves of the revisions that an entry has. The caller holds Catalog.serving.
func (c *Catalog) steer(e *entry, next *course) {
	was := e.course.Swap(next)
	event := Event{Intent: e.name, Old: was.serving().ID(), New: next.serving().ID(), Reason: next.Reason}
	if event.Old != event.New {
		event.compareChecks(was.serving(), next.serving())
		e.since = time.Now()
	}
	switch {
	case next.Stage == rollout.RolledBack && next.other != nil && (was.Stage != next.Stage || event.Old != event.New):
		event.Kind = RolledBack
	case next.Stage == rollout.Live && was.Stage != rollout.Live:
		event.Kind = Promoted
	case next.Worse && !was.Worse:
		event.Kind = Worsened
	default:
		c.swap([]*entry{e})
		return
	}
	c.swap([]*entry{e}, event)
}

// begin returns the course of a revision that has just been accepted.
func (c *Catalog) begin(e *entry, newest *Revision) *course {
	state, known := c.lastState(e.name)
	if !known || state.Revision != newest.ID() { // or else another replica, or this program before a restart, has begun it
		before := state
		state = rollout.State{Intent: e.name, Revision: newest.ID(), Since: time.Now().UTC(), Decision: rollout.Decision{Stage: rollout.Live}}
		if known && !before.Gone {
			state.Decision = c.weighEdit(e, before, newest)
		}
	}
	next, _ := c.resume(context.Background(), e, state, newest) // if the store failed, the next sync tries again
	return next
}

// weighEdit decides whether a new revision goes on trial.
func (c *Catalog) weighEdit(e *entry, before rollout.State, newest *Revision) rollout.Decision {
	if before.Stage == rollout.RolledBack && c.onlyStepsChanged(before.Revision, newest) {
		return before.Decision
	}
	d := rollout.Decision{Stage: rollout.Live, Other: before.Proven()}
	proven, err := c.usable(context.Background(), e, d.Other, newest)
	if err != nil {
		return d
	}
	proven.record.Learn(c.recentCalls(context.Background(), proven, time.Time{}))
	d.Before = proven.record.Recent()

	how, providers := newest.unit.Spec.Rollout, loop.Of(newest).Providers()
	switch difference := compile.Compare(proven.unit, newest.unit); {
	case difference == compile.NoDifference:
		newest.record.Learn(d.Before)
		if before.Stage == rollout.Live {
			return before.Decision
		}
		return rollout.Decision{Stage: rollout.Live}
	case difference == compile.InChecks:
		if how.Start > 0 {
			d.Reason = "It changes more than how the model is asked, so it holds for all calls at once."
		}
	case how.Immediate || c.options.noTrials:
	case slices.ContainsFunc(loop.Of(proven).Providers(), func(name string) bool { return !slices.Contains(providers, name) }):
		d.Reason = "It moves off a provider, so it has no trial, which could send calls back there."
	default:
		d.Stage, d.Share = rollout.Trial, how.Start
		return d
	}
	if before.Stage == rollout.RolledBack && !compile.AsksAlike(proven.unit, newest.unit) {
		if dropped, err := c.Revision(context.Background(), e.name, before.Revision); err == nil && compile.AsksAlike(dropped.unit, newest.unit) {
			d.Worse, d.Before = true, rollout.Tally{}
			d.Reason = fmt.Sprintf("It has no trial, and asks the model as %s did, which was rolled back. Undo that edit in the file.", before.Revision)
		}
	}
	return d
}

// resume returns the course that a state describes. If the other revision is
// not to be had, the newest serves alone; the error is set if the store is why.
func (c *Catalog) resume(ctx context.Context, e *entry, state rollout.State, newest *Revision) (*course, error) {
	next := &course{Decision: state.Decision, since: state.Since, newest: newest}
	earlier := new(rollout.Record)
	if state.Stage != rollout.Live {
		other, err := c.usable(ctx, e, state.Other, newest)
		if isStoreError(err) {
			return next, err
		} else if err != nil {
			c.options.engine.Logger.Error("the revision to go back to cannot run here, so the newest serves", "intent", e.name, "revision", state.Other, "reason", err)
			return next, nil
		}
		next.other, earlier = other.switched(false), other.record
	}
	earlier.Learn(state.Before)

	switch was := e.course.Load(); {
	case was != nil && was.newest == newest && was.watch != nil && was.Stage == state.Stage && was.Other == state.Other && was.Before == state.Before:
		next.watch, next.standby = was.watch, was.standby
	case state.Stage == rollout.Trial:
		next.standby = &loop.Standby{Pipeline: loop.Of(next.other).Pipeline}
		next.watch = rollout.NewWatch(earlier, c.recentCalls(ctx, newest, state.Since), state.Share > 0)
	case state.Stage == rollout.Live && state.Before.Calls() >= rollout.FewestEarlier:
		next.watch = rollout.NewWatch(earlier, rollout.Tally{}, false)
	}
	return next, nil
}

// restore returns the course that an intent had before the program started, and whether it was switched off.
func (c *Catalog) restore(e *entry) (restored *course, off bool) {
	state, known := c.lastState(e.name)
	if !known || state.Gone {
		return nil, false
	}
	newest, err := c.usable(context.Background(), e, state.Revision, nil)
	if err != nil {
		c.options.engine.Logger.Error("the revision that served before the start cannot run here", "intent", e.name, "revision", state.Revision, "reason", err)
		return nil, false
	}
	restored, _ = c.resume(context.Background(), e, state, newest) // if the store failed, the next sync tries again
	return restored, state.Off || newest.Disabled()
}
