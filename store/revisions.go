package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/callid"
	"github.com/intentd/intentd/internal/hidden"
	"github.com/intentd/intentd/internal/rollout"
	"github.com/intentd/intentd/loader"
)

// The events of revisions. Their Revision is the one that fared badly, or was rolled back.
const (
	RevisionWorse      EventType = "revision.worse"
	RevisionRolledBack EventType = "revision.rolled_back"
)

// Ledger is for a catalog, through which revisions are read and changed.
func (s *Store) Ledger() loader.Ledger {
	return hidden.With(loader.Ledger{}, rollout.Ledger(revisions{s}))
}

type revisions struct{ *Store }

func (r revisions) Newest(ctx context.Context, after int64) (states []rollout.State, last int64, err error) {
	if err := r.db.Reader.QueryRowContext(ctx, `SELECT coalesce(max(position), 0) FROM intentd_rollouts`).Scan(&last); err != nil || last == after {
		return nil, last, err
	}
	states, err = r.states(ctx, `WHERE position IN (SELECT max(position) FROM intentd_rollouts WHERE position > $1 AND position <= $2 GROUP BY intent)`, after, last)
	return states, last, err
}

func (r revisions) History(ctx context.Context, intent string) ([]rollout.State, error) {
	states, err := r.states(ctx, `WHERE intent = $1 ORDER BY position DESC LIMIT 1000`, storable(intent))
	slices.Reverse(states)
	return states, err
}

func (r revisions) states(ctx context.Context, which string, args ...any) (states []rollout.State, err error) {
	err = r.db.Each(ctx, `SELECT state FROM intentd_rollouts `+which, args, func(rows *sql.Rows) error {
		var encoded []byte
		states = append(states, rollout.State{})
		if err := rows.Scan(&encoded); err != nil {
			return err
		}
		return json.Unmarshal(encoded, &states[len(states)-1])
	})
	return states, err
}

func (r revisions) Append(ctx context.Context, after int64, changes []rollout.Change) error {
	return r.db.Write(ctx, func(tx *sql.Tx) error {
		var files, texts [][]any
		known := map[string]string{} // text to hash, since many intents may include one file
		for i, change := range changes {
			if err := r.add(ctx, tx, after+1+int64(i), change); err != nil {
				return err
			}
			if _, replaced := change.Sources[rollout.Rows]; replaced {
				if err := r.forgetRows(ctx, tx, change.Intent); err != nil {
					return err
				}
			}
			for revision, sources := range change.Sources {
				for number, file := range sources {
					if known[file.Text] == "" {
						known[file.Text] = fmt.Sprintf("%x", sha256.Sum256([]byte(file.Text)))
						texts = append(texts, []any{known[file.Text], []byte(file.Text)})
					}
					files = append(files, []any{storable(change.Intent), revision, number, storable(file.Path), known[file.Text]})
				}
			}
		}
		if err := r.db.Insert(ctx, tx, `INSERT INTO intentd_texts VALUES %s ON CONFLICT DO NOTHING`, texts); err != nil {
			return err
		}
		return r.db.Insert(ctx, tx, `INSERT INTO intentd_revision_files VALUES %s ON CONFLICT DO NOTHING`, files)
	})
}

// forgetRows drops an intent's tables, and their content unless another file has it too.
func (revisions) forgetRows(ctx context.Context, tx *sql.Tx, intent string) error {
	_, err := tx.ExecContext(ctx, `DELETE FROM intentd_texts WHERE hash IN (SELECT hash FROM intentd_revision_files WHERE intent = $1 AND revision = $2)
		AND hash NOT IN (SELECT hash FROM intentd_revision_files WHERE intent <> $1 OR revision <> $2)`, storable(intent), rollout.Rows)
	if err == nil {
		_, err = tx.ExecContext(ctx, `DELETE FROM intentd_revision_files WHERE intent = $1 AND revision = $2`, storable(intent), rollout.Rows)
	}
	return err
}

func (r revisions) add(ctx context.Context, tx *sql.Tx, position int64, change rollout.Change) error {
	encoded, err := json.Marshal(change.State)
	if err != nil {
		return err
	}
	result, err := tx.ExecContext(ctx, `INSERT INTO intentd_rollouts VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, position, storable(change.Intent), string(encoded))
	if err != nil {
		return err
	}
	switch added, err := result.RowsAffected(); {
	case err != nil:
		return err
	case added == 0:
		return rollout.ErrBehind
	case change.RolledBack:
		return r.emit(ctx, tx, Event{Type: RevisionRolledBack, Intent: change.Intent, Revision: change.Revision})
	case change.TurnedWorse:
		return r.emit(ctx, tx, Event{Type: RevisionWorse, Intent: change.Intent, Revision: change.Revision})
	}
	return nil
}

func (r revisions) Sources(ctx context.Context, intent, revision string) (files []rollout.File, err error) {
	const query = `SELECT path, content FROM intentd_revision_files JOIN intentd_texts USING (hash) WHERE intent = $1 AND revision = $2 ORDER BY number`
	err = r.db.Each(ctx, query, []any{storable(intent), storable(revision)}, func(rows *sql.Rows) error {
		files = append(files, rollout.File{})
		return rows.Scan(&files[len(files)-1].Path, &files[len(files)-1].Text)
	})
	if err == nil && files == nil {
		err = rollout.ErrUnknown
	}
	return files, err
}

// Recent looks through a bounded number of calls, however many other revisions have had.
func (r revisions) Recent(ctx context.Context, intent, revision string, since time.Time) (tally rollout.Tally, err error) {
	const query = `SELECT ending FROM (SELECT id, revision, ending, model_calls FROM intentd_calls WHERE intent = $1 AND id >= $2 ORDER BY id DESC LIMIT 20000) AS latest
		WHERE revision = $3 AND model_calls > 0 ORDER BY id DESC LIMIT $4`
	err = r.db.Each(ctx, query, []any{storable(intent), callid.Floor(since), revision, rollout.Remembered}, func(rows *sql.Rows) error {
		var ending engine.Ending
		err := rows.Scan(&ending)
		tally.Add(rollout.SignOfAnswered(ending))
		return err
	})
	return tally, err
}

func (r revisions) Counts(ctx context.Context, intent string) (map[string]rollout.Counts, error) {
	stats, err := r.Stats(ctx, StatsQuery{Intent: intent, By: ByRevision})
	counts := map[string]rollout.Counts{}
	for _, group := range stats.Groups {
		counts[group.Key] = rollout.Counts{Calls: int(group.Calls), Passed: int(group.Passed)}
	}
	return counts, err
}
