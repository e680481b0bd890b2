package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Severity says whether a problem stops a file from loading.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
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
	Excerpt   Excerpt  `json:"-"`
}

// Excerpt is a line of a file around the text that a diagnostic is about, cut to fit a screen.
type Excerpt struct{ Before, Marked, After string }

// WithHelp returns d with advice on how to fix it.
func (d Diagnostic) WithHelp(format string, args ...any) Diagnostic {
	d.Help = fmt.Sprintf(format, args...)
	return d
}

// String returns the headline, "file:line:col: error: message".
func (d Diagnostic) String() string {
	place := d.File + ": "
	switch {
	case d.File == "":
		place = ""
	case d.Line > 0:
		place = fmt.Sprintf("%s:%d:%d: ", d.File, d.Line, d.Column)
	}
	headline := place + string(d.Severity) + ": " + d.Message
	if d.Intent != "" {
		headline += " (in intent " + d.Intent + ")"
	}
	return headline
}

// Detail returns the headline over the underlined source and the help.
func (d Diagnostic) Detail() string {
	detail := d.String()
	number := strconv.Itoa(d.Line)
	gutter := strings.Repeat(" ", len(number))
	if before, marked, after := d.Excerpt.Before, d.Excerpt.Marked, d.Excerpt.After; strings.TrimSpace(before+marked+after) != "" {
		detail += fmt.Sprintf("\n %s | %s\n %s | %s%s", number, strings.TrimRight(before+marked+after, " "),
			gutter, strings.Repeat(" ", columns(before)), strings.Repeat("^", max(1, columns(marked))))
	}
	if d.Help != "" {
		detail += fmt.Sprintf("\n %s = help: %s", gutter, strings.ReplaceAll(d.Help, "\n", "\n "+gutter+"         "))
	}
	return detail
}

// columns returns how wide text is in a terminal.
func columns(text string) (n int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
			n += 2
		case !unicode.Is(unicode.Mn, r):
			n++
		}
	}
	return n
}

// Diagnostics are the problems found in one or more files, and an error that shows them all.
type Diagnostics []Diagnostic

// Add appends problems to the list.
func (l *Diagnostics) Add(problems ...Diagnostic) { *l = append(*l, problems...) }

// HasErrors reports whether any problem is an error.
func (l Diagnostics) HasErrors() bool {
	return slices.ContainsFunc(l, func(d Diagnostic) bool { return d.Severity == SeverityError })
}

// Errors returns the problems that are errors.
func (l Diagnostics) Errors() Diagnostics {
	return slices.DeleteFunc(slices.Clone(l), func(d Diagnostic) bool { return d.Severity != SeverityError })
}

// Sorted returns the problems in file order, without repeats.
func (l Diagnostics) Sorted() Diagnostics {
	sorted := slices.Clone(l)
	slices.SortStableFunc(sorted, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column),
			cmp.Compare(a.Message, b.Message), cmp.Compare(a.Intent, b.Intent))
	})
	return slices.Compact(sorted)
}

// Error returns every problem as [Diagnostic.Detail] shows it.
func (l Diagnostics) Error() string {
	details := make([]string, len(l))
	for i, d := range l {
		details[i] = d.Detail()
	}
	return strings.Join(details, "\n\n")
}
