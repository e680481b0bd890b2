package gogen

import (
	"go/token"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// names are the identifiers taken in one scope.
type names map[string]bool

func (taken names) claim(wanted string) string {
	name := wanted
	for n := 2; taken[name]; n++ {
		name = wanted + strconv.Itoa(n)
	}
	taken[name] = true
	return name
}

var initialisms = []string{"api", "html", "http", "id", "ip", "json", "sku", "sql", "uri", "url", "usd", "uuid", "vat"}

func camel(text string) string {
	var name strings.Builder
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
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
