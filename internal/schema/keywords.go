package schema

import (
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/jsonval"
)

// draft is a version of JSON Schema. Later versions are greater.
type draft int

const (
	draft4    draft = 4
	draft6    draft = 6
	draft7    draft = 7
	draft2019 draft = 2019
	draft2020 draft = 2020
)

// draftAt returns the draft whose meta-schema has that address, or zero.
func draftAt(address string) draft {
	scheme, rest, _ := strings.Cut(strings.TrimSuffix(address, "#"), "://json-schema.org/")
	if scheme != "http" && scheme != "https" {
		return 0
	}
	switch rest {
	case "draft-04/schema":
		return draft4
	case "draft-06/schema":
		return draft6
	case "draft-07/schema":
		return draft7
	case "draft/2019-09/schema":
		return draft2019
	case "draft/2020-12/schema", "schema":
		return draft2020
	}
	return 0
}

// of returns the draft that schema declares, or else d.
func (d draft) of(schema jsonval.Value) draft {
	if declared := draftAt(schema.Get("$schema").Text()); declared != 0 {
		return declared
	}
	return d
}

// takes is the kind of value that a keyword takes.
type takes uint8

const (
	aValue takes = iota
	aText
	aFlag
	aNumber
	aStep
	aCount
	aList
	aMap
	aType
	aPattern
	aDraft
	someNames
	namesByName
	aSchema
	someSchemas
	schemasByName
	schemasOrNamesByName
)

// keyword describes a keyword and the drafts that have it.
type keyword struct {
	name         string
	takes        takes
	since, until draft
}

var keywords = []keyword{
	{"type", aType, draft4, draft2020},
	{"properties", schemasByName, draft4, draft2020},
	{"description", aText, draft4, draft2020},
	{"required", someNames, draft4, draft2020},
	{"additionalProperties", aSchema, draft4, draft2020},
	{"items", aSchema, draft4, draft2020},
	{"enum", aList, draft4, draft2020},
	{"const", aValue, draft6, draft2020},
	{"format", aText, draft4, draft2020},
	{"pattern", aPattern, draft4, draft2020},
	{"minimum", aNumber, draft4, draft2020},
	{"maximum", aNumber, draft4, draft2020},
	{"minLength", aCount, draft4, draft2020},
	{"maxLength", aCount, draft4, draft2020},
	{"minItems", aCount, draft4, draft2020},
	{"maxItems", aCount, draft4, draft2020},
	{"uniqueItems", aFlag, draft4, draft2020},
	{"multipleOf", aStep, draft4, draft2020},
	{"exclusiveMinimum", aFlag, draft4, draft4},
	{"exclusiveMaximum", aFlag, draft4, draft4},
	{"exclusiveMinimum", aNumber, draft6, draft2020},
	{"exclusiveMaximum", aNumber, draft6, draft2020},
	{"anyOf", someSchemas, draft4, draft2020},
	{"oneOf", someSchemas, draft4, draft2020},
	{"allOf", someSchemas, draft4, draft2020},
	{"$ref", aText, draft4, draft2020},
	{"$defs", schemasByName, draft4, draft2020},
	{"definitions", schemasByName, draft4, draft2020},
	{"title", aText, draft4, draft2020},
	{"default", aValue, draft4, draft2020},
	{"examples", aList, draft6, draft2020},
	{"not", aSchema, draft4, draft2020},
	{"if", aSchema, draft7, draft2020},
	{"then", aSchema, draft7, draft2020},
	{"else", aSchema, draft7, draft2020},
	{"minProperties", aCount, draft4, draft2020},
	{"maxProperties", aCount, draft4, draft2020},
	{"patternProperties", schemasByName, draft4, draft2020},
	{"propertyNames", aSchema, draft6, draft2020},
	{"dependencies", schemasOrNamesByName, draft4, draft2020},
	{"dependentRequired", namesByName, draft2019, draft2020},
	{"dependentSchemas", schemasByName, draft2019, draft2020},
	{"unevaluatedProperties", aSchema, draft2019, draft2020},
	{"prefixItems", someSchemas, draft2020, draft2020},
	{"additionalItems", aSchema, draft4, draft2019},
	{"unevaluatedItems", aSchema, draft2019, draft2020},
	{"contains", aSchema, draft6, draft2020},
	{"minContains", aCount, draft2019, draft2020},
	{"maxContains", aCount, draft2019, draft2020},
	{"contentEncoding", aText, draft7, draft2020},
	{"contentMediaType", aText, draft7, draft2020},
	{"contentSchema", aSchema, draft2019, draft2020},
	{"readOnly", aFlag, draft7, draft2020},
	{"writeOnly", aFlag, draft7, draft2020},
	{"deprecated", aFlag, draft2019, draft2020},
	{"$comment", aText, draft7, draft2020},
	{"$schema", aDraft, draft4, draft2020},
	{"id", aText, draft4, draft4},
	{"$id", aText, draft6, draft2020},
	{"$anchor", aText, draft2019, draft2020},
	{"$dynamicAnchor", aText, draft2020, draft2020},
	{"$dynamicRef", aText, draft2020, draft2020},
	{"$recursiveAnchor", aFlag, draft2019, draft2019},
	{"$recursiveRef", aText, draft2019, draft2019},
	{"$vocabulary", aMap, draft2019, draft2020},
}

// standing is how a draft regards a key of a schema.
type standing uint8

const (
	unknown standing = iota
	ofAnotherDraft
	inForce
)

// lookUp returns what a member of a schema takes in this draft.
func (d draft) lookUp(member jsonval.Member) (takes, standing) {
	if member.Name == "items" && d < draft2020 && member.Value.Kind() == jsonval.Array {
		return someSchemas, inForce
	}
	found := unknown
	for i := range keywords {
		if k := &keywords[i]; k.name == member.Name {
			if k.since <= d && d <= k.until {
				return k.takes, inForce
			}
			found = ofAnotherDraft
		}
	}
	return aValue, found
}

// mapSubschemas returns a keyword's value, which is at pointer, with each
// schema directly in it replaced by what f returns.
func (t takes) mapSubschemas(value jsonval.Value, pointer string, f func(jsonval.Value, string) jsonval.Value) jsonval.Value {
	switch t {
	case aSchema:
		return f(value, pointer)
	case someSchemas:
		items := make([]jsonval.Value, len(value.Items()))
		for i, item := range value.Items() {
			items[i] = f(item, pointer+"/"+strconv.Itoa(i))
		}
		return jsonval.NewArray(items...)
	case schemasByName, schemasOrNamesByName:
		members := make([]jsonval.Member, len(value.Members()))
		for i, member := range value.Members() {
			if t == schemasByName || member.Value.Kind() != jsonval.Array {
				member.Value = f(member.Value, jsonval.Join(pointer, member.Name))
			}
			members[i] = member
		}
		return jsonval.NewObject(members...)
	default:
		return value
	}
}

// eachSubschema calls visit for every schema directly inside schema.
func (d draft) eachSubschema(schema jsonval.Value, pointer string, visit func(jsonval.Value, string)) {
	for _, member := range schema.Members() {
		if takes, _ := d.lookUp(member); takes >= aSchema {
			takes.mapSubschemas(member.Value, pointer+"/"+member.Name, func(sub jsonval.Value, at string) jsonval.Value {
				visit(sub, at)
				return sub
			})
		}
	}
}
