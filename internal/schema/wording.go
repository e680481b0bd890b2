package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/unicode/norm"

	"github.com/intentd/intentd/internal/jsonval"
)

// requirement returns what a failed limit on text or a number asks for, to follow "must be", or "".
func requirement(failed any) string {
	switch k := failed.(type) {
	case *kind.Format:
		return DescribeFormat(k.Want)
	case *kind.Pattern:
		return "text that matches the pattern `" + k.Want + "`"
	case *kind.MinLength:
		return "at least " + count(k.Want, "character") + " long"
	case *kind.MaxLength:
		return "at most " + count(k.Want, "character") + " long"
	case *kind.Minimum:
		return "at least " + decimal(k.Want)
	case *kind.Maximum:
		return "at most " + decimal(k.Want)
	case *kind.ExclusiveMinimum:
		return "more than " + decimal(k.Want)
	case *kind.ExclusiveMaximum:
		return "less than " + decimal(k.Want)
	case *kind.MultipleOf:
		return "a multiple of " + decimal(k.Want)
	}
	return ""
}

// requirement adds an example of a format, but not to a finding about an
// answer: a model copies the example, which then passes the check.
func (w *writer) requirement(failed any) string {
	if k, isFormat := failed.(*kind.Format); isFormat && w.subject != "answer" {
		if format := formatNamed(k.Want); format.example != "" {
			return format.wanted + ", such as " + quote(format.example)
		}
	}
	return requirement(failed)
}

func (w *writer) message(f fault) string {
	name := w.name(f.path)
	value, present := w.at(f.path)
	switch k := f.kind.(type) {
	case *gaveUp:
		if k.pattern != "" {
			return fmt.Sprintf("%s could not be checked: matching the pattern `%s` took too long. Use shorter text that fits the pattern.", name, k.pattern)
		}
		return name + " could not be checked: it nests too many alternatives inside each other. Make it less deeply nested, and check each part against the schema."
	case *mismatch:
		if !present {
			return fmt.Sprintf("%s is missing. Add it: it must be %s.", name, w.wanted(k))
		}
		if text := w.missedAmongMany(k, value, f.node); text != "" {
			return name + text
		}
		return fmt.Sprintf("%s must be %s, but it is %s.%s", name, w.wanted(k), w.show(value, f.node), w.hint(k, value))
	case missing:
		return name + w.missingField(f, k)
	case missingOneOf:
		return fmt.Sprintf("%s must have the field %s. Add one of them.", name, series(k.names, "or"))
	case unknownField:
		return name + " is not an allowed field." + w.unknownField(f)
	case badName:
		return name + " is not an allowed field name." + w.nameRequirements(k.faults)
	case *kind.MinLength:
		return fmt.Sprintf("%s must be %s, but it has %d: %s.", name, requirement(k), k.Got, w.show(value, f.node))
	case *kind.MaxLength:
		return fmt.Sprintf("%s must be %s, but it has %d: %s.", name, requirement(k), k.Got, w.show(value, f.node))
	case *kind.FalseSchema, *kind.AdditionalItems:
		if len(f.path)+len(w.base) == 0 {
			return name + " cannot be valid, because its schema allows no value."
		}
		return name + " is not allowed here. Remove it."
	case *kind.Not:
		return name + w.excluded(f, value)
	case *kind.OneOf:
		return fmt.Sprintf("%s must fit exactly one of the schema's alternatives, but it is %s, which fits both number %d and number %d.",
			name, w.show(value, f.node), k.Subschemas[0]+1, k.Subschemas[1]+1)
	case *kind.UniqueItems:
		first, second := append(slices.Clip(f.path), strconv.Itoa(k.Duplicates[0])), append(slices.Clip(f.path), strconv.Itoa(k.Duplicates[1]))
		repeated, _ := w.at(first)
		return fmt.Sprintf("%s must not repeat an item, but %s is the same as %s: %s. Remove every repeat.", name, w.name(second), w.name(first), w.show(repeated, f.node))
	}
	if text := counted(f); text != "" {
		return name + text
	}
	if wanted := w.requirement(f.kind); wanted != "" {
		if _, isFormat := f.kind.(*kind.Format); isFormat && f.node.format() == FormatFile {
			return fmt.Sprintf("%s must be %s.", name, wanted)
		}
		return fmt.Sprintf("%s must be %s, but it is %s.", name, wanted, w.show(value, f.node))
	}
	// What remains comes from a meta-schema, or from keywords that are not asserted.
	return fmt.Sprintf("%s must fit its schema, but it is %s.", name, w.show(value, f.node))
}

