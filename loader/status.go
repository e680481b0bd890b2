package loader

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/intentd/intentd/internal/rollout"
)

// Status is the state of one intent.
type Status struct {
	Name string
	File string    // a slash path within the directory
	Live *Revision // what serves most calls; nil if none has ever loaded
	// Disabled holds even if the file that says so has errors.
	Disabled bool
	Rollout  Rollout
	// Problems are those of the files as they are now. With errors among them, Live is an older revision.
	Problems Diagnostics
	Since    time.Time // when Live or Problems last changed
}

// RevisionState is what has become of a revision.
type RevisionState string

// The states.
const (
	StateLive       RevisionState = "live"
	StateTrial      RevisionState = "trial"
	StateRolledBack RevisionState = "rolled_back"
	StateRejected   RevisionState = "rejected"
	StatePast       RevisionState = "past"
)

// Rollout is how far the newest revision that loaded has got.
type Rollout struct {
	Revision string        `json:"revision"`
	State    RevisionState `json:"state"`
	// Proven is the revision that stands behind a trial, or serves after a rollback.
	Proven string  `json:"proven,omitzero"`
	Share  float64 `json:"share,omitzero"` // of the calls, for a trial that waits to be promoted
	// Worse is set if its calls fare badly and it serves all the same.
	Worse  bool   `json:"worse,omitzero"`
	Reason string `json:"reason,omitzero"` // for the state or for Worse, as a sentence
	By     string `json:"by,omitzero"`     // who rolled it back or promoted it
}

func rolloutOf(revision string, d rollout.Decision) Rollout {
	shown := Rollout{Revision: revision, State: RevisionState(d.Stage), Share: d.Share, Worse: d.Worse, Reason: d.Reason, By: d.By}
	if d.Stage != rollout.Live {
		shown.Proven = d.Other
	}
	return shown
}

// served is all that a call reads of an intent. It never changes.
type served struct {
	Status
	entry  *entry
	course *course // nil if nothing serves
}

// Status returns the state of every intent, broken ones too, sorted by name.
func (c *Catalog) Status() []Status {
	intents := *c.served.Load()
	all := make([]Status, 0, len(intents))
	for _, intent := range intents {
		shown := intent.Status
		shown.Live, shown.Problems = intent.Live.copy(), slices.Clone(intent.Problems)
		all = append(all, shown)
	}
	slices.SortFunc(all, func(a, b Status) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// swap lets calls see the entries as they are now, all at once, and then
// reports the events. The caller holds Catalog.serving.
func (c *Catalog) swap(entries []*entry, events ...Event) {
	intents := map[string]*served{}
	if before := c.served.Load(); before != nil {
		intents = maps.Clone(*before)
	}
	for _, e := range entries {
		if delete(intents, e.name); e.file != "" {
			intents[e.name] = e.served()
		}
	}
	c.served.Store(&intents)
	for _, event := range events {
		c.logEvent(event)
		c.subscribers.enqueue(event)
	}
}

func (e *entry) served() *served {
	s := &served{entry: e, Status: Status{Name: e.name, File: e.file, Disabled: e.off, Problems: e.problems, Since: e.since}}
	if course := e.course.Load(); course != nil {
		s.Live, s.Rollout = course.serving().switched(e.off), course.show()
		if !e.off {
			s.course = course
		}
	}
	return s
}
