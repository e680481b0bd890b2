package gotype

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/intentd/intentd/internal/jsonval"
)

// Mismatch is a JSON value that a Go type cannot hold.
type Mismatch struct {
	Path    string // a JSON Pointer
	Message string // an instruction that names the path and the value

	got    jsonval.Value
	wanted string
}

func (m *Mismatch) Error() string { return m.Message }

// Decode reads v into the value that target points to. Members that the type
// lacks are skipped, and null leaves its target as it is.
func Decode(v jsonval.Value, target any) *Mismatch {
	to := reflect.ValueOf(target)
	if to.Kind() != reflect.Pointer || to.IsNil() {
		return &Mismatch{Message: fmt.Sprintf("cannot decode into %T: pass a pointer", target)}
	}
	m := planFor(to.Type().Elem()).decode(v, to.Elem())
	if m != nil {
		subject := "The value"
		if m.Path != "" {
			subject = jsonval.Dotted(m.Path)
		}
		m.Message = fmt.Sprintf("%s is %s. It must be %s.", subject, m.got.Brief(), m.wanted)
	}
	return m
}

func want(got jsonval.Value, wanted string) *Mismatch { return &Mismatch{got: got, wanted: wanted} }

// under builds the path on the way back up, so that success pays nothing for it.
func (m *Mismatch) under(token string) *Mismatch {
	m.Path = jsonval.Join("", token) + m.Path
	return m
}

func (p *plan) decode(v jsonval.Value, to reflect.Value) *Mismatch {
	if v.IsNull() {
		return nil
	}
	if p.decimal != nil {
		return p.decimal.decode(v, to)
	}
	if p.reads != noMethod || p.base64 {
		return unmarshal(v, to)
	}
	switch p.form {
	case boolean:
		if v.Kind() != jsonval.Bool {
			return want(v, "true or false")
		}
		to.SetBool(v.Bool())
	case text:
		if v.Kind() != jsonval.String {
			return want(v, "text")
		}
		to.SetString(v.Text())
	case signed, unsigned, float, number:
		return p.decodeNumber(v, to)
	case instant:
		return decodeTime(v, to)
	case tree:
		to.Set(reflect.ValueOf(v).Convert(p.typ))
	case raw:
		to.SetBytes(v.AppendJSON(nil))
	case dynamic:
		to.Set(reflect.ValueOf(v.Any()))
	case pointer:
		to.Set(reflect.New(p.elem.typ))
		return p.elem.decode(v, to.Elem())
	case list:
		return p.decodeList(v, to)
	case mapping:
		return p.decodeMapping(v, to)
	case record:
		return p.decodeRecord(v, to)
	case quoted:
		inner, err := jsonval.Parse(v.Text())
		if v.Kind() != jsonval.String || err != nil || p.elem.decode(inner, to) != nil {
			return want(v, "a "+p.typ.String()+" in quotes")
		}
	default:
		return want(v, "absent, since JSON cannot fill a "+p.typ.String())
	}
	return nil
}

func unmarshal(v jsonval.Value, to reflect.Value) *Mismatch {
	if jsonv2.Unmarshal(v.AppendJSON(nil), to.Addr().Interface()) != nil {
		// The error is left out: it is the app's text, which a model must not see.
		return want(v, "a valid "+to.Type().String())
	}
	return nil
}

func (p *plan) decodeNumber(v jsonval.Value, to reflect.Value) *Mismatch {
	switch p.form {
	case signed:
		n, ok := v.Int64()
		if !ok || to.OverflowInt(n) {
			most := int64(math.MaxInt64) >> (64 - p.typ.Bits())
			return want(v, fmt.Sprintf("a whole number from %d to %d", -most-1, most))
		}
		to.SetInt(n)
	case unsigned:
		n, ok := toUint64(v)
		if !ok || to.OverflowUint(n) {
			return want(v, fmt.Sprintf("a whole number from 0 to %d", uint64(math.MaxUint64)>>(64-p.typ.Bits())))
		}
		to.SetUint(n)
	case float:
		f, ok := v.Float64()
		if !ok || to.OverflowFloat(f) {
			return want(v, "a number of ordinary size")
		}
		if to.SetFloat(f); roundsBadly(v, to.Float()) {
			return want(v, "a number with fewer digits")
		}
	default:
		if v.Kind() != jsonval.Number {
			return want(v, "a number")
		}
		to.Set(reflect.ValueOf(json.Number(v.Text())))
	}
	return nil
}

