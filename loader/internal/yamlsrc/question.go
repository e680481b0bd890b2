package yamlsrc

import (
	"strings"

	"gopkg.in/yaml.v3"
)

// YAML allows `{message: Are you hiring?}` and editors accept it, but the
// library ends unquoted text in brackets at any `?`. It is given a stand-in
// instead: one of the characters that Unicode reserves for a program's own use.
const questionStandIn = "\uFDD0"

// isInnerQuestionMark reports whether the offset holds a `?` in the middle or at the end of text.
func isInnerQuestionMark(text string, at int) bool {
	if !startsWithAny(text[at:], "?") || strings.HasPrefix(text[at:], "?:") {
		return false
	}
	before := strings.TrimRight(text[:at], " ")
	return before != "" && !startsWithAny(before[len(before)-1:], "\n-[{,")
}

func readWithQuestionMarks(text string) ([]*yaml.Node, *failure) {
	var hidden strings.Builder
	for at := range len(text) {
		if isInnerQuestionMark(text, at) {
			hidden.WriteString(questionStandIn)
		} else {
			hidden.WriteByte(text[at])
		}
	}
	documents, failure := readDocuments(hidden.String())
	if failure != nil {
		inText := func(at int) int {
			c := cursor{text: text}
			for range hidden.String()[:at] {
				c.step()
			}
			return c.at
		}
		failure.at, failure.context = inText(failure.at), inText(failure.context)
	}
	restoreQuestionMarks(documents)
	return documents, failure
}

func restoreQuestionMarks(nodes []*yaml.Node) {
	for _, n := range nodes {
		n.Value = strings.ReplaceAll(n.Value, questionStandIn, "?")
		restoreQuestionMarks(n.Content)
	}
}
