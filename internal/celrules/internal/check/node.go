package check

import (
	"fmt"
	"slices"

	"github.com/google/cel-go/common/ast"

	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/celrules/internal/syntax"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// checker walks one expression.
type checker struct {
	*Scope
	tree     *syntax.Tree
	source   string
	text     diag.Text
	offset   int // of source in text
	repeated bool

	locals             []local // the variables of the enclosing loops, outermost first
	mentions           []Mention
	problems, warnings diag.List
}

// node is a checked part of an expression.
type node struct {
	Info
	at   syntax.Range
	code ast.Expr

	// local is the position, from 1, of the outermost loop variable it uses; 0 if none.
	local   int
	costly  bool // it calls a function or loops, and so is worth remembering
	lenient bool // it is part of a chain of fields in which null is no error

	literals              []literal       // the values written out that it, or each of its items, can be
	scalars               []jsonval.Value // its items, if it is a list of nothing but literals
	declared              bool            // it is a field that a schema lists
	isSize                bool
	isTest                bool // it gives true, false or an error, whatever the data
	alwaysTrue, neverTrue bool
	equals, differs       *equation
	raised                Path
	defaulted             []Path // the optional field, if it is one with a literal under `orValue`
}

func (c *checker) span(at syntax.Range) diag.Span {
	return c.text.Range(c.offset+at.From, c.offset+at.To)
}
func (c *checker) quote(n node) string { return c.source[n.at.From:n.at.To] }

const mostProblems = 50 // placing one takes a pass over the file

func (c *checker) report(at syntax.Range, help, format string, args ...any) {
	if len(c.problems) < mostProblems {
		c.problems.Add(diag.Errorf(c.span(at), format, args...).WithHelp("%s", help))
	}
}

func (c *checker) warn(at syntax.Range, help, message string) {
	if len(c.warnings) < mostProblems {
		c.warnings.Add(diag.Warningf(c.span(at), "%s", message).WithHelp("%s", help))
	}
}

func (c *checker) reportFault() {
	c.report(syntax.Range{To: len(c.source)}, "write it another way, and please report this", "this expression met a fault in intentd itself")
}

// fail reports a problem, and returns n as a node that causes no more.
func (c *checker) fail(n node, at syntax.Range, help, format string, args ...any) node {
	c.report(at, help, format, args...)
	n.Shape, n.literals = schema.Anything, nil
	return n
}

func (c *checker) check(e ast.Expr) node {
	switch e.Kind() {
	case ast.LiteralKind:
		return c.literal(e)
	case ast.IdentKind:
		return c.identifier(e)
	case ast.SelectKind, ast.CallKind:
		return c.access(e, false)
	case ast.ListKind:
		return c.list(e)
	case ast.MapKind:
		return c.object(e)
	case ast.ComprehensionKind:
		return c.loop(e)
	default:
		n := c.combine(e, schema.Anything)
		return c.fail(n, n.at, `write an object as in {"sku": "A-1"}`, "a name cannot stand before `{`")
	}
}

// combine returns a node, as yet without code, that is computed from operands.
func (c *checker) combine(e ast.Expr, shape *schema.Shape, operands ...node) node {
	n := node{Info: Info{Shape: shape}}
	extents := make([]syntax.Range, len(operands))
	for i, operand := range operands {
		extents[i] = operand.at
		n.Sources |= operand.Sources
		n.Reads, n.Risks = union(n.Reads, operand.AllReads()), union(n.Risks, operand.Risks)
		n.costly = n.costly || operand.costly
		if operand.local != 0 && (n.local == 0 || operand.local < n.local) {
			n.local = operand.local
		}
	}
	if i := slices.IndexFunc(operands, func(o node) bool { return o.Fact() != "" }); i >= 0 && n.Sources&Output == 0 {
		n.takenFrom = operands[i].Fact()
	}
	n.at = c.tree.Extent(e, extents...)
	return n
}

func union[T comparable](a, b []T) []T {
	if len(a) == 0 {
		return b
	}
	a = slices.Clip(a)
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(a, item)
		}
	}
	return a
}

func (n node) varies() bool { return n.local != 0 || n.Sources&Item != 0 }

// hoisted returns n's code, computed only once if it is the same on every
// turn of a loop. That keeps `x in list.map(...)` inside a loop linear.
func (c *checker) hoisted(n node) ast.Expr {
	if n.costly && !n.varies() && (c.repeated || len(c.locals) > 0) {
		return c.Builder.Once(n.code, n.Sources&Output != 0)
	}
	return n.code
}

// codes returns the code of parent's operands.
func (c *checker) codes(parent node, operands ...node) []ast.Expr {
	codes := make([]ast.Expr, len(operands))
	for i, operand := range operands {
		if codes[i] = operand.code; parent.varies() { // otherwise all of parent is hoisted
			codes[i] = c.hoisted(operand)
		}
	}
	return codes
}

// expect requires n to be of a kind, now if that is known and otherwise when it runs.
func (c *checker) expect(n node, wanted eval.Kind, user string) node {
	switch kinds := eval.KindsOf(n.Shape); {
	case kinds&wanted == 0:
		return c.fail(n, n.at, c.conversionHelp(n, wanted), "%s needs %s, but `%s` is %s", user, wanted, c.brief(n), kinds)
	case !n.isTest: // a shape can promise too much: a lookup that finds nothing gives null
		n.Risks = c.withRisk(n.Risks, n)
		n.code = c.Builder.Apply(eval.Expect(c.origin(n), wanted), n.code)
	}
	return n
}

// brief returns the source of n, short enough for a one-line message.
func (c *checker) brief(n node) string {
	const longest = 60
	source := OneLine(c.quote(n))
	if short := fmt.Sprintf("%.*s", longest, source); short != source {
		return short + "…"
	}
	return source
}