// roundsBadly reports a whole number that changes, and a fraction that becomes
// whole: 0.99999999999999999 has passed checks that 1 would not.
func roundsBadly(exact jsonval.Value, rounded float64) bool {
	if strings.ContainsAny(exact.Text(), ".eE") {
		return rounded == math.Trunc(rounded) && !exact.IsInteger()
	}
	return math.Abs(rounded) >= 1<<24 && exact.Rat().Cmp(new(big.Rat).SetFloat64(rounded)) != 0
}

func toUint64(v jsonval.Value) (uint64, bool) {
	if n, ok := v.Int64(); ok {
		return uint64(n), n >= 0
	}
	n := v.Rat().Num()
	return n.Uint64(), v.IsInteger() && n.IsUint64()
}

func decodeTime(v jsonval.Value, to reflect.Value) *Mismatch {
	layout := time.RFC3339
	if len(v.Text()) == len(time.DateOnly) {
		layout = time.DateOnly
	}
	// RFC 3339 allows a lower-case t and z; time.Parse does not.
	t, err := time.Parse(layout, strings.ToUpper(v.Text()))
	if err != nil {
		return want(v, "a date written YYYY-MM-DD, or a time written YYYY-MM-DDThh:mm:ss+hh:mm")
	}
	to.Set(reflect.ValueOf(t))
	return nil
}

func (p *plan) decodeList(v jsonval.Value, to reflect.Value) *Mismatch {
	if v.Kind() != jsonval.Array {
		return want(v, "a list")
	}
	items := v.Items()
	if p.typ.Kind() == reflect.Slice {
		to.Set(reflect.MakeSlice(p.typ, len(items), len(items)))
	} else if len(items) != to.Len() {
		return want(v, fmt.Sprintf("a list of %d", to.Len()))
	}
	for i, item := range items {
		if m := p.elem.decode(item, to.Index(i)); m != nil {
			return m.under(strconv.Itoa(i))
		}
	}
	return nil
}

func (p *plan) decodeMapping(v jsonval.Value, to reflect.Value) *Mismatch {
	if v.Kind() != jsonval.Object {
		return want(v, "an object")
	}
	to.Set(reflect.MakeMapWithSize(p.typ, len(v.Members())))
	for _, member := range v.Members() {
		value := reflect.New(p.elem.typ).Elem()
		if m := p.elem.decode(member.Value, value); m != nil {
			return m.under(member.Name)
		}
		key, ok := p.decodeKey(member.Name)
		if !ok || to.MapIndex(key).IsValid() {
			return want(v, "an object whose names are each a different "+p.typ.Key().String())
		}
		to.SetMapIndex(key, value)
	}
	return nil
}

// decodeKey leaves a key that is no string to the library, which reads keys only as part of a map.
func (p *plan) decodeKey(name string) (reflect.Value, bool) {
	if p.typ.Key().Kind() == reflect.String {
		return reflect.ValueOf(name).Convert(p.typ.Key()), true
	}
	single := reflect.New(p.keySet()).Elem()
	if unmarshal(jsonval.NewObject().With(name, jsonval.NewBool(true)), single) != nil {
		return reflect.Value{}, false
	}
	return single.MapKeys()[0], true
}

func (p *plan) decodeRecord(v jsonval.Value, to reflect.Value) *Mismatch {
	if v.Kind() != jsonval.Object {
		return want(v, "an object")
	}
	for i := range p.fields {
		f := &p.fields[i]
		member, found := v.Lookup(f.name)
		if !found {
			continue
		}
		if m := f.plan.decode(member, f.settable(to)); m != nil {
			return m.under(f.name)
		}
	}
	return nil
}

// settable returns the field within a struct, allocating embedded pointers on the way.
func (f *field) settable(v reflect.Value) reflect.Value {
	for _, i := range f.index {
		if v.Kind() == reflect.Pointer {
			if v.IsNil() {
				v.Set(reflect.New(v.Type().Elem()))
			}
			v = v.Elem()
		}
		v = v.Field(i)
	}
	return v
}
