package workbook

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/lazy"
)

// exactDigits is how many digits of a number a spreadsheet keeps.
const exactDigits = 15

type cellKind uint8

const (
	textCell cellKind = iota
	numberCell
	boolCell
	dateCell // its text is like 2027-03-25 or 2027-03-25 14:30:00
)

type sheetCell struct {
	Column int
	Kind   cellKind
	Text   string
	Flaw   string
}

func (c sheetCell) value() jsonval.Value {
	switch c.Kind {
	case numberCell:
		return jsonval.NewNumber(c.Text)
	case boolCell:
		return jsonval.NewBool(c.Text == "true")
	default:
		return jsonval.NewString(c.Text)
	}
}

// numberFormat is the part of a cell's format that changes what its number means.
type numberFormat struct {
	date, clock, seconds bool
	digits               string // a pattern such as 00000 or 000-0000
}

var (
	decoration   = lazy.Regexp(`"[^"]*"|[\\_*].|\[[^]]*[^]hms][^]]*\]|general|am/pm`)
	digitPattern = lazy.Regexp(`^0[0 -]*0$`)
)

func formatIn(style *excelize.Style) numberFormat {
	if style.CustomNumFmt == nil {
		switch id := style.NumFmt; { // the formats that ECMA-376 has built in
		case id >= 18 && id <= 21, id == 32, id == 33, id >= 45 && id <= 47:
			return numberFormat{clock: true, seconds: id != 18 && id != 20 && id != 32}
		case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58:
			return numberFormat{date: true, clock: id == 22}
		}
		return numberFormat{}
	}
	code, _, _ := strings.Cut(strings.ToLower(*style.CustomNumFmt), ";")
	if pattern := strings.NewReplacer(`\`, "", `"`, "").Replace(code); digitPattern().MatchString(pattern) {
		return numberFormat{digits: pattern}
	}
	code = decoration().ReplaceAllString(code, "")
	clock := strings.ContainsAny(code, "hs")
	return numberFormat{date: strings.ContainsAny(code, "yd") || !clock && strings.Contains(code, "m"), clock: clock, seconds: strings.Contains(code, "s")}
}

// readCell takes a cell's value as it is stored.
func readCell(stored string, tag cellTag, format numberFormat, from1904 bool) sheetCell {
	cell := sheetCell{Column: tag.column, Text: stored}
	switch {
	case tag.hasFormula && stored == "" && tag.kind != "str":
		cell.Flaw = "its formula has no saved value; open the workbook in your spreadsheet program, and save it again"
	case tag.kind == "e":
		cell.Flaw = "it shows the error " + stored
	case tag.kind == "b" && stored != "":
		cell.Kind, cell.Text = boolCell, strconv.FormatBool(stored == "1" || stored == "true")
	case tag.kind == "" || tag.kind == "n":
		if number, err := strconv.ParseFloat(stored, 64); err == nil && math.Abs(number) <= math.MaxFloat64 {
			cell.readNumber(number, format, from1904)
		}
	}
	return cell
}

func (c *sheetCell) readNumber(number float64, format numberFormat, from1904 bool) {
	const lastDay = 2_958_465 // 31 December 9999
	switch isTime := number >= 0 && number <= lastDay; {
	case isTime && format.date:
		moment, _ := excelize.ExcelDateToTime(number, from1904) // it fails only below zero
		if c.Kind, c.Text = dateCell, moment.Format(time.DateOnly); format.clock {
			c.Text = moment.Format(time.DateTime)
		}
		return
	case isTime && format.clock:
		seconds := int64(math.Round(number * 24 * 60 * 60))
		if c.Text = fmt.Sprintf("%02d:%02d", seconds/3600, seconds/60%60); format.seconds {
			c.Text += fmt.Sprintf(":%02d", seconds%60)
		}
		return
	}
	// A script may have stored more digits than a spreadsheet would. Otherwise those past the last exact one are noise, as in 0.1 + 0.2.
	if whole, err := strconv.ParseInt(c.Text, 10, 64); err == nil {
		c.Text = strconv.FormatInt(whole, 10)
	} else {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'g', exactDigits, 64), 64)
		c.Text = strconv.FormatFloat(max(-math.MaxFloat64, min(rounded, math.MaxFloat64)), 'f', -1, 64)
	}
	switch digits := strings.TrimPrefix(c.Text, "-"); {
	case math.Abs(number) >= 1e15 && len(strings.TrimRight(digits, "0")) <= exactDigits:
		c.Flaw = fmt.Sprintf("a spreadsheet keeps only %d digits of a number; format the column as text, and enter the value again", exactDigits)
	case format.digits != "" && !strings.ContainsAny(c.Text, "-."):
		c.Text = inPattern(digits, format.digits)
	default:
		c.Kind = numberCell
	}
}

// inPattern puts digits in the place of a pattern's zeros, from the right.
func inPattern(digits, pattern string) string {
	filled := []byte(pattern)
	for i := len(filled) - 1; i >= 0 && digits != ""; i-- {
		if filled[i] == '0' {
			filled[i], digits = digits[len(digits)-1], digits[:len(digits)-1]
		}
	}
	return digits + string(filled)
}
