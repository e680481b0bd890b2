// Package workbook reads and writes the rows of XLSX files.
package workbook

import (
	"archive/zip"
	"bufio"
	"encoding/gob"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/sheet"
)

const (
	maxUnpackedBytes = 256 << 20
	// maxOtherBytes is for all but the cells, such as styles and pictures, which excelize holds in memory.
	maxOtherBytes = 64 << 20
)

// workbook is an .xlsx file, open both in excelize and as an archive.
type workbook struct {
	*excelize.File
	archive  *zip.Reader
	formats  map[int]numberFormat // by style
	from1904 bool
}

// Open opens a file of rows in any format: see [sheet.OpenWith].
// Of a workbook it reads the sheet of that name or, with "", the one that has most of what is wanted.
func Open(path, name string, known func(header []string) int) (*sheet.File, error) {
	return sheet.OpenWith(path, known, func(file *sheet.File, content *io.SectionReader) (sheet.Book, error) {
		f := &spooled{File: file}
		return f, f.read(content, name, known)
	})
}

// spooled is a file whose rows have been copied out.
type spooled struct {
	*sheet.File
	spool *sheet.ScratchFile
}

func (f *spooled) Close() error {
	if f.spool == nil {
		return nil
	}
	return f.spool.Close()
}

// read copies the cells of one sheet to a scratch file, which is many times quicker to read again than XML.
func (f *spooled) read(content *io.SectionReader, name string, known func([]string) int) error {
	book, err := f.openWorkbook(content)
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	defer book.Close()
	header, err := f.chooseSheet(book, name, known)
	if err != nil {
		return err
	}
	f.Columns = header.Cells
	if f.spool, err = sheet.Scratch(); err != nil {
		return err
	}
	buffered, size := bufio.NewWriter(f.spool), 0
	spool := gob.NewEncoder(buffered)
	for row, err := range book.rows(f.Sheet) {
		if err != nil {
			return f.inSheet(err)
		}
		for _, cell := range row.Cells { // one stored text can stand in any number of cells
			if size += len(cell.Text); size > maxUnpackedBytes {
				return f.inSheet(errTooLarge)
			}
		}
		if row.Line > header.Line {
			f.Columns = padded(f.Columns, row.width())
			if err := spool.Encode(row); err != nil {
				return err
			}
		}
	}
	return buffered.Flush()
}

var (
	errTooLarge = fmt.Errorf("it unpacks to more than %d MiB, which is the limit. Save the sheet as \"CSV UTF-8\", which has none", maxUnpackedBytes>>20)
	errDamaged  = errors.New("it is damaged, has a password, or is not an .xlsx workbook. Open it in your spreadsheet program and save it as one, with no password")
)

func (f *spooled) inSheet(err error) error {
	return fmt.Errorf("%s, sheet %q: %w", f.Path, f.Sheet, err)
}

func (f *spooled) openWorkbook(content *io.SectionReader) (*workbook, error) {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return nil, errDamaged
	}
	var all, others uint64 // archive/zip holds each part to the size that it declares
	for _, part := range archive.File {
		size, name := min(part.UncompressedSize64, math.MaxUint32), strings.ToLower(part.Name)
		if all += size; !strings.HasPrefix(name, "xl/worksheets/sheet") && name != "xl/sharedstrings.xml" {
			others += size
		}
	}
	if all > maxUnpackedBytes {
		return nil, errTooLarge
	} else if others > maxOtherBytes {
		return nil, fmt.Errorf("it has more than %d MiB of pictures, styles and the like, which is the limit. Copy the rows to a new workbook", maxOtherBytes>>20)
	}
	for _, part := range archive.File { // excelize reads on past a wrong checksum
		content, err := part.Open()
		if err == nil {
			_, err = io.Copy(io.Discard, content)
		}
		if err != nil || content.Close() != nil {
			return nil, errDamaged
		}
	}
	opened, err := excelize.OpenFile(f.Path, excelize.Options{UnzipSizeLimit: maxUnpackedBytes, UnzipXMLSizeLimit: 1 << 20})
	if err != nil {
		if opened != nil {
			_ = opened.Close() // it only removes scratch files
		}
		return nil, errDamaged
	}
	properties, err := opened.GetWorkbookProps()
	if err != nil {
		return nil, errors.Join(errDamaged, opened.Close())
	}
	return &workbook{opened, archive, make(map[int]numberFormat), properties.Date1904 != nil && *properties.Date1904}, nil
}

