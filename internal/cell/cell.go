// Package cell reads text that a person typed, such as a spreadsheet's cell,
// as the type that a schema asks for. A spelling with one reading is taken; one
// with two is an [*Ambiguity] unless [Options] settle it.
package cell

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/textmatch"
)

// Options say how the text was written. The zero Options guess nothing.
type Options struct {
	Decimal DecimalMark
	Dates   DateOrder
	Century int            // added to a year of two digits, such as 2000
	Zone    *time.Location // of a time of day that names none
}

// Question is something that only [Options] can answer.
type Question int

// The questions, one for each of the [Options].
const (
	WhichDecimal Question = iota
	WhichDateOrder
	WhichCentury
	WhichZone
)

// Ambiguity is text with more than one reading.
type Ambiguity struct {
	Question Question
	Message  string
}

func (a *Ambiguity) Error() string { return a.Message }

func ambiguous(question Question, format string, args ...any) error {
	return &Ambiguity{question, fmt.Sprintf(format, args...)}
}

// Convert returns text as a value of that shape. Free text is kept exactly.
// It only reads: whether the value is valid is for the schema to say.
func Convert(text string, shape *schema.Shape, o Options) (jsonval.Value, error) {
	if member, found := enumMember(text, shape.Enum); found {
		return member, nil
	}
	trimmed := strings.TrimSpace(text)
	switch {
	case IsFreeText(shape):
		return jsonval.NewString(text), nil
	case shape.Types&schema.Null != 0 && (trimmed == "" || strings.EqualFold(trimmed, "null")):
		return jsonval.Value{}, nil
	case shape.Types&schema.String != 0:
		return convertDate(trimmed, shape.Format == "date-time", o)
	case shape.Types&(schema.Array|schema.Object) != 0 && strings.IndexAny(trimmed, "[{") == 0:
		value, err := jsonval.Parse(trimmed)
		if err != nil {
			return value, fmt.Errorf("%s is not valid JSON: %w%s, with straight quotes", quote(text), err, advice(shape.Types))
		}
		return value, nil
	}
	if shape.Types&schema.Number != 0 {
		if value, isNumber, err := convertNumber(trimmed, shape.Types, o.Decimal); isNumber {
			return value, err
		}
	}
	if truth, known := truthOf(trimmed); known && shape.Types&schema.Boolean != 0 {
		return jsonval.NewBool(truth), nil
	}
	return jsonval.Value{}, fmt.Errorf("%s is not %s%s", quote(text), shape.Types&^schema.Null, advice(shape.Types))
}

// IsFreeText reports whether [Convert] takes any text as it is for that shape.
func IsFreeText(shape *schema.Shape) bool {
	return shape.Types&schema.String != 0 && shape.Format != "date" && shape.Format != "date-time"
}

func advice(types schema.Types) string {
	switch {
	case types&schema.Array != 0:
		return `; write it as JSON, such as ["a", "b"]`
	case types&schema.Object != 0:
		return `; write it as JSON, such as {"name": "value"}`
	case types&schema.Number != 0:
		return "; write digits only, with no unit, currency or percent sign"
	}
	return ""
}

// enumMember finds the allowed value that text spells exactly, or else the only one that is the same text.
func enumMember(text string, enum []jsonval.Value) (member jsonval.Value, found bool) {
	if i := slices.IndexFunc(enum, func(allowed jsonval.Value) bool { return allowed.Text() == text }); i >= 0 && text != "" {
		return enum[i], true
	} else if len(enum) == 0 {
		return member, false
	}
	folded, matches := textmatch.Fold(text), 0
	for _, allowed := range enum {
		if allowed.Kind() == jsonval.String && textmatch.Fold(allowed.Text()) == folded {
			member = allowed
			matches++
		}
	}
	return member, matches == 1
}

// truthOf knows the words that spreadsheets save in the commonest languages.
func truthOf(text string) (truth, known bool) {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "1", "wahr", "ja", "vrai", "oui", "verdadero", "sí", "verdadeiro", "vero", "waar":
		return true, true
	case "false", "f", "no", "n", "0", "falsch", "nein", "faux", "non", "falso", "onwaar", "nee":
		return false, true
	}
	return false, false
}

func quote(text string) string { return jsonval.NewString(text).Brief() }
