package inserttest

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/parse"
	"github.com/intentd/intentd/internal/yamlsrc"
)

// read returns a text as the loader reads it, or nil if that finds a mistake.
func read(text string) *yamlsrc.Node {
	if root, problems := parse.Tree(text); !problems.HasErrors() {
		return root
	}
	return nil
}

// addsOnly reports whether edited says what root does, but for that one more test.
func addsOnly(root *yamlsrc.Node, edited string, test *yamlsrc.Node) bool {
	document := read(edited)
	if document == nil {
		return false
	}
	was, is, added := valueOf(root), valueOf(document), []jsonval.Value{valueOf(test)}
	old := was.Get("tests")
	if !old.IsNull() && old.Kind() != jsonval.Array {
		return false
	}
	return is.Equal(was.With("tests", jsonval.NewArray(slices.Concat(old.Items(), added)...))) ||
		is.Equal(was.With("tests", jsonval.NewArray(slices.Concat(added, old.Items())...)))
}

// asJSON writes a test as an item of a list in brackets, for which JSON suits both kinds of file.
func asJSON(test *yamlsrc.Node) string {
	text := jsontext.Value(valueOf(test).String())
	_ = text.Indent(jsontext.WithIndentPrefix("    "), jsontext.WithIndent("  ")) // valid, as it was just written
	return string(text)
}

func valueOf(node *yamlsrc.Node) jsonval.Value {
	switch node.Kind {
	case jsonval.Object:
		var members []jsonval.Member
		for _, pair := range node.Pairs {
			members = append(members, jsonval.Member{Name: pair.Key.Value, Value: valueOf(pair.Value)})
		}
		return jsonval.NewObject(members...)
	case jsonval.Array:
		var items []jsonval.Value
		for _, item := range node.Items {
			items = append(items, valueOf(item))
		}
		return jsonval.NewArray(items...)
	case jsonval.Null:
		return jsonval.Value{}
	}
	if literal, err := jsonval.Parse(node.Value); err == nil && node.Kind != jsonval.String {
		return literal
	}
	return jsonval.NewString(node.Value)
}
