package eval

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/intentd/intentd/engine"
	"github.com/intentd/intentd/internal/batch"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/internal/textmatch"
)

// Verdict is what the labels make of a row.
type Verdict string

// The verdicts. A row that has not been run has none.
const (
	Right      Verdict = "right" // it passed, and matches every label
	Wrong      Verdict = "wrong" // it passed, and does not
	HeldRight  Verdict = "held_right"
	HeldWrong  Verdict = "held_wrong"
	Failed     Verdict = "failed"
	NoReply    Verdict = "no_reply" // it failed, and the provider is why
	Unlabelled Verdict = "unlabelled"
)

// Mistake is a field of an answer that is not as its label says. Null is no value.
type Mistake struct {
	Field    string        `json:"field"`
	Expected jsonval.Value `json:"expected"`
	Actual   jsonval.Value `json:"actual"`
}

func (m Mistake) String() string {
	return fmt.Sprintf("%s: expected %s, got %s", m.Field, m.Expected, m.Actual)
}

// grader holds answers against labels.
type grader struct{ anyOrder []string }

func (g grader) grade(row batch.Row) (Verdict, []Mistake) {
	switch {
	case row.Skipped:
		return Unlabelled, nil
	case row.Outcome == "":
		return "", nil
	case row.NoReply:
		return NoReply, nil
	case row.Outcome == engine.Failed:
		return Failed, nil
	}
	switch mistakes, held := g.mistakes(row.Labels, row.Value), row.Outcome == engine.Review; {
	case held && len(mistakes) > 0:
		return HeldWrong, mistakes
	case held:
		return HeldRight, nil
	case len(mistakes) > 0:
		return Wrong, mistakes
	}
	return Right, nil
}

func (g grader) describe(row batch.Row) (string, string) {
	verdict, mistakes := g.grade(row)
	return string(verdict), Row{Mistakes: mistakes}.Explanation()
}

func (g grader) mistakes(labels []batch.Label, answer jsonval.Value) (mistakes []Mistake) {
	for _, label := range labels {
		actual, _ := answer.At(label.Pointer())
		f := form{anyOrder: slices.ContainsFunc(g.anyOrder, func(field string) bool { return covers(field, label) })}
		if !actual.Equal(label.Value) && f.of(actual, label.Value, label.Shape) != f.of(label.Value, label.Value, label.Shape) {
			mistakes = append(mistakes, Mistake{label.Field(), label.Value, actual})
		}
	}
	return mistakes
}

// covers reports whether a label is for that field, or for a part of it.
func covers(field string, label batch.Label) bool {
	return strings.HasPrefix(label.Field()+".", field+".")
}

// form spells values so that those which count as the same are equal.
type form struct{ anyOrder bool }

// of spells as much of a value as the label speaks of.
func (f form) of(value, label jsonval.Value, shape *schema.Shape) string {
	if isNothing(value) {
		return "null"
	}
	var parts []string
	switch value.Kind() {
	case jsonval.Array:
		like := merged(label.Items())
		for i, item := range value.Items() {
			if !f.anyOrder && i < len(label.Items()) {
				like = label.Items()[i]
			}
			parts = append(parts, f.of(item, like, shape.At("/0")))
		}
		if f.anyOrder {
			slices.Sort(parts)
		}
		return "[" + strings.Join(parts, ",") + "]"
	case jsonval.Object:
		for _, member := range value.Members() {
			like, named := member.Value, true
			if len(shape.Fields) > 0 { // otherwise the names are part of the answer
				like, named = label.Lookup(member.Name)
			}
			if named && !isNothing(member.Value) {
				parts = append(parts, strconv.Quote(member.Name)+f.of(member.Value, like, shape.At(jsonval.Join("", member.Name))))
			}
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ",") + "}"
	case jsonval.String:
		return formOfText(value.Text(), shape)
	case jsonval.Number:
		return value.Rat().RatString()
	default:
		return value.String()
	}
}

// isNothing covers the ways in which a model says that there is no value.
func isNothing(value jsonval.Value) bool {
	return value.IsNull() || value.Kind() == jsonval.Array && len(value.Items()) == 0 || value.Kind() == jsonval.String && strings.TrimSpace(value.Text()) == ""
}

func formOfText(text string, shape *schema.Shape) string {
	if shape.Enum != nil { // its values may differ in nothing but letter case
		return strconv.Quote(text)
	}
	if shape.Format == "date-time" {
		if moment, err := time.Parse(time.RFC3339Nano, text); err == nil {
			return moment.UTC().String()
		}
	}
	// A cell is read as text wherever text is allowed, though the answer may be 12 or true.
	if shape.Types&(schema.Number|schema.Boolean) != 0 {
		if value, err := jsonval.Parse(strings.ToLower(text)); err == nil && (value.Kind() == jsonval.Number || value.Kind() == jsonval.Bool) {
			return form{}.of(value, value, shape)
		}
	}
	return strconv.Quote(textmatch.Fold(text))
}

// merged returns a value that has every member which any of the values has.
func merged(values []jsonval.Value) jsonval.Value {
	var items []jsonval.Value
	byName := make(map[string][]jsonval.Value)
	for _, value := range values {
		items = append(items, value.Items()...)
		for _, member := range value.Members() {
			byName[member.Name] = append(byName[member.Name], member.Value)
		}
	}
	if len(items) > 0 {
		return jsonval.NewArray(merged(items))
	}
	var object jsonval.Builder
	for name, members := range byName {
		object = object.With(name, merged(members))
	}
	return object.Value()
}
