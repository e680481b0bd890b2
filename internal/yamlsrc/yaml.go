package yamlsrc

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// YAML reads the file as one YAML document of at most maxNodes keys and
// values. A file with no content gives a blank Node. After a slip that stops
// the parser it masks or corrects the slip and tries again, to find the file's other
// problems; it returns nil if that is not possible.
func (f *File) YAML(maxNodes int) *Node {
	m := mender{File: f, text: f.Text, masked: map[int]bool{}, explained: map[int]bool{}, patches: patches{}}
	if at := strings.Index(m.text, "\n"+hardSpace); at >= 0 { // the parser would take it for the start of a key
		m.failHardSpace(at + 1)
		m.respace(lineAt(m.text, at+1))
	}
	for {
		documents, failure := m.read(m.patches)
		if failure == nil {
			return m.tree(documents, maxNodes)
		}
		spent := m.bytesRead-len(m.text) > maxRereadBytes
		if !m.mend(failure) || spent || f.Full() {
			return nil
		}
	}
}

func (m *mender) tree(documents []*yaml.Node, maxNodes int) *Node {
	if len(documents) == 0 {
		blank := &Node{}
		blank.Span = m.Span(0, 0)
		return blank
	}
	b := builder{File: m.File, cursor: newCursor(m.text, m.patches), masked: m.masked, maxNodes: maxNodes, anchors: map[*yaml.Node]anchored{}}
	root := b.build(documents[0].Content[0], 0)
	if b.stopped {
		return nil
	}
	if len(documents) > 1 {
		at := b.cursor.seek(mark{documents[1].Line - 1, documents[1].Column - 1})
		m.Fail(m.Span(at, at+len("---")), "`---` starts a second document, and a file holds only one",
			"remove this line, or move what follows to a file of its own; if it is part of a text, indent it")
	}
	return root
}

// readDocuments returns the first two documents that hold anything. A failure is placed with the cursor.
func readDocuments(text string, start cursor) ([]*yaml.Node, *failure) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var documents []*yaml.Node
	for len(documents) < 2 {
		document := new(yaml.Node)
		switch err := decoder.Decode(document); {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			return nil, newFailure(decoder, err, text, start)
		}
		if root := document.Content[0]; root.Tag != "!!null" || root.Value != "" {
			documents = append(documents, document)
		}
	}
	return documents, nil
}

// failure is a syntax error in the library's words, with byte offsets.
type failure struct {
	words   string
	at      int // what the parser could not take
	context int // the start of the value that it was reading
}

// newFailure reads the parser's own marks. The error has no column, and its
// line is often that of the enclosing map. The library is frozen and exports
// nothing better; the golden files hold these field names in place.
func newFailure(decoder *yaml.Decoder, err error, text string, start cursor) *failure {
	offset := func(m reflect.Value) int {
		c := start
		return c.seek(mark{int(m.FieldByName("line").Int()), int(m.FieldByName("column").Int())})
	}
	outer := reflect.ValueOf(decoder).Elem().FieldByName("parser").Elem()
	parser := outer.FieldByName("parser")
	f := &failure{err.Error(), offset(parser.FieldByName("problem_mark")), offset(parser.FieldByName("context_mark"))}
	switch {
	case f.says("unknown anchor"):
		f.at = offset(outer.FieldByName("event").FieldByName("start_mark"))
	case f.says("control characters"):
		refused, _ := utf8.DecodeRuneInString(text[min(int(parser.FieldByName("problem_offset").Int()), len(text)):])
		f.at = max(0, strings.IndexRune(start.text, refused))
	}
	return f
}

func (f *failure) says(words string) bool { return strings.Contains(f.words, words) }
