package eval

import (
	"strings"
	"unicode"

	"github.com/google/cel-go/common/types"
)

// Casing is the name of a function that puts text in one letter case.
type Casing string

// Casings are all there are.
var Casings = []Casing{"lower", "upper", "fold", "lowerAscii", "upperAscii"}

// IsASCII reports whether the function changes only A to Z.
func (c Casing) IsASCII() bool { return strings.HasSuffix(string(c), "Ascii") }

// rest changes the letters that an ASCII function leaves.
func (c Casing) rest(text string) string {
	if !c.IsASCII() {
		return text
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r <= unicode.MaxASCII:
			return r
		case c == "lowerAscii":
			return unicode.ToLower(r)
		default:
			return unicode.ToUpper(r)
		}
	}, text)
}

// Recase is a change of letter case to one side of a test.
type Recase struct {
	Casing
	Apply bool // the function itself too, not only the letters that it leaves
	Part  bool // the text is sought inside another, so the spaces at its ends count
	Names bool // an object stands for the list of its names
}

// Applied returns text as the function gives it.
func (r Recase) Applied(text string) string { return str(r.apply(scratch(), text)) }

func (r Recase) apply(s *State, text string) Value {
	var before, after string
	if r.Part {
		trimmed := strings.TrimSpace(text)
		before, after, _ = strings.Cut(text, trimmed)
		text = trimmed
	}
	return types.String(before + str(Library()[string(r.Casing)].Overloads[0].run(s, []Value{types.String(text)})) + after)
}

// Run changes its operand, or the items of a list.
func (r Recase) Run(s *State, f *frame, args operands) Value {
	v, made := s.run(f, args[0]), &list{}
	if l, ok := v.(*list); ok {
		for _, item := range l.all(s) {
			made.add(s, r.change(s, item))
		}
		return made
	}
	if o, ok := v.(*object); ok && r.Names {
		for i := range o.len() {
			if KindOf(o.at(s, i)) != Null {
				made.add(s, r.change(s, types.String(o.name(i))))
			}
		}
		return made
	}
	return r.change(s, v)
}

func (r Recase) change(s *State, v Value) Value {
	if _, isText := v.(types.String); !isText {
		return v
	}
	if r.Apply {
		v = r.apply(s, str(v))
	}
	s.work(len(str(v)) / runeBytesPerStep)
	s.needRoom(2 * len(str(v)))
	changed := r.rest(str(v))
	if changed != str(v) {
		s.build(len(changed))
	}
	return types.String(changed)
}
