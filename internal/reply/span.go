package reply

import (
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
)

// span is the run of JSON tokens that starts at an opening bracket. It ends
// at the matching bracket, at the first thing that is no token, or with the text.
type span struct {
	size    int
	open    int    // brackets still open where it ends
	tooDeep bool   // it ends at the limit on nesting
	json    string // its text with the slips mended
	repairs repair
}

// readSpan reads the span that text starts with. It finds extent and mends
// slips only; whether the tokens make a value is for the parser to say.
func readSpan(text string) span {
	m := mender{text: text}
	var s span
	var previous byte // the first byte of the last token
tokens:
	for s.size < len(text) {
		at, c := s.size, text[s.size]
		size := 1
		switch c {
		case ' ', '\t', '\r', '\n':
			s.size++
			continue
		case '/':
			if size = commentSize(text[at:]); size == 0 {
				break tokens
			}
			if m.replace(at, size, " ", droppedComment); eliding().MatchString(text[at : at+size]) {
				m.repairs |= droppedElision
			}
			s.size += size
			continue
		case '{', '[':
			s.open++
		case '}', ']':
			s.open--
		case ':':
		case ',':
			if strings.IndexByte("{[,:", previous) < 0 && closerFollows(text[at+1:]) {
				m.replace(at, 1, "", droppedComma)
			}
		case '"':
			size = m.readString(at)
		default:
			if size = literalSize(text[at:]); size == 0 {
				break tokens
			}
		}
		previous = c
		s.size += size
		if s.tooDeep = s.open > jsonval.MaxDepth; s.tooDeep || s.open == 0 {
			break
		}
	}
	s.json, s.repairs = m.upTo(s.size), m.repairs
	return s
}

// mender edits a text from left to right, and copies it only if there is an edit.
type mender struct {
	text    string
	edited  strings.Builder
	copied  int
	repairs repair
}

func (m *mender) replace(at, size int, with string, kind repair) {
	m.edited.WriteString(m.text[m.copied:at])
	m.edited.WriteString(with)
	m.copied = at + size
	m.repairs |= kind
}

func (m *mender) upTo(end int) string {
	if m.repairs == 0 {
		return m.text[:end]
	}
	m.edited.WriteString(m.text[m.copied:end])
	return m.edited.String()
}

// readString returns the size of the string at start, and escapes its raw line breaks and tabs.
func (m *mender) readString(start int) int {
	for i := start + 1; i < len(m.text); i++ {
		switch m.text[i] {
		case '"':
			return i + 1 - start
		case '\\':
			i++
		case '\n':
			m.replace(i, 1, `\n`, escapedControl)
		case '\r':
			m.replace(i, 1, `\r`, escapedControl)
		case '\t':
			m.replace(i, 1, `\t`, escapedControl)
		}
	}
	return len(m.text) - start
}

// commentSize returns the size of the comment that text starts with, or 0.
func commentSize(text string) int {
	end := -1
	switch {
	case strings.HasPrefix(text, "//"):
		end = strings.IndexAny(text, "\r\n")
	case strings.HasPrefix(text, "/*"):
		if i := strings.Index(text[2:], "*/"); i >= 0 {
			end = i + len("/**/")
		}
	default:
		return 0
	}
	if end < 0 {
		return len(text)
	}
	return end
}

// skipSpace returns text less its leading white space and comments.
func skipSpace(text string) string {
	for {
		text = strings.TrimLeft(text, " \t\r\n")
		size := commentSize(text)
		if size == 0 {
			return text
		}
		text = text[size:]
	}
}

func closerFollows(text string) bool {
	text = skipSpace(text)
	return text != "" && (text[0] == '}' || text[0] == ']')
}

// literalSize returns the size of the true, false, null or would-be number that text starts with, or 0.
func literalSize(text string) int {
	size := 0
	for size < len(text) && (isLetter(text[size]) || isDigit(text[size]) || strings.IndexByte("+-._", text[size]) >= 0) {
		size++
	}
	word := text[:size]
	digits := strings.TrimPrefix(word, "-")
	if word == "true" || word == "false" || word == "null" || digits != "" && isDigit(digits[0]) {
		return size
	}
	return 0
}
