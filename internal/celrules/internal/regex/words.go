package regex

import (
	"fmt"
	"regexp/syntax"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/intentd/intentd/internal/textmatch"
)

func isWord(r rune) bool {
	if r < utf8.RuneSelf {
		return syntax.IsWordChar(r)
	}
	// A variation selector is a mark, but belongs to an emoji.
	return unicode.In(r, unicode.L, unicode.M, unicode.Nd) && !unicode.Is(unicode.Variation_Selector, r) && !textmatch.IsEastAsian(r)
}

// between returns what is true of the place between two characters.
func between(before, after rune) syntax.EmptyOp {
	holds := syntax.EmptyOpContext(before, after)
	if max(before, after) < utf8.RuneSelf {
		return holds
	}
	holds &^= syntax.EmptyWordBoundary | syntax.EmptyNoWordBoundary
	if isWord(before) != isWord(after) || textmatch.IsEastAsian(before) || textmatch.IsEastAsian(after) {
		return holds | syntax.EmptyWordBoundary
	}
	return holds | syntax.EmptyNoWordBoundary
}

// classes holds, by the letter after the backslash, what stands between the brackets of a class.
var classes = map[byte]func() string{
	'w': ranges(isWord, true), 'W': ranges(isWord, false),
	's': ranges(unicode.IsSpace, true), 'S': ranges(unicode.IsSpace, false),
}

func ranges(in func(rune) bool, want bool) func() string {
	return sync.OnceValue(func() string {
		const lastSpaced = 0x1FFFF // the planes above hold ideographs and tags
		var class strings.Builder
		for low := rune(0); low <= lastSpaced; low++ {
			if in(low) != want {
				continue
			}
			high := low
			for high < lastSpaced && in(high+1) == want {
				high++
			}
			if high == lastSpaced {
				high = unicode.MaxRune
			}
			fmt.Fprintf(&class, `\x{%x}-\x{%x}`, low, high)
			low = high
		}
		return class.String()
	})
}

// widen rewrites a valid pattern so that \w and \s, and their opposites, know every alphabet.
func widen(source string) string {
	var out strings.Builder
	classStart := -1 // of the members of the class that is open
	for i := 0; i < len(source) && out.Len() <= maxWidened; {
		rest, inClass := source[i:], classStart >= 0
		token, replacement := rest[:1], ""
		through := func(end string) string {
			if at := strings.Index(rest[2:], end); at >= 0 {
				return rest[:2+at+len(end)]
			}
			return rest
		}
		switch {
		case strings.HasPrefix(rest, `\Q`):
			token = through(`\E`)
		case token == `\`:
			token = rest[:2]
			if class := classes[rest[1]]; class != nil && inClass {
				replacement = class()
			} else if class != nil {
				// The few letters that gain a case under (?i) are not worth folding thousands for.
				replacement = "(?-i:[" + class() + "])"
			}
		case token == "\b" && !inClass: // what "\b" is in text that has no r before it
			replacement = `\b`
		case inClass && strings.HasPrefix(rest, "[:") && strings.Contains(rest[2:], ":]"):
			token = through(":]")
		case token == "[" && !inClass:
			if classStart = i + 1; strings.HasPrefix(rest, "[^") {
				classStart++
			}
		case token == "]" && i > classStart:
			classStart = -1
		}
		if i += len(token); replacement == "" {
			replacement = token
		}
		out.WriteString(replacement)
	}
	return out.String()
}
