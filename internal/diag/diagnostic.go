package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Severity says whether a problem stops a file from loading.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Diagnostic is one problem in a file. Lines and columns count from 1, and
// columns count characters. Line is 0 for a problem of the file as a whole.
type Diagnostic struct {
	Severity  Severity `json:"severity"`
	File      string   `json:"file"`
	Line      int      `json:"line"`
	Column    int      `json:"column"`
	EndColumn int      `json:"end_column"`       // just past the underlined text
	Message   string   `json:"message"`          // what is wrong, on one line
	Help      string   `json:"help,omitempty"`   // how to fix it
	Intent    string   `json:"intent,omitempty"` // set when File is one that the intent includes or refers to
	Source    string   `json:"-"`                // the text of the line, or of a long line the part around Column
	Omitted   int      `json:"-"`                // how many characters of the line come before Source
}

// Errorf returns an error at span.
func Errorf(span Span, format string, args ...any) Diagnostic {
	return locate(Error, span, fmt.Sprintf(format, args...))
}

// Warningf returns a warning at span.
func Warningf(span Span, format string, args ...any) Diagnostic {
	return locate(Warning, span, fmt.Sprintf(format, args...))
}

// WithHelp returns d with advice on how to fix it.
func (d Diagnostic) WithHelp(format string, args ...any) Diagnostic {
	d.Help = fmt.Sprintf(format, args...)
	return d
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

	// Keep one character more on each side than an excerpt can show.
	from, before := start, min(at.column-1, reach+1)
	for range before {
		_, size := utf8.DecodeLastRuneInString(text[:from])
		from -= size
	}
	d.Source, d.Omitted = text[from:min(at.lineEnd, start+utf8.UTFMax*(3*reach+1))], at.column-1-before
	return d
}

// List is the problems found in one or more files.
type List []Diagnostic

// Add appends problems to the list.
func (l *List) Add(problems ...Diagnostic) { *l = append(*l, problems...) }

// HasErrors reports whether any problem is an error.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(d Diagnostic) bool { return d.Severity == Error })
}

// Errors returns the problems that are errors.
func (l List) Errors() List {
	return slices.DeleteFunc(slices.Clone(l), func(d Diagnostic) bool { return d.Severity != Error })
}

// Sorted returns the problems in file order, without repeats.
func (l List) Sorted() List {
	sorted := slices.Clone(l)
	slices.SortStableFunc(sorted, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column),
			cmp.Compare(a.Message, b.Message), cmp.Compare(a.Intent, b.Intent))
	})
	return slices.Compact(sorted)
}

// Error returns every problem as [Diagnostic.Detail] shows it.
func (l List) Error() string {
	details := make([]string, len(l))
	for i, d := range l {
		details[i] = d.Detail()
	}
	return strings.Join(details, "\n\n")
}
