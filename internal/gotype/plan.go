// Package gotype connects an app's Go types to JSON values and schemas: it
// reads a checked answer into a Go value without parsing it again, turns Go
// inputs into JSON values, says whether a type fits a schema at all, and
// derives a schema from a type.
//
// Struct fields are named by their json tags, as in encoding/json, but names
// match case-sensitively. Types with their own marshaling methods use them.
package gotype

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/intentd/intentd/internal/jsonval"
)

// form is how a Go type appears in JSON.
type form uint8

const (
	unsupported form = iota
	boolean
	signed
	unsigned
	float
	text
	number  // json.Number
	instant // time.Time
	tree    // jsonval.Value
	raw     // json.RawMessage
	dynamic // an empty interface
	pointer
	list
	mapping
	record
	quoted // a field with the ",string" option
)

// method is how a type reads or writes itself.
type method uint8

const (
	noMethod   method = iota
	textMethod        // always a string
	jsonMethod        // any JSON
)

// plan is what reflection says of a type, worked out once.
type plan struct {
	typ    reflect.Type
	form   form
	elem   *plan   // of a pointer, list, mapping or quoted field
	fields []field // of a record

	// A type's own methods take the place of its form, in that direction only.
	reads, writes method
	decimal       *decimal // set if those methods stand for a number
	base64        bool     // bytes, which the JSON library handles
}

type field struct {
	name      string // in JSON
	goName    string
	index     []int
	plan      *plan
	omitEmpty bool
	omitZero  bool
	tagged    bool
}

func (p *plan) nilable() bool {
	kind := p.typ.Kind()
	return kind == reflect.Slice || kind == reflect.Map || kind == reflect.Interface || p.nullable()
}

// nullable reports whether null is the type's own way to have no value. A nil slice or map is merely empty.
func (p *plan) nullable() bool { return p.form == pointer || p.decimal != nil && p.decimal.nullable }

func (p *plan) hasTags() bool {
	return slices.ContainsFunc(p.fields, func(f field) bool { return f.tagged })
}

// target returns the plan behind any pointers.
func (p *plan) target() *plan {
	for p.form == pointer {
		p = p.elem
	}
	return p
}

// keySet returns a map type with the keys of a mapping.
func (p *plan) keySet() reflect.Type { return reflect.MapOf(p.typ.Key(), reflect.TypeFor[bool]()) }

var plans sync.Map // reflect.Type to *plan

func planFor(t reflect.Type) *plan {
	if known, ok := plans.Load(t); ok {
		return known.(*plan)
	}
	p := planner{}.plan(t)
	plans.Store(t, p)
	return p
}

// planner holds the plans under construction, so that recursive types end.
type planner map[reflect.Type]*plan

func (seen planner) plan(t reflect.Type) *plan {
	if p, ok := seen[t]; ok {
		return p
	}
	p := &plan{typ: t, form: formOf(t)}
	seen[t] = p
	if p.form < number || p.form > pointer {
		p.reads = methodOf[json.Unmarshaler, jsonv2.UnmarshalerFrom, encoding.TextUnmarshaler](t)
		p.writes = methodOf[json.Marshaler, jsonv2.MarshalerTo, encoding.TextMarshaler](t)
		p.base64 = isBytes(t)
	}
	switch p.form {
	case pointer, list, mapping:
		p.elem = seen.plan(t.Elem())
	case record:
		p.fields = visible(seen.fields(t, nil, nil))
	}
	if p.reads != noMethod && !p.hasTags() {
		p.decimal = decimalOf(t)
	}
	return p
}

func formOf(t reflect.Type) form {
	switch t {
	case reflect.TypeFor[json.Number]():
		return number
	case reflect.TypeFor[time.Time]():
		return instant
	case reflect.TypeFor[json.RawMessage]():
		return raw
	}
	switch kind := t.Kind(); {
	case kind == reflect.Struct && t.ConvertibleTo(reflect.TypeFor[jsonval.Value]()):
		return tree
	case kind == reflect.Pointer:
		return pointer
	case kind == reflect.Interface && t.NumMethod() == 0:
		return dynamic
	case isBytes(t):
		return text // in base64
	case kind >= reflect.Int && kind <= reflect.Int64:
		return signed
	case kind >= reflect.Uint && kind <= reflect.Uint64:
		return unsigned
	default:
		return map[reflect.Kind]form{
			reflect.Bool: boolean, reflect.Float32: float, reflect.Float64: float, reflect.String: text,
			reflect.Slice: list, reflect.Array: list, reflect.Map: mapping, reflect.Struct: record,
		}[kind]
	}
}

func isBytes(t reflect.Type) bool {
	return (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && t.Elem().Kind() == reflect.Uint8
}

func methodOf[JSON, Streaming, Text any](t reflect.Type) method {
	switch implements := reflect.PointerTo(t).Implements; {
	case implements(reflect.TypeFor[JSON]()) || implements(reflect.TypeFor[Streaming]()):
		return jsonMethod
	case implements(reflect.TypeFor[Text]()):
		return textMethod
	default:
		return noMethod
	}
}

// fields lists a struct's fields, with those of embedded structs in their place.
func (seen planner) fields(t reflect.Type, index []int, within []reflect.Type) (fields []field) {
	within = append(slices.Clip(within), t)
	for f := range t.Fields() {
		tag := f.Tag.Get("json")
		name, rest, _ := strings.Cut(tag, ",")
		options := strings.Split(rest, ",")
		at := slices.Concat(index, f.Index)
		target := f.Type
		if target.Kind() == reflect.Pointer && f.IsExported() {
			target = target.Elem()
		}
		switch {
		case tag == "-":
		case f.Anonymous && name == "" && target.Kind() == reflect.Struct:
			if !slices.Contains(within, target) {
				fields = append(fields, seen.fields(target, at, within)...)
			}
		case f.IsExported():
			entry := field{
				name: name, goName: f.Name, index: at, plan: seen.plan(f.Type), tagged: name != "",
				omitEmpty: slices.Contains(options, "omitempty"), omitZero: slices.Contains(options, "omitzero"),
			}
			if name == "" {
				entry.name = f.Name
			}
			if scalar := formOf(target); slices.Contains(options, "string") && scalar >= boolean && scalar <= number {
				entry.plan = &plan{typ: f.Type, form: quoted, elem: entry.plan}
			}
			fields = append(fields, entry)
		}
	}
	return fields
}

// visible applies encoding/json's rule for fields of the same name: the least
// nested wins, then the tagged one, and a tie hides them all.
func visible(fields []field) []field {
	return slices.DeleteFunc(slices.Clone(fields), func(f field) bool {
		return slices.ContainsFunc(fields, func(rival field) bool {
			if rival.name != f.name || slices.Equal(rival.index, f.index) {
				return false
			}
			return len(rival.index) < len(f.index) || len(rival.index) == len(f.index) && (rival.tagged || !f.tagged)
		})
	})
}
