package eval

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/google/cel-go/common/types"

	"github.com/intentd/intentd/internal/celrules/internal/decimal"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/lazy"
	"github.com/intentd/intentd/internal/schema"
)

// spelled is a number or date in a field that can also be text, such as "9.50".
// It is its meaning wherever that has a use, and otherwise its text.
type spelled struct {
	opaque
	json    jsonval.Value
	meaning Value
}

func numberOrText(shape *schema.Shape) bool {
	return shape.Types&schema.String != 0 && shape.Types&schema.Number != 0 && !IsOpen(shape)
}

// wrapText returns a JSON string as its shape has it read.
func (s *State) wrapText(v jsonval.Value, shape *schema.Shape) Value {
	text := v.Text()
	if isDate := shape.Format == formatDay || shape.Format == formatMoment; isDate || shape.Dated {
		if d, ok := s.dateIn(text); ok && isDate {
			return d
		} else if ok {
			return s.spell(v, d)
		}
	}
	// Leading zeros make a code, not an amount.
	if isCode := len(text) > 1 && text[0] == '0' && text[1] != '.'; numberOrText(shape) && !isCode {
		if n, ok := s.numberIn(text); ok {
			return s.spell(v, n)
		}
	}
	return types.String(text)
}

func (s *State) spell(v jsonval.Value, meaning Value) Value {
	s.metSpelled = true
	return &spelled{json: v, meaning: meaning}
}

func meaningOf(v Value) Value {
	if both, ok := v.(*spelled); ok {
		return both.meaning
	}
	return v
}

func asWritten(v Value) Value {
	if both, ok := v.(*spelled); ok && both.json.Kind() == jsonval.String {
		return types.String(both.json.Text())
	}
	return meaningOf(v)
}

// readAs returns v as a parameter takes it.
func readAs(v Value, param Kind) Value {
	both, ok := v.(*spelled)
	switch {
	case !ok, param&Keys == Keys: // it is compared, written or passed on
		return v
	case param&KindOf(both.meaning) != 0:
		return both.meaning
	default:
		return types.String(both.json.Text())
	}
}

func (s *State) numberIn(text string) (Value, bool) {
	if text == "" || !strings.ContainsAny(text[:1], "+-.0123456789") {
		return nil, false
	}
	s.work(5)
	n, ok := ParseNumber(text)
	if !ok {
		return nil, false
	}
	return s.parsed(n.Text()), true
}

func (s *State) dateIn(text string) (Value, bool) {
	if len(text) < len(time.DateOnly) || text[len("2006")] != '-' {
		return nil, false
	}
	s.work(8)
	return parseDate(text)
}

// clockIn reads a time of day as a number that orders it.
func (s *State) clockIn(text string) (Value, bool) {
	if text == "" || text[0] < '0' || text[0] > '9' || len(text) > longestDate || !strings.ContainsAny(text, ":mM") {
		return nil, false
	}
	s.work(40)
	text = strings.ToUpper(strings.Join(strings.Fields(text), ""))
	for _, layout := range []string{"15:04", time.TimeOnly, "15:04:05Z07:00", time.Kitchen, "3:04:05PM", "3PM"} {
		if t, err := time.Parse(layout, text); err == nil {
			return &number{Number: decimal.Int(t.UnixMicro())}, true
		}
	}
	return nil, false
}

// forOrdering returns values as they are to be put in order. Texts that are
// all numbers, all dates or all times of day are ordered as what they say.
func (s *State) forOrdering(values []Value) []Value {
	read := make([]Value, len(values))
	readAll := func(how func(Value) (Value, bool)) (ok bool) {
		for i, v := range values {
			if read[i], ok = how(v); !ok {
				return false
			}
		}
		return true
	}
	if slices.ContainsFunc(values, func(v Value) bool { return KindOf(v)&Text == 0 }) {
		readAll(func(v Value) (Value, bool) { return meaningOf(v), true })
		return read
	}
	for _, parse := range []func(string) (Value, bool){s.numberIn, s.dateIn, s.clockIn} {
		if readAll(func(v Value) (Value, bool) { return parse(s.text(v)) }) {
			return read
		}
	}
	readAll(func(v Value) (Value, bool) { return asWritten(v), true })
	return read
}

