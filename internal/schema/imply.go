package schema

import (
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
)

// limits are the keywords that constrain one type and silently pass all others.
var limits = []struct {
	types    Types
	name     string
	keywords []string
	instead  string
}{
	{String, "string", []string{"minLength", "maxLength", "pattern", "format"}, "text is limited by `minLength`, `maxLength`, `pattern` and `format`"},
	{
		Number, "number", []string{"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"},
		"a number is limited by `minimum`, `maximum` and `multipleOf`",
	},
	{
		Array, "array", []string{"items", "minItems", "maxItems", "uniqueItems", "prefixItems", "contains", "unevaluatedItems"},
		"a list is limited by `minItems` and `maxItems`; what applies to each item goes under `items`",
	},
	{
		Object, "object", []string{
			"properties", "required", "additionalProperties", "minProperties", "maxProperties", "patternProperties", "propertyNames",
			"dependencies", "dependentRequired", "dependentSchemas", "unevaluatedProperties",
		},
		"an object's members are described under `fields`",
	},
}

// limited returns the type that a keyword constrains, if it constrains only one.
func limited(keyword jsonval.Member) Types {
	for _, limit := range limits {
		if slices.Contains(limit.keywords, keyword.Name) && (keyword.Name != "format" || DescribeFormat(keyword.Value.Text()) != "") {
			return limit.types
		}
	}
	return 0
}

// ImplyTypes returns doc with a `type` wherever keywords such as `properties`
// or `maximum` say what a value is and nothing else does. By the standard they
// would let a value of any other type pass.
func ImplyTypes(doc jsonval.Value) jsonval.Value {
	return implyTypes(doc, draft2020.of(doc), settingOf(doc))
}

func implyTypes(schema jsonval.Value, d draft, around setting) jsonval.Value {
	if schema.Kind() != jsonval.Object {
		return schema
	}
	members := slices.Clone(schema.Members())
	if implied := around.impliedType(schema); !implied.IsNull() {
		members = slices.Insert(members, 0, jsonval.Member{Name: "type", Value: implied})
		schema = jsonval.NewObject(slices.Clone(members)...)
	}
	inside := around.inside(schema)
	for i, member := range members {
		takes, _ := d.lookUp(member)
		if takes == aSchema || takes == someSchemas && member.Value.Kind() == jsonval.Array || takes > someSchemas && member.Value.Kind() == jsonval.Object {
			members[i].Value = takes.mapSubschemas(member.Value, "/"+member.Name, func(sub jsonval.Value, at string) jsonval.Value {
				return implyTypes(sub, d, inside(at))
			})
		}
	}
	return jsonval.NewObject(members...)
}

// statement is what schemas say outright of a value's type.
type statement struct {
	types Types
	made  bool
}

var (
	unstated = statement{AnyType, false}
	// statedElsewhere is for a type that another file gives, or that must be left open.
	statedElsewhere = statement{AnyType, true}
)

func (s statement) and(other statement) statement {
	return statement{s.types & other.types, s.made || other.made}
}

// setting is what the schemas around a subschema say of the same value. A
// branch such as `then: {minimum: 1}` only narrows a value that is described elsewhere.
type setting struct {
	*document
	statement
	peers []jsonval.Value // other schemas that the value must fit
	asks  bool            // it is under `not` or `if`, where matching is a question and not a demand
	open  bool            // there are more, which cannot be seen from here
}

type document struct {
	root  jsonval.Value
	byRef map[string]statement
}

func settingOf(doc jsonval.Value) setting {
	return setting{document: &document{doc, map[string]statement{}}, statement: unstated}
}

func (d *document) target(ref string) (jsonval.Value, bool) {
	pointer, local := strings.CutPrefix(ref, "#")
	target, found := d.root.At(pointer)
	return target, local && found && (pointer == "" || pointer[0] == '/')
}

// states returns what a schema says of its value's type.
func (d *document) states(schema jsonval.Value) statement {
	s := d.statesForEveryBranch(schema)
	for _, keyword := range []string{"anyOf", "oneOf"} {
		if branches := schema.Get(keyword).Items(); len(branches) > 0 {
			var union statement
			for _, branch := range branches {
				one := d.states(branch)
				union = statement{union.types | one.types, union.made || one.made}
			}
			s = s.and(union)
		}
	}
	return s
}

