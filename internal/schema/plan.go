package schema

import (
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/intentd/intentd/internal/jsonval"
)

// node is a compiled subschema, with what the library's form lacks: the
// author's order, and values in the form that they are compared with.
type node struct {
	*jsonschema.Schema
	source jsonval.Value
	types  Types
	enum   []jsonval.Value // enum and const together; nil if there is neither
	texts  map[string]bool // the strings of a long enum
	bounds []bound
	step   jsonval.Value // multipleOf

	fields     []field
	fieldIndex map[string]int
	required   int // how many of the fields are
	patterned  []patterned
	others     *node // nil if there is no additionalProperties
	names      *node

	prefix []*node
	items  *node

	all                   []*node // $ref and allOf
	anyOf, oneOf          []*node
	not                   *node
	when, then, otherwise *node

	tag      *tag // set on the branches of a tagged union
	shared   bool // it is the target of a $ref
	combines bool // it has a keyword that applies other schemas to the same value
	opaque   bool // it has a keyword that the quick pass does not know
}

// field is a member named by properties, required or both.
type field struct {
	name     string
	node     *node // nil if only required names it
	required bool
}

type patterned struct {
	pattern jsonschema.Regexp
	node    *node
}

type planner struct {
	definitions map[string]jsonval.Value
	nodes       map[string]*node
}

// plan returns the root, and every node by its location.
func plan(compiled *jsonschema.Schema, document jsonval.Value) (*node, map[string]*node) {
	p := planner{definitions: map[string]jsonval.Value{"#": document}, nodes: map[string]*node{}}
	for _, definition := range document.Get("$defs").Members() {
		p.definitions[defsPrefix+definition.Name] = definition.Value
	}
	root := p.node(compiled, document)
	for _, n := range p.nodes {
		tagBranches(n.anyOf)
		tagBranches(n.oneOf)
	}
	return root, p.nodes
}

// nothing is the schema false, where the library has only a bool.
var nothing = &node{Schema: &jsonschema.Schema{}}

func (p *planner) node(s *jsonschema.Schema, source jsonval.Value) *node {
	if s == nil {
		return nil
	}
	if known := p.nodes[s.Location]; known != nil {
		return known
	}
	n := &node{Schema: s, source: source, types: declaredTypes(source), enum: allowedValues(source), bounds: boundsOf(s)}
	p.nodes[s.Location] = n
	if !n.bundled() {
		n.opaque = true
		return n
	}
	if s.Bool != nil && !*s.Bool {
		n.types = 0
	}
	n.step = source.Get("multipleOf")
	n.indexEnum()
	p.object(n)
	n.prefix = p.list(s.PrefixItems, source.Get("prefixItems"))
	n.items = p.node(s.Items2020, source.Get("items"))
	p.combinators(n)
	p.libraryOnly(n)
	return n
}

func (p *planner) list(schemas []*jsonschema.Schema, sources jsonval.Value) []*node {
	var nodes []*node
	for i, s := range schemas {
		nodes = append(nodes, p.node(s, sources.Items()[i]))
	}
	return nodes
}

func (p *planner) object(n *node) {
	if size := len(n.Properties) + len(n.Required); size > 0 {
		n.fieldIndex = make(map[string]int, size)
	}
	for i, property := range n.source.Get("properties").Members() {
		n.fieldIndex[property.Name] = i
		n.fields = append(n.fields, field{name: property.Name, node: p.node(n.Properties[property.Name], property.Value)})
	}
	for _, name := range n.Required {
		if _, declared := n.fieldIndex[name]; !declared {
			n.fieldIndex[name] = len(n.fields)
			n.fields = append(n.fields, field{name: name})
		}
		n.fields[n.fieldIndex[name]].required = true
	}
	n.required = len(n.Required)

	for pattern, s := range n.PatternProperties {
		n.patterned = append(n.patterned, patterned{pattern, p.node(s, n.source.Get("patternProperties").Get(pattern.String()))})
	}
	slices.SortFunc(n.patterned, func(a, b patterned) int { return strings.Compare(a.pattern.String(), b.pattern.String()) })
	switch others := n.AdditionalProperties.(type) {
	case *jsonschema.Schema:
		n.others = p.node(others, n.source.Get("additionalProperties"))
	case bool:
		if !others {
			n.others = nothing
		}
	}
	n.names = p.node(n.PropertyNames, n.source.Get("propertyNames"))
}

func (p *planner) combinators(n *node) {
	if n.Ref != nil {
		n.all = append(n.all, p.node(n.Ref, p.definitions[n.source.Get("$ref").Text()]))
		n.all[0].shared = true
	}
	n.all = append(n.all, p.list(n.AllOf, n.source.Get("allOf"))...)
	n.anyOf = p.list(n.AnyOf, n.source.Get("anyOf"))
	n.oneOf = p.list(n.OneOf, n.source.Get("oneOf"))
	n.not = p.node(n.Not, n.source.Get("not"))
	n.when = p.node(n.If, n.source.Get("if"))
	n.then = p.node(n.Then, n.source.Get("then"))
	n.otherwise = p.node(n.Else, n.source.Get("else"))
	n.combines = n.all != nil || n.anyOf != nil || n.oneOf != nil || n.not != nil || n.when != nil
}

func (p *planner) libraryOnly(n *node) {
	follow := func(s *jsonschema.Schema, source jsonval.Value) {
		if s != nil {
			p.node(s, source)
			n.opaque = true
		}
	}
	follow(n.Contains, n.source.Get("contains"))
	follow(n.UnevaluatedItems, n.source.Get("unevaluatedItems"))
	follow(n.UnevaluatedProperties, n.source.Get("unevaluatedProperties"))
	for _, dependent := range n.source.Get("dependentSchemas").Members() {
		follow(n.DependentSchemas[dependent.Name], dependent.Value)
	}
	for _, dependent := range n.source.Get("dependencies").Members() {
		s, _ := n.Dependencies[dependent.Name].(*jsonschema.Schema)
		follow(s, dependent.Value)
	}
	n.opaque = n.opaque || len(n.DependentRequired) > 0 || len(n.Dependencies) > 0
}

// allowedValues returns what enum and const leave, or nil if the schema has neither.
func allowedValues(schema jsonval.Value) []jsonval.Value {
	enum, hasEnum := schema.Lookup("enum")
	only, hasConst := schema.Lookup("const")
	switch {
	case hasConst && (!hasEnum || slices.ContainsFunc(enum.Items(), only.Equal)):
		return []jsonval.Value{only}
	case hasConst, hasEnum && len(enum.Items()) == 0:
		return []jsonval.Value{}
	default:
		return enum.Items()
	}
}

func (n *node) indexEnum() {
	const longestScan = 8
	if len(n.enum) <= longestScan {
		return
	}
	n.texts = make(map[string]bool, len(n.enum))
	for _, value := range n.enum {
		if value.Kind() == jsonval.String {
			n.texts[value.Text()] = true
		}
	}
}

// lists reports whether v is among the node's enum values.
func (n *node) lists(v jsonval.Value) bool {
	if n.texts != nil && v.Kind() == jsonval.String {
		return n.texts[v.Text()]
	}
	if v.Kind() == jsonval.Number { // the same spelling spares exact arithmetic
		for _, value := range n.enum {
			if value.Kind() == jsonval.Number && value.Text() == v.Text() {
				return true
			}
		}
	}
	return slices.ContainsFunc(n.enum, v.Equal)
}

// bundled is false for a part of a meta-schema, which only the library knows.
func (n *node) bundled() bool { return strings.HasPrefix(n.Location, bundleURL+"#") }
