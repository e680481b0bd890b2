package cell_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/intentd/intentd/internal/cell"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

var (
	text     = &schema.Shape{Types: schema.String}
	number   = &schema.Shape{Types: schema.Number}
	integer  = &schema.Shape{Types: schema.Integer}
	nullable = &schema.Shape{Types: schema.Integer | schema.Null}
	boolean  = &schema.Shape{Types: schema.Boolean}
	list     = &schema.Shape{Types: schema.Array, Items: schema.Anything}
	date     = &schema.Shape{Types: schema.String, Format: "date"}
	moment   = &schema.Shape{Types: schema.String, Format: "date-time"}
	enum     = &schema.Shape{Types: schema.String, Enum: []jsonval.Value{jsonval.NewString("high"), jsonval.NewString("m"), jsonval.NewString("M")}}
)

func TestConvert(t *testing.T) {
	either, point, comma := cell.Options{Decimal: cell.EitherMark}, cell.Options{Decimal: cell.Point}, cell.Options{Decimal: cell.Comma}
	// want is JSON, or "?" and a part of an ambiguity, or "!" and a part of another error.
	for _, c := range []struct {
		shape   *schema.Shape
		options cell.Options
		cases   map[string]string
	}{
		{text, either, map[string]string{"007": `"007"`, "  a  ": `"  a  "`, "": `""`, "null": `"null"`}},
		{schema.Anything, either, map[string]string{"12": `"12"`}},
		{enum, either, map[string]string{" HIGH ": `"high"`, "M": `"M"`, "m ": `"m "`, "low": `"low"`}},
		{boolean, either, map[string]string{"TRUE": "true", "  no": "false", "WAHR": "true", "0": "false", "maybe": "!not true or false"}},
		{nullable, either, map[string]string{"": "null", "NULL": "null", "3": "3"}},
		{list, either, map[string]string{` ["a", 1]`: `["a",1]`, "a, b": "!write it as JSON", "[1,": "!not valid JSON"}},
		{integer, either, map[string]string{
			"007": "7", "12.00": "12", "+5": "5", "1,234,567": "1234567", "1 234": "1234", "9007199254740993": "9007199254740993",
			"1,000": "?1000 (decimal point) or 1.000 (decimal comma)", "1.23457E+15": "!lost digits", "": "!not a whole number",
		}},
		{number, cell.Options{}, map[string]string{"1.234": "1.234", "1,234": "?could be", "1,5": "1.5"}},
		{number, either, map[string]string{
			"1.5": "1.5", "1,5": "1.5", ",5": "0.5", "0,123": "0.123", "1234.567": "1234.567", "1.234": "?could be", "-1,234": "?could be",
			"1,234.5": "1234.5", "1.234,5": "1234.5", "1'234.5": "1234.5", "1\u202f234,5": "1234.5", "12,34,567.8": "1234567.8",
			"(12.5)": "-12.5", "−3": "-3", "1,5E-03": "0.0015", "2-": "-2", "１２": "12",
			"1,23,4": "!not a number", "$5": "!no unit, currency", "12%": "!percent", "NaN": "!not a number", "1e999": "!not a number", "--1": "!not a number",
		}},
		{number, point, map[string]string{"1.234": "1.234", "1,234": "1234", "1,5": "!decimal point"}},
		{number, comma, map[string]string{"1.234": "1234", "1,234": "1.234", "1.5": "!decimal comma"}},
		{date, either, map[string]string{
			"2027-03-04": `"2027-03-04"`, "2027/3/4": `"2027-03-04"`, "20270304": `"2027-03-04"`, "2027-03-04 00:00:00": `"2027-03-04"`,
			"25.03.2027": `"2027-03-25"`, "3/25/2027": `"2027-03-25"`, "3/3/2027": `"2027-03-03"`, "04-Mar-2027": `"2027-03-04"`,
			"Thursday, March 4th, 2027": `"2027-03-04"`, "4 sept. 2027": `"2027-09-04"`,
			"03/04/2027": "?3 April 2027 or 4 March 2027", "25/03/45": "?two digits",
			"2027-02-30": "!not a date", "46450": "!format the column as dates", "2027-03-04 14:30": "!time of day",
		}},
		{date, cell.Options{Dates: cell.DayFirst, Century: 2000}, map[string]string{
			"03/04/2027": `"2027-04-03"`, "3/4/27": `"2027-04-03"`, "2027-03-04": `"2027-03-04"`, "Mar 4, 2027": `"2027-03-04"`, "3/25/2027": "!order dmy",
		}},
		{date, cell.Options{Dates: cell.MonthFirst}, map[string]string{"03/04/2027": `"2027-03-04"`}},
		{date, cell.Options{Century: 2000}, map[string]string{"25/03/27": "?25 March 2027 or 27 March 2025"}},
		{moment, either, map[string]string{
			"2027-03-04T10:00:00+01:00": `"2027-03-04T10:00:00+01:00"`, "2027-03-04 10:00 UTC": `"2027-03-04T10:00:00Z"`,
			"2027-03-04 10:00:00.5-0500": `"2027-03-04T10:00:00.5-05:00"`, "2027-03-04 10:00": "?no time zone", "2027-03-04 25:00Z": "!not a date and time",
			"2027-03-04 09:00-10:00": "!span of time", "25.03.2027 9:00-11": "!span of time",
			"2027-03-04T09:00-10:00": `"2027-03-04T09:00:00-10:00"`, "2027-03-04 09:00:00-10": `"2027-03-04T09:00:00-10:00"`,
		}},
		{moment, cell.Options{Zone: time.FixedZone("", 3600)}, map[string]string{"3/25/2027 2:30 pm": `"2027-03-25T14:30:00+01:00"`}},
	} {
		for typed, want := range c.cases {
			value, err := cell.Convert(typed, c.shape, c.options)
			_, ambiguous := errors.AsType[*cell.Ambiguity](err)
			if want[0] == '?' || want[0] == '!' {
				if err == nil || ambiguous != (want[0] == '?') || !strings.Contains(err.Error(), want[1:]) {
					t.Errorf("%q with %+v: got %s, %v; want %s", typed, c.options, value, err, want)
				}
			} else if err != nil || value.String() != want {
				t.Errorf("%q with %+v: got %s, %v; want %s", typed, c.options, value, err, want)
			}
		}
	}
}

// What is taken without an option must be what one of the options would give, and what none contradicts.
func FuzzNothingIsGuessed(f *testing.F) {
	for _, seed := range []string{"1,234.5", "(1.234)", "03/04/2027", "4 Mar 2027 2:30 PM +01", "1e5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		for _, shape := range []*schema.Shape{number, date, moment} {
			value, err := cell.Convert(typed, shape, cell.Options{Decimal: cell.EitherMark})
			if err != nil {
				continue
			}
			for _, o := range []cell.Options{{Decimal: cell.Point, Dates: cell.DayFirst}, {Decimal: cell.Comma, Dates: cell.MonthFirst}} {
				if settled, err := cell.Convert(typed, shape, o); err == nil && !settled.Equal(value) {
					t.Errorf("%q was taken as %s, but with %+v it is %s", typed, value, o, settled)
				}
			}
		}
	})
}
