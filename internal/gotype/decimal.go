package gotype

import (
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// decimal describes a type that holds a number behind its own marshaling
// methods, as those of math/big and of the decimal libraries do.
type decimal struct {
	typ      reflect.Type
	holds    schema.Types // Number or Integer
	quoted   bool         // it reads its digits only from a string
	nullable bool         // its zero value is null
}

// decimalOf returns nil for any other type. Such types share no interface, so
// they are known by what they do: give a number back, and refuse all else.
func decimalOf(t reflect.Type) *decimal {
	takes := func(text string) bool { return tryReading(t, text) }
	if slices.ContainsFunc([]string{`"twelve"`, `true`, `[12]`, `{}`}, takes) {
		return nil
	}
	d := &decimal{typ: t, quoted: !takes(`12`)}
	zero, err := tryWriting(t)
	d.nullable = err == nil && zero.IsNull()
	switch {
	case d.keeps("12.5"):
		d.holds = schema.Number
	case !d.quoted && !takes(`12.5`) && d.keeps("12"):
		d.holds = schema.Integer
	default:
		return nil
	}
	return d
}

// The app's methods do not expect these trials, so a panic counts as a refusal.

func (d *decimal) keeps(literal string) bool {
	defer func() { _ = recover() }()
	return d.decode(jsonval.NewNumber(literal), reflect.New(d.typ).Elem()) == nil
}

func tryReading(t reflect.Type, text string) bool {
	defer func() { _ = recover() }()
	return jsonv2.Unmarshal([]byte(text), reflect.New(t).Interface()) == nil
}

// tryWriting returns the JSON of the zero value.
func tryWriting(t reflect.Type) (_ jsonval.Value, err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("%v", panicked)
		}
	}()
	return marshal(reflect.Zero(t))
}

// decode reads a number, and refuses one that the type would round.
func (d *decimal) decode(v jsonval.Value, to reflect.Value) *Mismatch {
	n, ok := numberIn(v)
	switch {
	case !ok && v.Text() != "" && strings.Trim(v.Text(), "+-.0123456789eE") == "" && !d.mayBeCode():
		return want(v, "a number in plain digits") // some types make one of `.-5`, or take any exponent
	case !ok:
		return unmarshal(v, to) // it may have a spelling of its own
	}
	digits := n.Text()
	if d.holds == schema.Integer || strings.ContainsAny(digits, "eE") { // not every type reads 40.0 or 4e1 as 40
		digits, _ = plainDigits(n.Rat())
	}
	given := jsonval.NewNumber(digits)
	if d.quoted {
		given = jsonval.NewString(digits)
	}
	to.SetZero()
	if f, ok := reflect.TypeAssert[*big.Float](to.Addr()); ok {
		f.SetPrec(64 + 4*uint(len(digits))) // left at zero, it would round to 64 bits
	}
	if unmarshal(given, to) != nil {
		return want(v, "a number that a "+d.typ.String()+" can hold")
	}
	written, _ := marshal(to) // a failure gives null
	if kept, _ := numberIn(written); !kept.Equal(n) {
		return want(v, "a number with fewer digits")
	}
	return nil
}

// encode writes a number, or its digits as a string where the shape has no place for a number.
func (d *decimal) encode(v reflect.Value, shape *schema.Shape) (jsonval.Value, error) {
	written, err := marshal(v)
	switch n, ok := numberIn(written); {
	case !ok: // such as null, NaN or 1/3, for the schema to judge
		return written, err
	case shape.Types&schema.String == 0:
		return n, nil
	case !shape.Types.Admits(n) || written.Kind() == jsonval.String && d.mayBeCode():
		return jsonval.NewString(n.Text()), nil
	default:
		return n, nil
	}
}

// mayBeCode reports whether the type could as well hold an ID or a version, which is text unless a schema says otherwise.
func (d *decimal) mayBeCode() bool {
	return d.holds == schema.Integer || d.typ.Kind() == reflect.String
}

// numberIn returns the number that v is or spells, in digits or as big.Rat's fraction.
func numberIn(v jsonval.Value) (jsonval.Value, bool) {
	above, below, isFraction := strings.Cut(v.Text(), "/")
	n, ok := parseNumber(above)
	if !ok || !isFraction {
		return n, ok
	}
	divisor, ok := parseNumber(below)
	if !ok || divisor.Rat().Sign() == 0 {
		return jsonval.Value{}, false
	}
	digits, exact := plainDigits(new(big.Rat).Quo(n.Rat(), divisor.Rat()))
	n, ok = parseNumber(digits)
	return n, ok && exact
}

func parseNumber(text string) (jsonval.Value, bool) {
	n, err := jsonval.Parse(text)
	return n, err == nil && n.Kind() == jsonval.Number
}

func plainDigits(r *big.Rat) (digits string, exact bool) {
	places, exact := r.FloatPrec()
	return r.FloatString(places), exact
}
