// Package parse reads intent, include, schema, config and input files.
//
// It reports all of a file's problems in one run. Wherever the YAML itself can
// be read it returns what it understood along with the errors, so that later
// stages can report theirs too; otherwise the result is nil.
package parse

import (
	"path"
	"strings"

	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/yamlsrc"
	"github.com/intentd/intentd/spec"
)

const (
	// MaxFileBytes is the size limit of an intent, include, schema or config file.
	MaxFileBytes = 1 << 20
	// MaxDataBytes is the size limit of an input or context file.
	MaxDataBytes = 32 << 20

	maxNodes = 100_000
)

// Intent reads an intent file. The name is the one shown to people; if it
// ends in .json the file is JSON.
func Intent(name string, data []byte) (*intentfile.Intent, diag.List) {
	return read(name, data, func(r *reader, root *node) *intentfile.Intent { return r.intent(root, &intentKeys) })
}

// Include reads a file of parts that intents share.
func Include(name string, data []byte) (*intentfile.Intent, diag.List) {
	return read(name, data, func(r *reader, root *node) *intentfile.Intent { return r.intent(root, &includeKeys) })
}

// Schema reads a file that a $ref names. A part with problems takes any value.
// A JSON file may be shared with other tools, so it means what the standard says and has no shorthand.
func Schema(name string, data []byte) (*intentfile.Data, diag.List) {
	return read(name, data, func(r *reader, root *node) *intentfile.Data {
		if !r.json {
			return r.schema(whole(root), true)
		}
		if root.Kind != jsonval.Bool && root.Kind != jsonval.Object {
			r.mismatch(whole(root), "a JSON Schema", `a JSON Schema file has no shorthand: write {"type": "string"}`)
			return r.located(jsonval.Value{}, spot(whole(root)))
		}
		return r.data(whole(root), schema.Anything)
	})
}

// Config reads intentd.yaml.
func Config(name string, data []byte) (*spec.Config, diag.List) {
	return read(name, data, (*reader).config)
}

// Tree reads a YAML file for a tool that edits it, and gives it no meaning. The root is nil if it cannot be made out.
func Tree(text string) (*yamlsrc.Node, diag.List) {
	file, ok := yamlsrc.Open("edited.yaml", []byte(text), MaxDataBytes)
	if !ok {
		return nil, file.Problems()
	}
	file.IsKey = isKey
	root := file.YAML(max(maxNodes, len(text)))
	return root, file.Problems()
}

func read[T any](name string, data []byte, from func(*reader, *node) *T) (*T, diag.List) {
	file, ok := yamlsrc.Open(name, data, MaxFileBytes)
	if !ok {
		return nil, file.Problems()
	}
	file.IsKey = isKey
	r := &reader{File: file, json: extension(name) == ".json"}
	tree := file.YAML
	if r.json {
		tree = file.JSON
	}
	var result *T
	if root := tree(maxNodes); root != nil {
		result = from(r, root)
	}
	r.concealSecrets()
	return result, file.Problems()
}

// Data reads an input or context file: JSON or YAML as its extension says,
// and otherwise whichever of JSON, YAML and plain text the shape calls for.
// The shape also settles unquoted YAML, so that `sku: 007` stays "007".
func Data(name string, data []byte, shape *schema.Shape) (jsonval.Value, diag.List) {
	file, ok := yamlsrc.Open(name, data, MaxDataBytes)
	if !ok {
		return jsonval.Value{}, file.Problems()
	}
	if shape == nil {
		shape = schema.Anything
	}
	switch extension(name) {
	case ".json":
		value, _ := file.JSONValue()
		return value, file.Problems()
	case ".yaml", ".yml":
		return yamlData(file, shape)
	}
	// The line break that ends a file is not part of what it says.
	text := jsonval.NewString(strings.TrimSuffix(file.Text, "\n"))
	if shape.Is(schema.String) {
		return text, nil
	}
	if value, err := jsonval.Parse(file.Text); err == nil {
		return value, nil
	}
	if shape.Types == schema.AnyType && len(shape.Fields) == 0 {
		return text, nil
	}
	return yamlData(file, shape)
}

func yamlData(file *yamlsrc.File, shape *schema.Shape) (jsonval.Value, diag.List) {
	// Only aliases can make more nodes than there are bytes.
	root := file.YAML(max(maxNodes, len(file.Text)))
	if root == nil {
		return jsonval.Value{}, file.Problems()
	}
	r := &reader{File: file}
	if root.IsBlank() {
		r.failEmpty(whole(root))
	}
	value := r.value(root, shape)
	return value, file.Problems()
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }
