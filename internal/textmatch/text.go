package textmatch

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
)

// Text is a text made ready to be searched, for one goroutine.
//
// A search first compares keys, which leave out all that may differ between two
// copies of a passage: letter case, spacing, and dashes between words. It then
// asks whether what was left out agrees well enough.
type Text struct {
	source  string
	key     string
	traits  []trait // for each byte of key, and for its end
	budget  Budget
	index   *Index
	known   map[question]match
	cursors []cursor // made on demand
	// unmarked is the text less its emphasis, once that is needed. It is the text itself if it has none.
	unmarked *Text
}

// trait is what a key leaves out at the start of a character: the gap before it, and its case.
type trait uint8

// The gaps.
const (
	tight     trait = iota
	space           // exactly one
	wide            // more white space, within a line
	lineBreak       // white space with the end of a line
	hyphen          // a dash with no space around it
	broken          // a hyphen at the end of a line, which may or may not belong to the word
	loose           // the same, where lines were joined with a space: un- limited
	dash            // any other dash
	gapBits   trait = 7
)

// The cases.
const (
	capital  trait = 8
	respelt  trait = 16 // folding did more than lower it, as with ß
	caseBits       = capital | respelt
)

func (gap trait) isSpace() bool { return space <= gap && gap <= lineBreak }
func (gap trait) isDash() bool  { return gap >= hyphen }

func (t *Text) gap(at int) trait { return t.traits[at] & gapBits }

// New prepares text. All work on it, now and later, is charged to budget.
func New(text string, budget Budget) *Text {
	budget.Build(2 * len(text))
	t := prepare(text, budget)
	return &t
}

