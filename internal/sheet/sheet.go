// Package sheet reads rows from CSV, TSV and JSON Lines files as spreadsheets
// and scripts save them, and writes files that the same spreadsheet opens.
// Package workbook adds XLSX, whose library the loader must not link.
package sheet

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"math"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/jsonval"
)

// Format is a kind of file.
type Format int

// The formats.
const (
	Unknown Format = iota
	CSV
	TSV
	JSONLines
	Workbook
)

// FormatOf goes by a file's extension.
func FormatOf(path string) Format {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv":
		return CSV
	case ".tsv", ".tab", ".txt":
		return TSV
	case ".jsonl", ".ndjson":
		return JSONLines
	case ".xlsx", ".xlsm":
		return Workbook
	}
	return Unknown
}

// SameFile reports whether two paths lead to one file that exists.
func SameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

const maxRowBytes = engine.MaxInputBytes

// File is an open file of rows, which can be read any number of times.
type File struct {
	Path    string
	Format  Format
	Sheet   string   // of a workbook
	Columns []string // the header's cells, or the keys of all JSON lines
	Style   Style
	// Doubtful is the line of what was taken for a title, but could be the header if columns may have any name.
	Doubtful int

	file       *os.File
	source     io.ReaderAt
	book       Book
	opened     fs.FileInfo
	delimiter  rune
	headerLine int
	spaced     bool // a space follows each delimiter
	bareCR     bool // lines end in a carriage return alone
}

// Book is the rows of a workbook.
type Book interface {
	Rows(yield func(Row, error) bool)
	io.Closer
}

// Row is one row that is not empty.
type Row struct {
	Number int // from 1; the header and empty rows do not count
	Line   int // where it starts in the file
	// Cells has one value for each column: text from CSV, and from the
	// other formats a value of any type, or null where there is none.
	Cells   []jsonval.Value
	Dates   []int          // the columns whose text stands for a workbook's own date
	Flaws   map[int]string // by column, such as a formula that failed
	Short   bool           // it has fewer cells than the header
	Problem string         // why this row alone cannot be used
}

// FlawAt returns why the cell in that column cannot be used, or nil.
func (r Row) FlawAt(column int) error {
	if problem, flawed := r.Flaws[column]; flawed {
		return errors.New(problem)
	}
	return nil
}

// Place names a row for a person.
func (f *File) Place(row Row) string {
	return fmt.Sprintf("row %d (%s)", row.Number, f.Where(row.Line))
}

// HeaderLine returns the line of the header of a CSV or TSV file.
func (f *File) HeaderLine() int { return f.headerLine }

// Where names a line as the program that opens the file does.
func (f *File) Where(line int) string {
	if f.Format == Workbook {
		return fmt.Sprint("sheet row ", line)
	}
	return fmt.Sprint("line ", line)
}

// OpenWith opens a file and finds its columns. Known counts the cells of a would-be
// header that name something wanted; that tells the header from a title above it.
// For a workbook, readBook sets the columns.
func OpenWith(path string, known func(header []string) int, readBook func(*File, *io.SectionReader) (Book, error)) (*File, error) {
	f := &File{Path: path, Format: FormatOf(path), Style: Style{Separator: ','}}
	var err error
	switch f.opened, err = os.Stat(path); {
	case f.Format == Unknown:
		return nil, fmt.Errorf("%s is not a .csv, .tsv, .xlsx or .jsonl file. From a spreadsheet, save it as .xlsx or as \"CSV UTF-8\"", path)
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no file %s", path)
	case err != nil:
		return nil, err
	case !f.opened.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not an ordinary file. A batch reads its input more than once, so save the rows to a file first", path)
	}
	if f.file, err = os.Open(path); err != nil {
		return nil, err
	}
	if f.source = (unchanged{f}); f.Format == Workbook {
		f.book, err = readBook(f, io.NewSectionReader(f.source, 0, f.opened.Size()))
	} else {
		err = f.findColumns(known)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// OpenText is [OpenWith] for the content of a file that is no workbook. Errors call it by name. It needs no closing.
func OpenText(name string, format Format, content string, known func(header []string) int) (*File, error) {
	f := &File{Path: name, Format: format, Style: Style{Separator: ','}, source: strings.NewReader(content)}
	return f, f.findColumns(known)
}

func (f *File) findColumns(known func([]string) int) error {
	if f.Format == JSONLines {
		return f.findKeys()
	}
	return f.findHeader(known)
}

// Close closes the file.
func (f *File) Close() error {
	if f.book != nil {
		return errors.Join(f.book.Close(), f.file.Close())
	}
	return f.file.Close()
}

// Rows reads the rows from the start. An error ends them.
func (f *File) Rows() iter.Seq2[Row, error] {
	switch f.Format {
	case JSONLines:
		return f.jsonRows
	case Workbook:
		return f.book.Rows
	default:
		return f.csvRows
	}
}

// Digest returns the SHA-256 of the file.
func (f *File) Digest() (string, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, f.bytes())
	return hex.EncodeToString(hash.Sum(nil)), err
}

func (f *File) bytes() io.Reader { return io.NewSectionReader(f.source, 0, math.MaxInt64) }

func (f *File) text() io.Reader { return Decode(f.bytes()) }

// Decode drops a byte order mark, and turns UTF-16 that has one into UTF-8.
func Decode(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// unchanged reads a file only while it is as it was when opened, so that
// every pass over it sees the same rows.
type unchanged struct{ *File }

func (u unchanged) ReadAt(p []byte, offset int64) (int, error) {
	n, err := u.file.ReadAt(p, offset)
	if now, statErr := u.file.Stat(); statErr != nil {
		return 0, statErr
	} else if now.Size() != u.opened.Size() || !now.ModTime().Equal(u.opened.ModTime()) {
		return 0, fmt.Errorf("%s was changed while it was being read", u.Path)
	}
	return n, err
}

// isText is for the first row, where NULs mean UTF-16 without its mark.
func isText(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") }

func (f *File) notText(place string) error {
	return fmt.Errorf("%s, %s: this is not UTF-8 text, so the file was saved in another encoding. Save it again as UTF-8; Excel calls that \"CSV UTF-8\"", f.Path, place)
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
