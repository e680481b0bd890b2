package describe

import "github.com/intentd/intentd/internal/jsonval"

// Object is a JSON object under construction.
type Object = jsonval.Builder

// Closed returns the schema of an object that has no members but those properties.
func Closed(properties Object, required ...string) Object {
	return Open(properties, required...).With("additionalProperties", jsonval.NewBool(false))
}

// Open returns the schema of an object with those properties.
func Open(properties Object, required ...string) Object {
	s := Object{}.Text("type", "object").Nest("properties", properties)
	if len(required) == 0 {
		return s
	}
	names := make([]jsonval.Value, len(required))
	for i, name := range required {
		names[i] = jsonval.NewString(name)
	}
	return s.With("required", jsonval.NewArray(names...))
}

// MapMembers returns an object with each value replaced by what f returns, and any other value as it is.
func MapMembers(object jsonval.Value, f func(name string, value jsonval.Value) jsonval.Value) jsonval.Value {
	if object.Kind() != jsonval.Object {
		return object
	}
	mapped := make(Object, 0, len(object.Members()))
	for _, member := range object.Members() {
		mapped = mapped.With(member.Name, f(member.Name, member.Value))
	}
	return mapped.Value()
}
