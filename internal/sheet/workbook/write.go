package workbook

import (
	"archive/zip"
	"io"
	"iter"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/sheet"
)

// MaxRows is how many rows fit below a header.
const MaxRows = excelize.TotalRows - 1

// Write writes a workbook of one sheet, whose first row is its header.
// Of each row it takes the Cells and Dates. No cell of it is a formula.
func Write(w io.Writer, rows iter.Seq2[sheet.Row, error]) error {
	book := excelize.NewFile()
	defer book.Close()
	var styles [3]int
	const bold, day, dayAndTime = 0, 1, 2
	for i, style := range []*excelize.Style{{Font: &excelize.Font{Bold: true}}, {CustomNumFmt: new("yyyy-mm-dd")}, {CustomNumFmt: new("yyyy-mm-dd hh:mm:ss")}} {
		var err error
		if styles[i], err = book.NewStyle(style); err != nil {
			return err
		}
	}
	sheet, err := book.NewStreamWriter(book.GetSheetName(0))
	if err != nil {
		return err
	}
	line := 0
	for row, err := range rows {
		if line++; err == nil && line == 1 {
			err = layOut(sheet, len(row.Cells))
		}
		if err != nil {
			return err
		}
		cells := make([]any, len(row.Cells))
		for i, value := range row.Cells {
			if cells[i] = stored(value); line == 1 {
				cells[i] = excelize.Cell{StyleID: styles[bold], Value: cells[i]}
			} else if moment, ok := asMoment(value.Text()); ok && slices.Contains(row.Dates, i) {
				style := styles[day]
				if len(value.Text()) > len(time.DateOnly) {
					style = styles[dayAndTime]
				}
				cells[i] = excelize.Cell{StyleID: style, Value: moment}
			}
		}
		name, err := excelize.CoordinatesToCellName(1, line)
		if err != nil {
			return err
		}
		if err := sheet.SetRow(name, cells); err != nil {
			return err
		}
	}
	if err := sheet.Flush(); err != nil {
		return err
	}
	// Left to itself, excelize packs the whole file in memory before it writes any.
	return book.SetZipWriter(func(io.Writer) excelize.ZipWriter { return zip.NewWriter(w) }).Write(w)
}

// layOut keeps the header in view, and makes the columns wide enough for a date and time, which would else show as ###.
func layOut(sheet *excelize.StreamWriter, columns int) error {
	if err := sheet.SetColWidth(1, max(columns, 1), 20); err != nil {
		return err
	}
	return sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"})
}

// asMoment leaves out the days before March 1900, on which spreadsheets disagree.
func asMoment(text string) (time.Time, bool) {
	if len(text) != len(time.DateOnly) && len(text) != len(time.DateTime) {
		return time.Time{}, false
	}
	moment, err := time.Parse(time.DateTime[:len(text)], text)
	return moment, err == nil && text >= "1900-03"
}

// stored keeps as text a number that would lose digits.
func stored(value jsonval.Value) any {
	switch value.Kind() {
	case jsonval.Null:
		return nil
	case jsonval.Bool:
		return value.Bool()
	case jsonval.Number:
		digits := strings.TrimLeft(strings.Replace(value.Text(), ".", "", 1), "-0")
		if number, ok := value.Float64(); ok && len(digits) <= exactDigits && !strings.ContainsAny(digits, "eE") {
			return number
		}
	case jsonval.String:
		if value.Text() == "" {
			return nil
		}
		return fitted(value.Text())
	}
	return fitted(value.String())
}

// fitted says so where it has to cut a text that is too long for a cell.
func fitted(text string) string {
	const cut = " [cut: too long for a cell]"
	if len(text) > excelize.TotalCellChars {
		if units := utf16.Encode([]rune(text)); len(units) > excelize.TotalCellChars {
			return string(utf16.Decode(units[:excelize.TotalCellChars-len(cut)])) + cut
		}
	}
	return text
}