// localFigure matches a date or an amount in a form that the alphabet puts in the wrong order.
var localFigure = lazy.Regexp(`^(\d\d?[./-]\d\d?[./-]\d{4}|-?[\d.]+,[\d.,]+|-?\p{Sc} ?[\d.,]+|-?[\d.,]+ ?[\p{Sc}%])$`)

// quantity matches an amount with a unit or a currency's code. A name such as 3M looks the same.
var quantity = sync.OnceValue(func() *regexp.Regexp {
	const amount = `-?(0|[1-9]\d*)([.,' ]\d+)*`
	return regexp.MustCompile(`^(` + amount + `\pZ?\pL+\.?|[A-Z]{3}\pZ` + amount + `)$`)
})

const misordered = "would order an amount or a date by the alphabet; it must be written like 1250.5 or 2026-11-15"

func (s *State) isLike(form *regexp.Regexp, v Value) bool {
	text, ok := v.(types.String)
	if !ok || len(text) > longestDate || !strings.ContainsFunc(string(text), unicode.IsDigit) {
		return false
	}
	s.work(15)
	return form.MatchString(string(text))
}

// areFigures reports whether values are amounts or dates that forOrdering has left as text.
func (s *State) areFigures(values []Value) bool {
	isOther := func(v Value) bool {
		text, _ := v.(types.String)
		_, isNumber := s.numberIn(string(text))
		return !isNumber && !s.isLike(localFigure(), v) && !s.isLike(quantity(), v)
	}
	return len(values) > 1 && !slices.ContainsFunc(values, isOther)
}

// orderTexts is <, <=, > and >= for text and dates.
func orderTexts(holds func(order int) bool) implementation {
	return func(s *State, args []Value) Value {
		copy(args, s.forOrdering(args))
		order, ok := s.compare(args[0], args[1])
		for i, arg := range args {
			if !ok && KindOf(arg) == Text {
				return problemWith(i, "compares a date with text that is not a date")
			} else if s.isLike(localFigure(), arg) {
				return problemWith(i, misordered)
			}
		}
		return types.Bool(holds(order))
	}
}

// vetOrder doubts an order by the alphabet where a schema, or the other side, has numbers or dates in mind.
func vetOrder(s *State, site *Site, args []Value, _ Value) *Failure {
	if KindOf(args[0]) != Text || KindOf(args[1]) != Text {
		return nil
	}
	for i, arg := range args {
		if !site.Args[i].Answer && s.isLike(quantity(), arg) {
			return site.blaming(site.Args[i], misordered)
		}
	}
	for i, arg := range args {
		if s.isLike(quantity(), arg) && s.areFigures(args) {
			return site.blaming(site.Args[i], misordered)
		}
		if _, isClock := s.clockIn(str(args[1-i])); isClock { // had both been, they would no longer be text
			return site.blaming(site.Args[i], "meets text that is not a time of day, such as 18:30")
		}
		text, bound, meant := str(arg), str(args[1-i]), site.Unions&(Number|Date)
		_, isNumber := s.numberIn(text)
		_, isDate := s.dateIn(text)
		if isNumber || isDate || site.Args[i].Literal {
			continue
		}
		// Text that starts alike, as 2026-11 or 10115-A does, is in its right order.
		if isBounded := site.Args[i].Answer && !site.Args[1-i].Answer; isBounded && !startsAlike(text, bound) {
			if _, ok := s.dateIn(bound); ok {
				meant = Date
			} else if _, ok := s.numberIn(bound); ok && len(bound) > 1 {
				meant = Number
			}
		}
		if meant != 0 {
			return site.blaming(site.Args[i], "meets text that is not "+meant.String())
		}
	}
	return nil
}

// startsAlike reports whether two texts start with as many digits.
func startsAlike(a, b string) bool {
	digits := func(text string) int {
		text = text[:min(len(text), longestDate)]
		return len(text) - len(strings.TrimLeft(text, "0123456789"))
	}
	return digits(a) > 0 && digits(a) == digits(b)
}
