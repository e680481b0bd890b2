package draft

import (
	"strings"

	"github.com/intentd/intentd/internal/schema"
)

// maxOpening bounds the wait for an answer to start.
const maxOpening = 256

// opening is what the first bytes of a reply show it to be.
type opening int

const (
	undecided opening = iota
	anAnswer
	somethingElse // prose, an edit, or a value with no parts
)

// editOpenings are how package edit's two forms start, less white space.
var editOpenings = []string{`{"edits"`, `[{"op"`, `[{"path"`, `[{"value"`}

// open returns the text from where the answer starts, past a code fence and the projection's wrapper.
func (want Want) open(text string) (answer string, _ opening) {
	const fence = "```"
	if strings.HasPrefix(text, fence) || strings.HasPrefix(fence, text) {
		_, text, _ = strings.Cut(text, "\n")
	}
	text = strings.TrimLeft(text, blanks)
	squeezed := strings.Join(strings.Fields(text[:min(len(text), maxOpening)]), "")
	for _, edit := range editOpenings {
		if want.MayEdit && strings.HasPrefix(squeezed, edit) {
			return "", somethingElse
		}
		if want.MayEdit && strings.HasPrefix(edit, squeezed) {
			return "", undecided
		}
	}
	if _, name := want.Projection.Root(); name != "" {
		if wrapper := `{"` + name + `":`; strings.HasPrefix(wrapper, squeezed) {
			return "", undecided
		} else if strings.HasPrefix(squeezed, wrapper) {
			_, text, _ = strings.Cut(text, ":")
			text = strings.TrimLeft(text, blanks)
		}
	}
	switch {
	case text == "":
		return "", undecided
	case want.Projection.Want().Shape.Types&map[byte]schema.Types{'{': schema.Object, '[': schema.Array, '"': schema.String}[text[0]] == 0:
		return "", somethingElse
	}
	return text, anAnswer
}
