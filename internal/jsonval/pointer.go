package jsonval

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Join returns the JSON Pointer of a member or index below pointer.
func Join(pointer, token string) string {
	return string(jsontext.Pointer(pointer).AppendToken(token))
}

// Tokens returns the unescaped steps of a JSON Pointer.
func Tokens(pointer string) []string { return slices.Collect(jsontext.Pointer(pointer).Tokens()) }

// Dotted spells a JSON Pointer as people read it: /lines/2/sku is lines[2].sku.
func Dotted(pointer string) string {
	var path strings.Builder
	for token := range jsontext.Pointer(pointer).Tokens() {
		if _, err := strconv.ParseUint(token, 10, 32); err == nil {
			path.WriteString("[" + token + "]")
			continue
		}
		if path.Len() > 0 {
			path.WriteByte('.')
		}
		path.WriteString(token)
	}
	return path.String()
}

// At returns the value at a JSON Pointer.
func (v Value) At(pointer string) (Value, bool) {
	for token := range jsontext.Pointer(pointer).Tokens() {
		var found bool
		if index, err := strconv.Atoi(token); err == nil && index >= 0 && index < len(v.Items()) {
			v, found = v.Items()[index], true
		} else {
			v, found = v.Lookup(token)
		}
		if !found {
			return Value{}, false
		}
	}
	return v, true
}

// With returns a copy of an object in which name has that value, in its old
// place if it had one and otherwise last.
func (v Value) With(name string, value Value) Value {
	members := slices.Clone(v.Members())
	if i := slices.IndexFunc(members, func(m Member) bool { return m.Name == name }); i >= 0 {
		members[i].Value = value
		return NewObject(members...)
	}
	return NewObject(append(members, Member{name, value})...)
}

// Without returns a copy of an object that lacks the name.
func (v Value) Without(name string) Value {
	return NewObject(slices.DeleteFunc(slices.Clone(v.Members()), func(m Member) bool { return m.Name == name })...)
}
