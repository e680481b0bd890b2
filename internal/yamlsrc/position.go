package yamlsrc

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/intentd/intentd/internal/diag"
)

// mark is a position as the YAML library counts it: lines and characters, from 0.
type mark struct{ line, column int }

// cursor turns marks into byte offsets. Nodes come in file order, so placing
// them all takes one pass even if the file is a single line.
type cursor struct {
	text string
	mark
	at      int
	patches patches // which the library saw, and counted
}

func newCursor(text string, p patches) cursor {
	return cursor{text: text, mark: mark{column: p.growth(0)}, patches: p}
}

func (c *cursor) seek(to mark) int {
	for c.at < len(c.text) && (c.line < to.line || c.line == to.line && c.column < to.column) {
		r, size := utf8.DecodeRuneInString(c.text[c.at:])
		c.at += size
		c.column++
		if r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' { // all end a line for the library
			c.line, c.column = c.line+1, 0
		}
		c.column += c.patches.growth(c.at)
	}
	return c.at
}

// closingQuote returns the offset of the quote that closes the one at open, or len(text).
func closingQuote(text string, open int) int {
	quote := text[open]
	for at := open + 1; at < len(text); at++ {
		switch {
		case quote == '"' && text[at] == '\\', quote == '\'' && strings.HasPrefix(text[at:], "''"):
			at++
		case text[at] == quote:
			return at
		}
	}
	return len(text)
}

// extent returns where an unquoted value lies that starts at or after from.
// Folding and indentation change only white space, so the value ends when its
// other characters are used up.
func extent(text string, from int, value string) (start, end int) {
	start, end = from, from
	for word := range strings.FieldsSeq(value) {
		at := len(text) - len(strings.TrimLeftFunc(text[end:], unicode.IsSpace))
		if end == from {
			start = at
		}
		end = min(at+len(word), len(text))
	}
	return start, end
}

// wordEnd returns the end of the word at that offset.
func wordEnd(text string, at int) int {
	if n := strings.IndexAny(text[at:], " \t\n"); n >= 0 {
		return at + n
	}
	return len(text)
}

// nextToken returns the first offset from at that is neither space nor comment.
func nextToken(text string, at int) int {
	for at = skip(text, at, " \t\n"); startsWithAny(text[at:], "#"); {
		at = skip(text, diag.LineEnd(text, at), " \t\n")
	}
	return at
}
