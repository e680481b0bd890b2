package batch

import (
	"bufio"
	"errors"
	"os"
	"strings"

	"github.com/intentd/intentd/internal/sheet"
)

// reopen gives the rows of a complete batch their text again.
func (s *store) reopen(id identity) error {
	file, err := os.Open(s.path)
	if err != nil {
		return err
	}
	defer file.Close()
	old, written := s.journal, bufio.NewReader(sheet.Decode(file))
	l, appends := s.layout.(appendable)
	if appends {
		if _, err := written.Discard(len(strings.TrimPrefix(id.Header, sheet.Mark))); err != nil {
			return err
		}
	}
	digest := old.finished
	return s.rewriteJournal(id, func(write func(*record) error) error {
		for row, err := range s.input.each {
			var r *record
			if err == nil {
				r, err = old.lookup(row.Number)
			}
			if r == nil { // a journal without keys has only the failed rows
				r = &record{Row: row.Number}
			}
			if err == nil && appends {
				r.Text, err = l.scan(written)
			} else if err == nil {
				r.Text = s.render(row, row.read(), r)
			}
			if err = errors.Join(err, write(r)); err != nil {
				return err
			}
		}
		return only(&record{Tally: &old.tally}, &record{Written: digest})(write)
	})
}

// followEdits gives each row of an edited input the result of an old row with
// the same input and context, wherever that stood. The other rows are then due.
func (s *store) followEdits(id identity) error {
	old, numbers := s.journal, make(map[string][]int)
	inputs, answered := strings.Join(s.job.Inputs, " and "), old.tally.Passed+old.tally.Review
	if 2*s.input.rows < answered { // more likely a sample than an edit
		return refuse(s.path, Foreign, "%s has %d answers, and most would be lost, since there are only %d rows in %s", s.path, answered, s.input.rows, inputs)
	}
	for r, err := range old.rows {
		if err != nil {
			return err
		}
		if r.Key != "" {
			numbers[r.Key] = append(numbers[r.Key], r.Row)
		}
	}
	digest, err := digestOf(s.path)
	if err != nil {
		return err
	}
	s.output = nil
	return s.rewriteJournal(id, func(write func(*record) error) error {
		tally := Tally{Spending: old.tally.Spending}
		for row, err := range s.input.each {
			if err != nil {
				return err
			}
			c := row.read()
			key := c.key()
			if len(numbers[key]) == 0 || s.job.skips(row, c) {
				continue
			}
			r, err := old.lookup(numbers[key][0])
			if err != nil {
				return err
			}
			numbers[key], r.Row, r.Text = numbers[key][1:], row.Number, s.render(row, c, r)
			tally.count(r, 1)
			if err := write(r); err != nil {
				return err
			}
		}
		if tally.Done() == 0 && answered > 0 {
			return refuse(s.path, Foreign, "%s holds the results for another input: it has none of the rows of %s", s.path, inputs)
		}
		return only(&record{Tally: &tally}, &record{Guarded: digest})(write)
	})
}
