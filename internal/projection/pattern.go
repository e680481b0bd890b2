package projection

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/lazy"
)

// maxRepeat is the largest count of repetitions that a grammar is asked to unroll.
const maxRepeat = 100

// isCommonPattern reports a pattern that every regular expression engine
// reads alike. It must be anchored: some providers match the whole string
// either way, which would narrow one that is not.
func isCommonPattern(v jsonval.Value) bool {
	return isAnchored(v.Text(), `dDwWsS.\/-+*?()[]{}|^$`, func(*syntax.Regexp) bool { return true })
}

// plainTokens matches a pattern spelled with simple characters, escaped
// operators, classes without escapes, groups and counts.
var plainTokens = lazy.Regexp(`^\^(?:[\w @:;,#/=%&!~<>'()|*+?-]|\\[.+*?()[\]{}|]|\[[^][\\]+\]|\{\d+(?:,\d*)?\})+\$$`)

// isPlainPattern reports a pattern that llama.cpp turns into a sound grammar.
// It refuses \d, never answers after a stray ], and given a dot or a wide
// class would let the model write a bare quote.
func isPlainPattern(v jsonval.Value) bool {
	pattern := v.Text()
	if !plainTokens().MatchString(pattern) || strings.Contains(pattern, "(?") {
		return false
	}
	return isAnchored(pattern, `.+*?()[]{}|`, func(re *syntax.Regexp) bool {
		switch re.Op {
		case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
			// Repeating what may be empty makes a left-recursive grammar.
			mayBeEmpty, err := regexp.MatchString(re.Sub[0].String(), "")
			return err == nil && !mayBeEmpty
		case syntax.OpCharClass:
			for bounds := range slices.Chunk(re.Rune, 2) {
				if !isPlainRange(bounds[0], bounds[1]) {
					return false
				}
			}
		case syntax.OpLiteral: // a class of one character is parsed as this
			return !slices.ContainsFunc(re.Rune, func(r rune) bool { return !isPlainRange(r, r) })
		case syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpEmptyMatch:
			return false
		}
		return true
	})
}

// isPlainRange reports printable ASCII that a JSON string holds without escapes.
func isPlainRange(low, high rune) bool {
	return ' ' <= low && high <= '~' && (high < '"' || low > '"') && (high < '\\' || low > '\\')
}

// isAnchored reports a pattern of the form ^...$ that escapes only the given
// characters, has no flags, lookaround or large counts, and whose every part is allowed.
func isAnchored(pattern, escapes string, allowed func(*syntax.Regexp) bool) bool {
	for i := 0; i < len(pattern)-1; i++ {
		if pattern[i] == '\\' {
			if i++; strings.IndexByte(escapes, pattern[i]) < 0 {
				return false
			}
		}
	}
	if strings.Count(pattern, "(?") != strings.Count(pattern, "(?:") || strings.Contains(pattern, "[:") {
		return false
	}
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || re.Op != syntax.OpConcat || len(re.Sub) < 3 || pattern[0] != '^' || pattern[len(pattern)-1] != '$' {
		return false
	}
	last := len(re.Sub) - 1
	return re.Sub[0].Op == syntax.OpBeginText && re.Sub[last].Op == syntax.OpEndText && allParts(re.Sub[1:last], maxRepeat, allowed)
}

// allParts checks the inside of a pattern. Nested counts multiply, so they share one allowance.
func allParts(parts []*syntax.Regexp, repeats int, allowed func(*syntax.Regexp) bool) bool {
	for _, re := range parts {
		left := repeats / max(re.Min, re.Max, 1)
		anchor := re.Op == syntax.OpBeginText || re.Op == syntax.OpEndText
		if left == 0 || anchor || re.Flags&syntax.NonGreedy != 0 || !allowed(re) || !allParts(re.Sub, left, allowed) {
			return false
		}
	}
	return true
}
