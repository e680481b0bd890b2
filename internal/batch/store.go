package batch

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/sheet"
	"github.com/intentd/intentd/internal/sheet/workbook"
)

// store is an output file and its journal. Whenever the process dies, the
// output is a beginning of the journal's rows in order, or a file whose digest
// the journal has. So any other file is known not to be ours.
//
// A batch that overwrites another keeps a journal of its own, and leaves the
// other's files alone until it has every row.
type store struct {
	job         *Job
	input       *input
	path        string // of the output, past any link
	journalPath string
	layout      layout
	journal     *journal
	output      *publisher // nil while the output is complete or to be replaced
	unlock      func() error
}

// The endings of the files beside an output.
const (
	journalEnding     = ".journal"
	supersedingEnding = ".journal.next"
	scratchEnding     = ".journal.new"
)

func (s *store) isSuperseding() bool { return s.journalPath == s.path+supersedingEnding }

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
	if err := s.open(id); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *store) open(id identity) error {
	info, err := os.Stat(s.path)
	absent := errors.Is(err, fs.ErrNotExist)
	if !absent && (err != nil || !info.Mode().IsRegular()) {
		return errors.Join(fmt.Errorf("%s is not a file that can be written", s.path), err)
	}
	empty := absent || info.Size() == 0

	s.journalPath = s.path + supersedingEnding
	if resumable, err := s.inspect(id, empty); err == nil && resumable {
		return s.resume(id)
	}
	if err := s.closeJournal(); err != nil {
		return err
	}
	s.output, s.journalPath = nil, s.path+journalEnding
	resumable, err := s.inspect(id, empty)
	switch _, refused := errors.AsType[*OutputError](err); {
	case err != nil && (!refused || !s.job.Overwrite):
		return err
	case err == nil && resumable:
		return s.resume(id)
	case s.job.Overwrite && !empty:
		return s.supersede(id)
	}
	return s.start(id)
}

// inspect reports whether there is work to keep. It writes nothing.
func (s *store) inspect(id identity, empty bool) (resumable bool, err error) {
	switch s.journal, err = openJournal(s.journalPath); {
	case errors.Is(err, fs.ErrNotExist) && empty:
		return false, nil
	case errors.Is(err, fs.ErrNotExist):
		return false, refuse(s.path, Foreign, "%s already exists, and no journal says that a batch wrote it", s.path)
	case err != nil:
		return false, refuse(s.path, Foreign, "cannot use %s: %v", s.journalPath, err)
	}
	job, j := s.job, s.journal
	changes, edited := j.identity.changesTo(id), j.identity.Input != id.Input
	fits := s.layout.resuming(j.identity) != nil
	if edited {
		fits = j.identity.Keyed && (job.RetryFailed || job.Labels != nil) && !job.Overwrite
	}
	keepable := fits && (len(changes) == 0 || job.Mix)
	if empty && (j.finished != "" || !keepable) || job.Overwrite && j.finished != "" || s.isSuperseding() && !j.hasPaidRows() {
		return false, nil // the user has cleared the way, or there is nothing to lose
	}
	switch inputs := strings.Join(job.Inputs, " and "); {
	case keepable || !j.hasPaidRows() && !edited:
	case !fits && edited:
		fault := Foreign
		if j.identity.Keyed {
			fault = InputEdited
		}
		return false, refuse(s.path, fault, "%s holds the results for another input, or for %s before it was changed", s.path, inputs)
	case !fits:
		return false, &OutputError{s.path, OtherColumns, changes, s.path + " was written with other columns or separators"}
	default:
		return false, &OutputError{s.path, OtherSettings, changes, s.path + " was written with other settings"}
	}
	if ours, err := s.isOurs(empty); err != nil {
		return false, err
	} else if !ours {
		return false, refuse(s.path, Foreign, "%s was changed after the batch wrote it", s.path)
	}
	return keepable, nil
}

func (s *store) isOurs(empty bool) (bool, error) {
	if j := s.journal; !empty && (j.finished != "" || len(j.replaceable) > 0) {
		digest, err := digestOf(s.path)
		if ours := digest == j.finished || slices.Contains(j.replaceable, digest); err != nil || ours || j.finished != "" {
			return ours, err
		}
	}
	if s.output = s.newPublisher(); empty || s.output == nil {
		return empty, nil
	}
	return s.output.catchUp(s.path)
}

// newPublisher returns nil for an output that can only be written whole.
func (s *store) newPublisher() *publisher {
	if l, ok := s.layout.(appendable); ok {
		return &publisher{journal: s.journal, layout: l}
	}
	return nil
}

// start empties the output before it writes the journal, which must never seem to describe an older file.
func (s *store) start(id identity) error {
	if err := os.WriteFile(s.path, nil, 0o666); err != nil {
		return err
	}
	if err := s.rewriteJournal(id, only()); err != nil {
		return err
	}
	if s.output = s.newPublisher(); s.output == nil {
		return s.replaceOutput()
	}
	return s.output.open(s.path)
}