func prepare(source string, budget Budget) Text {
	text := Simplify(source, budget)
	budget.Work(len(text) / readPerStep)
	var key strings.Builder
	key.Grow(len(text))
	traits := make([]trait, 0, len(text)+1)
	gap := tight
	for at := 0; at < len(text); {
		c := text[at]
		switch {
		case c > ' ' && c < utf8.RuneSelf && c != '-':
			if 'A' <= c && c <= 'Z' {
				c, gap = c|0x20, gap|capital
			}
			key.WriteByte(c)
			traits, gap, at = append(traits, gap), tight, at+1
			continue
		case c == ' ' && at+1 < len(text) && (isASCIILetter(text[at+1]) || !isBetweenWords(first(text[at+1:]))):
			gap, at = space, at+1
			continue
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		if isSuperscript(r) && takesFootnote(text[:at]) {
			budget.Work(2)
			gap, at = space, at+len(leading(text[at:], isSuperscript))
			continue
		}
		if lower := plainLower(r); lower != 0 || !isBetweenWords(r) {
			if lower == 0 {
				gap |= writeFolded(&key, text[:at], r)
				budget.Work(2)
			} else if key.WriteRune(lower); lower != r {
				gap |= capital
			}
			traits, gap, at = append(traits, gap), tight, at+size
			for len(traits) < key.Len() {
				traits = append(traits, tight)
			}
			continue
		}
		budget.Work(1)
		end := len(text) - len(strings.TrimLeftFunc(text[at:], isBetweenWords))
		between := text[at:end]
		gap = gapOf(between)
		if between == "- " && isLetter(last(text[:at])) && unicode.IsLower(first(text[end:])) && !linkWords.has(nextWord(text[end:])) { // not pre- and post-tax
			gap = loose
		}
		if gap.isDash() && (isDigit(last(text[:at])) || startsAmount(text[end:])) { // it may be a minus, or part of a code
			var before trait
			before, gap = gapsAroundDash(between)
			key.WriteByte('-')
			traits = append(traits, before)
		}
		at = end
	}
	return Text{source: source, key: key.String(), traits: append(traits, gap), budget: budget}
}

// takesFootnote reports whether a raised digit after that text marks a footnote, and is no power as in cm³.
func takesFootnote(before string) bool {
	word := trailing(strings.TrimSuffix(before, trailing(before, func(r rune) bool { return strings.ContainsRune(`.,;:"`, r) })), isLetter)
	return utf8.RuneCountInString(word) > len("cm")
}

// startsAmount reports whether text starts as 5 or $5 does.
func startsAmount(text string) bool {
	if r := first(text); isCurrencySign(r) {
		text = text[utf8.RuneLen(r):]
	}
	return isDigit(first(text))
}

func isDash(r rune) bool         { return r == '-' || r == longDash }
func isBetweenWords(r rune) bool { return isDash(r) || r == softHyphen || unicode.IsSpace(r) }

// gapOf names a run of white space and dashes.
func gapOf(between string) trait {
	switch between {
	case "":
		return tight
	case " ", string(noBreakSpace):
		return space
	case "-":
		return hyphen
	}
	switch r := first(between); {
	case r == softHyphen:
		return tight
	case r == '-' && startsLine(between[1:]) && !strings.ContainsFunc(between[1:], isDash):
		return broken
	case strings.ContainsFunc(between, isDash):
		return dash
	case strings.ContainsAny(between, "\n\r\f"):
		return lineBreak
	}
	return wide
}

// gapsAroundDash is gapOf for a dash that stays in the key. A long dash parts words as a space does.
func gapsAroundDash(between string) (before, after trait) {
	switch gapOf(between) {
	case hyphen, broken:
		return tight, tight
	}
	if last(between) == '-' && strings.Count(between, "-") == 1 {
		return space, tight
	}
	return space, space
}

// writeFolded writes r, which follows that text, without its case, and returns the case.
func writeFolded(key *strings.Builder, before string, r rune) trait {
	if (r == '²' || r == '³') && strings.HasSuffix(before, "m") && len(trailing(before, isLetter)) <= len("km") {
		r += '2' - '²' // m² is often typed m2
	}
	folded, letterCase := foldCharacter(r, string(r))
	key.WriteString(folded)
	return letterCase
}

// foldCharacter returns r, which is written so, without its case.
func foldCharacter(r rune, written string) (string, trait) {
	switch {
	case r == fractionSlash:
		return "/", 0
	case r == arabicPoint:
		return ".", 0
	case r == arabicThousands:
		return ",", 0
	case r == 'İ': // Turkish pairs the letters I differently, and a text does not say its language
		return "i", capital | respelt
	case r == 'ı':
		return "i", respelt
	case unicode.SimpleFold(r) == r:
		return written, 0
	}
	var letterCase trait
	lower := unicode.ToLower(r)
	if lower != r {
		letterCase, written = capital, string(lower)
	}
	if i := strings.IndexRune("άέήίόύώ", lower); i >= 0 { // Greek capitals leave out the accent
		return "αεηιουω"[i : i+len("α")], letterCase | respelt
	}
	if lower == 'ß' || unicode.ToLower(unicode.ToUpper(lower)) != lower {
		return cases.Fold().String(written), letterCase | respelt
	}
	return written, letterCase
}

// Fold returns the form in which two texts are equal if they differ only in
// letter case, the amount of white space, and the way that characters are drawn.
func Fold(text string) string {
	t := prepare(text, Unlimited{})
	var out strings.Builder
	out.Grow(len(text))
	for at := range len(t.key) + 1 {
		inside := at > 0 && at < len(t.key)
		switch gap := t.gap(at); {
		case gap == broken && inside && isLetter(last(t.key[:at])) && isLetter(first(t.key[at:])):
		case gap.isDash():
			out.WriteByte('-')
		case !gap.isSpace() || !inside:
		case gap == lineBreak && isUnspaced(last(t.key[:at])) && isUnspaced(first(t.key[at:])):
		case t.key[at] != '-' && t.key[at-1] != '-':
			out.WriteByte(' ')
		}
		if at < len(t.key) {
			out.WriteByte(t.key[at])
		}
	}
	return out.String()
}

// wordAfter and wordBefore return the characters of one sort that run from a place, or up to it, with no gap.
func (t *Text) wordAfter(at int, of func(rune) bool) string {
	word := leading(t.key[at:], of)
	for i := 1; i < len(word); i++ {
		if t.gap(at+i) != tight {
			return word[:i]
		}
	}
	return word
}

func (t *Text) wordBefore(at int, of func(rune) bool) string {
	from := at
	for from > 0 && at-from < longestRun && (from == at || t.gap(from) == tight) {
		r, size := utf8.DecodeLastRuneInString(t.key[:from])
		if !of(r) {
			break
		}
		from -= size
	}
	return t.key[from:at]
}
