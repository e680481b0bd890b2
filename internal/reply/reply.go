// Package reply finds the answer in what a model wrote, without guessing.
//
// It takes off packaging (fences, prose, reasoning blocks) and mends slips
// that have one reading (a trailing comma, a comment, a raw line break in a
// string). It never completes, coerces or drops data, never looks inside a
// broken value, and never picks one of two answers: a retry costs a model
// call, while a wrong guess would be passed on as a checked answer.
package reply

import (
	"slices"
	"strings"
	"unicode"

	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// Want describes the answer that was asked for.
type Want struct {
	// Types are the root types worth considering. Zero means any.
	Types schema.Types
	// Schema is the schema that the model was shown, or an array of such
	// documents. It serves to spot a reply that sends it back.
	Schema jsonval.Value
	// Shape, if set, tells a citation such as [1] from a list answer, and a
	// field named like a schema keyword from an echo.
	Shape *schema.Shape
}

// Read returns the one JSON value in text, with a warning sentence for each
// kind of repair that it took. The value may be of a type that is not wanted,
// if it is the only one: the schema check explains that best.
func Read(text string, want Want) (value jsonval.Value, repairs []string, problem *Problem) {
	if want.Types == 0 {
		want.Types = schema.AnyType
	}
	value, err := jsonval.Parse(text)
	if err != nil || !want.admits(value) {
		if bare, mended, found := want.bare(text); found {
			return bare, mended.sentences(), nil
		}
	}
	if err != nil {
		var found candidate
		var mended repair
		if found, mended, problem = search(text, want); problem != nil {
			return jsonval.Value{}, nil, problem
		}
		value, text, repairs = found.value, found.source, mended.sentences()
	}
	switch {
	case want.echoedBy(value):
		if !want.allowsNesting(value) {
			return jsonval.Value{}, nil, &Problem{Message: echoed}
		}
		repairs = append(repairs, "The answer has its fields under `properties`, which the schema allows. Mark a field as required to refuse that.")
	case value.Kind() == jsonval.String && !want.admits(value) && startsContainer(value.Text()):
		return jsonval.Value{}, nil, &Problem{Message: quoted}
	}
	if problem = eatenLetter(text); problem != nil {
		return jsonval.Value{}, nil, problem
	}
	return value, repairs, nil
}

// admits reports whether v is of a wanted type. Whether a number is whole is
// left to the schema check, so that 2.5 still counts as a rival of 2.
func (w Want) admits(v jsonval.Value) bool {
	return w.Types&[...]schema.Types{
		jsonval.Null: schema.Null, jsonval.Bool: schema.Boolean, jsonval.Number: schema.Number,
		jsonval.String: schema.String, jsonval.Array: schema.Array, jsonval.Object: schema.Object,
	}[v.Kind()] != 0
}

// admitsWithin reports whether v is or holds an array or object of a wanted type.
func (w Want) admitsWithin(v jsonval.Value) bool {
	return v.Kind() >= jsonval.Array && w.admits(v) ||
		slices.ContainsFunc(v.Items(), w.admitsWithin) ||
		slices.ContainsFunc(v.Members(), func(m jsonval.Member) bool { return w.admitsWithin(m.Value) })
}

func (w Want) admitsListOfNumbers() bool {
	return w.Shape == nil || w.Shape.Items == nil || w.Shape.Items.Types&schema.Number != 0
}

func startsContainer(text string) bool {
	text = strings.TrimLeftFunc(text, isBlank)
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
}

// isBlank reports white space, byte order marks and zero-width spaces.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' || r == '\u2060'
}
