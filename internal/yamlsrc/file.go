package yamlsrc

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/spec"
)

// maxProblems keeps the report on a file of another kind short and quick.
const maxProblems = 100

// File is a source file and the problems found in it so far.
type File struct {
	*diag.File
	// IsKey, if set, tells a key that lacks its colon from the first word of a sentence.
	IsKey    func(word string) bool
	problems diag.List
	secrets  []int // offsets
}

// Open decodes a file of at most maxBytes. It reports false if the file is not readable text.
func Open(name string, data []byte, maxBytes int) (*File, bool) {
	f := &File{File: &diag.File{Name: name}}
	if len(data) > maxBytes {
		f.problems.Add(diag.Diagnostic{
			Severity: diag.Error, File: name, Help: "make it smaller, or split it into several files",
			Message: fmt.Sprintf("the file is larger than the limit of %d MiB", maxBytes>>20),
		})
		return f, false
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	f.Text = strings.ReplaceAll(strings.ReplaceAll(string(decoded), "\r\n", "\n"), "\r", "\n")

	const resave = "save the file again with the encoding UTF-8"
	if at := strings.IndexByte(f.Text, 0); at >= 0 || err != nil {
		f.Fail(f.Span(max(at, 0), at+1), "this is not UTF-8 text: it has zero bytes, as a binary file or UTF-16 with no byte order mark does", resave)
		return f, false
	}
	if !utf8.ValidString(f.Text) {
		at := firstInvalid(f.Text)
		message := fmt.Sprintf("this character (byte 0x%02X) is not UTF-8, so the file is in another encoding, such as Windows-1252", f.Text[at])
		f.Text = strings.ToValidUTF8(f.Text, "\uFFFD")
		f.Fail(f.Span(at, at+len("\uFFFD")), message, resave)
		return f, false
	}
	return f, true
}

func firstInvalid(text string) int {
	for at, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[at:], "\uFFFD") {
			return at
		}
	}
	return 0
}

// Span returns a range of the file's bytes.
func (f *File) Span(start, end int) diag.Span { return diag.Span{File: f.File, Start: start, End: end} }

// Fail records an error and how to fix it.
func (f *File) Fail(at diag.Span, message, help string) {
	switch {
	case len(f.problems) < maxProblems:
		f.problems.Add(diag.Errorf(at, "%s", message).WithHelp("%s", help))
	case len(f.problems) == maxProblems:
		f.problems.Add(diag.Errorf(at, "there are more than %d problems, and the rest are not shown", maxProblems))
	}
}

// Warn records a warning and how to fix it.
func (f *File) Warn(at diag.Span, message, help string) {
	if len(f.problems) < maxProblems {
		f.problems.Add(diag.Warningf(at, "%s", message).WithHelp("%s", help))
	}
}

// FailRepeat records that what is written at again was already written at first.
func (f *File) FailRepeat(first, again diag.Span, message, help string) {
	if !f.Full() { // finding the line takes a pass over the file
		f.Fail(again, fmt.Sprintf("%s, here and on line %d", message, f.lineNumber(first.Start)), help)
	}
}

// Count returns how many problems have been recorded.
func (f *File) Count() int { return len(f.problems) }

// Full reports whether further problems would go unrecorded.
func (f *File) Full() bool { return len(f.problems) > maxProblems }

// Conceal keeps the line of a secret out of every problem that is shown.
func (f *File) Conceal(secret diag.Span) { f.secrets = append(f.secrets, secret.Start) }

// Problems returns what has been recorded, in file order.
func (f *File) Problems() diag.List {
	concealed, line, from := map[int]bool{}, 1, 0
	slices.Sort(f.secrets)
	for _, at := range f.secrets {
		line, from = line+strings.Count(f.Text[from:at], "\n"), at
		concealed[line] = true
	}
	problems := f.problems.Sorted()
	for i := range problems {
		if concealed[problems[i].Line] {
			problems[i].Excerpt = spec.Excerpt{}
		}
	}
	return problems
}

func (f *File) lineNumber(at int) int { return strings.Count(f.Text[:at], "\n") + 1 }

// Code puts the author's words in backticks, cut to suit a one-line message.
func Code(text string) string {
	const longest = 60
	short := fmt.Sprintf("%.*s", longest, text)
	short, _, _ = strings.Cut(short, "\n")
	if short != text {
		short += "…"
	}
	return "`" + short + "`"
}

// skip returns the first offset from at that holds none of the characters.
func skip(text string, at int, characters string) int {
	return len(text) - len(strings.TrimLeft(text[at:], characters))
}
