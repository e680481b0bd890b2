// Package rollout holds what decides which revision of an intent serves: the
// state that replicas share, and the weighing of one revision's calls against
// another's. The loader acts on both.
package rollout

import (
	"context"
	"errors"
	"time"
)

// Stage is how far the newest accepted revision has got.
type Stage string

// The stages.
const (
	Live       Stage = "live"
	Trial      Stage = "trial"
	RolledBack Stage = "rolled_back"
)

// State is where an intent stands. A store keeps it as JSON, so a field may be added but not renamed.
type State struct {
	Intent   string    `json:"intent"`
	Revision string    `json:"revision"` // the newest that was accepted
	Since    time.Time `json:"since"`    // when it was
	Decision

	// These describe the intent's file, which replicas need not see alike.
	Rows       string    `json:"rows,omitzero"` // the version of its tables
	Off        bool      `json:"off,omitzero"`
	Gone       bool      `json:"gone,omitzero"`
	Refused    string    `json:"refused,omitzero"` // the revision that the file makes now, if that was rejected
	RefusedFor string    `json:"refused_for,omitzero"`
	RefusedAt  time.Time `json:"refused_at,omitzero"`
}

// Decision is the part of a [State] that every replica with that revision follows.
type Decision struct {
	Stage Stage `json:"stage"`
	// Other is the revision to go back to: the one before a live revision, the
	// proven one behind a trial, and the one that serves after a rollback.
	Other string  `json:"other,omitzero"`
	Share float64 `json:"share,omitzero"` // of the calls that a trial gets until it is promoted; 0 for a trial that ends by itself
	// Before is how Other fared until Revision came.
	Before Tally  `json:"before,omitzero"`
	Worse  bool   `json:"worse,omitzero"`
	Reason string `json:"reason,omitzero"` // for Worse or for the stage, as a sentence
	By     string `json:"by,omitzero"`     // the person who decided, if one did and has a name
}

// Proven returns the revision that an edit has to match.
func (s State) Proven() string {
	if s.Stage == Live {
		return s.Revision
	}
	return s.Other
}

// Rows stands for a revision among the sources. Its files are an intent's last good tables, and replace those before them.
const Rows = "rows"

// File is one source of a revision.
type File struct{ Path, Text string }

// Change is a new state, with what a ledger needs to keep it.
type Change struct {
	State
	Sources map[string][]File // by revision, with the intent's own file first
	// RolledBack and TurnedWorse are set on the change that brings each about.
	RolledBack, TurnedWorse bool
}

// Counts are all the calls of a revision, and those that passed.
type Counts struct{ Calls, Passed int }

var (
	// ErrBehind is the error for a change that was made without knowing of another.
	ErrBehind = errors.New("another program has changed the revisions meanwhile")
	// ErrUnknown is the error for a revision that a ledger does not have.
	ErrUnknown = errors.New("no such revision")
)

// Ledger keeps the states of all intents as one numbered list, so that replicas agree on their order.
type Ledger interface {
	// Newest returns the last state of each intent that has changed since a position, and the position of the last of all.
	Newest(ctx context.Context, after int64) ([]State, int64, error)
	// Append adds all of the changes, each at the next position, or fails with [ErrBehind] if after is not the last.
	Append(ctx context.Context, after int64, changes []Change) error
	// History returns an intent's latest states, oldest first.
	History(ctx context.Context, intent string) ([]State, error)
	// Sources fails with [ErrUnknown] for a revision that never went live.
	Sources(ctx context.Context, intent, revision string) ([]File, error)
	// Recent weighs a revision's last calls since a time, up to [Remembered] of them.
	Recent(ctx context.Context, intent, revision string, since time.Time) (Tally, error)
	// Counts returns the calls of an intent by revision, or nil if it keeps no calls.
	Counts(ctx context.Context, intent string) (map[string]Counts, error)
}
