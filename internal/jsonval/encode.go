package jsonval

import (
	"encoding/json"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// AppendJSON appends v as compact JSON, with no HTML escaping.
func (v Value) AppendJSON(dst []byte) []byte {
	if children := len(v.Items()) + len(v.Members()); children > manyChildren && cap(dst)-len(dst) < 2*children {
		size, _ := v.Measure()
		dst = slices.Grow(dst, size+size/8) // growing by steps would leave five times that as garbage
	}
	switch v.kind {
	case Bool:
		return strconv.AppendBool(dst, v.Bool())
	case Number:
		return append(dst, v.Text()...)
	case String:
		return AppendString(dst, v.Text())
	case Array:
		dst = append(dst, '[')
		for i, item := range v.Items() {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = item.AppendJSON(dst)
		}
		return append(dst, ']')
	case Object:
		dst = append(dst, '{')
		for i, member := range v.Members() {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = member.Value.AppendJSON(append(AppendString(dst, member.Name), ':'))
		}
		return append(dst, '}')
	default:
		return append(dst, "null"...)
	}
}

// AppendString appends s as a JSON string. Invalid UTF-8 becomes U+FFFD.
func AppendString(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s) // the only error reports that replacement
	return dst
}

// String returns v as compact JSON.
func (v Value) String() string { return string(v.AppendJSON(nil)) }

// Brief returns v as JSON short enough to quote in a message.
func (v Value) Brief() string {
	const limit = 80
	text := v.String()
	if len(text) <= limit {
		return text
	}
	end := limit
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) { return v.AppendJSON(nil), nil }

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	*v, err = Parse(string(data))
	return err
}

// Any returns v as encoding/json would decode it with UseNumber.
func (v Value) Any() any {
	switch v.kind {
	case Bool:
		return v.Bool()
	case Number:
		return json.Number(v.Text())
	case String:
		return v.Text()
	case Array:
		items := make([]any, v.size)
		for i, item := range v.Items() {
			items[i] = item.Any()
		}
		return items
	case Object:
		members := make(map[string]any, v.size)
		for _, member := range v.Members() {
			members[member.Name] = member.Value.Any()
		}
		return members
	default:
		return nil
	}
}

// Measure returns about how many bytes v takes as compact JSON, escapes
// aside, and how deeply it nests.
func (v Value) Measure() (size, depth int) {
	if v.kind != Array && v.kind != Object {
		return max(1, len(v.Text())), 0
	}
	for _, item := range v.Items() {
		itemSize, itemDepth := item.Measure()
		size, depth = size+itemSize+1, max(depth, itemDepth)
	}
	for _, member := range v.Members() {
		valueSize, valueDepth := member.Value.Measure()
		size, depth = size+len(member.Name)+valueSize+4, max(depth, valueDepth)
	}
	return size, depth + 1
}
