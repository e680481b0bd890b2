package codegen

import (
	"go/token"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// names are the identifiers taken in one scope.
type names map[string]bool

// reserve returns a scope in which the words of that text are taken.
func reserve(text string) names {
	taken := names{}
	for word := range strings.FieldsSeq(text) {
		taken[word] = true
	}
	return taken
}

func (taken names) claim(wanted string) string {
	name := wanted
	for n := 2; taken[name]; n++ {
		name = wanted + strconv.Itoa(n)
	}
	taken[name] = true
	return name
}

var initialisms = []string{"api", "html", "http", "id", "ip", "json", "sku", "sql", "uri", "url", "usd", "uuid", "vat"}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func camel(text string) string {
	var name strings.Builder
	for _, word := range words(text) {
		if slices.Contains(initialisms, word) {
			word = strings.ToUpper(word)
		}
		letters := []rune(word)
		letters[0] = unicode.ToUpper(letters[0])
		name.WriteString(string(letters))
	}
	return name.String()
}

// exported is camel, with a lead for a name that starts with a digit or a letter that has no upper case.
func exported(text string) string {
	name := camel(text)
	if !token.IsExported(name) {
		return "X" + name
	}
	return name
}

// lettered gives a lead to a name that is empty or starts with a digit.
func lettered(name string) string {
	if first, _ := utf8.DecodeRuneInString(name); !unicode.IsLetter(first) {
		return "x" + name
	}
	return name
}
