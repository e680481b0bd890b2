// Package assist says what can be written at a place in an intent's file, and
// what it means. It has no list of its own: keys come from the editor's schema,
// names from the checker of expressions, and meanings from their reference page.
package assist

import (
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/lazy"
	"github.com/intentd/intentd/internal/schema"
)

// File is a file that is being edited.
type File struct {
	Path    string
	Intents func() []string
	// Probe compiles a text in the file's place.
	Probe func(text string) celrules.Probe
}

// Choices are all that fits in place of the word at the caret.
type Choices struct {
	// Typed and Rest are that word, before the caret and after it.
	Typed string `json:"typed"`
	Rest  string `json:"rest"`
	Items []Item `json:"items"`
}

// Item is a key, a value, a name or a function.
type Item struct {
	Label   string `json:"label"`
	Suffix  string `json:"suffix"` // what always follows it
	Detail  string `json:"detail"` // its type, or how it is called
	Meaning string `json:"meaning"`
}

var (
	wordEnd, wordStart = lazy.Regexp(`[\w$][\w/-]*$`), lazy.Regexp(`^[\w/-]*`)
	nameEnd, nameStart = lazy.Regexp(`\w*$`), lazy.Regexp(`^\w*`)
)

// Complete returns the choices at the caret, which stands between two texts.
func (f File) Complete(before, after string) Choices {
	line := before[strings.LastIndexByte(before, '\n')+1:]
	word := Choices{Typed: wordEnd().FindString(line), Rest: wordStart().FindString(after)}
	if word.Items = f.inYAML(word.around(before, after)); len(word.Items) > 0 {
		return word
	}
	name := Choices{Typed: nameEnd().FindString(line), Rest: nameStart().FindString(after)}
	if at, found := locateValue(name.around(before, after)); found {
		name.Items = describeNames(f.Probe(at.text).Names)
	}
	return name
}

func (c Choices) around(before, after string) (string, string) {
	return strings.TrimSuffix(before, c.Typed), strings.TrimPrefix(after, c.Rest)
}

func (f File) inYAML(before, after string) []Item {
	if at, found := locateKey(before, after); found {
		keys := keysAt(f.schemaPath(at.path))
		if len(keys) == 0 {
			keys = fieldsOf(f.shapeAt(at))
		}
		if len(keys) > 0 {
			return slices.DeleteFunc(keys, func(key Item) bool { return at.node.Get(key.Label) != nil })
		}
	}
	at, found := locateValue(before, after)
	if !found || at.node.Value != celrules.Caret {
		return nil
	}
	values := valuesAt(f.schemaPath(at.path))
	if slices.Equal(at.path, []string{"steps", anyItem, "run"}) {
		for _, name := range f.Intents() {
			values = append(values, Item{Label: name, Detail: "intent"})
		}
	} else if shape := f.shapeAt(at); shape != nil {
		for _, value := range shape.Enum {
			values = append(values, Item{Label: plain(value)})
		}
	}
	return values
}

// schemaPath treats a file that holds a schema as an intent's `output`.
func (f File) schemaPath(path []string) []string {
	if strings.Contains(f.Path, ".schema.") {
		return append([]string{"output"}, path...)
	}
	return path
}

// dataKeys are where a file spells out an input, a context or an answer.
var dataKeys = map[string]string{
	"tests.-.input": "input", "tests.-.context": "context", "tests.-.replies.-.answer": "output", "tests.-.expect.output": "output",
	"examples.-.input": "input", "examples.-.output": "output", "fallback": "output", "adjust.-.set": "output",
}

// shapeAt returns the shape of the data at a place, or nil.
func (f File) shapeAt(at place) *schema.Shape {
	for n := range len(at.path) + 1 {
		variable, isData := dataKeys[strings.Join(at.path[:n], ".")]
		if !isData {
			continue
		}
		shape := f.Probe(at.text).Data[variable]
		for _, step := range at.path[n:] {
			switch {
			case shape != nil && step == anyItem:
				shape = shape.Items
			case shape != nil && shape.Field(step) != nil:
				shape = shape.Field(step).Shape
			default:
				return nil
			}
		}
		return shape
	}
	return nil
}

func fieldsOf(shape *schema.Shape) (items []Item) {
	if shape == nil {
		return nil
	}
	for _, field := range shape.Fields {
		items = append(items, Item{Label: field.Name, Suffix: ": ", Detail: "field", Meaning: describeShape(field.Shape)})
	}
	return items
}
