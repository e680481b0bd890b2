package textmatch

import (
	"sort"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Location is where a passage stands: in characters from 0, and on which page from 1.
type Location struct{ Start, End, Page int }

// Locate returns the first place at which [Text.Quotes] finds the passage.
func (t *Text) Locate(passage string) (Location, bool) { return t.LocateFrom(passage, 0) }

// LocateFrom is [Text.Locate] for the places that are not within that many characters of the start.
func (t *Text) LocateFrom(passage string, from int) (Location, bool) {
	in, found := t.search(question{passage, true, from})
	if in == nil {
		return Location{}, false
	}
	if found.length == 0 { // dashes alone, which have no key
		passage = strings.TrimSpace(passage)
		passed := skip(t.source, from)
		before := t.source[:passed+strings.Index(t.source[passed:], passage)]
		t.budget.Work(len(before) / readPerStep)
		start := utf8.RuneCountInString(before)
		return Location{start, start + utf8.RuneCountInString(passage), 1 + strings.Count(before, "\f")}, true
	}
	start, _ := in.around(t.source, found.at)
	_, end := in.around(t.source, found.at+found.length-1)
	return Location{start.characters, end.characters, 1 + start.formFeeds}, true
}

// cursor is one place, in a source and in its key.
type cursor struct{ source, key, characters, formFeeds int }

// around returns the places before and after the character of source that gave a byte of t's key.
// The source may have emphasis that t lacks.
func (t *Text) around(source string, at int) (before, after cursor) {
	return t.walk(source, func(c cursor) bool { return c.key > at })
}

// keyAfter returns how much of t's key the first characters of source gave.
func (t *Text) keyAfter(source string, characters int) int {
	if characters == 0 || t.key == "" {
		return 0
	}
	_, after := t.walk(source, func(c cursor) bool { return c.characters >= characters || c.key == len(t.key) })
	return after.key
}

// walk returns the last place that is not far enough, which the very first must not be, and the next.
func (t *Text) walk(source string, farEnough func(cursor) bool) (before, after cursor) {
	const stride = 256 // bytes between the places that are remembered
	if t.cursors == nil {
		t.cursors = []cursor{{}}
	}
	after = t.cursors[sort.Search(len(t.cursors), func(i int) bool { return farEnough(t.cursors[i]) })-1]
	for !farEnough(after) && after.source < len(source) {
		before, after = after, t.advance(source, after)
		if after.source >= t.cursors[len(t.cursors)-1].source+stride {
			t.budget.Build(entryBytes)
			t.cursors = append(t.cursors, after)
		}
	}
	return before, after
}

// advance passes one character of source with its marks, and what the key has for them, which may be nothing.
func (t *Text) advance(source string, c cursor) cursor {
	t.budget.Work(1)
	rest, key := source[c.source:], t.key[c.key:]
	r, size := utf8.DecodeRuneInString(rest)
	for size < len(rest) && rest[size] >= utf8.RuneSelf {
		next, width := utf8.DecodeRuneInString(rest[size:])
		if norm.NFKC.PropertiesString(rest[size:]).BoundaryBefore() && len(appendSimple(nil, next)) > 0 {
			break
		}
		size += width
	}
	character, taken := rest[:size], 0
	switch {
	case size == 1 && r < utf8.RuneSelf:
		if isASCIILetter(rest[0]) && rest[0]|0x20 == key[0] || rest[0] == key[0] {
			taken = 1
		}
	case (r == '²' || r == '³') && rune(key[0]) == r+'2'-'²' && !takesFootnote(source[:c.source]):
		taken = 1
	default:
		t.budget.Work(8)
		if key[0] == '-' && (isDash(first(Simplify(character, Unlimited{}))) || strings.ContainsRune("¬ーｰ", r)) {
			taken = 1
		}
		if own := prepare(character, Unlimited{}).key; strings.HasPrefix(key[taken:], own) {
			taken += len(own)
		}
	}
	return cursor{c.source + size, c.key + taken, c.characters + utf8.RuneCountInString(character), c.formFeeds + strings.Count(character, "\f")}
}