// counted words a failed limit on how many items or fields there are, or returns "".
func counted(f fault) string {
	has := func(limit string, want int, noun string, got int) string {
		return fmt.Sprintf(" must have %s %s, but it has %d.", limit, count(want, noun), got)
	}
	contains := func(limit string, want, got int) string {
		return fmt.Sprintf(" must have %s %s fitting the schema %s, but it has %d.", limit, count(want, "item"), f.node.source.Get("contains").Brief(), got)
	}
	switch k := f.kind.(type) {
	case *kind.MinItems:
		return has("at least", k.Want, "item", k.Got)
	case *kind.MaxItems:
		return has("at most", k.Want, "item", k.Got)
	case *kind.MinProperties:
		return has("at least", k.Want, "field", k.Got)
	case *kind.MaxProperties:
		return has("at most", k.Want, "field", k.Got)
	case *kind.Contains:
		return contains("at least", 1, 0)
	case *kind.MinContains:
		return contains("at least", k.Want, len(k.Got))
	case *kind.MaxContains:
		return contains("at most", k.Want, len(k.Got))
	}
	return ""
}

// wanted lists what would do, to follow "must be".
func (w *writer) wanted(m *mismatch) string {
	var words []string
	unlisted := 0
	for _, list := range m.lists {
		room := min(len(list), mostListed-len(words))
		for _, value := range list[:room] {
			if word := value.Brief(); !slices.Contains(words, word) {
				words = append(words, word)
			}
		}
		unlisted += len(list) - room
	}
	if unlisted > 0 {
		words = append(words, "one of the schema's "+count(unlisted, "other value"))
	}
	for _, failed := range m.others {
		if word := w.requirement(failed); !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	if words == nil {
		return m.types.String()
	}
	words = append(words, m.types.words()...)
	return series(words, "or")
}

// hint names the likely slip behind a mismatch, in a sentence with a leading space, or returns "".
func (w *writer) hint(m *mismatch, value any) string {
	text, isText := value.(string)
	if !isText {
		if v, isScalar := scalar(value); isScalar && !v.IsNull() && m.types&String != 0 {
			return " Put it in quotes."
		}
		return ""
	}
	if m.types&^(String|Null) != 0 {
		if inner, err := jsonval.Parse(text); err == nil && m.types.Admits(inner) {
			if inner.Kind() >= jsonval.Array {
				return " Send the JSON itself, without quotes around it."
			}
			return " Write it without quotes."
		}
	}
	if m.lists == nil {
		return ""
	}
	closest := w.closest(text, func() (texts []string) {
		for _, v := range slices.Concat(m.lists...) {
			if v.Kind() == jsonval.String {
				texts = append(texts, v.Text())
			}
		}
		return texts
	})
	if closest == "" || closest == text {
		return ""
	}
	if norm.NFC.String(closest) == norm.NFC.String(text) {
		return fmt.Sprintf(" They look alike but are encoded differently: write %+q, not %+q.", closest, text)
	}
	return " Did you mean " + quote(closest) + "?"
}

func (w *writer) missingField(f fault, k missing) string {
	text := " is missing. Add it"
	if k.because != "" {
		text = fmt.Sprintf(" is missing, and is needed when %s is given. Add it", k.because)
	}
	for _, n := range f.node.field(f.path[len(f.path)-1]).node.conjuncts() {
		if n.enum != nil || n.Types != nil {
			return text + ": it must be " + w.wanted(n.wanted(n.types)) + "."
		}
	}
	return text + "."
}

func (w *writer) unknownField(f fault) string {
	last := len(f.path) - 1
	parent, _ := w.at(f.path[:last])
	object, _ := parent.(map[string]any)
	closest := w.closest(f.path[last], func() (absent []string) {
		w.compared += len(f.node.fields) / 16 // passing over a field is cheaper than comparing it, but not free
		for _, field := range f.node.fields {
			if _, present := object[field.name]; !present && field.node != nil {
				absent = append(absent, field.name)
			}
		}
		return absent
	})
	if closest != "" {
		return " Did you mean " + closest + "? Rename it or remove it."
	}
	if len(f.node.fields) == 0 || len(f.node.fields) > mostListed || f.node.patterned != nil {
		return " Remove it."
	}
	var names []string
	for _, field := range f.node.fields {
		names = append(names, field.name)
	}
	return " Remove it; this object takes only " + series(names, "and") + "."
}

func (w *writer) nameRequirements(faults []fault) string {
	var wanted []string
	for _, f := range faults {
		if m, ok := f.kind.(*mismatch); ok {
			wanted = append(wanted, w.wanted(m))
		} else if what := w.requirement(f.kind); what != "" {
			wanted = append(wanted, what)
		}
	}
	if wanted == nil {
		return " Rename it or remove it."
	}
	return " A name must be " + strings.Join(wanted, " and ") + "."
}

// excluded words a failed `not`.
func (w *writer) excluded(f fault, value any) string {
	not := f.node.not
	if _, isObject := value.(map[string]any); isObject && not != nil && not.required > 0 && len(not.source.Members()) == 1 {
		if not.required == 1 {
			return fmt.Sprintf(" must not have the field %s. Remove it.", not.Required[0])
		}
		return fmt.Sprintf(" must not have the fields %s together. Remove one of them.", series(not.Required, "and"))
	}
	if not != nil && not.enum != nil {
		return fmt.Sprintf(" must not be %s. Give another value.", w.show(value, f.node))
	}
	return fmt.Sprintf(" must not fit the schema %s, but it is %s, which does.", f.node.source.Get("not").Brief(), w.show(value, f.node))
}
