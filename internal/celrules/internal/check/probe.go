package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/lazy"
	"github.com/intentd/intentd/internal/schema"
)

// Caret stands in a text for the word that is being written.
const Caret = "zzCaretzz"

// Probe learns from the checker what could be written in place of [Caret].
type Probe struct {
	Names []Name // nil unless the caret is a name in an expression
	// Data has the shapes of input, context and output.
	Data map[string]*schema.Shape
}

// Name is a variable, a field or a function.
type Name struct {
	Name    string
	Shape   *schema.Shape // nil for a function
	IsField bool
	Type    string // in words
	// Function is the full name of a function, such as math.abs, and Example a call of it.
	Function, Example string
}

var textOrBracket = lazy.Regexp(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[.[]\?|[][(){}?:]`)

// endAtCaret makes a whole expression of one that is half written, by closing whatever is open at the caret.
func endAtCaret(source string) string {
	before, _, found := strings.Cut(source, Caret)
	if !found {
		return source
	}
	const otherwise = " : null"
	var closers []string
	for _, token := range textOrBracket().FindAllString(before, -1) {
		last := len(closers) - 1
		if closer, opens := map[string]string{"(": ")", "[": "]", "[?": "]", "{": "}", "?": otherwise}[token]; opens {
			closers = append(closers, closer)
		} else if last >= 0 && (token == closers[last] || token == ":" && closers[last] == otherwise) {
			closers = closers[:last]
		}
	}
	slices.Reverse(closers)
	return before + Caret + strings.Join(closers, "")
}

// PlainName matches a name that an expression can use as it is, with no brackets.
var PlainName = lazy.Regexp(`^[A-Za-z_]\w*$`)

var isFunctionName = lazy.Regexp(`^[a-z][\w.]*$`) // the library has operators too

func valueName(name string, shape *schema.Shape) Name {
	return Name{Name: name, Shape: shape, Type: typeInWords(eval.KindsOf(shape))}
}

func typeInWords(kinds eval.Kind) string {
	switch {
	case kinds == eval.Any:
		return "any value"
	case kinds&eval.Null != 0 && kinds != eval.Null:
		return kinds.String() + ", or missing"
	}
	return kinds.String()
}

func (c *checker) namesInScope() (names []Name) {
	for _, local := range slices.Backward(c.locals) {
		if PlainName().MatchString(local.name) {
			names = append(names, valueName(local.name, local.Shape))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Variables)) {
		names = append(names, valueName(name, c.Variables[name].Shape))
	}
	return append(names, functions(func(f callable) bool { return !f.isMethod() })...)
}

// namesAfter returns what can follow a value and a dot.
func (c *checker) namesAfter(parent node) []Name {
	names, written := []Name{}, c.quote(parent)
	if _, isVariable := c.Variables[written]; !isVariable && parent.local == 0 && slices.Contains(namespaces, written) {
		for _, name := range functions(func(f callable) bool { return strings.HasPrefix(f.name, written+".") }) {
			name.Name = strings.TrimPrefix(name.Name, written+".")
			names = append(names, name)
		}
		return names
	}
	for _, field := range parent.Shape.Fields {
		if shape := field.Shape; PlainName().MatchString(field.Name) {
			name, kinds := valueName(field.Name, shape), eval.KindsOf(shape)
			if name.IsField = true; !field.Required {
				name.Type = typeInWords(kinds | eval.Null)
			}
			names = append(names, name)
		}
	}
	if parent.isTable && len(parent.Shape.Items.Fields) > 0 {
		for _, name := range slices.Sorted(maps.Keys(lookUpExamples)) {
			names = append(names, Name{Name: name, Function: name, Example: fmt.Sprintf(lookUpExamples[name], written, parent.Shape.Items.Fields[0].Name)})
		}
	}
	kinds := eval.KindsOf(parent.Shape)
	return append(names, functions(func(f callable) bool {
		// Those for a value that may be missing take anything, and would crowd every list.
		return (f.isMethod() || f.name == "size") && f.takes&kinds&eval.Present != 0 && (f.takes&eval.Present != eval.Present || kinds&eval.Null != 0)
	})...)
}

// callable is a function of the library, or a macro.
type callable struct {
	name, example string
	takes         eval.Kind // as its first value
}

func (f callable) isMethod() bool { return strings.Contains(f.example, "."+f.name+"(") }

func functions(wanted func(callable) bool) (names []Name) {
	all := map[string]callable{}
	for name, function := range eval.Library() {
		f := callable{name: name, example: function.Example}
		for _, overload := range function.Overloads {
			if len(overload.Params) > 0 {
				f.takes |= overload.Params[0]
			}
		}
		all[name] = f
	}
	for name, example := range macros {
		receiver, _, _ := strings.Cut(example, ".")
		all[name] = callable{name, example, cmp.Or(map[string]eval.Kind{"list": eval.List, "object": eval.Object}[receiver], eval.Any)}
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if f := all[name]; f.example != "" && isFunctionName().MatchString(name) && wanted(f) {
			names = append(names, Name{Name: name, Function: name, Example: f.example})
		}
	}
	return names
}
