package loader

import (
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// EventKind says what happened to an intent.
type EventKind string

// The kinds of event.
const (
	Activated EventKind = "activated" // a new revision went live
	Rejected  EventKind = "rejected"  // an edit was refused; the last good revision, if any, keeps serving
	Removed   EventKind = "removed"   // the intent went with its file
	Restored  EventKind = "restored"  // a refused edit was undone
	NewRows   EventKind = "new_rows"  // the tables in Files have changed, and the revision has not

	SwitchedOff EventKind = "switched_off" // the file says `disabled: true`, whether or not it loads
	RolledBack  EventKind = "rolled_back"  // New, an earlier revision, serves in place of Old
	Promoted    EventKind = "promoted"     // a trial or a rollback has ended, and New gets all calls
	Worsened    EventKind = "worsened"     // the calls of New fare badly, and it serves all the same
)

// Event is a change to one intent.
type Event struct {
	Intent string
	Kind   EventKind
	// Old is the revision that was live, and New the one that the files make now. Either may be "".
	Old, New string
	Files    []string // those that differ from Old's, as slash paths within the directory
	// ChecksAdded and ChecksRemoved name the rules and validators that an activation adds and removes.
	ChecksAdded, ChecksRemoved []string
	Problems                   Diagnostics
	Reason                     string // for a rollback, a promotion, a worsening, or an activation without a trial
}

// compareChecks takes a nil before for a new intent.
func (e *Event) compareChecks(before, after *Revision) {
	var checks []string
	if before != nil {
		checks = before.Checks()
	}
	e.ChecksAdded, e.ChecksRemoved = without(after.Checks(), checks), without(checks, after.Checks())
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

// Subscribe calls notify for each later event, after the change has taken
// effect: in order, and one at a time. Reloading waits for notify, so it should
// be quick. It may use the catalog, but must not close it.
func (c *Catalog) Subscribe(notify func(Event)) (cancel func()) {
	s, added := &c.subscribers, &subscriber{notify: notify}
	s.lock.Lock()
	defer s.lock.Unlock()
	s.all = append(s.all, added)
	return func() {
		added.cancelled.Store(true)
		s.lock.Lock()
		defer s.lock.Unlock()
		s.all = slices.DeleteFunc(s.all, func(other *subscriber) bool { return other == added })
	}
}

type subscriber struct {
	notify    func(Event)
	cancelled atomic.Bool
}

type delivery struct {
	to    *subscriber
	event Event
}

// subscribers queues events while the catalog is locked, and delivers them
// once it is not, so that a subscriber can call Bind or Reload.
type subscribers struct {
	lock       sync.Mutex
	all        []*subscriber
	queue      []delivery
	delivering bool
}

func (s *subscribers) enqueue(event Event) {
	s.lock.Lock()
	defer s.lock.Unlock()
	for _, to := range s.all {
		s.queue = append(s.queue, delivery{to, event})
	}
}

// deliver empties the queue, unless another call is doing so.
func (s *subscribers) deliver(logger *slog.Logger) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.delivering {
		return
	}
	s.delivering = true
	for len(s.queue) > 0 {
		batch := s.queue
		s.queue = nil
		s.lock.Unlock()
		for _, d := range batch {
			d.send(logger)
		}
		s.lock.Lock()
	}
	s.delivering = false
}

func (d delivery) send(logger *slog.Logger) {
	defer func() {
		if panicked := recover(); panicked != nil {
			logger.Error("a subscriber to reload events panicked", "intent", d.event.Intent, "panic", panicked)
		}
	}()
	if !d.to.cancelled.Load() {
		d.to.notify(d.event)
	}
}

// logEvent needs the event to have taken effect.
func (c *Catalog) logEvent(event Event) {
	logger := c.options.engine.Logger.With("intent", event.Intent)
	if event.Reason != "" {
		logger = logger.With("reason", event.Reason)
	}
	var failures []string
	for _, problem := range event.Problems.Errors() {
		failures = append(failures, strings.TrimSuffix(problem.String()+"; "+problem.Help, "; "))
	}
	switch {
	case event.Kind == Activated:
		logger.Info("a new revision is live", "old", event.Old, "new", event.New, "files", event.Files,
			"checks_added", event.ChecksAdded, "checks_removed", event.ChecksRemoved, "state", (*c.served.Load())[event.Intent].Rollout.State)
	case event.Kind == SwitchedOff:
		logger.Info("the intent is switched off")
	case event.Kind == RolledBack:
		logger.Warn("a revision was rolled back; the earlier one serves until the file changes", "old", event.Old, "new", event.New, "checks_removed", event.ChecksRemoved)
	case event.Kind == Promoted:
		logger.Info("the newest revision gets all calls", "revision", event.New)
	case event.Kind == Worsened:
		logger.Warn("a new revision fares badly, and goes on serving; undo the edit or roll it back", "revision", event.New)
	case event.Kind == Removed:
		logger.Info("the intent was removed with its file", "old", event.Old)
	case event.Kind == NewRows:
		logger.Info("new rows are live", "revision", event.New, "files", event.Files)
	case event.Kind == Restored:
		logger.Info("the files match the live revision again", "revision", event.New)
	case event.Old == "":
		logger.Error("the intent does not load", "problems", failures)
	case c.options.store != nil:
		logger.Error("an edit was rejected; the last good revision keeps serving", "live", event.Old, "files", event.Files, "problems", failures)
	default:
		logger.Error("an edit was rejected; the last good revision keeps serving, but will not survive a restart",
			"live", event.Old, "files", event.Files, "problems", failures)
	}
}
