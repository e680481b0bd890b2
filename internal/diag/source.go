// Package diag ties the problems of a file to the exact text that causes them.
package diag

import (
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// File is a source file, decoded to UTF-8 with \n line ends.
type File struct {
	Name string // as shown to people
	Text string // it must not change once a problem has been placed in it

	indexed   sync.Once
	positions []position
	// lastRange lets the many ranges of one long text be found in one pass over it.
	lastRange atomic.Pointer[cursor]
}

// cursor pairs an offset in the value of a Text with one in its file.
type cursor struct {
	text            Text
	inValue, inFile int
}

// Span is a range of bytes in a file. The zero Span is nowhere.
type Span struct {
	File       *File
	Start, End int
}

// Text is a string from a file, and the place where it was written.
// A key that the file leaves out gives the zero Text.
type Text struct {
	Value string
	// Span covers the characters of Value as written: inside any quotes, and
	// after any block header, tag or anchor.
	Span Span
	// Quote is the quotation mark around it, or 0.
	Quote byte
}

// Range returns where Value[from:to] was written. Folding and indentation
// only add and remove white space, so pairing the other characters of the
// value with those of the source is exact in every scalar style.
func (t Text) Range(from, to int) Span {
	if t.Span.File == nil {
		return t.Span
	}
	source := t.Span.File.Text[:t.Span.End]
	span, at := Span{File: t.Span.File, Start: -1}, t.Span.Start
	skipped := 0
	if last := t.Span.File.lastRange.Load(); last != nil && last.inValue <= from && last.text == t {
		skipped, at = last.inValue, last.inFile
	}
	for i, r := range t.Value[skipped:] {
		if i += skipped; unicode.IsSpace(r) {
			continue
		}
		if i >= to && span.Start >= 0 {
			break
		}
		start, end := t.nextVisible(source, at)
		if i >= from && span.Start < 0 {
			if span.Start = start; i > stride {
				t.Span.File.lastRange.Store(&cursor{t, i, at})
			}
		}
		at = end
	}
	if span.Start < 0 { // past the last character, as for "the rule ends too soon"
		span.Start = at
	}
	span.End = at
	return span
}

// nextVisible returns the extent of the next character or escape in source
// that stands for something other than white space.
func (t Text) nextVisible(source string, at int) (start, end int) {
	for at < len(source) {
		r, size := utf8.DecodeRuneInString(source[at:])
		switch {
		case t.Quote == '\'' && r == '\'':
			size = 2
		case t.Quote == '"' && r == '\\':
			r, size = readEscape(source[at:])
		}
		if !unicode.IsSpace(r) {
			return at, min(at+size, len(source))
		}
		at += size
	}
	return len(source), len(source)
}

// readEscape measures the YAML escape that s starts with. The rune is exact
// only as far as telling white space from the rest.
func readEscape(s string) (r rune, size int) {
	if len(s) < 2 {
		return '\\', len(s)
	}
	if strings.IndexByte("tnvfr \t\nN_LP", s[1]) >= 0 {
		return ' ', 2
	}
	size = min(2+map[byte]int{'x': 2, 'u': 4, 'U': 8}[s[1]], len(s))
	for _, digit := range strings.ToLower(s[2:size]) {
		r = r<<4 | rune(strings.IndexRune("0123456789abcdef", digit))
	}
	if utf16.IsSurrogate(r) && strings.HasPrefix(s[size:], `\u`) { // JSON writes an emoji as a pair
		size = min(2*size, len(s))
	}
	return r, size
}
