package loader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/intentd/intentd/internal/rollout"
	"github.com/intentd/intentd/loader/internal/cutshort"
)

// ErrRefused matches the error for a revision that cannot serve, or a rollback with nowhere to go.
var ErrRefused = errors.New("the revision cannot be changed")

// Move is what a rollback or a promotion did.
type Move struct {
	Intent   string `json:"intent"`
	Revision string `json:"revision"` // that now gets all calls
	Previous string `json:"previous"` // that was on trial, or had them
	// ChecksRemoved names the rules and validators that no longer run.
	ChecksRemoved []string `json:"checks_removed"`
	// ChecksChanged describes what else is checked differently now, or not at all.
	ChecksChanged []string `json:"checks_changed"`
	Disabled      bool     `json:"disabled,omitzero"` // the intent stays switched off
}

// Rollback gives all calls to an earlier revision, or with "" to the one before
// the newest, until the intent's files change or [Catalog.Promote] is called.
// It writes no file. By names who asked, for the record.
//
// With a store it holds across restarts and replicas, and works for an intent that this catalog does not load.
// The error matches [ErrNotFound], [ErrNoRevision] or [ErrRefused], or is the store's.
func (c *Catalog) Rollback(ctx context.Context, name, revision, by string) (Move, error) {
	return c.order(ctx, name, func(state rollout.State) (rollout.Decision, error) {
		switch target := cmp.Or(revision, state.Other); {
		case target == "":
			return state.Decision, refusal{ErrRefused, fmt.Errorf("it is not clear which revision `%s` should go back to; name one that `intentd revisions %[1]s` lists, if it has had others", name)}
		case revision == "" && state.Stage == rollout.Live && c.faredBadly(ctx, name, target):
			return state.Decision, refusal{ErrRefused, fmt.Errorf("the revision before this one, %s, fared badly; to go back to it all the same, name it", target)}
		case target == state.Revision:
			return state.Decision, refusal{ErrRefused, fmt.Errorf("%s is the revision in the file of `%s`; to give it all calls, promote it", target, name)}
		default:
			return rollout.Decision{Stage: rollout.RolledBack, Other: target, By: by, Reason: "A person rolled it back."}, nil
		}
	})
}

func (c *Catalog) faredBadly(ctx context.Context, name, revision string) bool {
	states, _ := c.ledger.History(ctx, name) // if the store has failed, so will the rollback
	return slices.ContainsFunc(summarize(states), func(s RevisionSummary) bool { return s.Revision == revision && s.Worse })
}

// Promote gives all calls to the newest revision that loaded, which ends a trial or a rollback. See [Catalog.Rollback].
// Unless revision is "", it is refused if that is not the newest, so that nobody promotes an edit that they have not seen.
func (c *Catalog) Promote(ctx context.Context, name, revision, by string) (Move, error) {
	return c.order(ctx, name, func(state rollout.State) (rollout.Decision, error) {
		if revision != "" && revision != state.Revision {
			return state.Decision, refusal{ErrRefused, fmt.Errorf("nothing was promoted: the file of `%s` now has revision %s, not %s; look at what changed, and decide again", name, state.Revision, revision)}
		}
		return rollout.Decision{Stage: rollout.Live, Other: state.Other, By: by, Reason: "A person promoted it."}, nil
	})
}

// order saves a person's decision first, and then follows it as any replica does.
func (c *Catalog) order(ctx context.Context, name string, decide func(rollout.State) (rollout.Decision, error)) (Move, error) {
	defer c.subscribers.deliver(c.options.engine.Logger)
	c.syncing.Lock()
	defer c.syncing.Unlock()
	for {
		if err := c.sync(ctx); err != nil {
			return Move{}, err
		}
		e, was, err := c.current(name)
		if err != nil {
			return Move{}, err
		}
		now := was
		if now.Decision, err = decide(was.State); err != nil {
			return Move{}, err
		}
		move, err := c.describeMove(ctx, e, was.State, now.Proven())
		if err == nil {
			err = c.append(ctx, []rollout.Change{changeOf(was.State, now)})
		}
		if err == nil {
			return move, c.follow(ctx, now.State, true)
		} else if !errors.Is(err, rollout.ErrBehind) {
			return Move{}, err
		}
	}
}

