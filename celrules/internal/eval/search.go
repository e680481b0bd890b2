package eval

import (
	"index/suffixarray"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// matching is how closely a part must match the text. Each is a plain
// substring search once both have been rewritten.
type matching int

const (
	exactly matching = iota
	anySpacing
	wholeWords
)

const (
	// Text shorter than this is not worth remembering.
	smallText = 256
	// An index costs about as much as this many scans, so it is built only after them.
	scansBeforeIndex = 100
	// Text is indexed in overlapping pieces, so that the budget is checked in between.
	pieceBytes, overlapBytes = 1 << 20, 16 << 10
)

type haystackKey struct {
	text identity
	how  matching
}

// haystack is a text that is searched repeatedly, as by a rule with `each`.
type haystack struct {
	text   string
	scans  int
	pieces []*suffixarray.Index
}

func (s *State) search(text, part string, how matching) bool {
	if part = s.rewrite(part, how); part == "" {
		return how == exactly
	}
	if len(text) < smallText {
		return strings.Contains(s.rewrite(text, how), part)
	}
	key := haystackKey{identifyText(text), how}
	if s.haystacks[key] == nil {
		if s.haystacks == nil {
			s.haystacks = map[haystackKey]*haystack{}
		}
		rewritten := s.rewrite(text, how)
		s.build(2 * bytesPerItem)
		if how != exactly {
			s.build(len(rewritten))
		}
		s.haystacks[key] = &haystack{text: rewritten}
	}
	return s.haystacks[key].contains(s, part)
}

func (h *haystack) contains(s *State, part string) bool {
	if h.scans++; h.scans <= scansBeforeIndex || len(part) > overlapBytes {
		return strings.Contains(h.text, part)
	}
	for i := 0; i*pieceBytes < len(h.text); i++ {
		if i == len(h.pieces) {
			piece := h.text[i*pieceBytes : min(len(h.text), (i+1)*pieceBytes+overlapBytes)]
			s.build(5 * len(piece)) // a copy, and an int32 for each byte
			h.pieces = append(h.pieces, suffixarray.New([]byte(piece)))
		}
		if len(h.pieces[i].Lookup([]byte(part), 1)) > 0 {
			return true
		}
	}
	return false
}

func (s *State) rewrite(text string, how matching) string {
	if how == exactly {
		return text
	}
	s.needRoom(4 * len(text))
	text = norm.NFC.String(text) // é is one letter, however it was typed
	if how == wholeWords {
		return s.words(text)
	}
	var spaced strings.Builder
	spaced.Grow(len(text))
	for word := range strings.FieldsSeq(text) {
		s.work(1)
		if spaced.Len() > 0 {
			spaced.WriteByte(' ')
		}
		spaced.WriteString(word)
	}
	return spaced.String()
}

// words returns text in one letter case, with one space before and after each
// word and each punctuation mark. It is "" for blank text.
func (s *State) words(text string) string {
	var out strings.Builder
	out.Grow(len(text) + len(text)/8 + 2)
	inWord := false
	for i, r := range text {
		s.work(1)
		if unicode.IsSpace(r) {
			inWord = false
			continue
		}
		joins := isWordCharacter(r) || isInsideNumber(text, i)
		if !joins || !inWord {
			out.WriteByte(' ')
		}
		inWord = joins
		switch r {
		case '’':
			out.WriteByte('\'')
		case 'ß':
			out.WriteString("ss")
		default:
			out.WriteRune(unicode.ToLower(unicode.ToUpper(r)))
		}
	}
	if out.Len() > 0 {
		out.WriteByte(' ')
	}
	return out.String()
}

// isWordCharacter is false for scripts that put no spaces between words,
// where any character may start one.
func isWordCharacter(r rune) bool {
	if r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar) {
		return false
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// isInsideNumber reports whether text[i] is the point of 1.5 or the comma of
// 1,500, neither of which mentions 1. The comma of A-1192,400 is not.
func isInsideNumber(text string, i int) bool {
	if text[i] != '.' && text[i] != ',' {
		return false
	}
	const digits = "0123456789"
	before := i - len(strings.TrimRight(text[:i], digits))
	after := len(text[i+1:]) - len(strings.TrimLeft(text[i+1:], digits))
	if text[i] == '.' {
		return before > 0 && after > 0
	}
	return before > 0 && before <= 3 && after == 3
}
