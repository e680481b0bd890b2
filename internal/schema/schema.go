// Package schema compiles JSON Schemas and checks values against them.
//
// [Compile] first bundles a schema, whatever its draft and however many files
// it spans, into one draft 2020-12 document. What a model is shown, what rules
// are typed from and what is enforced all come from that document.
//
// [Schema.Check] tries a quick pass that can only accept. Every other value
// goes to the jsonschema library, whose errors are reworded as instructions.
package schema

import (
	"fmt"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/intentd/intentd/internal/jsonval"
)

// Source says where a schema came from, for its references to other files.
type Source struct {
	// Path is the slash path, within the intents directory, of the file that holds the schema.
	Path string
	// Load returns another schema file by its cleaned path within the
	// directory. Its error is shown as it is. If nil, no file can be reached.
	Load func(path string) (jsonval.Value, error)
}

// Problem is a mistake in a schema.
type Problem struct {
	// File is "" for the schema itself, or else a path given to [Source.Load].
	File    string
	Pointer string
	// AtKey says that the mistake is the key at Pointer, not its value.
	AtKey         bool
	Message, Help string
	// Cause is the error of [Source.Load], if that is the problem.
	Cause error
}

// Schema is a compiled schema. It is safe for concurrent use.
type Schema struct {
	document   jsonval.Value
	root       *node
	nodes      map[string]*node // by the library's location
	shape      *Shape
	places     fieldPlaces
	refs       int // how many $refs it has
	takesFiles bool
	open       openEnums
	validators sync.Pool
}

// bundleURL names the bundle to the library, which does not run the
// meta-schema over documents at this host. Bundling has already checked every
// keyword, and that run would be most of the cost of compiling.
const bundleURL = "https://json-schema.org/intentd"

// Compile reads doc as the JSON Schema standard does, with formats asserted.
// The schema is nil if there are problems.
func Compile(doc jsonval.Value, src Source) (*Schema, []Problem) {
	b := newBundler(src)
	document := b.bundle(doc)
	if len(b.problems) > 0 {
		return nil, b.problems
	}
	if b.choices != nil {
		return openEnums{b.choices, document, b.patterns}.compile()
	}
	return fromBundle(document, b.patterns)
}

func fromBundle(document jsonval.Value, patterns map[string]jsonschema.Regexp) (*Schema, []Problem) {
	compiled, err := compileBundle(document, patterns)
	if err != nil {
		// Bundling is meant to catch all that the library refuses.
		return nil, []Problem{{Message: "this schema cannot be used", Help: "this is a fault in intentd; please report it with this detail: " + err.Error()}}
	}
	s := &Schema{document: document}
	s.root, s.nodes = plan(compiled, document)
	s.shape, s.places = shapeOf(s.root, len(s.nodes))
	for _, n := range s.nodes {
		if n.Ref != nil {
			s.refs++
		}
		s.takesFiles = s.takesFiles || n.format() == FormatFile
	}
	return s, nil
}

// newCompiler returns a compiler that can load nothing from outside.
func newCompiler() *jsonschema.Compiler {
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.AssertFormat()
	compiler.RegisterFormat(&fileFormat)
	compiler.UseLoader(nil)
	return compiler
}

func compileBundle(document jsonval.Value, patterns map[string]jsonschema.Regexp) (*jsonschema.Schema, error) {
	compiler := newCompiler()
	compiler.UseRegexpEngine(func(source string) (jsonschema.Regexp, error) {
		if pattern, ok := patterns[source]; ok {
			return pattern, nil
		}
		return compilePattern(source)
	})
	if err := compiler.AddResource(bundleURL, document.Any()); err != nil {
		return nil, fmt.Errorf("adding the schema: %w", err)
	}
	return compiler.Compile(bundleURL)
}

// Shape returns what every valid value is known to look like.
func (s *Schema) Shape() *Shape { return s.shape }

// Document returns the schema as one draft 2020-12 document in the author's
// order. It has no $schema, $id or anchor, and $defs only at its root, holding
// just what is used. Every $ref is "#" or "#/$defs/NAME", where NAME needs no
// escaping, or else the address of a draft's own meta-schema.
func (s *Schema) Document() jsonval.Value { return s.document }

// Compiled returns the library's form of [Schema.Document].
func (s *Schema) Compiled() *jsonschema.Schema { return s.root.Schema }

// IsText reports whether the schema is a string with no enum, const or format.
func (s *Schema) IsText() bool {
	return s.shape.Types == String && s.shape.Enum == nil && s.open.choices == nil && s.shape.Format == ""
}
