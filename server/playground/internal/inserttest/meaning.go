package inserttest

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"gopkg.in/yaml.v3"

	"github.com/intentd/intentd/internal/jsonval"
)

// addsOnly reports whether edited says what root does, but for that one more test.
func addsOnly(root *yaml.Node, edited string, test *yaml.Node) bool {
	var document yaml.Node
	if yaml.Unmarshal([]byte(edited), &document) != nil {
		return false
	}
	was, is, added := valueOf(root), valueOf(document.Content[0]), []jsonval.Value{valueOf(test)}
	old := was.Get("tests")
	if !old.IsNull() && old.Kind() != jsonval.Array {
		return false
	}
	return is.Equal(was.With("tests", jsonval.NewArray(slices.Concat(old.Items(), added)...))) ||
		is.Equal(was.With("tests", jsonval.NewArray(slices.Concat(added, old.Items())...)))
}

// asJSON writes a test as an item of a list in brackets, for which JSON suits both kinds of file.
func asJSON(test *yaml.Node) string {
	text := jsontext.Value(valueOf(test).String())
	_ = text.Indent(jsontext.WithIndentPrefix("    "), jsontext.WithIndent("  ")) // valid, as it was just written
	return string(text)
}

// valueOf leaves an alias as its name, so a small file never makes a large value.
func valueOf(node *yaml.Node) jsonval.Value {
	switch node.Kind {
	case yaml.MappingNode:
		var members []jsonval.Member
		for pair := range slices.Chunk(node.Content, 2) {
			members = append(members, jsonval.Member{Name: pair[0].Value, Value: valueOf(pair[1])})
		}
		return jsonval.NewObject(members...)
	case yaml.SequenceNode:
		var items []jsonval.Value
		for _, item := range node.Content {
			items = append(items, valueOf(item))
		}
		return jsonval.NewArray(items...)
	}
	if node.Tag == "!!null" {
		return jsonval.Value{}
	}
	if literal, err := jsonval.Parse(node.Value); err == nil && node.Style == 0 {
		return literal
	}
	return jsonval.NewString(node.Value)
}