// chooseSheet takes the sheet of that name or, of those not hidden, the first with the most wanted columns.
func (f *spooled) chooseSheet(book *workbook, name string, known func([]string) int) (header sheet.Candidate, err error) {
	all := book.GetSheetList()
	names := slices.DeleteFunc(slices.Clone(all), func(sheet string) bool {
		visible, _ := book.GetSheetVisible(sheet) // it fails only for a name that is not in the list
		return name == "" && !visible || name != "" && !strings.EqualFold(strings.TrimSpace(sheet), strings.TrimSpace(name))
	})
	if name != "" && len(names) == 0 {
		return header, fmt.Errorf("%s has no sheet `%s`; %s", f.Path, name, diag.Suggest(name, "sheets", all))
	}
	var best []sheet.Candidate
	most, chosen := -1, ""
	for _, f.Sheet = range names {
		top, err := book.top(f.Sheet)
		if err != nil {
			return header, f.inSheet(err)
		}
		for i := range top {
			if top[i].Known = known(top[i].Cells); top[i].Known > most {
				best, most, chosen = top, top[i].Known, f.Sheet
			}
		}
	}
	f.Sheet = chosen
	return f.ChooseHeader(best)
}

// top returns a sheet's first rows, all of one width, as they would be in CSV.
func (b *workbook) top(name string) (rows []sheet.Candidate, err error) {
	width := 0
	for row, err := range b.rows(name) {
		if err != nil {
			return nil, err
		}
		width = max(width, row.width())
		if rows = append(rows, sheet.Candidate{Cells: row.texts(), Line: row.Line}); len(rows) == sheet.HeaderSearchRows {
			break
		}
	}
	for i := range rows {
		rows[i].Cells = padded(rows[i].Cells, width)
	}
	return rows, nil
}

func padded(cells []string, width int) []string {
	return append(cells, make([]string, max(0, width-len(cells)))...)
}

// openXML opens the part of the archive that holds a sheet.
func (b *workbook) openXML(sheet string) (io.ReadCloser, error) {
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		}
	}
	content, _ := b.Pkg.Load("xl/_rels/workbook.xml.rels")
	if written, _ := content.([]byte); xml.Unmarshal(written, &links) != nil {
		return nil, errDamaged
	}
	for _, listed := range b.WorkBook.Sheets.Sheet {
		for _, link := range links.Relationship {
			if listed.Name != sheet || link.ID != listed.ID {
				continue
			}
			if fromRoot, absolute := strings.CutPrefix(link.Target, "/"); absolute {
				return b.archive.Open(fromRoot)
			}
			return b.archive.Open(path.Join("xl", link.Target))
		}
	}
	return nil, errDamaged
}

func (f *spooled) Rows(yield func(sheet.Row, error) bool) {
	spool := gob.NewDecoder(io.NewSectionReader(f.spool, 0, math.MaxInt64))
	for number := 1; ; {
		var kept sheetRow
		if err := spool.Decode(&kept); err != nil {
			if !errors.Is(err, io.EOF) {
				yield(sheet.Row{}, err)
			}
			return
		}
		if len(kept.Cells) > 1 && slices.Equal(padded(kept.texts(), len(f.Columns)), f.Columns) { // sheets pasted together repeat their header
			continue
		}
		row := sheet.Row{Number: number, Line: kept.Line, Cells: make([]jsonval.Value, len(f.Columns)), Flaws: map[int]string{}}
		for _, cell := range kept.Cells {
			if row.Cells[cell.Column] = cell.value(); cell.Kind == dateCell {
				row.Dates = append(row.Dates, cell.Column)
			}
			if cell.Flaw != "" {
				row.Flaws[cell.Column] = cell.Flaw
			}
		}
		if !yield(row, nil) {
			return
		}
		number++
	}
}
