package check

import (
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/schema"
)

// origin returns what evaluation needs to know of n, should it fail.
func (c *checker) origin(n node) *eval.Origin {
	return &eval.Origin{
		Source: c.quote(n), Path: string(n.Path), Fact: string(n.Fact()), Answer: n.Sources&Output != 0, Context: n.Sources&Context != 0,
		Typed: !holdsOpen(n.Shape), Literal: len(n.literals)+len(n.named) > 0,
	}
}

// Fact returns the part of the input or context that the value is, or is taken from, or "".
func (i *Info) Fact() Path {
	if i.Path != "" && !strings.HasPrefix(string(i.Path), string(OutputPath)) && !i.Path.Within(StepsPath) {
		return i.Path
	}
	return i.takenFrom
}

// isOneFact reports whether the value stands at one place in the input or context.
func (i *Info) isOneFact() bool { return i.Path != "" && i.Path.Fixed() == i.Fact() }

func (c *checker) site(n node, operands []node) *eval.Site {
	site := &eval.Site{Origin: *c.origin(n)}
	for _, operand := range operands {
		origin := c.origin(operand)
		site.Args, site.Open = append(site.Args, origin), site.Open || !origin.Typed
		if operand.part != nil {
			site.Part = operand.part
		}
		for _, shape := range itemLevels(operand.Shape) {
			if kinds := eval.KindsOf(shape) &^ eval.Null; !eval.IsOpen(shape) && shape.Types != 0 && kinds&(kinds-1) != 0 {
				site.Unions |= kinds
			}
		}
	}
	return site
}

// deepest bounds a walk through shapes, which can be cyclic.
const deepest = 4

// itemLevels returns a shape, that of its items, that of theirs, and so on.
func itemLevels(shape *schema.Shape) []*schema.Shape {
	levels := []*schema.Shape{shape}
	for shape.Items != nil && len(levels) < deepest {
		shape = shape.Items
		levels = append(levels, shape)
	}
	return levels
}

// holdsOpen reports whether a shape leaves the kind of a value unsaid, or those of its items or members.
func holdsOpen(shape *schema.Shape) bool {
	return slices.ContainsFunc(itemLevels(shape), func(level *schema.Shape) bool {
		return eval.IsOpen(level) || len(level.Fields) == 0 && level.Others != nil && eval.IsOpen(level.Others) ||
			slices.ContainsFunc(level.Fields, func(f schema.Field) bool { return eval.IsOpen(f.Shape) })
	})
}
