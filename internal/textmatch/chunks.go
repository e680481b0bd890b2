package textmatch

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Chunks cuts text into parts of at most size characters, and gives each with the count of characters before it.
// A part begins at least overlap characters before the last one ends. That must be at most half of size.
func Chunks(text string, size, overlap int) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for start := 0; text != ""; {
			end := skip(text, size)
			if end == len(text) {
				yield(start, text)
				return
			}
			end = bestCut(text, skip(text, overlap+(size-overlap)/2), end)
			if !yield(start, text[:end]) {
				return
			}
			if overlap > 0 {
				end = skip(text, utf8.RuneCountInString(text[:end])-overlap)
				end = bestCut(text, skip(text, utf8.RuneCountInString(text[:end])*3/4), end)
			}
			start, text = start+utf8.RuneCountInString(text[:end]), text[end:]
		}
	}
}

// skip returns the offset after that many characters, or the end.
func skip(text string, characters int) int {
	for at := range text {
		if characters--; characters < 0 {
			return at
		}
	}
	return len(text)
}

// bestCut returns the last of the best places to cut text that is after from, and not after to.
func bestCut(text string, from, to int) int {
	best, rank := to, insideCharacter
	for at := to; at > from && rank < betweenParagraphs; {
		if r := seamAt(text[:at], text[at:]); r > rank {
			best, rank = at, r
		}
		_, size := utf8.DecodeLastRuneInString(text[:at])
		at -= size
	}
	return best
}

// seam is how well a place suits a cut.
type seam int

const (
	insideCharacter seam = iota
	insideWord
	betweenWords
	betweenSentences
	betweenLines
	betweenParagraphs
)

func seamAt(before, after string) seam {
	const joiner = '\u200d'
	left, right := last(before), first(after)
	switch {
	case left == '\r' && right == '\n', left == joiner, right == joiner, unicode.IsMark(right):
		return insideCharacter
	case left == '\f', left == '\u2029', left == '\n' && strings.Count(trailing(before, unicode.IsSpace), "\n") > 1:
		return betweenParagraphs
	case left == '\n', left == '\r':
		return betweenLines
	case unicode.IsSpace(left) && unicode.Is(unicode.Sentence_Terminal, last(strings.TrimRight(trailing(before, func(r rune) bool { return !isLetter(r) }), " \t\"'”’»)"))),
		left >= utf8.RuneSelf && unicode.Is(unicode.Sentence_Terminal, left) && isLetter(right):
		return betweenSentences
	case unicode.IsSpace(left):
		return betweenWords
	}
	return insideWord
}
