package diag

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/intentd/intentd/spec"
)

// Apps see these types too, so package spec defines them.
type (
	// Diagnostic is one problem in a file.
	Diagnostic = spec.Diagnostic
	// List is the problems found in one or more files.
	List = spec.Diagnostics
	// Severity says whether a problem stops a file from loading.
	Severity = spec.Severity
)

// The severities.
const (
	Error   = spec.SeverityError
	Warning = spec.SeverityWarning
)

// Errorf returns an error at span.
func Errorf(span Span, format string, args ...any) Diagnostic {
	return locate(Error, span, fmt.Sprintf(format, args...))
}

// Warningf returns a warning at span.
func Warningf(span Span, format string, args ...any) Diagnostic {
	return locate(Warning, span, fmt.Sprintf(format, args...))
}

func locate(severity Severity, span Span, message string) Diagnostic {
	d := Diagnostic{Severity: severity, Message: message}
	if span.File == nil {
		return d
	}
	text := span.File.Text
	start := min(span.Start, len(text))
	at := span.File.position(start)
	end := span.File.position(max(start, min(span.End, at.lineEnd)))
	d.File, d.Line, d.Column, d.EndColumn = span.File.Name, at.line, at.column, max(at.column+1, end.column)
	d.Excerpt = excerpt(text[:at.lineEnd], start, max(start, min(span.End, at.lineEnd)), at.column-1)
	return d
}

// excerpt cuts out the end of text around text[start:end], which has that many
// characters before it on its line. It reads no more than it shows, since the
// line may be a whole file of minified JSON.
func excerpt(text string, start, end, column int) spec.Excerpt {
	const reach = 100 // characters on each side
	from := start
	for range min(column, reach) {
		_, size := utf8.DecodeLastRuneInString(text[:from])
		from -= size
	}
	marked := firstCharacters(text[start:end], 2*reach)
	if marked == "" {
		marked = firstCharacters(text[start:], 1)
	}
	rest := text[start+len(marked):]
	before, after := text[from:start], firstCharacters(rest, reach)
	if column > reach {
		before = "…" + before
	}
	if len(after) < len(rest) {
		after += "…"
	}
	return spec.Excerpt{Before: strings.Map(printable, before), Marked: strings.Map(printable, marked), After: strings.Map(printable, after)}
}

func firstCharacters(text string, n int) string {
	for at := range text {
		if n--; n < 0 {
			return text[:at]
		}
	}
	return text
}

// printable keeps tabs from shifting the underline and escapes from reaching a terminal.
func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}
