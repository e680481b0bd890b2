package assist

import (
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/lazy"
	"github.com/intentd/intentd/internal/parse"
	"github.com/intentd/intentd/internal/yamlsrc"
)

// anyItem is the step of a path into a list.
const anyItem = "-"

// place is where the caret is.
type place struct {
	text  string        // the file with [celrules.Caret] in it, mended until it reads
	path  []string      // to node
	node  *yamlsrc.Node // the text that holds the caret, or the map of which it is a key
	isKey bool
}

var keyMayFollow = lazy.Regexp(`(^ *(- +)*|[{,] *)["']?$`)

func locateKey(before, after string) (place, bool) {
	if !keyMayFollow().MatchString(before[strings.LastIndexByte(before, '\n')+1:]) {
		return place{}, false
	}
	caret := celrules.Caret
	if !strings.HasPrefix(strings.TrimLeft(after, `"'`), ":") {
		caret += ": x"
	}
	at, found := locate(before+caret, after)
	return at, found && at.isKey
}

func locateValue(before, after string) (place, bool) {
	// What follows the caret in an expression is dropped, so a brace too many does no harm.
	at, found := locate(before+celrules.Caret+strings.Repeat("}", openBraces(before)), after)
	return at, found && !at.isKey
}

// openBraces returns how many it takes to close the last `${` of a text.
func openBraces(text string) (open int) {
	start := strings.LastIndex(text, "${")
	if start < 0 {
		return 0
	}
	for _, r := range text[start+1:] {
		switch r {
		case '{':
			open++
		case '}':
			open--
		}
		if open == 0 {
			break
		}
	}
	return open
}

// locate reads a file whose line at the caret may be half written, and whose later lines may be broken.
func locate(upToCaret, after string) (place, bool) {
	_, later, _ := strings.Cut(after, "\n")
	endings := []string{after}
	for _, rest := range []string{"\n" + later, "\n"} {
		for _, closers := range []string{"", "'", `"`, "}", "]", "'}", "}}", "}]"} {
			endings = append(endings, closers+rest)
		}
	}
	for _, ending := range endings {
		if root, _ := parse.Tree(upToCaret + ending); root != nil {
			at, found := findCaret(root, nil)
			at.text = upToCaret + ending
			return at, found
		}
	}
	return place{}, false
}

func findCaret(node *yamlsrc.Node, path []string) (place, bool) {
	if strings.Contains(node.Value, celrules.Caret) {
		return place{path: path, node: node}, true
	}
	for _, item := range node.Items {
		if at, found := findCaret(item, append(slices.Clip(path), anyItem)); found {
			return at, true
		}
	}
	for _, pair := range node.Pairs {
		if pair.Key.Value == celrules.Caret {
			return place{path: path, node: node, isKey: true}, true
		}
		if at, found := findCaret(pair.Value, append(slices.Clip(path), pair.Key.Value)); found {
			return at, true
		}
	}
	return place{}, false
}
