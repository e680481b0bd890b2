package batch

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/intentd/intentd/engine"
)

const journalVersion = 1

// record is one line of a journal. Each kind of line sets its own group of fields.
type record struct {
	// The first line, and another after each change of settings, says what the rows belong to.
	Version  int       `json:"batch_journal,omitzero"`
	Identity *identity `json:"identity,omitzero"`

	// A row, in the order of finishing. A later line for it replaces an earlier
	// one. A call that was cut short leaves only Spent, and a row with no label has no Outcome.
	Row     int            `json:"row,omitzero"`
	Outcome engine.Outcome `json:"outcome,omitzero"`
	Checks  []string       `json:"checks,omitempty"`
	Warned  []string       `json:"warned,omitempty"`
	Spent   Spending       `json:"spent,omitzero"`
	Key     string         `json:"key,omitzero"` // see [Row]
	Answer  *Answer        `json:"answer,omitzero"`
	Text    string         `json:"text,omitzero"` // the row as the output has it

	// The totals, in place of what the lines before add up to.
	Tally *Tally `json:"tally,omitzero"`
	// The digest of the complete output. Before this line, no row has its Text.
	Finished string `json:"finished,omitzero"`

	// Each of these is the digest of an output that is to be replaced whole, and not added to.
	Replacing string `json:"replacing,omitzero"` // failed rows are being redone
	Guarded   string `json:"guarded,omitzero"`   // it has rows that the journal lacks, so it stays until the journal has every row
	Written   string `json:"written,omitzero"`   // it has the journal's rows so far
}

func (r *record) line() ([]byte, error) {
	line, err := jsonv2.Marshal(r, jsonv2.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return append(line, '\n'), err
}

// journal is the file beside the output that every row goes to the moment it
// is done. The output is only ever a copy of its rows, put in order.
type journal struct {
	file  *os.File
	index *index

	mu          sync.Mutex
	size        int64
	broken      error // a failed write may leave half a line, which no other may follow
	identity    identity
	tally       Tally
	finished    string
	replaceable []string // digests
	guarded     bool
	lastRow     int
	filled      int   // how many rows it has
	retryFrom   int64 // where the redoing of failed rows began, or 0
}

var errNotJournal = errors.New("it is not a batch journal")

// openJournal reads a journal. It changes nothing in the file.
func openJournal(path string) (_ *journal, err error) {
	j := &journal{}
	if j.file, err = os.OpenFile(path, os.O_RDWR, 0); err != nil {
		return nil, err
	}
	if j.index, err = newIndex(); err != nil {
		return nil, errors.Join(err, j.file.Close())
	}
	if err := j.load(); err != nil {
		return nil, errors.Join(err, j.close())
	}
	return j, nil
}

func (j *journal) load() error {
	for lines := bufio.NewReader(j.file); ; {
		line, err := lines.ReadBytes('\n')
		ended := errors.Is(err, io.EOF)
		if err != nil && !ended {
			return err
		}
		var r record
		whole := !ended && jsonv2.Unmarshal(line, &r) == nil
		switch {
		case r.Version > journalVersion:
			return fmt.Errorf("a newer intentd wrote it, in format %d", r.Version)
		case j.size == 0 && (!whole || r.Version == 0 || r.Identity == nil):
			return errNotJournal
		case ended: // the next write goes over a torn last line
			return nil
		case !whole: // damage costs only this row, which is done again
			r = record{}
		}
		if err := j.apply(&r, len(line)); err != nil {
			return err
		}
	}
}

// apply takes in the record whose line, of that length, comes next in the file.
func (j *journal) apply(r *record, length int) error {
	at := slot{offset: j.size, length: length, failed: r.Outcome == engine.Failed}
	j.size += int64(length)
	j.tally.Add(r.Spent)
	switch {
	case r.Identity != nil:
		j.identity = *r.Identity
	case r.Tally != nil:
		j.tally, j.finished = r.Tally.clone(), r.Finished
	case r.Replacing != "":
		j.replaceable, j.retryFrom = append(j.replaceable, r.Replacing), cmp.Or(j.retryFrom, at.offset)
	case r.Guarded != "", r.Written != "":
		j.replaceable, j.guarded = append(j.replaceable, cmp.Or(r.Guarded, r.Written)), j.guarded || r.Guarded != ""
	case r.Row > 0:
		if j.filled++; j.retryFrom > 0 {
			old, err := j.lookup(r.Row)
			if err != nil {
				return err
			} else if old != nil {
				j.tally.count(old, -1)
				j.filled--
			}
		}
		j.tally.count(r, 1)
		j.lastRow = max(j.lastRow, r.Row)
		return j.index.put(r.Row, at)
	}
	return nil
}

// append returns once the system has the record, so that it outlives the process.
func (j *journal) append(r *record) error {
	line, err := r.line()
	if err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.broken == nil {
		_, j.broken = j.file.WriteAt(line, j.size)
	}
	if j.broken == nil {
		j.broken = j.apply(r, len(line))
	}
	return j.broken
}

// lookup returns a row's latest record, or nil.
func (j *journal) lookup(row int) (*record, error) {
	at, err := j.index.get(row)
	if err != nil || at.isEmpty() {
		return nil, err
	}
	return j.read(at)
}

func (j *journal) read(at slot) (*record, error) {
	line := make([]byte, at.length)
	if _, err := j.file.ReadAt(line, at.offset); err != nil {
		return nil, err
	}
	var r record
	return &r, jsonv2.Unmarshal(line, &r)
}

// isDue reports whether a row has to be run. A retry that was cut short does
// not redo the rows that have already failed again.
func (j *journal) isDue(row int, retryFailed bool) (bool, error) {
	at, err := j.index.get(row)
	return at.isEmpty() || retryFailed && at.failed && at.offset < j.retryFrom, err
}

// rows yields the latest record of each row that the journal has, in order.
func (j *journal) rows(yield func(*record, error) bool) {
	for row := 1; row <= j.lastRow; row++ {
		if r, err := j.lookup(row); (r != nil || err != nil) && (!yield(r, err) || err != nil) {
			return
		}
	}
}

// hasPaidRows is false if redoing every row would cost nothing more, as after a misspelt model name.
func (j *journal) hasPaidRows() bool { return j.tally.Passed+j.tally.Review+j.tally.ModelCalls > 0 }

// totals returns the tally, and the size of the part of the file that it covers.
func (j *journal) totals() (Tally, int64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.tally.clone(), j.size
}

func (j *journal) close() error { return errors.Join(j.file.Close(), j.index.close()) }