func (d *document) statesForEveryBranch(schema jsonval.Value) statement {
	s := unstated
	for _, member := range schema.Members() {
		switch member.Name {
		case "type":
			s = s.and(statement{declaredTypes(schema), true})
		case "const":
			s = s.and(statement{typesOfKind[member.Value.Kind()], true})
		case "enum":
			listed := statement{made: true}
			if isChoice(member) {
				listed = statedElsewhere
			}
			for _, value := range member.Value.Items() {
				listed.types |= typesOfKind[value.Kind()]
			}
			s = s.and(listed)
		case "allOf":
			for _, part := range member.Value.Items() {
				s = s.and(d.states(part))
			}
		case "$dynamicRef", "$recursiveRef":
			s = s.and(statedElsewhere)
		case "$ref":
			ref := member.Value.Text()
			if _, known := d.byRef[ref]; !known {
				d.byRef[ref] = statedElsewhere // as it stays for a reference that leads back here
				if target, found := d.target(ref); found {
					d.byRef[ref] = d.states(target)
				}
			}
			s = s.and(d.byRef[ref])
		}
	}
	return s
}

// impliedType returns the `type` that a schema lacks, or null.
func (s setting) impliedType(schema jsonval.Value) jsonval.Value {
	var types Types
	for _, member := range schema.Members() {
		types |= limited(member)
	}
	if types == 0 || s.made || s.states(schema).made {
		return jsonval.Value{}
	}
	if !schema.Get("properties").IsNull() {
		types = Object // a keyword for another type is then a mistake
	}
	var names []jsonval.Value
	for _, limit := range limits {
		if types&limit.types != 0 {
			names = append(names, jsonval.NewString(limit.name))
		}
	}
	if len(names) == 1 {
		return names[0]
	}
	return jsonval.NewArray(names...)
}

// inside returns a function that gives the setting of each subschema, by its pointer from schema.
func (s setting) inside(schema jsonval.Value) func(pointer string) setting {
	whole, branch := s.joining(schema), s.and(s.statesForEveryBranch(schema))
	whole.statement = s.and(s.states(schema))
	// A schema's own members are no news to its members.
	others := slices.Concat(s.peers, whole.peers[min(len(s.peers)+1, len(whole.peers)):])
	return func(pointer string) setting {
		inner, path := whole, jsonval.Tokens(pointer)
		switch path[0] {
		case "$defs", "definitions":
			return setting{document: s.document, statement: unstated}
		case "anyOf", "oneOf":
			inner.statement = branch
		case "not", "if": // a type here would change which values match
			inner.made, inner.asks = true, true
		case "propertyNames", "contentSchema":
			return setting{document: s.document, statement: statedElsewhere, open: true}
		case "allOf", "then", "else", "dependentSchemas", "dependencies":
		case "contains":
			return whole.part(whole.peers, "/items")
		default:
			return whole.part(others, pointer)
		}
		return inner
	}
}

// joining adds a schema to the peers, and what it is made of.
func (s setting) joining(schema jsonval.Value) setting {
	const enough = 32
	from := len(s.peers)
	s.peers = append(slices.Clip(s.peers), schema)
	for i := from; i < len(s.peers); i++ {
		if ref, found := s.peers[i].Lookup("$ref"); found {
			target, seen := s.target(ref.Text())
			s.peers, s.open = append(s.peers, target), s.open || !seen
		}
		if s.peers = append(s.peers, s.peers[i].Get("allOf").Items()...); len(s.peers) > enough {
			s.peers, s.open = s.peers[:min(from+1, enough)], true
			break
		}
	}
	return s
}

// part returns the setting of a member or item, from what the peers have at the same pointer.
func (s setting) part(peers []jsonval.Value, pointer string) setting {
	inner := setting{document: s.document, statement: statement{AnyType, s.open || s.asks}, open: s.open, asks: s.asks}
	for _, peer := range peers {
		if same, found := peer.At(pointer); found {
			inner = inner.joining(same)
			inner.statement = inner.and(s.states(same))
		}
	}
	return inner
}
