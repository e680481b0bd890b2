package diag

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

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
	if d.Line > 0 && strings.TrimSpace(d.Source) != "" {
		before, marked, after := d.excerpt()
		detail += fmt.Sprintf("\n %s | %s\n %s | %s%s", number, strings.TrimRight(before+marked+after, " "),
			gutter, strings.Repeat(" ", columns(before)), strings.Repeat("^", max(1, columns(marked))))
	}
	if d.Help != "" {
		detail += fmt.Sprintf("\n %s = help: %s", gutter, strings.ReplaceAll(d.Help, "\n", "\n "+gutter+"         "))
	}
	return detail
}

// reach is how many characters an excerpt shows on each side of the marked text.
const reach = 100

// excerpt splits the line around the marked text, cut to fit a screen even
// when the file is one line of minified JSON.
func (d Diagnostic) excerpt() (before, marked, after string) {
	line := []rune(strings.Map(printable, d.Source))
	start := max(0, min(d.Column-1-d.Omitted, len(line)))
	end := max(start, min(d.EndColumn-1-d.Omitted, start+2*reach, len(line)))
	before, after = string(line[max(0, start-reach):start]), string(line[end:min(end+reach, len(line))])
	if start > reach {
		before = "…" + before
	}
	if end+reach < len(line) {
		after += "…"
	}
	return before, string(line[start:end]), after
}

// printable keeps tabs from shifting the underline and escapes from reaching a terminal.
func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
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
