package yamlsrc

import (
	"strings"

	"gopkg.in/yaml.v3"
)

// YAML allows `{message: Are you hiring?}` and editors accept it, but the
// library ends unquoted text in brackets at any `?`. It is given a stand-in
// instead: one of the characters that Unicode reserves for a program's own use.
const questionStandIn = "\uFDD0"

func readWithQuestionMarks(text string, start cursor) ([]*yaml.Node, *failure) {
	if !strings.Contains(text, "?") || strings.Contains(text, questionStandIn) {
		return readDocuments(text, start)
	}
	documents, failure := readDocuments(hideQuestionMarks(text), start)
	restoreQuestionMarks(documents)
	return documents, failure
}

// hideQuestionMarks leaves those that start a key, and those that end one, as in `note?:`.
func hideQuestionMarks(text string) string {
	var hidden strings.Builder
	hidden.Grow(len(text))
	for {
		before, after, found := strings.Cut(text, "?")
		hidden.WriteString(before)
		if !found {
			return hidden.String()
		}
		written := strings.TrimRight(hidden.String(), " ")
		if written == "" || startsWithAny(written[len(written)-1:], "\n-[{,") || startsWithAny(after, ":") {
			hidden.WriteByte('?')
		} else {
			hidden.WriteString(questionStandIn)
		}
		text = after
	}
}

func restoreQuestionMarks(nodes []*yaml.Node) {
	for _, n := range nodes {
		n.Value = strings.ReplaceAll(n.Value, questionStandIn, "?")
		restoreQuestionMarks(n.Content)
	}
}
