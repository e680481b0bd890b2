package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/intentd/intentd/internal/celrules/internal/syntax"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// Path names a part of a variable as a JSON Pointer whose first step is the
// variable, such as /output/lines/*/sku.
type Path string

// The paths of the variables, and the step that stands for any item or member.
const (
	InputPath   Path = "/input"
	ContextPath Path = "/context"
	OutputPath  Path = "/output"
	StepsPath   Path = "/steps"
	TablesPath  Path = "/tables"

	AnyStep = "*"
)

// Join returns the path one step further. No path stays no path.
func (p Path) Join(step string) Path {
	if p == "" {
		return ""
	}
	return Path(jsonval.Join(string(p), step))
}

// Within reports whether p can be outer or a part of it.
func (p Path) Within(outer Path) bool {
	if p == "" || outer == "" {
		return false
	}
	steps, outerSteps := strings.Split(string(p), "/"), strings.Split(string(outer), "/")
	return len(steps) >= len(outerSteps) && slices.EqualFunc(steps[:len(outerSteps)], outerSteps,
		func(a, b string) bool { return a == b || a == AnyStep || b == AnyStep || PlainStep(a) == PlainStep(b) })
}

// InOutput reports whether p is the output or a part of it.
func (p Path) InOutput() bool { return p.Within(OutputPath) }

// PlainStep returns the usual spelling of a step that can be a position: 1 for 01.
func PlainStep(step string) string {
	if strings.Trim(step, "+-0123456789") != "" { // spares Atoi making an error
		return step
	}
	if position, err := strconv.Atoi(step); err == nil {
		return strconv.Itoa(position)
	}
	return step
}

// Fixed returns the path as far as it names one place: /output/lines for /output/lines/*/sku.
func (p Path) Fixed() Path {
	fixed, _, _ := strings.Cut(string(p), "/"+AnyStep)
	return Path(fixed)
}

// Pointer returns the path without its variable.
func (p Path) Pointer() string {
	if _, rest, found := strings.Cut(strings.TrimPrefix(string(p), "/"), "/"); found {
		return "/" + rest
	}
	return ""
}

// String spells the path as an expression would.
func (p Path) String() string {
	return strings.ReplaceAll(jsonval.Dotted(string(p)), "."+AnyStep, "[]")
}

// Read is a part of a variable that an expression depends on.
type Read struct {
	Path Path
	// Shallow is set if only the length of a list matters.
	Shallow bool
}

// Sees reports whether a change at path can show in what is read.
func (r Read) Sees(path Path) bool { return r.Path.Within(path) || !r.Shallow && path.Within(r.Path) }

// Risk is a use of an optional field that fails if the field is absent.
type Risk struct {
	Path   Path
	Source string
	text   diag.Text
	at     syntax.Range
}

// Span returns where the field is used.
func (r Risk) Span() diag.Span { return r.text.Range(r.at.From, r.at.To) }

// Unguarded returns the risks that remain when those fields are present.
func Unguarded(risks []Risk, present []Path) []Risk {
	if len(present) == 0 {
		return risks
	}
	return slices.DeleteFunc(slices.Clone(risks), func(risk Risk) bool {
		return slices.ContainsFunc(present, func(p Path) bool { return p.Within(risk.Path) })
	})
}

// IsOptional reports whether the value is a field that a schema or the file says may be absent.
func (i *Info) IsOptional() bool {
	return i.Path != "" && i.Shape.Types&schema.Null != 0 && (i.Shape.Types != schema.AnyType || i.mayLack)
}

// withRisk adds n to risks if a schema says that it may be absent.
func (c *checker) withRisk(risks []Risk, n node) []Risk {
	if n.Path == "" || n.Shape.Types&schema.Null == 0 || n.Shape.Types == schema.AnyType {
		return risks
	}
	at := syntax.Range{From: c.offset + n.at.From, To: c.offset + n.at.To}
	return union(risks, []Risk{{Path: n.Path, Source: c.brief(n), text: c.text, at: at}})
}

// presence returns what is learnt from n not being null.
func (n node) presence() []Path {
	if n.Path == "" || n.Shape.Types&schema.Null == 0 {
		return nil
	}
	return []Path{n.Path}
}

// presenceIfEqual is presence for a comparison, which a missing field that no schema declares would fail.
func (n node) presenceIfEqual() []Path {
	if !n.declared && !n.IsOptional() {
		return nil
	}
	return n.presence()
}

// OneLine returns source with each run of white space as one space.
func OneLine(source string) string { return strings.Join(strings.Fields(source), " ") }
