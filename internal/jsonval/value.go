// Package jsonval is the one in-memory form of JSON that every check shares.
//
// Unlike map[string]any it keeps the order of an object's members and the
// exact text of a number, and it costs a few allocations per document
// instead of several per node. Values are immutable, so goroutines and
// revisions share them freely.
package jsonval

import (
	"strconv"
	"unsafe"
)

// Kind is the JSON type of a [Value].
type Kind uint8

// The JSON types.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

// String returns the type's name in JSON Schema.
func (k Kind) String() string {
	return [...]string{"null", "boolean", "number", "string", "array", "object"}[k]
}

// Value is a JSON value. The zero Value is null. An accessor for another
// kind returns its zero result, so lookups chain without checks.
//
// Like slog.Value it packs a string or slice into a pointer and a length:
// at 16 bytes a node, a 16 MiB reply of small numbers still fits in memory.
type Value struct {
	_    [0]func() // == would compare addresses; use Equal
	data unsafe.Pointer
	size uint32
	kind Kind
}

// fewMembers is the size up to which scanning an object beats indexing it.
const fewMembers = 16

// Member is one name and value of an object.
type Member struct {
	Name  string
	Value Value
}

// NewBool returns true or false.
func NewBool(b bool) Value {
	if b {
		return Value{kind: Bool, size: 1}
	}
	return Value{kind: Bool}
}

// NewString returns a string.
func NewString(s string) Value { return newText(String, s) }

// NewInt returns a whole number.
func NewInt(n int64) Value { return newText(Number, strconv.FormatInt(n, 10)) }

// NewNumber returns the number spelled by literal, which must be valid JSON
// within the bounds of [Parse]. Pass text from outside through Parse instead.
func NewNumber(literal string) Value { return newText(Number, literal) }

// NewArray returns an array that owns items.
func NewArray(items ...Value) Value {
	return Value{kind: Array, data: unsafe.Pointer(unsafe.SliceData(items)), size: uint32(len(items))}
}

// NewObject returns an object that owns members, whose names must differ.
func NewObject(members ...Member) Value {
	return Value{kind: Object, data: unsafe.Pointer(unsafe.SliceData(members)), size: uint32(len(members))}
}

func newText(kind Kind, s string) Value {
	return Value{kind: kind, data: unsafe.Pointer(unsafe.StringData(s)), size: uint32(len(s))}
}

// Kind returns the JSON type of v.
func (v Value) Kind() Kind { return v.kind }

// IsNull reports whether v is null.
func (v Value) IsNull() bool { return v.kind == Null }

// Bool reports whether v is true.
func (v Value) Bool() bool { return v.kind == Bool && v.size == 1 }

// Text returns the contents of a string, or the literal of a number.
func (v Value) Text() string {
	if v.kind != String && v.kind != Number {
		return ""
	}
	return unsafe.String((*byte)(v.data), v.size)
}

// Items returns the elements of an array. The caller must not change them.
func (v Value) Items() []Value {
	if v.kind != Array {
		return nil
	}
	return unsafe.Slice((*Value)(v.data), v.size)
}

// Members returns the members of an object in order. The caller must not change them.
func (v Value) Members() []Member {
	if v.kind != Object {
		return nil
	}
	return unsafe.Slice((*Member)(v.data), v.size)
}

// Lookup returns the member with that name. It scans the members, so code
// that looks up many names in a large object should build an index.
func (v Value) Lookup(name string) (Value, bool) {
	members := v.Members()
	for i := range members {
		if members[i].Name == name {
			return members[i].Value, true
		}
	}
	return Value{}, false
}

// Get returns the member with that name, or null.
func (v Value) Get(name string) Value {
	member, _ := v.Lookup(name)
	return member
}
