package eval

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

func str(v Value) string { return string(v.(types.String)) }

func (l library) addText() {
	l.add(operators.Add, "", givesText, func(s *State, a []Value) Value {
		s.build(len(str(a[0])) + len(str(a[1])))
		return types.String(str(a[0]) + str(a[1]))
	}, Text, Text)
	l.add("string", "string(output.total)", givesText, func(s *State, a []Value) Value {
		text := s.text(a[0])
		s.build(len(text))
		return types.String(text)
	}, Present)

	test := func(name string, holds func(s *State, text, part string) bool) {
		l.add(name, "input.email."+name+`("order")`, givesBool, func(s *State, a []Value) Value {
			s.work(len(str(a[1])) / scanBytesPerStep)
			return types.Bool(holds(s, str(a[0]), str(a[1])))
		}, Text, Text)
	}
	test("startsWith", func(_ *State, text, part string) bool { return strings.HasPrefix(text, part) })
	test("endsWith", func(_ *State, text, part string) bool { return strings.HasSuffix(text, part) })

	const outside = "asks for a position outside the text"
	for _, name := range []string{"lowerAscii", "upperAscii", "trim", "reverse"} {
		l.add(name, "output.name."+name+"()", givesText, stock(name, "is given unusable text"), Text)
	}
	l.add("strings.quote", "strings.quote(output.name)", givesText, stock("strings.quote", "is given unusable text"), Text)
	l.add("charAt", "output.sku.charAt(0)", givesText, stock("charAt", outside), Text, Number)
	l.add("substring", "output.sku.substring(0, 2)", givesText, stock("substring", outside), Text, Number, Number)
	l.add("substring", "", givesText, stock("substring", outside), Text, Number)

	// cel-go's versions of these take quadratic time or unbounded memory.
	withOptionalNumber := func(name, example string, result resultShape, run implementation, params ...Kind) {
		l.add(name, example, result, run, params...)
		l.add(name, example, result, run, append(params, Number)...)
	}
	withOptionalNumber("indexOf", `output.sku.indexOf("-")`, givesNumber, indexOf(false), Text, Text)
	withOptionalNumber("lastIndexOf", `output.sku.lastIndexOf("-")`, givesNumber, indexOf(true), Text, Text)
	withOptionalNumber("replace", `output.sku.replace(" ", "")`, givesText, replace, Text, Text, Text)
	withOptionalNumber("split", `output.name.split(" ")`, gives(ListOf(TextShape)), split, Text, Text)
	l.add("join", `output.tags.join(", ")`, givesText, join, List, Text)
	l.add("join", "", givesText, join, List)
	l.add("format", `"%.2f".format([output.total])`, givesText, format, Text, List)
}

func indexOf(last bool) implementation {
	return func(s *State, args []Value) Value {
		text, part := str(args[0]), str(args[1])
		from, to := 0, len(text)
		if len(args) == 3 {
			s.work(len(text) / runeBytesPerStep / 2)
			characters, ok := position(args[2], math.MaxInt)
			length := size(args[0])
			if !ok {
				return problem("asks for a position outside the text")
			}
			if characters >= length && part != "" { // as in CEL, even for lastIndexOf
				return whole(-1)
			}
			for range min(characters, length) {
				_, width := utf8.DecodeRuneInString(text[from:])
				from += width
			}
			to = min(to, from+len(part))
		}
		var at int
		if last {
			at = strings.LastIndex(text[:to], part)
		} else if at = strings.Index(text[from:], part); at >= 0 {
			at += from
		}
		if at < 0 {
			s.work(2 * (len(text) + len(part)) / scanBytesPerStep)
			return whole(-1)
		}
		if s.work((at + len(part)) / bytesPerStep); last {
			s.work((to - at) / bytesPerStep)
		}
		return whole(utf8.RuneCountInString(text[:at]))
	}
}

// atMost lowers count to the optional limit among args. A negative limit is none.
func atMost(count int, limit []Value) int {
	if len(limit) > 0 {
		if n, ok := position(limit[0], count); ok {
			return n
		}
	}
	return count
}

func replace(s *State, args []Value) Value {
	text, old, replacement := str(args[0]), str(args[1]), str(args[2])
	count := atMost(strings.Count(text, old), args[3:])
	s.work(count + len(text)/bytesPerStep)
	s.build(len(text) + count*(len(replacement)-len(old)))
	return types.String(strings.Replace(text, old, replacement, count))
}

func split(s *State, args []Value) Value {
	text, separator := str(args[0]), str(args[1])
	count := atMost(strings.Count(text, separator)+1, args[2:])
	s.work(count + len(text)/bytesPerStep)
	s.needRoom(count * bytesPerItem)
	parts := &list{built: make([]Value, 0, count)}
	for _, part := range strings.SplitN(text, separator, count) {
		parts.add(s, types.String(part))
	}
	return parts
}

// builder makes text within the budget.
type builder struct {
	state *State
	parts []string
}

func (b *builder) write(text string) {
	b.state.build(len(text) + bytesPerItem/2)
	b.parts = append(b.parts, text)
}

func (b *builder) value() Value { return types.String(strings.Join(b.parts, "")) }

func join(s *State, args []Value) Value {
	joined := builder{state: s}
	for i, item := range args[0].(*list).all(s) {
		if KindOf(item) == Null {
			return badItem(item, Text)
		}
		if i > 0 && len(args) == 2 {
			joined.write(str(args[1]))
		}
		joined.write(s.text(item))
	}
	return joined.value()
}

// format has the verbs of cel-go's, but its %f rounds as round does.
func format(s *State, args []Value) Value {
	result, values, used := builder{state: s}, args[1].(*list), 0
	for rest := str(args[0]); ; {
		before, after, found := strings.Cut(rest, "%")
		result.write(before)
		if !found {
			return result.value()
		}
		rest = strings.TrimLeft(after, ".0123456789")
		if rest == "" {
			return problem("has a % with nothing after it; write %% for a percent sign")
		}
		verb, precision := rest[0], after[:len(after)-len(rest)]
		rest = rest[1:]
		if verb == '%' {
			result.write("%")
			continue
		}
		if used == values.len() {
			return problem("has more places to fill than values")
		}
		text, ok := s.formatValue(values.at(s, used), verb, precision)
		if !ok {
			return problem("can only fill %s with any value, %d, %f, %.2f or %e with a number, and %x, %o or %b with a whole number")
		}
		result.write(text)
		used++
	}
}

func (s *State) formatValue(v Value, verb byte, precision string) (string, bool) {
	if s.work(20); verb != 's' {
		v = meaningOf(v)
	}
	isNumber := KindOf(v) == Number
	if isNumber {
		s.weigh(num(v))
	}
	switch {
	case verb == 'f' || verb == 'e':
		places, err := strconv.Atoi(strings.TrimPrefix(cmp.Or(precision, ".6"), "."))
		if !isNumber || err != nil || precision != "" && precision[0] != '.' || places > maxPlaces {
			return "", false
		}
		if verb == 'e' {
			return strconv.FormatFloat(num(v).Float64(), 'e', places, 64), true
		}
		return num(v).Fixed(places), true
	case precision != "":
	case verb == 's', verb == 'd' && isNumber:
		return s.text(v), true
	case isNumber && strings.IndexByte("xXob", verb) >= 0:
		n, isWhole := num(v).Int64()
		return fmt.Sprintf("%"+string(verb), n), isWhole
	case KindOf(v) == Text && (verb == 'x' || verb == 'X'):
		s.needRoom(4 * len(str(v)))
		return fmt.Sprintf("%"+string(verb), str(v)), true
	}
	return "", false
}
