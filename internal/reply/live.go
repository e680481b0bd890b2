package reply

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Live takes the reasoning out of a reply that is still being written. Where
// only the rest of the reply could tell reasoning from answer, it shows nothing.
type Live struct {
	// Unmarked says that the model reasons with no opening marker. Set it
	// beforehand, and nothing is shown until a marker has ended the reasoning.
	Unmarked bool
	// EndedUnmarked is set once this reply has turned out to be of that kind.
	EndedUnmarked bool

	text    strings.Builder
	begun   bool // the opening words are known to be no reasoning
	scanned int  // there is no marker left to weigh before this offset
	markers int
	hidden  bool
	shown   strings.Builder
	blanks  strings.Builder // wait for more text, since an answer is trimmed
}

// maxMarkers bounds the work, since each marker costs a reading of all the text.
const maxMarkers = 16

// Add takes the next piece of the reply, and returns what more can be shown.
// If anew is set, all that was shown before has turned out to be reasoning.
func (l *Live) Add(piece string) (more string, anew bool) {
	if l.markers > maxMarkers {
		return "", false
	}
	l.text.WriteString(piece)
	text := l.text.String()
	if !l.begun && !l.begin(text) {
		return "", false
	}
	from := l.shown.Len()
	for l.markers <= maxMarkers {
		at, m := nextMarker(text, l.scanned)
		if !l.hidden {
			l.show(text[l.scanned:at])
		}
		if l.scanned = at + m.size; m.size == 0 {
			break
		}
		if l.markers++; l.weigh(text, m) {
			from, anew = 0, true
		}
	}
	return l.shown.String()[from:], anew
}

// Rest returns the end of a finished reply that Add held back for the marker that it might have become.
func (l *Live) Rest() string {
	if l.hidden || l.markers > maxMarkers {
		return ""
	}
	return l.blanks.String() + l.text.String()[l.scanned:]
}

// begin waits while the reply may be opening with reasoning that is spelled out.
func (l *Live) begin(text string) bool {
	l.scanned = len(text) - len(strings.TrimLeftFunc(text[l.scanned:], isBlank))
	words := text[l.scanned:]
	if slices.ContainsFunc(spelledOutOpenings, func(opening string) bool { return strings.HasPrefix(words, opening) }) {
		l.markers = maxMarkers + 1
		return false
	}
	l.begun = utf8.FullRuneInString(words) && !slices.ContainsFunc(spelledOutOpenings, func(opening string) bool { return strings.HasPrefix(opening, words) })
	l.hidden = l.Unmarked
	return l.begun
}

func (l *Live) show(text string) {
	if l.shown.Len() == 0 {
		text = strings.TrimLeftFunc(text, isBlank)
	}
	words := strings.TrimRightFunc(text, isBlank)
	if words != "" {
		l.shown.WriteString(l.blanks.String() + words)
		l.blanks.Reset()
	}
	l.blanks.WriteString(text[len(words):])
}

// weigh has [Text] read the reply as if it ended just after the marker that
// was last scanned. It reports whether that voids what was shown.
func (l *Live) weigh(text string, m marker) (anew bool) {
	if m.role == opensReasoning {
		l.hidden = true
		return false
	}
	const goesOn = "x"
	after := text[l.scanned:l.scanned+lookahead] + goesOn
	written := strings.TrimLeftFunc(text[:l.scanned], isBlank)
	answer := Text(written + after)
	if l.hidden && len(answer) == len(written)+len(after) || !strings.HasSuffix(answer, goesOn) {
		l.hidden = true
		return false
	}
	answer = answer[:max(0, len(answer)-len(after))]
	l.EndedUnmarked = l.EndedUnmarked || l.markers == 1 && answer == "" && len(written) > m.size
	more, continues := strings.CutPrefix(answer, l.shown.String())
	if !continues {
		l.shown = strings.Builder{}
	}
	l.hidden = false
	l.blanks.Reset()
	l.show(more)
	return !continues
}

// lookahead is how many bytes after a marker tell whether a sentence only names it.
const lookahead = 2

// nextMarker returns the first marker from an offset on. With none, the offset
// that it returns is where one may be starting, or the end of the whole characters.
func nextMarker(text string, from int) (at int, _ marker) {
	for at = nextMarkerStart(text, from); at < len(text); at = nextMarkerStart(text, at+1) {
		rest := text[at:]
		m := markerAt(rest)
		if m.size > 0 && len(rest) < m.size+lookahead || len(rest) < longestMarker && isUnfinishedMarker(rest) {
			return at, marker{}
		}
		if m.size > 0 {
			return at, m
		}
	}
	for at = len(text) - 1; at >= max(from, len(text)-utf8.UTFMax); at-- {
		if utf8.RuneStart(text[at]) && !utf8.FullRuneInString(text[at:]) {
			return at, marker{}
		}
	}
	return len(text), marker{}
}

func isUnfinishedMarker(text string) bool {
	switch {
	case !utf8.FullRuneInString(text), strings.Trim(text, "`") == "", fenceSize(text) == len(text):
		return true
	case strings.HasPrefix(text, harmony):
		return !strings.Contains(text, "<|message|>")
	case !startsWithAny(text, openers):
		return false
	}
	inside := strings.TrimLeft(text, openers+" \t\r\n")
	if inside != "" && (inside[0] == '"' || isDigit(inside[0])) { // as in JSON, which should not have to wait
		return false
	}
	_, size := bracketed(text)
	return size == 0
}
