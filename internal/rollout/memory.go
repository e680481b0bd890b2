package rollout

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// Memory is the [Ledger] of one program that has no store. The zero value is ready.
type Memory struct {
	intents sync.Map // name to *remembered, which never changes
}

type remembered struct {
	states  []State
	sources map[string][]File
}

func (m *Memory) of(intent string) *remembered {
	if known, ok := m.intents.Load(intent); ok {
		return known.(*remembered)
	}
	return &remembered{sources: map[string][]File{}}
}

// Newest has nothing to tell, since its only writer knows what it wrote.
func (*Memory) Newest(_ context.Context, after int64) ([]State, int64, error) { return nil, after, nil }

// Append keeps the last 50 states of each intent. Only one may run at a time.
func (m *Memory) Append(_ context.Context, _ int64, changes []Change) error {
	const kept = 50
	for _, change := range changes {
		old := m.of(change.Intent)
		now := &remembered{append(slices.Clone(old.states[max(0, len(old.states)+1-kept):]), change.State), maps.Clone(old.sources)}
		maps.Copy(now.sources, change.Sources)
		maps.DeleteFunc(now.sources, func(revision string, _ []File) bool {
			return revision != Rows && !slices.ContainsFunc(now.states, func(s State) bool { return s.Revision == revision || s.Other == revision })
		})
		m.intents.Store(change.Intent, now)
	}
	return nil
}

// History implements [Ledger].
func (m *Memory) History(_ context.Context, intent string) ([]State, error) {
	return m.of(intent).states, nil
}

// Sources implements [Ledger].
func (m *Memory) Sources(_ context.Context, intent, revision string) ([]File, error) {
	if files := m.of(intent).sources[revision]; files != nil {
		return files, nil
	}
	return nil, ErrUnknown
}

// Recent knows of no calls.
func (*Memory) Recent(context.Context, string, string, time.Time) (Tally, error) { return Tally{}, nil }

// Counts knows of no calls.
func (*Memory) Counts(context.Context, string) (map[string]Counts, error) { return nil, nil }
