package textmatch

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"

	"github.com/intentd/intentd/internal/lazy"
)

// sameWord reports whether the characters on both sides of a place, if nothing
// parted them, would be in one word. That is Unicode's word segmentation, but
// for scripts whose words are written right against digits and foreign names.
func sameWord(before, after string) bool {
	left, right := last(before), first(after)
	switch {
	case left < utf8.RuneSelf && right < utf8.RuneSelf:
		return isWordCharacter(left) && isWordCharacter(right)
	case isHanNumeral(left) && isHanNumeral(right), unicode.Is(unicode.Logical_Order_Exception, left): // a Thai vowel before its consonant
		return true
	case !unicode.IsMark(right) && !unicode.IsMark(left) && attachesWords(left) != attachesWords(right):
		return false
	}
	marks := trailing(before, unicode.IsMark)
	base := last(before[:len(before)-len(marks)])
	pair := string(base) + marks + string(right)
	segments := words.FromString(pair)
	return base != '_' && right != '_' && segments.Next() && len(segments.Value()) == len(pair)
}

func isHanNumeral(r rune) bool {
	return strings.ContainsRune("〇零一二三四五六七八九十百千万萬億亿", r)
}
func isHangul(r rune) bool { return unicode.Is(unicode.Hangul, r) }
func attachesWords(r rune) bool {
	return unicode.In(r, unicode.Hangul, unicode.Arabic, unicode.Hebrew)
}

// Small words that are written as part of the next word in Arabic and Hebrew, and of the last one in Korean.
var (
	prefixes  = lazy.Regexp(`^(?:[وف]?(?:[بك]?ال|لل|[بلك])?|ו?ש?[בלכמ]?ה?)$`)
	particles = lazy.Regexp(`^(?:님|씨|들)?(?:은|는|이|가|을|를|의|에|에서|에게|께|께서|한테|와|과|도|만|으?로|으?로서|으?로써|부터|까지|보다|처럼|마다|이?나|이?랑|이?라고|이?라는|이?며|이고|이다|입니다|였다|이었다){0,3}$|` +
		// The endings that make a verb of a noun.
		`^(?:(?:하|되|받|드리|시키)[다고는여며면지기게겠실시세셨으을은어었았]|해[서요야도드주줘]|[했됐돼]|[합됩]니|드[립려릴]|[해한할함된될됨]$)`)
)

// splitsWord reports whether a phrase that starts, or else ends, at that place would take a part of a word or a number.
func (t *Text) splitsWord(at int, starts bool) bool {
	before, after := t.key[:at], t.key[at:]
	switch gap := t.gap(at); {
	case before == "" || after == "":
		return false
	case gap == broken:
		return sameWord(before, after)
	case gap != tight:
		return false
	case isInsideNumeral(before, after):
		return t.splitsNumeral(at)
	case after[0] == '\'' && !starts:
		return t.isInnerApostrophe(at, false)
	case before[len(before)-1] == '\'' && starts:
		return t.isInnerApostrophe(at-1, true)
	case !sameWord(before, after):
		return false
	case !attachesWords(first(after)):
		return true
	}
	t.budget.Work(16)
	const shortestWord = 4 // a shorter one is too often the end of another word
	rest := t.wordAfter(at, isLetter)
	if starts {
		return utf8.RuneCountInString(rest) < shortestWord || !prefixes().MatchString(t.wordBefore(at, isLetter))
	}
	return !particles().MatchString(rest)
}

// isInnerApostrophe reports whether the character at that place holds a word together, as in can't and O'Brien.
// A phrase may start after that of l'article, and end before that of Ann's or Ankara'da.
func (t *Text) isInnerApostrophe(at int, starts bool) bool {
	if !t.isJoint(at) {
		return false
	}
	head, tail := t.wordBefore(at, isWordCharacter), t.wordAfter(at+1, isWordCharacter)
	if starts {
		isArticle := len(head) == 1 && head != "o" || head == "un" || strings.HasSuffix(head, "qu") || strings.HasSuffix(head, "ll")
		return !isArticle || contractions.has(tail)
	}
	return tail == "t" || len(head) == 1 && !isDigit(first(head)) && !contractions.has(tail)
}

var contractions = setOf("s d m t ll re ve")

// isJoint reports whether the mark at that place has a letter or digit right against each side.
func (t *Text) isJoint(at int) bool {
	return at > 0 && at+1 < len(t.key) && t.gap(at) == tight && t.gap(at+1) == tight &&
		isWordCharacter(last(t.key[:at])) && isWordCharacter(first(t.key[at+1:]))
}

