package table

import (
	"golang.org/x/text/language"

	"github.com/intentd/intentd/internal/cell"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/sheet"
	"github.com/intentd/intentd/internal/textmatch"
)

// bySeparator is how the spreadsheets that save with a separator mostly write numbers and dates.
var bySeparator = map[rune]cell.Options{
	',': {Decimal: cell.Point},
	';': {Decimal: cell.Comma, Dates: cell.DayFirst},
}

func byLocale(locale language.Tag) cell.Options {
	mark, order := textmatch.Spelling(locale)
	return cell.Options{Decimal: map[rune]cell.DecimalMark{'.': cell.Point, ',': cell.Comma}[mark], Dates: cell.DateOrder(order)}
}

// settle finds out how the file writes numbers and dates.
func (t *Table) settle(file *sheet.File, locale language.Tag) {
	if file.Format == sheet.JSONLines {
		return
	}
	isNumber := func(s *schema.Shape) bool { return s.Is(schema.Number) }
	isDate := func(s *schema.Shape) bool { return s.Is(schema.String) && !cell.IsFreeText(s) }
	mark := t.evident(isNumber, cell.Options{Decimal: cell.Point}, cell.Options{Decimal: cell.Comma}).Decimal
	order := t.evident(isDate, cell.Options{Dates: cell.DayFirst}, cell.Options{Dates: cell.MonthFirst}).Dates
	usual, local := bySeparator[file.Style.Separator], byLocale(locale)

	t.options = cell.Options{Decimal: agreed(mark, usual.Decimal, local.Decimal), Dates: agreed(order, usual.Dates, local.Dates)}
	if isPlain := file.Style.Separator == ',' && mark == ""; t.options.Decimal == cell.AsInJSON && !isPlain {
		t.options.Decimal = cell.EitherMark
	}
}

// agreed returns the spelling that the cells show, unless the separator speaks against it and the locale not for it:
// one cell typed by hand must not change what the others mean. If they show none, those two must agree.
func agreed[T ~string](shown, usual, local T) T {
	switch {
	case shown == "" && usual == local:
		return usual
	case usual == "", shown == usual, shown == local:
		return shown
	}
	return ""
}

// evident returns whichever of a and b alone reads the first cell that only one of them reads, or neither.
func (t *Table) evident(concerns func(*schema.Shape) bool, a, b cell.Options) cell.Options {
	for i := range t.columns {
		for row, c := 0, &t.columns[i]; concerns(c.Shape) && row < t.Len(); row++ {
			_, errA := cell.Convert(t.text(row, c), c.Shape, a)
			switch _, errB := cell.Convert(t.text(row, c), c.Shape, b); {
			case errA == nil && errB != nil:
				return a
			case errA != nil && errB == nil:
				return b
			}
		}
	}
	return cell.Options{}
}

const orNameTheLocale = "; or, for a file with semicolons, write all cells alike and give the intent their `locale`, such as `de-DE`"

var howToSettle = map[cell.Question]string{
	cell.WhichDecimal:   "write it with no mark between thousands, and give a fraction of three digits a fourth, as in 1.2340" + orNameTheLocale,
	cell.WhichDateOrder: "write dates as in 2027-03-04" + orNameTheLocale,
	cell.WhichCentury:   "write dates as in 2027-03-04",
	cell.WhichZone:      "write it with its zone, as in 2027-03-04T09:30:00+01:00",
}
