// Package textmatch finds words, passages, numbers and days in a text as a
// careful reader would. spec/text.md describes what is found.
package textmatch

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Budget is told of work before or while it is done, and may panic to end it.
// What it is told depends on the texts alone.
type Budget interface {
	// Work accounts for steps of some tens of nanoseconds each.
	Work(steps int)
	// Build accounts for bytes that are kept.
	Build(bytes int)
}

// Unlimited is a Budget that never runs out.
type Unlimited struct{}

// Work implements Budget.
func (Unlimited) Work(int) {}

// Build implements Budget.
func (Unlimited) Build(int) {}

const (
	// Bytes that are searched, and bytes that are looked at one by one, in a step.
	searchedPerStep, readPerStep = 64, 8
	// entryBytes is a slot in a map, and a small value in it.
	entryBytes = 64
)

// What Simplify keeps apart from its ASCII likeness, because it tells how to read a number or where a word ends.
const (
	noBreakSpace    = '\u00a0'
	softHyphen      = '\u00ad' // kept only at the end of a line
	longDash        = '—'
	fractionSlash   = '⁄'
	arabicPoint     = '٫'
	arabicThousands = '٬'
)

// Simplify gives each character one form: it undoes widths and ligatures, drops
// what is invisible, and writes digits, quotes, dashes and spaces as ASCII does.
func Simplify(text string, budget Budget) string {
	plain := plainPrefix(text)
	if budget.Work(plain / readPerStep); plain == len(text) {
		return text
	}
	budget.Build(len(text))
	out := append(make([]byte, 0, len(text)), text[:plain]...)
	text = text[plain:]
	composed := true
	for text != "" {
		n := plainPrefix(text)
		budget.Work(n / readPerStep)
		if out, text = append(out, text[:n]...), text[n:]; text == "" {
			break
		}
		r, size := utf8.DecodeRuneInString(text)
		character, before := text[:size], len(out)
		text = text[size:]
		properties := norm.NFKC.PropertiesString(character)
		composed = composed && properties.BoundaryBefore()
		switch {
		case r == softHyphen && startsLine(text):
			out = append(out, character...)
		case r == '¬' && startsLine(text): // as scans read a hyphen there
			out = append(out, '-')
		case (r == 'ー' || r == 'ｰ') && unicode.IsDigit(first(text)) && (before == 0 || out[before-1] < utf8.RuneSelf): // typed for a dash, as it lengthens no kana
			out = append(out, '-')
		case properties.Decomposition() == nil || keepsItsForm(r):
			out = appendSimple(out, r)
		default:
			if unicode.Is(unicode.No, r) && before > 0 && isDigit(rune(out[before-1])) { // 1½ is not 11/2
				out = append(out, ' ')
			}
			for _, part := range norm.NFKC.String(character) {
				out = appendSimple(out, part)
			}
			budget.Work(2)
		}
		budget.Work(1)
		if grown := len(out) - before - size; grown > 0 {
			budget.Build(grown)
		}
	}
	if !composed {
		out = norm.NFC.Bytes(out)
	}
	return string(out)
}

// plainPrefix returns how much of the start of text is ASCII and plain letters, which is most of most texts.
func plainPrefix(text string) int {
	for i, r := range text {
		if r >= utf8.RuneSelf && plainLower(r) == 0 {
			return i
		}
	}
	return len(text)
}

// plainLower returns the lower case of a common letter that has one form and folds to just that, or else 0.
func plainLower(r rune) rune {
	switch {
	case r < alphabetsEnd:
		return alphabets()[r]
	case isCommonHan(r), '가' <= r && r <= '힣', 'ぁ' <= r && r <= 'ゖ', 'ァ' <= r && r <= 'ヺ':
		return r
	}
	return 0
}

// alphabetsEnd is the first character after the scripts from Latin to Tibetan.
const alphabetsEnd = 0x1000

var alphabets = sync.OnceValue(func() *[alphabetsEnd]rune {
	var lower [alphabetsEnd]rune
	for r := range rune(alphabetsEnd) {
		written := string(r)
		if !unicode.IsLetter(r) || !norm.NFKC.IsNormalString(written) || string(appendSimple(nil, r)) != written {
			continue
		}
		if folded, letterCase := foldCharacter(r, written); letterCase&respelt == 0 {
			lower[r] = first(folded)
		}
	}
	return &lower
})

func startsLine(text string) bool {
	text = strings.TrimLeft(text, " \t")
	return text != "" && (text[0] == '\n' || text[0] == '\r' || text[0] == '\f')
}