// current returns an intent as this catalog serves it, or else as the ledger last heard of it.
func (c *Catalog) current(name string) (*entry, unsaved, error) {
	c.serving.Lock()
	defer c.serving.Unlock()
	if e := c.entries[name]; e != nil && e.course.Load() != nil {
		return e, e.state(), nil
	}
	if state, known := c.states[name]; known && !state.Gone {
		return cmp.Or(c.entries[name], &entry{name: name}), unsaved{State: state}, nil
	}
	if c.entries[name] != nil {
		return nil, unsaved{}, refusal{ErrRefused, fmt.Errorf("`%s` has no revision that went live; mend its file", name)}
	}
	return nil, unsaved{}, c.neverServed(name)
}

// neverServed needs Catalog.serving to be held.
func (c *Catalog) neverServed(name string) error {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(c.states)), func(known string) bool { return c.states[known].Gone })
	return notFoundError{name, func() []string { return names }}
}

func (c *Catalog) describeMove(ctx context.Context, e *entry, was rollout.State, target string) (Move, error) {
	move := Move{Intent: e.name, Revision: target, Previous: was.Revision, Disabled: was.Off, ChecksRemoved: []string{}, ChecksChanged: []string{}}
	if was.Stage == rollout.RolledBack {
		move.Previous = was.Other
	}
	previous, _ := c.Revision(ctx, e.name, move.Previous) // one that no longer loads is all the more reason to move
	next, err := c.usable(ctx, e, target, previous)
	if err == nil && previous != nil {
		move.ChecksRemoved = append(move.ChecksRemoved, without(previous.Checks(), next.Checks())...)
		move.ChecksChanged = append(move.ChecksChanged, cutshort.Changed(previous.unit, next.unit)...)
	}
	return move, err
}

// RevisionSummary is one revision in an intent's history.
type RevisionSummary struct {
	Rollout
	Since time.Time `json:"since"` // when it last came
	// Calls are those that the store keeps or, without one, those since the catalog opened.
	Calls  int `json:"calls"`
	Passed int `json:"passed"`
	// Disabled is set on the newest revision that loaded, if the intent is switched off.
	Disabled bool `json:"disabled,omitzero"`
}

// Revisions returns an intent's latest revisions, newest first. The error matches [ErrNotFound], or is the store's.
func (c *Catalog) Revisions(ctx context.Context, name string) ([]RevisionSummary, error) {
	c.syncAndTell()
	states, err := c.ledger.History(ctx, name)
	if err != nil {
		return nil, storeError{err}
	}
	counts, err := c.ledger.Counts(ctx, name)
	if err != nil {
		return nil, storeError{err}
	}
	if c.serving.Lock(); len(states) == 0 && c.entries[name] == nil {
		err = c.neverServed(name)
	}
	c.serving.Unlock()

	summaries := summarize(states)
	for i, s := range summaries {
		count := counts[s.Revision]
		if record, ok := c.records.Load(revisionKey{name, s.Revision}); ok && counts == nil {
			count = record.(*rollout.Record).Counts()
		}
		summaries[i].Calls, summaries[i].Passed = count.Calls, count.Passed
	}
	return summaries, err
}

// summarize goes by the last that each revision was heard of.
func summarize(states []rollout.State) []RevisionSummary {
	byRevision := map[string]RevisionSummary{}
	for i, state := range states {
		s := RevisionSummary{Rollout: rolloutOf(state.Revision, state.Decision), Since: state.Since, Disabled: state.Off && i == len(states)-1}
		if (i < len(states)-1 || state.Gone) && s.State != StateRolledBack {
			s.State, s.Proven, s.Share = StatePast, "", 0
		}
		byRevision[state.Revision] = s
		if _, heardOf := byRevision[state.Refused]; state.Refused != "" && (!heardOf || byRevision[state.Refused].State == StateRejected) {
			byRevision[state.Refused] = RevisionSummary{Rollout: Rollout{Revision: state.Refused, State: StateRejected, Reason: state.RefusedFor}, Since: state.RefusedAt}
		}
	}
	if len(states) > 0 {
		if last := states[len(states)-1]; !last.Gone && (last.Stage == rollout.RolledBack || last.Stage == rollout.Trial && last.Share > 0) {
			byRevision[last.Other] = RevisionSummary{Rollout: Rollout{Revision: last.Other, State: StateLive}, Since: byRevision[last.Other].Since}
		}
	}
	return slices.SortedFunc(maps.Values(byRevision), func(a, b RevisionSummary) int {
		return cmp.Or(b.Since.Compare(a.Since), cmp.Compare(a.Revision, b.Revision))
	})
}
