package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/loader"
)

// style colours text, but only for a terminal.
type style struct{ colour bool }

func styleFor(w io.Writer) style {
	return style{colour: isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (s style) paint(code, text string) string {
	if !s.colour {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (s style) good(text string) string    { return s.paint("32", text) }
func (s style) bad(text string) string     { return s.paint("31", text) }
func (s style) caution(text string) string { return s.paint("33", text) }
func (s style) strong(text string) string  { return s.paint("1", text) }
func (s style) faint(text string) string   { return s.paint("2", text) }

func (s style) diagnostics(w io.Writer, problems loader.Diagnostics) {
	for _, problem := range problems {
		headline, rest, _ := strings.Cut(printable(problem.Detail())+"\n", "\n")
		mark := s.bad
		if problem.Severity == diag.Warning {
			mark = s.caution
		}
		severity := string(problem.Severity) + ":"
		fmt.Fprintf(w, "%s\n%s\n", strings.Replace(headline, severity, mark(severity), 1), rest)
	}
}

// printable keeps text from a model or a user's file from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		reorders := r == '\u202d' || r == '\u202e' // the two overrides of the direction of writing
		if reorders || r != '\n' && r != '\t' && unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// indented returns printable text with the prefix before each line.
func indented(prefix, text string) string {
	return prefix + strings.ReplaceAll(strings.TrimRight(printable(text), "\n"), "\n", "\n"+prefix)
}

// counted returns "1 attempt" or "2 attempts".
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