// rejoined mends the words of one sort that a hyphen at the end of a line has broken.
func rejoined(text string, budget Budget, isOfSort func(word string) bool) string {
	var out strings.Builder
	done, at := 0, 0
	for line := range strings.Lines(text) {
		at += len(line)
		line = strings.TrimRight(line, " \t\r\n")
		mark := last(line)
		if mark != '-' && mark != softHyphen {
			continue
		}
		budget.Work(16)
		head, tail := trailing(strings.TrimSuffix(line, string(mark)), isLetter), nextWord(text[at:])
		if head != "" && tail != "" && isOfSort(head+tail) {
			out.WriteString(text[done:strings.LastIndex(text[:at], string(mark))])
			done = len(text) - len(skipBlanks(text[at:]))
		}
	}
	if done == 0 {
		return text
	}
	budget.Build(len(text))
	return out.String() + text[done:]
}

func isSuperscript(r rune) bool {
	return r == '¹' || r == '²' || r == '³' || '⁰' <= r && r <= '⁹' && r != 'ⁱ'
}

// keepsItsForm reports whether the compatibility form of r would mislead:
// Acme™ is not AcmeTM, 10² is not 102, and a footnote¹ is no part of its word.
func keepsItsForm(r rune) bool {
	switch r {
	case '™', '℠', '№', '´', '″', noBreakSpace, '\u2007', '\u2009', '\u202f':
		return true
	}
	return isSuperscript(r) || '①' <= r && r <= '⑳'
}

func appendSimple(out []byte, r rune) []byte {
	switch r {
	case '‘', '’', '‚', '‛', '‹', '›', '′', '´', 'ʼ':
		r = '\''
	case '“', '”', '„', '‟', '«', '»', '″', '「', '」', '『', '』', '〝', '〞', '〟':
		r = '"'
	case '−':
		r = '-'
	case longDash, '―':
		r = longDash
	case '〜':
		r = '~'
	case noBreakSpace, '\u2007', '\u2009', '\u202f':
		r = noBreakSpace
	case '\u0085', '\u2028', '\u2029':
		r = '\n'
	case 'ـ': // stretches Arabic words
		return out
	default:
		switch {
		case r < utf8.RuneSelf, isCommonHan(r), unicode.IsLetter(r):
		case unicode.IsDigit(r):
			r = '0' + digitValue(r)
		case unicode.Is(unicode.Pd, r):
			r = '-'
		case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
			return out
		}
	}
	return utf8.AppendRune(out, r)
}

// digitValue relies on Unicode keeping each script's digits in a run from 0 to 9.
func digitValue(r rune) rune {
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return (r - zero) % 10
}

func isDigit(r rune) bool       { return '0' <= r && r <= '9' }
func isASCIILetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isCommonHan(r rune) bool   { return '\u4e00' <= r && r <= '\u9fff' }
func isLetter(r rune) bool      { return unicode.IsLetter(r) || r >= utf8.RuneSelf && unicode.IsMark(r) }

// isUnspaced reports whether r is of a script that puts no spaces between words.
func isUnspaced(r rune) bool {
	return r >= '\u0e00' && (isCommonHan(r) || r == 'ー' ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// IsEastAsian reports whether r is of a script in which a word can start or end with no space.
func IsEastAsian(r rune) bool { return isUnspaced(r) || isHangul(r) }

// isWordCharacter reports whether r is a digit, or a letter of a script with spaces.
func isWordCharacter(r rune) bool { return isDigit(r) || !isUnspaced(r) && isLetter(r) }

// first and last return a character of text, or 0 if it has none.
func first(text string) rune {
	if text == "" {
		return 0
	}
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func last(text string) rune {
	if text == "" {
		return 0
	}
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

// longestRun bounds how far the surroundings of a place are read, which keeps a search linear.
const longestRun = 120

// leading and trailing return the characters at one end of text that are all of a sort.
func leading(text string, of func(rune) bool) string {
	text = text[:min(len(text), longestRun)]
	return text[:len(text)-len(strings.TrimLeftFunc(text, of))]
}

func trailing(text string, of func(rune) bool) string {
	text = text[max(0, len(text)-longestRun):]
	return text[len(strings.TrimRightFunc(text, of)):]
}

// wordSet is words in lower case.
type wordSet map[string]bool

func setOf(words string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func (s wordSet) has(word string) bool { return word != "" && s[strings.ToLower(word)] }