func (s *store) supersede(id identity) error {
	digest, err := digestOf(s.path)
	if err != nil {
		return err
	}
	s.output, s.journalPath = nil, s.path+supersedingEnding
	return s.rewriteJournal(id, only(&record{Guarded: digest}))
}

func (s *store) resume(id identity) (err error) {
	old := s.journal.identity
	edited, retrying := old.Input != id.Input, s.job.RetryFailed && s.journal.tally.Failed > 0
	if id.Keyed = old.Keyed; !edited {
		s.layout, id.Header = s.layout.resuming(old), old.Header
	}
	switch finished := s.journal.finished != ""; {
	case finished && !edited && !retrying:
		return nil
	case edited:
		err = s.followEdits(id)
	case finished:
		err = s.reopen(id)
	case len(old.changesTo(id)) > 0:
		err = s.journal.append(&record{Version: journalVersion, Identity: &id})
	}
	if err == nil && s.output != nil {
		err = s.output.open(s.path)
	}
	if err != nil || !retrying {
		return err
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

func (s *store) render(r row, c call, done *record) string {
	return s.layout.row(s.input.copied(r), s.job.rowOf(r, c, done))
}

// publish brings the output up to date, unless it is to be replaced.
func (s *store) publish() error {
	if s.output == nil {
		return nil
	}
	return s.output.publish()
}

func (s *store) mustKeepOutput() bool {
	j := s.journal
	return s.output == nil && j.guarded && (j.filled < s.input.rows || s.isSuperseding() && !j.hasPaidRows() && j.tally.Failed > 0)
}

// settle ends a run: the output gets every row that it can and, if it is complete, the journal shrinks.
func (s *store) settle(complete bool) (err error) {
	switch {
	case s.output != nil:
		err = errors.Join(s.output.publish(), s.closeOutput())
	case !s.mustKeepOutput():
		err = s.replaceOutput()
	}
	if err != nil || !complete {
		return err
	}
	if err := s.markForExcel(); err != nil {
		return err
	}
	digest, err := digestOf(s.path)
	if err != nil {
		return err
	}
	old := s.journal
	s.journalPath = s.path + journalEnding
	err = s.rewriteJournal(old.identity, func(write func(*record) error) error {
		for r, err := range old.rows {
			if err != nil {
				return err
			}
			r.Text = ""
			if err := write(r); err != nil {
				return err
			}
		}
		return write(&record{Tally: &old.tally, Finished: digest})
	})
	if err != nil {
		return err
	}
	return removeFile(s.path + supersedingEnding)
}

func (s *store) replaceOutput() error {
	mode := fs.FileMode(0o666)
	if info, err := os.Stat(s.path); err == nil {
		mode = info.Mode().Perm()
		if digest, err := digestOf(s.path); err != nil {
			return err
		} else if info.Size() > 0 && !slices.Contains(s.journal.replaceable, digest) {
			return changedMeanwhile(s.path)
		}
	}
	scratch := s.path + scratchEnding
	if err := writeScratch(scratch, mode, s.writeOutput); err != nil {
		return err
	}
	digest, err := digestOf(scratch)
	if err != nil {
		return err
	}
	if err := errors.Join(s.journal.append(&record{Written: digest}), s.journal.file.Sync()); err != nil {
		return err
	}
	if err := os.Rename(scratch, s.path); err != nil {
		return fmt.Errorf("%w. No row is lost: close %s if another program has it open, and run the same command again", err, s.path)
	}
	return nil
}

// writeOutput writes the header, and the rows as far as the first that is not done.
func (s *store) writeOutput(w *bufio.Writer) error {
	if p := s.newPublisher(); p != nil {
		return p.copyTo(w)
	}
	return workbook.Write(w, func(yield func(sheet.Row, error) bool) {
		for text, row := s.journal.identity.Header, 1; yield(keptCells(text)); row++ {
			next, err := s.journal.lookup(row)
			if err != nil {
				yield(sheet.Row{}, err)
			}
			if err != nil || next == nil {
				return
			}
			text = next.Text
		}
	})
}

// records writes the lines of a journal that follow its first.
type records func(write func(*record) error) error

func only(all ...*record) records {
	return func(write func(*record) error) (err error) {
		for _, r := range all {
			err = errors.Join(err, write(r))
		}
		return err
	}
}

func (s *store) rewriteJournal(id identity, rest records) error {
	scratch := s.path + scratchEnding
	err := writeScratch(scratch, 0o600, func(w *bufio.Writer) error {
		write := func(r *record) error {
			line, err := r.line()
			if err == nil {
				_, err = w.Write(line)
			}
			return err
		}
		// Windows renames nothing over an open file.
		return errors.Join(write(&record{Version: journalVersion, Identity: &id}), rest(write), s.closeJournal())
	})
	if err == nil {
		err = os.Rename(scratch, s.journalPath)
	}
	if err == nil {
		s.journal, err = openJournal(s.journalPath)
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

func (s *store) close() error {
	worthless := s.isSuperseding() && s.journal != nil && !s.journal.hasPaidRows()
	err := errors.Join(s.closeOutput(), s.closeJournal())
	if worthless {
		err = errors.Join(err, removeFile(s.journalPath))
	}
	return errors.Join(err, s.unlock())
}
