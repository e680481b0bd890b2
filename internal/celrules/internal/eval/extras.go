package eval

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/google/cel-go/common/types"

	"github.com/intentd/intentd/internal/celrules/internal/decimal"
	"github.com/intentd/intentd/internal/schema"
)

// addOptionals adds CEL's optional values. Here one is the value itself, or null.
func (l library) addOptionals() {
	l.add("optional.of", "optional.of(output.total)", givesFirst, same, Any)
	givesFirstOrNull := func(args []*schema.Shape) *schema.Shape { return Either(args[0], NullShape) }
	l.add("optional.ofNonZeroValue", "optional.ofNonZeroValue(output.note)", givesFirstOrNull, func(_ *State, a []Value) Value {
		if isZero(asWritten(a[0])) {
			return types.NullValue
		}
		return a[0]
	}, Any)
	for _, name := range []string{"optional.unwrap", "unwrapOpt"} {
		l.add(name, "[output.?note].unwrapOpt()", givesFirst, func(s *State, a []Value) Value {
			return keep(s, a[0], func(item Value) bool { return KindOf(item) != Null })
		}, List)
	}
}

func isZero(v Value) bool {
	switch KindOf(v) {
	case Number:
		return num(v).Sign() == 0
	case Text:
		return str(v) == ""
	case List, Object:
		return size(v) == 0
	case Duration:
		return span(v) == 0
	default:
		return v == types.False
	}
}

// addEncoders adds CEL's encoders, with text standing in for bytes.
func (l library) addEncoders() {
	l.add("base64.encode", "base64.encode(output.name)", givesText, func(s *State, a []Value) Value {
		s.build(3 * len(str(a[0])))
		return types.String(base64.StdEncoding.EncodeToString([]byte(str(a[0]))))
	}, Text)
	l.add("base64.decode", "base64.decode(output.payload)", givesText, func(s *State, a []Value) Value {
		s.build(2 * len(str(a[0])))
		decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(str(a[0]), "="))
		if err != nil || !utf8.Valid(decoded) {
			return problem("is given something other than text in base64")
		}
		return types.String(decoded)
	}, Text)
	l.add("json.encode", "json.encode(output)", givesText, func(s *State, a []Value) Value {
		return types.String(s.json(a[0]).String())
	}, Any)
}

func (l library) addBits() {
	l.add("math.bitNot", "math.bitNot(output.flags)", givesNumber, stock("math.bitNot", "is out of range"), Number)
	for _, name := range []string{"math.bitAnd", "math.bitOr", "math.bitXor", "math.bitShiftLeft", "math.bitShiftRight"} {
		l.add(name, name+"(output.flags, 4)", givesNumber, stock(name, "is out of range"), Number, Number)
	}
}

func toWhole(s *State, args []Value) Value {
	if d, ok := args[0].(date); ok {
		return s.number(decimal.Int(s.local(d).Unix()))
	}
	n := toNumber(s, args)
	if KindOf(n) != Number {
		return n
	}
	if KindOf(args[0]) == Text && !num(n).IsWhole() {
		return problem("is given text that is not a whole number")
	}
	return s.number(num(n).Trunc())
}

func toUnsigned(s *State, args []Value) Value {
	if n := toNumber(s, args); KindOf(n) == Number && num(n).Sign() < 0 {
		return problem("is given a number below zero")
	}
	return toWhole(s, args)
}
