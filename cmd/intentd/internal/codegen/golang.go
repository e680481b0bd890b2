package codegen

import (
	"fmt"
	"go/format"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/loop"
)

// goType is a type and the package to import for it, if any.
type goType struct{ name, path string }

var numberTypes = map[string]goType{
	"float":   {name: "float64"},
	"json":    {"json.Number", "encoding/json"},
	"decimal": {"decimal.Decimal", "github.com/shopspring/decimal"},
}

// NumberChoices returns the words that pick the Go type of a `number`.
func NumberChoices() []string { return slices.Sorted(maps.Keys(numberTypes)) }

// Go returns one formatted file of types, and functions that bind them. numbers is one of [NumberChoices].
func Go(packageName, numbers string, pipelines []*loop.Pipeline) (string, error) {
	if !token.IsIdentifier(packageName) {
		return "", fmt.Errorf("%q cannot name a Go package: use letters and digits only", packageName)
	}
	number, ok := numberTypes[numbers]
	if !ok {
		return "", fmt.Errorf("%q is no type for numbers: use one of %s", numbers, strings.Join(NumberChoices(), ", "))
	}
	model := newModeller()
	model.opaque = untaggable
	g := &goFile{number: number, imports: map[string]bool{"github.com/intentd/intentd/loader": true}}
	for _, intent := range model.intents(pipelines) {
		g.bind(intent)
		for _, t := range intent.declared {
			if t.kind == enum {
				g.enum(t)
			} else {
				g.record(t)
			}
		}
	}
	var standard, others string // formatting sorts each group
	for path := range g.imports {
		if strings.Contains(path, ".") {
			others += fmt.Sprintf("%q\n", path)
		} else {
			standard += fmt.Sprintf("%q\n", path)
		}
	}
	source, err := format.Source(fmt.Appendf(nil, "%s\npackage %s\n\nimport (\n%s\n%s)\n\n%s", header("//", "go"), packageName, standard, others, g))
	return string(source), err
}

type goFile struct {
	strings.Builder
	number  goType
	imports map[string]bool
}

func (g *goFile) bind(intent intent) {
	in := "any" // with no schema, a string is as welcome as a struct
	if intent.hasInput {
		in = g.typeOf(intent.input.dataType)
	}
	options := ""
	if intent.hasContext {
		options = ", loader.ContextType[" + g.typeOf(intent.context.dataType) + "]()"
	}
	fmt.Fprintf(g, "%sfunc %s(catalog *loader.Catalog) (*loader.Intent[%s], error) {\nreturn loader.Bind[%[3]s](catalog, %q%s)\n}\n\n",
		goComment(intent.binder+" binds the intent "+intent.name+". "+intent.description), intent.binder, in+", "+g.typeOf(intent.output.dataType), intent.name, options)
}

func (g *goFile) typeOf(t *dataType) string {
	switch t.kind {
	case boolean:
		return "bool"
	case integer:
		return "int64"
	case number:
		return g.use(g.number)
	case text, file:
		return "string"
	case date, dateTime:
		return g.use(goType{"time.Time", "time"})
	case list:
		return "[]" + g.member(t.element, false)
	case dictionary:
		return "map[string]" + g.member(t.element, false)
	case enum, record:
		return t.name
	default:
		return g.use(goType{"json.RawMessage", "encoding/json"})
	}
}

func (g *goFile) use(t goType) string {
	if t.path != "" {
		g.imports[t.path] = true
	}
	return t.name
}

// member is typeOf for a value that may be absent or null, and so must be able to be nil.
func (g *goFile) member(m member, optional bool) string {
	t := g.typeOf(m.dataType)
	nilable := m.kind == list || m.kind == dictionary || t == "json.RawMessage"
	if !nilable && (optional || m.nullable) {
		return "*" + t
	}
	return t
}

func (g *goFile) record(t *dataType) {
	fmt.Fprintf(g, "// %s follows the intent's schema.\ntype %[1]s struct {\n", t.name)
	fieldNames := names{}
	for _, f := range t.fields {
		tag := f.name
		if f.optional {
			tag += ",omitzero"
		}
		fmt.Fprintf(g, "%s%s %s `json:%q`\n", goComment(f.description), fieldNames.claim(exported(f.name)), g.member(f.member, f.optional || f.recursive), tag)
	}
	g.WriteString("}\n\n")
}

func (g *goFile) enum(t *dataType) {
	fmt.Fprintf(g, "// %s is one of the values below, or one that a later edit adds.\ntype %[1]s string\n\n// The values of %[1]s.\nconst (\n", t.name)
	for i, value := range t.values {
		fmt.Fprintf(g, "%s %s = %q\n", t.constants[i], t.name, value)
	}
	g.WriteString(")\n\n")
}

// untaggable reports whether a struct tag cannot carry that name.
func untaggable(name string) bool {
	return name == "" || name == "-" || strings.ContainsAny(name, ",`\"\\")
}

func goComment(text string) string {
	if text = oneLine(text); text == "" {
		return ""
	}
	return "// " + text + "\n"
}
