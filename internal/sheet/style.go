package sheet

import (
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/lazy"
)

// Mark is the byte order mark.
const Mark = "\ufeff"

// Style is how a spreadsheet saved a file, and so how it expects one.
type Style struct {
	Separator    rune
	SepLine      bool // the first line names the separator
	CRLF         bool
	Marked       bool // UTF-8 starts with a byte order mark
	UTF16        bool
	DecimalComma bool
}

// Header returns all that comes before the first row.
func (s Style) Header(names []string) string {
	var start string
	if s.Marked || s.UTF16 {
		start = Mark
	}
	if s.SepLine {
		start += "sep=" + string(s.Separator) + s.lineEnd()
	}
	cells := make([]jsonval.Value, len(names))
	for i, name := range names {
		cells[i] = jsonval.NewString(name)
	}
	return start + s.Record(cells)
}

// Record returns one row, with its line end. No cell of it can run as a formula.
func (s Style) Record(cells []jsonval.Value) string {
	var record strings.Builder
	for i, cell := range cells {
		if i > 0 {
			record.WriteRune(s.Separator)
		}
		text := defused(s.spell(cell))
		// Import dialogs often split at semicolons and tabs as well.
		if strings.ContainsAny(text, "\"\r\n;\t") || strings.ContainsRune(text, s.Separator) {
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		record.WriteString(text)
	}
	record.WriteString(s.lineEnd())
	return record.String()
}

// Encode returns text as the file's bytes.
func (s Style) Encode(text string) []byte {
	if !s.UTF16 {
		return []byte(text)
	}
	encoded, _ := textunicode.UTF16(textunicode.LittleEndian, textunicode.IgnoreBOM).NewEncoder().Bytes([]byte(text)) // UTF-16 has every character
	return encoded
}

func (s Style) lineEnd() string {
	if s.CRLF {
		return "\r\n"
	}
	return "\n"
}

func (s Style) spell(cell jsonval.Value) string {
	switch {
	case cell.IsNull():
		return ""
	case cell.Kind() == jsonval.String:
		return strings.ToValidUTF8(cell.Text(), "\ufffd")
	case cell.Kind() == jsonval.Number && s.DecimalComma:
		return strings.Replace(cell.Text(), ".", ",", 1)
	}
	return cell.String()
}

var signedNumber = lazy.Regexp(`^[+-][.,]?\d+([.,'\x{a0}\x{202f} ]\d+)*([eE][+-]?\d+)?%?$`)

// defused puts an apostrophe before text that a spreadsheet would run. East
// Asian editions also take the full-width signs.
func defused(text string) string {
	visible := strings.TrimLeftFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	first, _ := utf8.DecodeRuneInString(visible)
	if strings.ContainsRune("=+-@＝＋－＠", first) && !signedNumber().MatchString(text) {
		return "'" + text
	}
	return text
}
