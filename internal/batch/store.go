package batch

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/sheet"
)

// store is an output file and its journal. Whenever the process dies, the
// output is a beginning of the journal's rows in order, or a file whose digest
// the journal has. So any other file is known not to be ours.
type store struct {
	job     *Job
	input   *input
	path    string // of the output, past any link
	layout  layout
	journal *journal
	output  *publisher // nil while the output is complete or to be replaced
	unlock  func() error
}

func (s *store) journalPath() string { return s.path + ".journal" }
func (s *store) scratchPath() string { return s.path + ".journal.new" }

// openStore takes up the output where an earlier run left it, or starts it.
func openStore(job *Job, in *input, id identity, l layout) (_ *store, err error) {
	s := &store{job: job, input: in, path: job.Output, layout: l}
	if info, err := os.Lstat(s.path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if s.path, err = filepath.EvalSymlinks(s.path); err != nil {
			return nil, fmt.Errorf("%s is a link that leads nowhere: %w", job.Output, err)
		}
	}
	if s.unlock, err = lock(s.path); err != nil {
		return nil, err
	}
	resumable, err := s.inspect(id)
	if _, refused := errors.AsType[*OutputError](err); refused && job.Overwrite {
		err = nil
	}
	if err == nil && resumable {
		err = s.resume(id)
	} else if err == nil {
		err = s.start(id)
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

// inspect reports whether there is work to keep. It writes nothing.
func (s *store) inspect(id identity) (resumable bool, err error) {
	info, err := os.Stat(s.path)
	absent := errors.Is(err, fs.ErrNotExist)
	if !absent && (err != nil || !info.Mode().IsRegular()) {
		return false, errors.Join(fmt.Errorf("%s is not a file that can be written", s.path), err)
	}
	empty := absent || info.Size() == 0
	switch s.journal, err = openJournal(s.journalPath()); {
	case errors.Is(err, fs.ErrNotExist) && empty:
		return false, nil
	case errors.Is(err, fs.ErrNotExist):
		return false, refuse(s.path, Foreign, "%s already exists, and no journal says that a batch wrote it", s.path)
	case err != nil:
		return false, refuse(s.path, Foreign, "cannot use %s: %v", s.journalPath(), err)
	}
	job, j := s.job, s.journal
	changes := j.identity.changesTo(id)
	same := j.identity.Input == id.Input && s.layout.resuming(j.identity) != nil
	keepable := same && (len(changes) == 0 || job.Mix)
	if empty && (j.finished != "" || !keepable) || job.Overwrite && j.finished != "" {
		return false, nil // the user has cleared the way
	}
	// Rows that no model answered cost nothing to redo, as after a misspelt model name.
	unpaid := j.tally.Passed+j.tally.Review+j.tally.ModelCalls == 0 && j.identity.Input == id.Input
	switch {
	case keepable || unpaid:
	case j.identity.Input != id.Input:
		return false, refuse(s.path, Foreign, "%s holds the results for another input, or for %s before it was changed", s.path, job.Input)
	case !same:
		return false, &OutputError{s.path, OtherColumns, changes, s.path + " was written with other columns or separators"}
	default:
		return false, &OutputError{s.path, OtherSettings, changes, s.path + " was written with other settings"}
	}
	if ours, err := s.isOurs(absent); err != nil {
		return false, err
	} else if !ours {
		return false, refuse(s.path, Foreign, "%s was changed after the batch wrote it", s.path)
	}
	return keepable, nil
}

func (s *store) isOurs(absent bool) (bool, error) {
	if j := s.journal; !absent && (j.finished != "" || j.replacing != "") {
		digest, err := digestOf(s.path)
		if err != nil || j.finished != "" || digest == j.replacing {
			return digest == j.finished || digest == j.replacing, err
		}
	}
	s.output = &publisher{journal: s.journal, layout: s.layout}
	if absent {
		return true, nil
	}
	return s.output.catchUp(s.path)
}

// start empties the output before it writes the journal, which must never seem to describe an older file.
func (s *store) start(id identity) error {
	if err := os.WriteFile(s.path, nil, 0o666); err != nil {
		return err
	}
	if err := s.rewriteJournal(id, func(func(*record) error) error { return nil }); err != nil {
		return err
	}
	s.output = &publisher{journal: s.journal, layout: s.layout}
	return s.output.open(s.path)
}

func (s *store) resume(id identity) error {
	s.layout, id.Header = s.layout.resuming(s.journal.identity), s.journal.identity.Header
	retrying := s.job.RetryFailed && s.journal.tally.Failed > 0
	if s.journal.finished != "" {
		if !retrying {
			return nil
		}
		if err := s.reopen(); err != nil {
			return err
		}
	}
	if len(s.journal.identity.changesTo(id)) > 0 {
		if err := s.journal.append(&record{Version: journalVersion, Identity: &id}); err != nil {
			return err
		}
	}
	if s.output != nil {
		if err := s.output.open(s.path); err != nil {
			return err
		}
	}
	if !retrying {
		return nil
	}
	return s.beginReplacing()
}

// beginReplacing is for changes to what the output already has. It stays as it is until a new one is whole.
func (s *store) beginReplacing() error {
	if err := s.closeOutput(); err != nil {
		return err
	}
	digest, err := digestOf(s.path)
	if err != nil {
		return err
	}
	return s.journal.append(&record{Replacing: digest})
}

// reopen takes the rows of a complete output back into the journal.
func (s *store) reopen() error {
	file, err := os.Open(s.path)
	if err != nil {
		return err
	}
	defer file.Close()
	old, rows := s.journal, bufio.NewReader(sheet.Decode(file))
	if _, err := rows.Discard(len(strings.TrimPrefix(old.identity.Header, sheet.Mark))); err != nil {
		return err
	}
	return s.rewriteJournal(old.identity, func(write func(*record) error) error {
		for row := 1; row <= s.input.rows; row++ {
			r, err := old.lookup(row)
			if err != nil {
				return err
			} else if r == nil {
				r = &record{Row: row}
			}
			if r.Text, err = s.layout.scan(rows); err != nil {
				return err
			}
			if err := write(r); err != nil {
				return err
			}
		}
		return write(&record{Tally: &old.tally})
	})
}

// publish brings the output up to date, unless it is to be replaced.
func (s *store) publish() error {
	if s.output == nil {
		return nil
	}
	return s.output.publish()
}

// settle ends a run: the output gets every row that it can and, if it is complete, the journal shrinks.
func (s *store) settle(complete bool) error {
	if s.output == nil {
		if err := s.replaceOutput(); err != nil {
			return err
		}
	} else if err := errors.Join(s.output.publish(), s.closeOutput()); err != nil {
		return err
	}
	if !complete {
		return nil
	}
	if err := s.markForExcel(); err != nil {
		return err
	}
	digest, err := digestOf(s.path)
	if err != nil {
		return err
	}
	old := s.journal
	return s.rewriteJournal(old.identity, func(write func(*record) error) error {
		for row, left := 1, old.tally.Failed; row <= s.input.rows && left > 0; row++ {
			if at, err := old.index.get(row); err != nil {
				return err
			} else if !at.failed {
				continue
			}
			r, err := old.lookup(row)
			if err != nil {
				return err
			}
			if err := write(&record{Row: row, Outcome: engine.Failed, Checks: r.Checks, Warned: r.Warned}); err != nil {
				return err
			}
			left--
		}
		return write(&record{Tally: &old.tally, Finished: digest})
	})
}

func (s *store) replaceOutput() error {
	info, err := os.Stat(s.path)
	if err != nil {
		return err
	}
	if digest, err := digestOf(s.path); err != nil {
		return err
	} else if digest != s.journal.replacing {
		return changedMeanwhile(s.path)
	}
	return replaceFile(s.path, s.scratchPath(), info.Mode().Perm(), func(w *bufio.Writer) error {
		return (&publisher{journal: s.journal, layout: s.layout}).copyTo(w)
	})
}

func (s *store) rewriteJournal(id identity, records func(write func(*record) error) error) error {
	err := replaceFile(s.journalPath(), s.scratchPath(), 0o600, func(w *bufio.Writer) error {
		write := func(r *record) error {
			line, err := r.line()
			if err == nil {
				_, err = w.Write(line)
			}
			return err
		}
		// Windows renames nothing over an open file.
		return errors.Join(write(&record{Version: journalVersion, Identity: &id}), records(write), s.closeJournal())
	})
	if err == nil {
		s.journal, err = openJournal(s.journalPath())
	}
	return err
}

func (s *store) closeJournal() (err error) {
	if s.journal != nil {
		err, s.journal = s.journal.close(), nil
	}
	return err
}

func (s *store) closeOutput() (err error) {
	if s.output != nil {
		err, s.output = s.output.close(), nil
	}
	return err
}

func (s *store) close() error { return errors.Join(s.closeOutput(), s.closeJournal(), s.unlock()) }
