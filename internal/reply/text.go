package reply

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/intentd/intentd/internal/jsonval"
)

// Text returns a text answer: trimmed, and less its reasoning. If a block of
// reasoning is never closed there is no answer, and it returns "". A marker
// that the answer only talks about, in a sentence, in quotes or in code, stays.
func Text(text string) string {
	size := spelledOutSize(text)
	t := textReader{rest: strings.TrimRightFunc(text[size:], isBlank), reasoned: size > 0}
	for t.dropNext() {
	}
	answer := strings.TrimFunc(strings.Join(append(t.kept, t.rest), ""), isBlank)
	if t.reasoned {
		return withoutEndTokens(answer)
	}
	return answer
}

type textReader struct {
	blocks
	kept        []string // the answer before rest
	rest        string
	reasoned    bool
	hasSections bool // a marker that may be content has opened one
	// namesMarkers is set once a sentence has named a marker that nothing closes. Later ones are then taken at their word.
	namesMarkers bool
}

// dropNext drops the next piece of reasoning, and reports whether there was one.
func (t *textReader) dropNext() bool {
	text := t.rest
	if len(t.kept) == 0 {
		text = strings.TrimLeftFunc(text, isBlank)
		if isJSON(text) {
			return false // any marker is inside a string
		}
	}
	inDocument := isElement(text)
	for at := nextMarkerStart(text, 0); at < len(text); at = nextMarkerStart(text, at) {
		m := markerAt(text[at:])
		end := at + m.size
		switch {
		case m.size == 0:
			end = at + max(1, codeSize(text, at))
		case m.maybeContent() && (m.role == opensReasoning || t.hasSections):
			t.hasSections = true
		case m.style == element && inDocument, isMention(text, at, end):
		case m.endsReasoning() && !isInSentence(text[:at], text[end:]):
			t.kept, t.rest, t.reasoned = nil, text[end:], true
			return true
		case m.role == opensReasoning:
			named := isInSentence(text[:at], text[end:]) || m.style == element && at > 0 && isLetter(text[at-1]) // List<Thought>
			if named && t.namesMarkers {
				break
			}
			after, closed, isBlock := t.skip(text[at:], m)
			if !isBlock || named && !closed {
				t.namesMarkers = t.namesMarkers || named
				break
			}
			if closed && isSample(text[end:len(text)-len(after)]) && isInSentence(text[:at], after) {
				end = len(text) - len(after)
				break
			}
			if !closed || m.word == harmony {
				t.kept = nil
			} else if at > 0 {
				t.kept = append(t.kept, text[:at])
			}
			t.rest, t.reasoned = after, true
			return true
		}
		at = end
	}
	return false
}

func isJSON(text string) bool {
	if !startsContainer(text) || markerAt(text).size > 0 {
		return false
	}
	_, err := jsonval.Parse(text)
	return err == nil
}

// isElement reports whether text is one XML element, whose inner elements are all part of the answer.
func isElement(text string) bool {
	size := markupSize(text)
	if size == 0 || markerAt(text).role == opensReasoning {
		return false
	}
	name, _, _ := strings.Cut(text[1:size-1], " ")
	return strings.HasSuffix(text, "</"+name+">")
}

// codeSize returns the size of the Markdown code that starts at an offset, or 0.
func codeSize(text string, at int) int {
	const longestInline = 200
	rest := text[at:]
	switch {
	case strings.HasPrefix(rest, "```"):
		if size := strings.Index(rest[3:], "```"); size >= 0 {
			return size + 6
		}
	case rest[0] == '`' && !strings.HasPrefix(rest, "` "):
		if size := strings.IndexAny(rest[1:min(len(rest), longestInline)], "`\n"); size >= 0 && rest[1+size] == '`' {
			return size + 2
		}
	}
	return 0
}

// isInSentence reports whether what stands between two texts is a word of a sentence that goes on or ends there.
func isInSentence(before, after string) bool {
	before, spaced := strings.CutSuffix(before, " ")
	last, _ := utf8.DecodeLastRuneInString(before)
	words, goesOn := strings.CutPrefix(after, " ")
	next, _ := utf8.DecodeRuneInString(words)
	return spaced && unicode.IsLetter(last) && (goesOn && unicode.IsLower(next) || !goesOn && strings.ContainsRune(".,;:)?", next))
}

// isSample reports whether the rest of a block is one word and the closing marker, as in "write <think>this</think> form".
func isSample(block string) bool {
	return len(block) < longestMarker && len(strings.Fields(block)) <= 2
}

// withoutEndTokens drops what a model that marks its reasoning puts around its answer, such as <|return|>.
func withoutEndTokens(answer string) string {
	for {
		near := max(0, len(answer)-longestMarker)
		at := near + max(0, strings.LastIndexAny(answer[near:], "<["))
		last, m := answer[at:], markerAt(answer[at:])
		isToken := strings.HasPrefix(last, "<|") && markupSize(last) == len(last)
		if !isToken && (m.role != closesAnswer || m.style != token || m.size != len(last)) {
			return answer
		}
		answer = strings.TrimRightFunc(answer[:at], isBlank)
	}
}
