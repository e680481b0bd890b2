package constraint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/gotype"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// NarrowedContext says how the schema after an edit could refuse a context
// that the one before it accepted. Where it cannot tell, it objects. A nil
// schema accepts anything.
func NarrowedContext(before, after *schema.Schema) []gotype.Misfit {
	if after == nil || before != nil && before.Document().Equal(after.Document()) {
		return nil
	}
	n := narrowing{before: schema.Anything, seen: map[[2]*schema.Shape]bool{}}
	if before != nil {
		n.before = before.Shape()
	}
	if n.shape(n.before, after.Shape(), nil); len(n.misfits) == 0 {
		n.keywords(List(before), List(after))
	}
	return n.misfits
}

type narrowing struct {
	before  *schema.Shape
	seen    map[[2]*schema.Shape]bool
	misfits []gotype.Misfit
}

const askDeveloper = "keep accepting it, or have a developer name the app's context type with loader.ContextType"

func (n *narrowing) report(path []string, problem, help string) {
	subject := strings.ReplaceAll(strings.Join(append([]string{"context"}, path...), ".")+".", "..", "[].")
	n.misfits = append(n.misfits, gotype.Misfit{Path: path, Message: fmt.Sprintf("`%s` %s", strings.TrimSuffix(subject, "."), problem), Help: help})
}

func (n *narrowing) shape(before, after *schema.Shape, path []string) {
	if before == nil || after == schema.Anything || n.seen[[2]*schema.Shape{before, after}] {
		return
	}
	if after == nil {
		n.report(path, "is no longer allowed, but the app may still send it", askDeveloper)
		return
	}
	n.seen[[2]*schema.Shape{before, after}] = true
	allowed := func(v jsonval.Value) bool { return slices.ContainsFunc(after.Enum, v.Equal) }
	if before.Types&schema.Object != 0 && after.Types&schema.Object != 0 {
		n.required(before, after, path)
	}
	switch {
	case before.Types&^after.Types != 0:
		n.report(path, fmt.Sprintf("must now be %s, but the app may send %s", after.Types, before.Types), askDeveloper)
		return
	case after.Enum != nil && (before.Enum == nil || slices.ContainsFunc(before.Enum, func(v jsonval.Value) bool { return !allowed(v) })):
		n.report(path, "now allows fewer values than the app may send", askDeveloper)
	}
	if before.Types&schema.Array != 0 {
		n.shape(before.Items, after.Items, step(path, ""))
	}
	if before.Types&schema.Object != 0 {
		for _, name := range slices.Concat(before.FieldNames(), after.FieldNames()) {
			n.field(before, after, name, path)
		}
		n.shape(before.Others, after.Others, step(path, ""))
	}
}

func (n *narrowing) required(before, after *schema.Shape, path []string) {
	for _, field := range after.Fields {
		if old := before.Field(field.Name); field.Required && (old == nil || !old.Required) {
			n.report(step(path, field.Name), "is now required, but the app may not send it",
				fmt.Sprintf("make it optional (`%s?`) until the app sends it", field.Name))
		}
	}
}

func (n *narrowing) field(before, after *schema.Shape, name string, path []string) {
	n.shape(before.Member(name), after.Member(name), step(path, name))
}

func step(path []string, name string) []string { return append(slices.Clip(path), name) }

// keywords objects to new and tighter constraints of the kinds that a shape does not show.
func (n *narrowing) keywords(before, after []Constraint) {
	old := make(map[string]jsonval.Value, len(before))
	for _, c := range before {
		old[c.Pointer] = c.Value
	}
	inShape := []string{"type", "enum", "const", "required", "properties", "additionalProperties", "items", "$ref", "$schema", "$id"}
	conditional := []string{"not", "if", "then", "else", "oneOf", "anyOf", "contains", "dependentSchemas", "prefixItems", "propertyNames", "patternProperties"}
	for _, c := range after {
		shown := slices.Contains(inShape, c.Keyword) &&
			!slices.ContainsFunc(jsonval.Tokens(c.Pointer), func(token string) bool { return slices.Contains(conditional, token) })
		if was, existed := old[c.Pointer]; shown || existed && noTighter(c.Keyword, was, c.Value) || n.isNew(c) {
			continue
		}
		n.report(c.Field, fmt.Sprintf("has a new or tighter `%s`, which what the app sends may not meet", c.Keyword), askDeveloper)
	}
}

// isNew reports whether c concerns a field that no context could have before.
func (n *narrowing) isNew(c Constraint) bool {
	if strings.Contains(c.Pointer, "/$defs/") {
		return false // Field does not start at the root
	}
	shape := n.before
	for _, name := range c.Field {
		if name == "" && shape.Types&schema.Array != 0 {
			shape = shape.Items
		} else if shape = shape.Member(name); shape == nil {
			return true
		}
	}
	return false
}

func noTighter(keyword string, before, after jsonval.Value) bool {
	if before.Kind() != jsonval.Number || after.Kind() != jsonval.Number {
		return before.Equal(after)
	}
	change, keyword := after.Rat().Cmp(before.Rat()), strings.ToLower(keyword)
	return change == 0 || change < 0 && strings.Contains(keyword, "min") || change > 0 && strings.Contains(keyword, "max")
}
