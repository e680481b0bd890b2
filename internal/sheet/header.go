package sheet

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// The header is looked for this far into a file.
const (
	headerSearchBytes = 1 << 20
	HeaderSearchRows  = 20
)

// wholeLines is the delimiter for one column. A spreadsheet quotes only its own
// separator, and with one column nothing shows which that is.
const wholeLines = '\x1f'

// Candidate is a row near the top, as read with one delimiter.
type Candidate struct {
	Cells     []string
	Line      int
	delimiter rune
	Known     int  // how many of its cells name something wanted
	spaced    bool // a space stands before a quote that opens a cell
}

func (f *File) findHeader(known func([]string) int) error {
	mark := make([]byte, len(Mark))
	n, _ := io.ReadFull(f.bytes(), mark) // the next read reports any error
	top, err := io.ReadAll(io.LimitReader(f.text(), headerSearchBytes))
	if err != nil {
		return err
	}
	if end := bytes.IndexAny(top, "\r\n"); end >= 0 && top[end] == '\r' {
		f.Style.CRLF = bytes.HasPrefix(bytes.TrimLeft(top[end:], "\r"), []byte("\n"))
		f.bareCR = !f.Style.CRLF
	}
	delimiters := []rune{',', ';', '\t', '|'}
	if f.Format == TSV {
		delimiters = []rune{'\t', ',', ';', '|'}
	}
	if rest, ok := bytes.CutPrefix(bytes.TrimLeft(top, `"`), []byte("sep=")); ok && len(rest) > 0 && slices.Contains(delimiters, rune(rest[0])) {
		delimiters, f.Style.SepLine, f.headerLine = []rune{rune(rest[0])}, true, 1
	}

	header, err := f.ChooseHeader(f.candidates(top, delimiters, known))
	if err != nil {
		return err
	}
	if !isText(strings.Join(header.Cells, "")) {
		return f.notText(fmt.Sprint("line ", header.Line))
	}
	f.Columns, f.headerLine, f.delimiter, f.Style.Separator = header.Cells, header.Line, header.delimiter, header.delimiter
	if len(header.Cells) == 1 && !f.Style.SepLine {
		f.delimiter = wholeLines
	}
	f.spaced = f.delimiter != '\t' && (header.spaced ||
		len(header.Cells) > 1 && !slices.ContainsFunc(header.Cells[1:], func(name string) bool { return !strings.HasPrefix(name, " ") }))
	for i := 0; f.spaced && i < len(f.Columns); i++ {
		f.Columns[i] = strings.TrimLeft(f.Columns[i], " ")
	}
	f.Style.UTF16 = bytes.HasPrefix(mark, []byte("\xff\xfe")) || bytes.HasPrefix(mark, []byte("\xfe\xff"))
	// Semicolons come from a spreadsheet whose language has accents, and Excel shows those only after a mark.
	f.Style.Marked = string(mark[:n]) == Mark || f.Style.Separator == ';'
	f.Style.DecimalComma = f.Style.Separator == ';'
	return nil
}

// candidates returns the first rows in order, each as split by the delimiter that suits it best.
func (f *File) candidates(top []byte, delimiters []rune, known func([]string) int) []Candidate {
	var all []Candidate
	for _, delimiter := range delimiters {
		records := f.records(bytes.NewReader(top), delimiter)
		for rows := 0; rows < HeaderSearchRows; {
			cells, line, err := records.next()
			if errors.Is(err, io.EOF) {
				break
			}
			if err == nil && line > f.headerLine && len(bytes.Trim(records.raw, string(delimiters)+"\" \r\n")) > 0 {
				spaced := slices.ContainsFunc(cells, isSpacedQuote)
				if spaced {
					cells = unspaced(cells, records.raw, delimiter)
				}
				all = append(all, Candidate{cells, line, delimiter, known(cells), spaced})
				rows++
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Candidate) int {
		return cmp.Or(a.Line-b.Line, b.Known-a.Known, len(b.Cells)-len(a.Cells))
	})
	return slices.CompactFunc(all, func(a, b Candidate) bool { return a.Line == b.Line })
}

func isSpacedQuote(cell string) bool {
	return strings.HasPrefix(cell, " ") && strings.HasPrefix(strings.TrimLeft(cell, " "), `"`)
}

// unspaced reads a record again so that quotes count after a space. Trimming would lose empty cells between tabs.
func unspaced(cells []string, raw []byte, delimiter rune) []string {
	reader := csv.NewReader(bytes.NewReader(raw))
	reader.Comma, reader.TrimLeadingSpace = delimiter, true
	if again, err := reader.Read(); err == nil && delimiter != '\t' {
		return again
	}
	for i, cell := range cells {
		if isSpacedQuote(cell) {
			cells[i] = strings.Trim(cell, ` "`)
		}
	}
	return cells
}

// ChooseHeader returns the header among a file's first rows.
func (f *File) ChooseHeader(rows []Candidate) (Candidate, error) {
	if len(rows) == 0 {
		return Candidate{}, fmt.Errorf("%s has no header. Its first row must name the columns", f.Path)
	}
	for i, row := range rows {
		// A title may be the name of a field, but it fills one cell only.
		isTitle := filled(row.Cells) == 1 && i+1 < len(rows) && rows[i+1].Known >= row.Known && filled(rows[i+1].Cells) > 1
		if row.Known > 0 && !isTitle {
			if isBelowTable(rows[:i], row) {
				f.Doubtful = rows[0].Line
			}
			return row, nil
		}
	}
	// With no names to go by, a title shows by the empty cells that pad it.
	for i, row := range rows {
		if len(row.Cells) == 1 && isTable(rows[i+1:]) {
			f.Doubtful = row.Line
		} else if len(row.Cells) == 1 || filled(row.Cells) > 1 {
			return row, nil
		}
	}
	return rows[0], nil
}

// isBelowTable reports whether a row could be data that happens to spell a
// name: with no gap, it follows rows as wide as itself that are more than a line of title.
func isBelowTable(above []Candidate, row Candidate) bool {
	if len(above) == 0 || above[len(above)-1].Line < row.Line-1 || len(above) == 1 && filled(above[0].Cells) == 1 {
		return false
	}
	return slices.ContainsFunc(above, func(other Candidate) bool { return filled(other.Cells) >= filled(row.Cells) })
}

// isTable reports whether there are rows, and all have the same several cells.
func isTable(rows []Candidate) bool {
	return len(rows) > 1 && !slices.ContainsFunc(rows, func(row Candidate) bool { return len(row.Cells) == 1 || len(row.Cells) != len(rows[0].Cells) })
}
