package schema

import (
	"math"

	"github.com/intentd/intentd/internal/jsonval"
)

// appendUpgraded appends a keyword of schema as draft 2020-12 spells it.
func appendUpgraded(members []jsonval.Member, member jsonval.Member, t takes, schema jsonval.Value) []jsonval.Member {
	switch name := member.Name; {
	case name == "items" && t == someSchemas:
		member.Name = "prefixItems"
	case name == "additionalItems":
		if schema.Get("items").Kind() != jsonval.Array {
			return members
		}
		member.Name = "items"
	case name == "minimum" && schema.Get("exclusiveMinimum").Bool():
		member.Name = "exclusiveMinimum"
	case name == "maximum" && schema.Get("exclusiveMaximum").Bool():
		member.Name = "exclusiveMaximum"
	case t == aFlag && (name == "exclusiveMinimum" || name == "exclusiveMaximum"):
		return members
	case name == "dependencies" && schema.Get("dependentRequired").IsNull() && schema.Get("dependentSchemas").IsNull():
		return appendDependencies(members, member.Value)
	case t == aCount:
		// The library would wrap a larger count around. No value is this long.
		if count, fits := member.Value.Int64(); !fits || count > math.MaxInt {
			member.Value = jsonval.NewInt(math.MaxInt)
		}
	}
	return append(members, member)
}

func appendDependencies(members []jsonval.Member, dependencies jsonval.Value) []jsonval.Member {
	var names, schemas []jsonval.Member
	for _, dependency := range dependencies.Members() {
		if dependency.Value.Kind() == jsonval.Array {
			names = append(names, dependency)
		} else {
			schemas = append(schemas, dependency)
		}
	}
	if names != nil {
		members = append(members, jsonval.Member{Name: "dependentRequired", Value: jsonval.NewObject(names...)})
	}
	if schemas != nil {
		members = append(members, jsonval.Member{Name: "dependentSchemas", Value: jsonval.NewObject(schemas...)})
	}
	return members
}
