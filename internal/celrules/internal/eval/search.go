package eval

import (
	"index/suffixarray"
	"slices"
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

// haystack is a rewritten text. It may be searched repeatedly, as by a rule with `each`.
type haystack struct {
	text   string
	joints []int // where a mark has a letter or digit right against each side, in order
	scans  int
	pieces []*suffixarray.Index
}

func (s *State) search(text, phrase string, how matching) bool {
	part := s.rewrite(phrase, how).text
	if part == "" {
		return how == exactly
	}
	var before, after string
	if how == wholeWords {
		before, after = continuations(phrase)
	}
	var h *haystack
	if len(text) < smallText {
		h = new(s.rewrite(text, how))
	} else {
		h = s.haystack(text, how)
	}
	if before+after == "" {
		return h.find(s, part, 1, func(int) bool { return true })
	}
	return h.find(s, part, -1, func(at int) bool { return !h.joins(at-1, before) && !h.joins(at+len(part), after) })
}

func (s *State) haystack(text string, how matching) *haystack {
	known, key := &s.reading, haystackKey{identifyText(text), how}
	if known.haystacks == nil {
		known.haystacks = map[haystackKey]*haystack{}
	}
	if known.haystacks[key] == nil {
		h := s.rewrite(text, how)
		s.build(2*bytesPerItem + 16*len(h.joints))
		if how != exactly {
			s.build(len(h.text))
		}
		known.haystacks[key] = &h
	}
	return known.haystacks[key]
}

// joins reports whether one of those marks is a joint at that place.
func (h *haystack) joins(at int, marks string) bool {
	_, isJoint := slices.BinarySearch(h.joints, at)
	return isJoint && strings.IndexByte(marks, h.text[at]) >= 0
}

// find reports whether part occurs at a place that is accepted. It need try
// only that many places, or all if most is negative.
func (h *haystack) find(s *State, part string, most int, accept func(at int) bool) bool {
	if h.scans++; h.scans <= scansBeforeIndex || len(part) > overlapBytes {
		for at := 0; ; at++ {
			skipped := strings.Index(h.text[at:], part)
			if at += skipped; skipped < 0 || accept(at) {
				return skipped >= 0
			}
			s.work(1 + len(part)/bytesPerStep)
		}
	}
	for i := 0; i*pieceBytes < len(h.text); i++ {
		if i == len(h.pieces) {
			piece := h.text[i*pieceBytes : min(len(h.text), (i+1)*pieceBytes+overlapBytes)]
			s.build(5 * len(piece)) // a copy, and an int32 for each byte
			h.pieces = append(h.pieces, suffixarray.New([]byte(piece)))
		}
		places := h.pieces[i].Lookup([]byte(part), most)
		s.work(len(places) / 16)
		if slices.ContainsFunc(places, func(at int) bool { return accept(i*pieceBytes + at) }) {
			return true
		}
	}
	return false
}

func (s *State) rewrite(text string, how matching) haystack {
	if how == exactly {
		return haystack{text: text}
	}
	s.needRoom(8 * len(text))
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
	return haystack{text: spaced.String()}
}

// words returns text in one letter case, with one space before and after each
// word and each punctuation mark. It is "" for blank text.
func (s *State) words(text string) haystack {
	var out strings.Builder
	var joints []int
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
		width := utf8.RuneLen(r)
		switch r {
		case '’':
			r = '\''
		case '\u2010', '\u2011': // the hyphens of word processors
			r = '-'
		}
		if !joins && inWord && strings.ContainsRune(joiners, r) && startsWithWord(text[i+width:]) {
			joints = append(joints, out.Len())
		}
		if inWord = joins; r == 'ß' {
			out.WriteString("ss")
		} else {
			out.WriteRune(unicode.ToLower(unicode.ToUpper(r)))
		}
	}
	if out.Len() > 0 {
		out.WriteByte(' ')
	}
	return haystack{text: out.String(), joints: joints}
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
