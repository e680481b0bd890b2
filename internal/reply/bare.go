package reply

import (
	"slices"
	"strings"
	"unicode"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// bare reads a reply that lacks only its quotes, such as low or 2027-01-05,
// where the whole answer is one of an enum or has a format that no prose has.
func (w Want) bare(text string) (_ jsonval.Value, _ repair, found bool) {
	if w.Shape == nil || !w.Shape.Is(schema.String) {
		return jsonval.Value{}, 0, false
	}
	value, mended := jsonval.NewString(Text(text)), addedQuotes
	if value.Text() != strings.TrimFunc(text, isBlank) {
		mended |= droppedReasoning
	}
	if w.Shape.Enum != nil {
		return value, mended, value.Text() != "" && slices.ContainsFunc(w.Shape.Enum, value.Equal)
	}
	switch w.Shape.Format {
	case "date", "date-time", "time", "duration", "uuid", "ipv4", "ipv6", "email":
		isForeign := func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-+:._@", r)
		}
		return value, mended, strings.ContainsAny(value.Text(), "0123456789@") && !strings.ContainsFunc(value.Text(), isForeign)
	}
	return jsonval.Value{}, 0, false
}
