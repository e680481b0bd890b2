package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	symbol tokenKind = iota
	word
	quoted
	unclosed // a quotation that never ends
)

// token is a piece of source. cel-go's parser keeps only where each node
// starts, so tokens supply the ends, and the places for hints.
type token struct {
	kind       tokenKind
	text       string
	start, end int
}

var longSymbols = []string{"===", "!==", "==", "!=", "<=", ">=", "&&", "||", "<>", "=>", "=<", "${", "?.", "??", "**"}

// tokens yields the tokens of source, without white space and comments.
func tokens(source string) func(func(token) bool) {
	return func(yield func(token) bool) {
		for at := 0; at < len(source); {
			rest := source[at:]
			if blank := len(rest) - len(strings.TrimLeft(rest, " \t\r\n\f")); blank > 0 {
				at += blank
				continue
			}
			if strings.HasPrefix(rest, "//") {
				comment, _, _ := strings.Cut(rest, "\n")
				at += len(comment)
				continue
			}
			kind, size := measure(rest)
			if !yield(token{kind, rest[:size], at, at + size}) {
				return
			}
			at += size
		}
	}
}

// measure returns the kind and length of the token that text starts with.
func measure(text string) (tokenKind, int) {
	first, width := utf8.DecodeRuneInString(text)
	switch {
	case strings.ContainsRune("\"'`", first):
		return measureQuoted(text, 0)
	case (first == 'r' || first == 'R') && len(text) > 1 && (text[1] == '"' || text[1] == '\''):
		return measureQuoted(text, 1)
	case startsWithDigit(strings.TrimPrefix(text, ".")):
		return word, measureNumber(text)
	case isWordCharacter(first):
		return word, len(text) - len(strings.TrimLeftFunc(text, isWordCharacter))
	}
	for _, long := range longSymbols {
		if strings.HasPrefix(text, long) && (long != "?." || !startsWithDigit(text[2:])) {
			return symbol, len(long)
		}
	}
	return symbol, width
}

func isWordCharacter(r rune) bool   { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
func startsWithDigit(s string) bool { return s != "" && '0' <= s[0] && s[0] <= '9' }

func measureNumber(text string) int {
	end := 1
	for ; end < len(text); end++ {
		c := text[end]
		signOfExponent := (c == '+' || c == '-') && text[end-1]|0x20 == 'e' && !strings.HasPrefix(text, "0x")
		inside := (c == '.' || signOfExponent) && startsWithDigit(text[end+1:])
		if !inside && (c >= utf8.RuneSelf || !isWordCharacter(rune(c))) {
			break
		}
	}
	return end
}

// measureQuoted measures a quotation after a prefix, which makes it raw.
func measureQuoted(text string, prefix int) (tokenKind, int) {
	mark := text[prefix : prefix+1]
	if triple := mark + mark + mark; mark != "`" && strings.HasPrefix(text[prefix:], triple) {
		mark = triple
	}
	for at := prefix + len(mark); at < len(text); at++ {
		switch {
		case strings.HasPrefix(text[at:], mark):
			return quoted, at + len(mark)
		case text[at] == '\n' && len(mark) == 1:
			return unclosed, at
		case text[at] == '\\' && prefix == 0:
			at++
		}
	}
	return unclosed, len(text)
}

// ClosingBrace returns the position of the } that ends the expression at the
// start of text, or -1. Braces in strings and around objects do not count.
func ClosingBrace(text string) int {
	depth := 0
	for t := range tokens(text) {
		switch {
		case t.kind == unclosed: // most likely it swallowed the brace
			if at := strings.IndexByte(t.text, '}'); at >= 0 {
				return t.start + at
			}
		case t.text == "{" || t.text == "${":
			depth++
		case t.text == "}" && depth == 0:
			return t.start
		case t.text == "}":
			depth--
		}
	}
	return -1
}
