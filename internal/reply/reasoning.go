package reply

import (
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/lazy"
)

// blocks finds where the blocks of reasoning in one reply end.
type blocks struct {
	// labels is set once a heading has turned out to have no end. Looking for
	// the end of each later one too would take quadratic time.
	labels bool
}

// skip returns what follows the block that text opens with that marker. A
// block that is never closed takes all the rest, but a heading is then no block.
func (b *blocks) skip(text string, opening marker) (rest string, closed, isBlock bool) {
	if opening.style == heading && b.labels {
		return text, false, false
	}
	depth := 1
	for at := nextMarkerStart(text, opening.size); at < len(text); at = nextMarkerStart(text, at) {
		found := markerAt(text[at:])
		if size := fenceSize(text[at:]); size > 0 && opening.word == fenced {
			found = marker{role: opensReasoning, word: fenced, size: size}
			if text[at+size-1] == '`' {
				found.role = closesReasoning
			}
		}
		end := at + max(found.size, 1)
		switch {
		case found.size == 0 || isMention(text, at, end) && !isScalarLine(text[end:]):
		case found.role == opensAnswer && (found.style == token || found.style == heading && opening.style != element && opening.word != "think"):
			return text[end:], true, true
		case found.word != opening.word:
		case found.role == closesReasoning:
			if depth--; depth == 0 {
				return text[end:], true, true
			}
		case found.word != harmony: // channels follow one another and do not nest
			depth++
		}
		at = end
	}
	if opening.style == heading {
		b.labels = true
		return text, false, false
	}
	return "", false, true
}

// spelledOut matches reasoning at the start of a reply that is marked by words
// alone: Granite's, Harmony's once a server has dropped its special tokens, and
// the forms in which Open WebUI and Ollama's command line pass reasoning on.
var spelledOut = lazy.Regexp(`(?s)^(Here( i|')s my thought process:.*?Here( i|')s my response:|analysis(.*?assistantfinal|(We|The|I|User) .*)` +
	`|<details type="reasoning".*?(</details>|$)|Thinking\.\.\.\r?\n.*?\.\.\.done thinking\.)`)

// spelledOutOpenings are how each of those forms starts.
var spelledOutOpenings = []string{"Here is my thought process:", "Here's my thought process:", "analysis", `<details type="reasoning"`, "Thinking..."}

// spelledOutSize returns the size of such reasoning and the blanks before it, or 0.
func spelledOutSize(text string) int {
	rest := strings.TrimLeftFunc(text, isBlank)
	if !slices.ContainsFunc(spelledOutOpenings, func(start string) bool { return strings.HasPrefix(rest, start) }) {
		return 0
	}
	if size := len(spelledOut().FindString(rest)); size > 0 {
		return len(text) - len(rest) + size
	}
	return 0
}

// isMention reports whether text[start:end] is quoted, and so talked about rather than used.
func isMention(text string, start, end int) bool {
	return start > 0 && end < len(text) && text[start-1] == text[end] && strings.IndexByte("`\"'", text[end]) >= 0 &&
		!strings.HasPrefix(text[end:], "```")
}
