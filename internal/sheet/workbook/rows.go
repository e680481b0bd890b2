package workbook

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/intentd/intentd/internal/sheet"
)

// sheetRow is the cells of a row that hold something, from left to right.
type sheetRow struct {
	Line  int
	Cells []sheetCell
}

func (r sheetRow) width() int { return r.Cells[len(r.Cells)-1].Column + 1 }

func (r sheetRow) texts() []string {
	texts := make([]string, r.width())
	for _, cell := range r.Cells {
		texts[cell.Column] = cell.Text
	}
	return texts
}

// rows reads a sheet's rows that are not empty.
//
// The streaming reader of excelize gives a cell's text but not its type, so the
// number 1.234 looks like the text "1.234", and it takes damaged XML for the end
// of the sheet. So the XML is read a second time beside it, for the tags alone.
func (b *workbook) rows(sheet string) iter.Seq2[sheetRow, error] {
	return func(yield func(sheetRow, error) bool) {
		source, err := b.openXML(sheet)
		if err != nil {
			yield(sheetRow{}, errDamaged)
			return
		}
		defer source.Close()
		values, err := b.Rows(sheet)
		if err != nil {
			yield(sheetRow{}, errDamaged)
			return
		}
		defer values.Close()
		for tags, line := xml.NewDecoder(source), 0; ; {
			next, cells, err := nextTags(tags, line)
			var texts []string
			for ; err == nil && line < next && values.Next(); line++ {
				texts, err = values.Columns(excelize.Options{RawCellValue: true})
			}
			if errors.Is(err, io.EOF) {
				return
			} else if err != nil || line != next {
				yield(sheetRow{}, errDamaged)
				return
			}
			if row, err := b.row(line, cells, texts); (err != nil || len(row.Cells) > 0) && (!yield(row, err) || err != nil) {
				return
			}
		}
	}
}

func (b *workbook) row(line int, tags []cellTag, texts []string) (sheetRow, error) {
	row := sheetRow{Line: line}
	for _, tag := range tags {
		if tag.column >= len(texts) {
			break
		}
		if cell := readCell(texts[tag.column], tag, b.formatOf(tag.style), b.from1904); cell.Text != "" || cell.Flaw != "" {
			row.Cells = append(row.Cells, cell)
		}
	}
	if !slices.ContainsFunc(row.Cells, func(cell sheetCell) bool { return strings.TrimSpace(cell.Text) != "" || cell.Flaw != "" }) {
		return sheetRow{}, nil
	}
	if row.width() > sheet.MaxColumns {
		return row, fmt.Errorf("row %d has a cell beyond the first %d columns, which are the limit", line, sheet.MaxColumns)
	}
	return row, nil
}

func (b *workbook) formatOf(style int) numberFormat {
	format, known := b.formats[style]
	if !known {
		if found, err := b.GetStyle(style); err == nil { // a spreadsheet shows a cell plainly if its style is missing
			format = formatIn(found)
			b.formats[style] = format
		}
	}
	return format
}

// cellTag is what the XML says of a cell, apart from its value.
type cellTag struct {
	column, style int
	kind          string
	hasFormula    bool
}

// nextTags reads the row that follows the one on that line. After the last, the error is io.EOF.
func nextTags(tags *xml.Decoder, after int) (line int, cells []cellTag, err error) {
	for {
		token, err := tags.Token()
		if err != nil {
			return 0, nil, err
		}
		if end, _ := token.(xml.EndElement); end.Name.Local == "row" {
			return line, cells, nil
		} else if end.Name.Local == "sheetData" {
			return 0, nil, io.EOF
		}
		switch start, _ := token.(xml.StartElement); {
		case start.Name.Local == "row":
			if line, _ = strconv.Atoi(attribute(start, "r")); line == 0 {
				line = after + 1
			} else if line <= after {
				return 0, nil, errDamaged
			}
		case start.Name.Local == "f" && len(cells) > 0:
			cells[len(cells)-1].hasFormula = true
		case start.Name.Local == "c":
			cell, least := cellTag{kind: attribute(start, "t")}, 0
			if len(cells) > 0 {
				least = cells[len(cells)-1].column + 1
			}
			cell.style, _ = strconv.Atoi(attribute(start, "s"))
			if cell.column = least; attribute(start, "r") != "" {
				column, _, _ := excelize.CellNameToCoordinates(attribute(start, "r"))
				cell.column = column - 1
			}
			if cell.column < least || cell.column >= excelize.MaxColumns {
				return 0, nil, errDamaged
			}
			cells = append(cells, cell)
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}
