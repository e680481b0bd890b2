package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/intentd/intentd/internal/jsonval"
)

func (f *File) csvRows(yield func(Row, error) bool) {
	records := f.records(f.text(), f.delimiter)
	for number := 1; ; {
		cells, line, err := records.next()
		row := Row{Number: number, Line: line}
		switch {
		case errors.Is(err, io.EOF):
			return
		case line > 0 && line <= f.headerLine:
			continue
		case err != nil:
			yield(row, f.explain(row, err))
			return
		case !utf8.Valid(records.raw):
			yield(row, f.notText(f.Place(row)))
			return
		case filled(cells) == 0, filled(cells) > 1 && slices.Equal(cells, f.Columns): // files joined together repeat their header
			continue
		}
		row.Cells, row.Short = make([]jsonval.Value, len(f.Columns)), len(cells) < len(f.Columns)
		for i := range row.Cells {
			row.Cells[i] = jsonval.NewString("")
			if i < len(cells) {
				row.Cells[i] = jsonval.NewString(cells[i])
			}
		}
		if len(cells) > len(f.Columns) && filled(cells[len(f.Columns):]) > 0 {
			row.Problem = fmt.Sprintf("it has %d cells, but the header has %d. Put double quotes around a cell that holds %q", len(cells), len(f.Columns), f.delimiter)
		}
		if !yield(row, nil) {
			return
		}
		number++
	}
}

// explain words an error that leaves it unknown where the following rows start.
func (f *File) explain(row Row, err error) error {
	switch {
	case errors.Is(err, csv.ErrQuote), errors.Is(err, csv.ErrBareQuote):
		return fmt.Errorf(`%s, %s: a cell opens with a double quote that does not close at its end. Close it, and write each " inside the cell as ""`, f.Path, f.Place(row))
	case errors.Is(err, errRowTooLarge):
		return fmt.Errorf("%s, row %d: %w. Look for a double quote that is never closed", f.Path, row.Number, err)
	}
	return err
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if !isBlank(cell) {
			n++
		}
	}
	return n
}

var errRowTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", maxRowBytes>>20)

// records is a csv.Reader that also has each record's own bytes.
type records struct {
	raw []byte // of the latest record

	reader *csv.Reader
	source io.Reader
	bareCR bool
	ahead  bytes.Buffer // read from source, and in no record yet
}

func (f *File) records(source io.Reader, delimiter rune) *records {
	r := &records{source: source, bareCR: f.bareCR}
	r.reader = csv.NewReader(r)
	r.reader.Comma, r.reader.TrimLeadingSpace, r.reader.FieldsPerRecord = delimiter, f.spaced, -1
	return r
}

func (r *records) Read(p []byte) (int, error) {
	if r.ahead.Len() > maxRowBytes {
		return 0, errRowTooLarge
	}
	n, err := r.source.Read(p)
	if r.bareCR {
		copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	}
	r.ahead.Write(p[:n])
	return n, err
}

func (r *records) next() (cells []string, line int, err error) {
	start := r.reader.InputOffset()
	cells, err = r.reader.Read()
	r.raw = r.ahead.Next(int(r.reader.InputOffset() - start))
	if err == nil {
		line, _ = r.reader.FieldPos(0)
	} else if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
		line = parseErr.StartLine
	}
	if errors.Is(err, csv.ErrBareQuote) {
		cells, err = r.withBareQuotes()
	}
	return cells, line, err
}

// withBareQuotes reads the latest record again, allowing for such as 5" nails.
// Reading a whole file that way would let one unclosed quote swallow rows.
func (r *records) withBareQuotes() ([]string, error) {
	const end = "\nend"
	lazy := csv.NewReader(bytes.NewReader(append(slices.Clip(r.raw), end...)))
	lazy.Comma, lazy.TrimLeadingSpace, lazy.LazyQuotes = r.reader.Comma, r.reader.TrimLeadingSpace, true
	cells, err := lazy.Read()
	if lazy.InputOffset() == int64(len(r.raw)+len(end)) {
		return nil, csv.ErrQuote
	}
	return cells, err
}
