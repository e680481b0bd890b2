package yamlsrc

import (
	"iter"
	"strings"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/lazy"
)

// line is a line of YAML as a person sees it, which is all there is to go by
// once the parser has given up. The fields are offsets in the file.
type line struct {
	text       string // the whole file
	start, end int
	content    int // after the indentation
	key        int // after any `- `
	value      int // after any `key: `
}

var lineHead = lazy.Regexp(`^( *)((?:- +)*)(?:(?:[\pL\d_$<][\pL\d_$<?./-]*|"[^"]*"|'[^']*'):(?:[ \t]+|$))?(?:&[\w-]+(?: +|$))?`)

func lineAt(text string, at int) line {
	start, end := strings.LastIndexByte(text[:at], '\n')+1, diag.LineEnd(text, at)
	head := lineHead().FindStringSubmatchIndex(text[start:end])
	return line{text, start, end, start + head[3], start + head[5], start + head[1]}
}

func (l line) indent() int  { return l.content - l.start }
func (l line) hasKey() bool { return l.value > l.key }

func (l line) isItem() bool { return l.key > l.content }

// opensText reports whether the line is a key with `|` or `>` after it.
func (l line) opensText() bool { return l.hasKey() && startsWithAny(l.text[l.value:], "|>") }

// opensBlock reports whether the line is a key whose value is on the lines below.
func (l line) opensBlock() bool { return l.opensText() || l.hasKey() && !l.hasValue() }

// leavesBracketOpen reports whether the line's value starts with a bracket that it does not close.
func (l line) leavesBracketOpen() bool {
	return startsWithAny(l.text[l.value:], "[{") && bracketsEnd(l.text[:l.end], l.value+1, "]}") == l.end
}

// onward yields the line and those below it.
func (l line) onward() iter.Seq[line] {
	return func(yield func(line) bool) {
		for yield(l) && l.end < len(l.text) {
			l = lineAt(l.text, l.end+1)
		}
	}
}

// isBlank reports whether the line has at most a comment.
func (l line) isBlank() bool { return l.content == l.end || l.text[l.content] == '#' }

// hasValue reports whether a value starts on the line.
func (l line) hasValue() bool { return l.value < l.end && l.text[l.value] != '#' }

// above returns the nearest line above that is not blank and is indented less than that.
func (l line) above(indent int) (line, bool) {
	for l.start > 0 {
		if l = lineAt(l.text, l.start-1); !l.isBlank() && l.indent() < indent {
			return l, true
		}
	}
	return l, false
}

// valueEnd returns the end of the line's value, with the lines that continue it and less a comment.
func (l line) valueEnd() int {
	margin := l.indent()
	if l.hasKey() {
		margin = l.key - l.start
	}
	last := l
	for next := l; next.end < len(l.text); {
		next = lineAt(l.text, next.end+1)
		if next.isBlank() {
			continue
		}
		if next.indent() < margin || next.indent() == margin && !startsWithAny(l.text[next.content:], "]}") {
			break
		}
		last = next
	}
	from := max(l.value, last.content)
	value, comment, _ := strings.Cut(l.text[from:last.end], " # ")
	if strings.Count(value, `"`)%2 == 1 && strings.Contains(comment, `"`) {
		value = l.text[from:last.end]
	}
	return from + len(strings.TrimRight(value, " \t"))
}

// bracketsEnd returns the first offset from at that holds one of the stops
// outside any brackets and quotes opened since, or len(text).
func bracketsEnd(text string, at int, stops string) int {
	for depth := 0; at < len(text); at++ {
		switch c := text[at]; {
		case depth == 0 && strings.IndexByte(stops, c) >= 0:
			return at
		case c == '[' || c == '{' || c == '(':
			depth++
		case c == ']' || c == '}' || c == ')':
			depth = max(0, depth-1)
		case c == '"':
			at = closingQuote(text, at)
		}
	}
	return len(text)
}
