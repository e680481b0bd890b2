package reply

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/intentd/intentd/internal/jsonval"
)

// This file tells data from prose by looking at the text next to it.

// leftovers are the characters that carry no data when they trail a value.
const leftovers = "}])\"'`,;."

// quoteMarks open a string in JSON or in what models mistake for it.
const quoteMarks = `"'“”‘’\`

// isAttempt reports whether a span that is not a value was meant as one,
// unlike {name}, [a link], [0, 1) or a lone bracket.
func isAttempt(source, after string, unclosed, listWanted bool) bool {
	inside := source[1:]
	switch {
	case unclosed && after == "":
		return true
	case strings.Trim(source, "{[ \t\r\n") == "": // nothing in it is JSON yet
		after = strings.TrimLeftFunc(after, isBlank)
		if strings.Contains(source, "{") {
			return startsWithAny(after, quoteMarks+"#") || startsLooseMember(after)
		}
		return listWanted && startsValue(after)
	case source[0] == '{':
		return strings.ContainsAny(inside, ":[") || strings.Contains(inside, `"`) && (unclosed || listWanted)
	default:
		return strings.ContainsAny(inside, "{<") || listWanted && strings.ContainsAny(inside, `,"[`+"\n")
	}
}

// startsLooseMember reports an unquoted name and a value, as in sku: "A-1".
// A sketch such as sku: string is prose, as long as it closes with no data in it.
func startsLooseMember(text string) bool {
	rest := strings.TrimLeftFunc(text, isWordRune)
	if !strings.HasPrefix(strings.TrimLeft(rest, " "), ":") {
		return false
	}
	end := strings.IndexAny(rest, `{}["`)
	return valueFollowsName(rest) || end < 0 || rest[end] != '}'
}

// valueFollowsName reports whether text starts with a colon and a value.
func valueFollowsName(text string) bool {
	rest, found := strings.CutPrefix(strings.TrimLeft(text, " "), ":")
	return found && startsValue(strings.TrimLeftFunc(rest, isBlank))
}

// startsValue reports whether text starts like a value of JSON, JavaScript or Python.
func startsValue(text string) bool {
	if startsWithAny(text, quoteMarks+"{[") || literalSize(text) > 0 {
		return true
	}
	text = strings.TrimPrefix(text, "-")
	word := text[:len(text)-len(strings.TrimLeftFunc(text, isWordRune))]
	return slices.Contains([]string{"True", "False", "None", "NaN", "Infinity", "undefined"}, word)
}

// followsName reports whether text ends in a quoted name and a colon, so
// that what comes next is a member of an object whose start is missing.
func followsName(text string) bool {
	rest, found := strings.CutSuffix(strings.TrimRightFunc(text, isBlank), ":")
	if !found {
		return false
	}
	rest, found = strings.CutSuffix(strings.TrimRight(rest, " "), `"`)
	if !found {
		return false
	}
	// A quoted word that ends a lead-in, as in: Here is the "order":
	rest = strings.TrimRight(rest[:max(strings.LastIndexByte(rest, '"'), 0)], " ")
	last, _ := utf8.DecodeLastRuneInString(rest)
	return !unicode.IsLetter(last)
}

// dataFollows reports whether the text after a value goes on with more
// members or items, in which case the value was closed too early.
func dataFollows(after string) bool {
	rest := skipComments(strings.TrimLeft(after, "}] \t\r\n"))
	if more, found := strings.CutPrefix(strings.TrimPrefix(rest, `"`), ","); found {
		more = skipComments(more)
		return startsValue(more) || valueFollowsName(strings.TrimLeftFunc(more, isWordRune))
	}
	return strings.HasPrefix(rest, `"`) && valueFollowsName(rest[scalarSize(rest):])
}

// skipComments is skipSpace for prose. It looks only a little way ahead, or
// a reply of many values and comment marks would be read again for each.
func skipComments(text string) string {
	const lookahead = 200
	text = strings.TrimLeftFunc(text, isBlank)
	near := text[:min(len(text), lookahead)]
	return text[len(near)-len(skipSpace(near)):]
}

// isSlight reports a value that prose also uses: {}, [], or a citation such as [1] or [2, 3].
func isSlight(v jsonval.Value) bool {
	const maxCitations, maxDigits = 3, 4
	notCitation := func(item jsonval.Value) bool {
		return item.Kind() != jsonval.Number || len(item.Text()) > maxDigits || !isDigit(item.Text()[0]) || !item.IsInteger()
	}
	return len(v.Members()) == 0 && len(v.Items()) <= maxCitations && !slices.ContainsFunc(v.Items(), notCitation)
}

// isNotation reports square brackets that belong to an index (rows[0]), a
// type (string[]), a Markdown link or a checkbox.
func isNotation(before, source, after string, midLine bool) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	indexes := midLine && last < utf8.RuneSelf && isWordRune(last)
	checkbox := source == "[ ]" && (strings.HasSuffix(before, "- ") || strings.HasSuffix(before, "* "))
	return source[0] == '[' && (indexes || checkbox || strings.HasPrefix(after, "(") || strings.HasPrefix(after, ": http"))
}

// introduces reports whether text leads up to an answer, rather than to a citation.
func introduces(text string) bool {
	text = strings.TrimRight(text, " `*")
	return slices.ContainsFunc([]string{":", "：", " is", " are"}, func(end string) bool { return strings.HasSuffix(text, end) })
}

func endsSentence(text string) bool {
	rest := strings.TrimLeft(text, "]}`*")
	return strings.HasPrefix(rest, ".") || endsLine(text) || endsLine(rest)
}

func isScalarLine(text string) bool {
	size := scalarSize(text)
	return size > 0 && endsLine(text[size:])
}

// scalarSize returns the size of the literal or one-line string that text starts with, or 0.
func scalarSize(text string) int {
	if !strings.HasPrefix(text, `"`) {
		return literalSize(text)
	}
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case '"':
			return i + 1
		case '\\':
			i++
		}
	}
	return 0
}

// fenceSize returns the size of the code fence and label that text starts with, or 0.
func fenceSize(text string) int {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return 0
	}
	rest := strings.TrimLeft(text, text[:1])
	if rest != "" && isLetter(rest[0]) && literalSize(rest) == 0 {
		rest = strings.TrimLeftFunc(rest, isWordRune)
	}
	return len(text) - len(rest)
}

// endsLine reports whether nothing but packaging is left of the line.
func endsLine(text string) bool {
	text = strings.TrimLeftFunc(text, func(r rune) bool { return r != '\n' && isBlank(r) })
	return text == "" || text[0] == '\n' || fenceSize(text) > 0 || markupSize(text) > 0
}

func startsWithAny(text, chars string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return strings.ContainsRune(chars, first)
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }
