package gotype

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// Encode returns a Go value as JSON. Where Go has one spelling and JSON has
// two, the shape picks: a time.Time is a date in a date field, a decimal is a
// string in a string field, a nil slice is an empty list, and a nil field is
// left out unless null is allowed.
func Encode(value any, shape *schema.Shape) (jsonval.Value, error) {
	return encodeDynamic(reflect.ValueOf(value), shape, 0)
}

func encodeDynamic(v reflect.Value, shape *schema.Shape, depth int) (jsonval.Value, error) {
	if !v.IsValid() {
		return jsonval.Value{}, nil
	}
	return planFor(v.Type()).encode(v, shape, depth)
}

func (p *plan) encode(v reflect.Value, shape *schema.Shape, depth int) (jsonval.Value, error) {
	if shape == nil {
		shape = schema.Anything
	}
	// Pointers and interfaces add levels that JSON lacks, so this only stops
	// cycles. The limit on nesting is the engine's to check.
	if depth > 4*jsonval.MaxDepth {
		return jsonval.Value{}, jsonval.ErrTooDeep
	}
	if p.decimal != nil {
		return p.decimal.encode(v, shape)
	}
	if p.writes != noMethod || p.base64 {
		return marshal(v)
	}
	switch p.form {
	case boolean:
		return jsonval.NewBool(v.Bool()), nil
	case text:
		return jsonval.NewString(v.String()), nil
	case signed:
		return jsonval.NewInt(v.Int()), nil
	case unsigned:
		return jsonval.NewNumber(strconv.FormatUint(v.Uint(), 10)), nil
	case float:
		if f := v.Float(); math.IsNaN(f) || math.IsInf(f, 0) {
			return jsonval.Value{}, fmt.Errorf("JSON has no number %v", f)
		}
		return jsonval.NewNumber(string(jsontext.AppendFloat(nil, v.Float(), p.typ.Bits()))), nil
	case number:
		if n, ok := parseNumber(cmp.Or(v.String(), "0")); ok {
			return n, nil
		}
		return jsonval.Value{}, fmt.Errorf("the json.Number %s is not a number", jsonval.NewString(v.String()).Brief())
	case instant:
		layout := time.RFC3339Nano
		if shape.Format == "date" {
			layout = time.DateOnly
		}
		return jsonval.NewString(v.Interface().(time.Time).Format(layout)), nil
	case tree:
		return v.Convert(reflect.TypeFor[jsonval.Value]()).Interface().(jsonval.Value), nil
	case raw:
		if v.Len() == 0 {
			return jsonval.Value{}, nil
		}
		return jsonval.Parse(string(v.Bytes()))
	case dynamic, pointer:
		return encodeDynamic(v.Elem(), shape, depth+1)
	case list:
		return p.encodeList(v, shape, depth+1)
	case mapping:
		return p.encodeMapping(v, shape, depth+1)
	case record:
		return p.encodeRecord(v, shape, depth+1)
	case quoted:
		inner, err := p.elem.encode(v, nil, depth)
		if inner.IsNull() {
			return inner, err
		}
		return jsonval.NewString(inner.String()), err
	default:
		return jsonval.Value{}, fmt.Errorf("JSON has no form for a %s", p.typ)
	}
}

func marshal(v reflect.Value) (jsonval.Value, error) {
	encoded, err := jsonv2.Marshal(v.Interface(), jsonv2.Deterministic(true))
	if err != nil {
		return jsonval.Value{}, err
	}
	return jsonval.Parse(string(encoded))
}

func (p *plan) encodeList(v reflect.Value, shape *schema.Shape, depth int) (_ jsonval.Value, err error) {
	items := make([]jsonval.Value, v.Len())
	for i := range items {
		if items[i], err = p.elem.encode(v.Index(i), shape.Items, depth); err != nil {
			return jsonval.Value{}, err
		}
	}
	return jsonval.NewArray(items...), nil
}

func (p *plan) encodeMapping(v reflect.Value, shape *schema.Shape, depth int) (jsonval.Value, error) {
	members := make([]jsonval.Member, 0, v.Len())
	for key, element := range v.Seq2() {
		name, err := p.encodeKey(key)
		if err != nil {
			return jsonval.Value{}, err
		}
		value, err := p.elem.encode(element, shape.Member(name), depth)
		if err != nil {
			return jsonval.Value{}, err
		}
		members = append(members, jsonval.Member{Name: name, Value: value})
	}
	slices.SortFunc(members, func(a, b jsonval.Member) int { return strings.Compare(a.Name, b.Name) })
	if len(slices.CompactFunc(members, func(a, b jsonval.Member) bool { return a.Name == b.Name })) < v.Len() {
		return jsonval.Value{}, fmt.Errorf("two keys of a %s are written alike", p.typ)
	}
	return jsonval.NewObject(members...), nil
}

// encodeKey is the reverse of decodeKey.
func (p *plan) encodeKey(key reflect.Value) (string, error) {
	if key.Kind() == reflect.String {
		return key.String(), nil
	}
	single := reflect.MakeMap(p.keySet())
	single.SetMapIndex(key, reflect.ValueOf(true))
	object, err := marshal(single)
	if err != nil {
		return "", err
	}
	return object.Members()[0].Name, nil
}

func (p *plan) encodeRecord(v reflect.Value, shape *schema.Shape, depth int) (jsonval.Value, error) {
	members := make([]jsonval.Member, 0, len(p.fields))
	for i := range p.fields {
		f := &p.fields[i]
		element, nilEmbedded := v.FieldByIndexErr(f.index)
		if nilEmbedded != nil || f.omitted(element) {
			continue
		}
		wanted := shape.Member(f.name)
		value, err := f.plan.encode(element, wanted, depth)
		if err != nil {
			return jsonval.Value{}, err
		}
		if !value.IsNull() || wanted != nil && wanted.Types&schema.Null != 0 {
			members = append(members, jsonval.Member{Name: f.name, Value: value})
		}
	}
	return jsonval.NewObject(members...), nil
}

func (f *field) omitted(v reflect.Value) bool {
	switch kind := v.Kind(); {
	case f.omitZero && v.IsZero():
		return true
	case kind == reflect.Slice || kind == reflect.Map:
		return f.omitEmpty && v.Len() == 0
	default:
		return f.omitEmpty && kind != reflect.Struct && v.IsZero()
	}
}