// isInsideNumeral reports whether a place is next to a mark that has digits on both sides.
func isInsideNumeral(before, after string) bool {
	isMark := func(r rune) bool { return r == '.' || r == ',' || r == '\'' }
	left, right := last(before), first(after)
	return isDigit(left) && isMark(right) && isDigit(first(after[1:])) ||
		isDigit(right) && isMark(left) && isDigit(last(before[:len(before)-1]))
}

// splitsNumeral tells the marks of 1.5 and 1,500 from the commas of a list, such as 3,40,7 or A-1192,400.
func (t *Text) splitsNumeral(at int) bool {
	if isDigit(first(t.key[at:])) {
		at--
	}
	if !t.isJoint(at) || t.key[at] != ',' {
		return t.isJoint(at)
	}
	t.budget.Work(4)
	inNumeral := func(r rune) bool { return isDigit(r) || r == '.' || r == ',' }
	head := strings.TrimLeft(t.wordBefore(at, inNumeral), ".")
	from := at - len(head)
	if from > 1 && t.key[from-1] == '-' && t.isJoint(from-1) && !isDigit(rune(t.key[from-2])) {
		return false
	}
	written := head + strings.TrimRight(t.wordAfter(at, inNumeral), ".,")
	return valueOf(written, '.') != "" || valueOf(written, ',') != ""
}

// splitsCompound reports whether a passage that starts, or else ends, at that place would take a
// part of what is read as one: non-refundable, 10:30, 1 200, -5, 5 million or ann@example.com.
func (t *Text) splitsCompound(at int, starts bool) bool {
	before, after := t.key[:at], t.key[at:]
	switch gap := t.gap(at); {
	case before == "" || after == "":
		return false
	case gap == hyphen, gap == loose:
		return isWordCharacter(last(before)) && isWordCharacter(first(after))
	case !gap.isDash() && t.splitsScale(at):
		return true
	case gap == space && isDigit(last(before)) && t.startsFraction(at):
		return true
	case gap == space:
		head := t.wordBefore(at, isWordCharacter)
		start := at - len(head)
		endsNumeral := t.gap(start) == tight && isInsideNumeral(t.key[:start], t.key[start:])
		return head != "" && len(head) <= 3 && head == trailing(head, isDigit) && !endsNumeral && len(t.wordAfter(at, isDigit)) == 3
	case gap != tight:
		return false
	}
	for _, mark := range [...]int{at - 1, at} {
		switch c := t.key[mark]; {
		case !t.isJoint(mark):
		case c == '-', c == '_', c == '@':
			return true
		case c == '\'' && mark < at: // n'est says the opposite of est
			return t.wordBefore(mark, isLetter) == "n"
		case c == ':', c == '/':
			return isDigit(rune(t.key[mark-1])) && isDigit(rune(t.key[mark+1]))
		}
	}
	return starts && startsAmount(after) && t.followsSign(at)
}

// followsSign reports whether the amount at that place goes on from a minus or a decimal point.
func (t *Text) followsSign(at int) bool {
	if r := last(t.key[:at]); isCurrencySign(r) { // -$5
		at -= utf8.RuneLen(r)
	}
	sign := last(t.key[:at])
	if t.gap(at) != tight || sign != '-' && (sign != '.' || !isDigit(first(t.key[at:]))) {
		return sign == '▲' || sign == '△'
	}
	lead := last(t.key[:at-1])
	return at == 1 || t.gap(at-1) != tight || strings.ContainsRune("(:=", lead) || isCurrencySign(lead) || sign == '-' && isUnspaced(lead)
}

// splitsScale reports whether a place is inside 5 million or 1億2000万.
func (t *Text) splitsScale(at int) bool {
	before, after := t.key[:at], t.key[at:]
	switch {
	case !isDigit(last(before)):
		units := trailing(before, IsEastAsianScale)
		return units != "" && isDigit(last(before[:at-len(units)])) && continuesCompound(pick(t.gap(at) == tight, "", " ")+after[:min(len(after), longestNumeral)])
	case IsEastAsian(first(after)):
		units, _ := cutEastAsianScale(after)
		return units != ""
	}
	word := t.wordAfter(at, isLetter)
	return len(word) > 1 && scales[word] > 0
}

// startsFraction reports whether a fraction such as 1/2 starts at that place.
func (t *Text) startsFraction(at int) bool {
	written := t.wordAfter(at, func(r rune) bool { return isDigit(r) || r == '/' })
	above, _, rest := cutNumber(written)
	below, digits, rest := cutNumber(strings.TrimPrefix(rest, "/"))
	return rest == "" && digits <= 2 && above < below && written[0] != '0'
}
