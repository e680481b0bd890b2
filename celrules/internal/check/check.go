// Package check types an expression against the shapes of its variables,
// notes what it reads, and builds it for package eval.
//
// It stands in for cel-go's checker, whose types cannot say that whole and
// decimal numbers mix, that a field may be absent or that it is one of an enum.
package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/google/cel-go/common/ast"

	"github.com/intentd/intentd/celrules/internal/eval"
	"github.com/intentd/intentd/celrules/internal/syntax"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/schema"
)

// Sources is a set of the things that a value can depend on.
type Sources uint8

// The sources.
const (
	Input Sources = 1 << iota
	Context
	Output
	Clock
	Item // `item` or `index`
)

// Info is what is known of a value before it is computed.
type Info struct {
	Shape   *schema.Shape
	Sources Sources
	// Path is where the value stands, if it is simply a part of a variable.
	Path Path
	// Reads are the other parts that go into it.
	Reads []Read
	// Risks are its uses of optional fields that nothing guards.
	Risks []Risk
	// IfTrue and IfFalse are the optional fields that are certainly present
	// when the value is true, and when it is false.
	IfTrue, IfFalse []Path
}

// AllReads returns every part that the value depends on.
func (i *Info) AllReads() []Read {
	if i.Path == "" {
		return i.Reads
	}
	return append(slices.Clip(i.Reads), Read{Path: i.Path})
}

// Variable is a name that expressions can use.
type Variable struct {
	Info
	Op eval.Op
}

// Scope is the variables that an expression can use, and the builder of their program.
type Scope struct {
	Builder   *eval.Builder
	Variables map[string]Variable
	// Unavailable explains names that exist elsewhere but not here.
	Unavailable map[string]string
}

// Mention is a use of a variable.
type Mention struct {
	Name    string
	Sources Sources
	syntax.Range
}

// Expr is a checked expression. If it had problems it is not Valid, and fits
// anywhere so that one mistake is reported once.
type Expr struct {
	Info
	Text       diag.Text
	Code       *eval.Expr
	Mentions   []Mention
	AlwaysTrue bool
	// Raised is the part that the whole expression requires to be above a bound.
	Raised Path

	at       syntax.Range
	literals []literal
}

// Valid reports whether the expression can run.
func (e *Expr) Valid() bool { return e.Code != nil }

// Span returns where the expression was written.
func (e *Expr) Span() diag.Span { return e.Text.Range(e.at.From, e.at.To) }

// Source returns the expression as written.
func (e *Expr) Source() string { return e.Text.Value[e.at.From:e.at.To] }

// Want says how an expression will be used.
type Want struct {
	Kind     eval.Kind // what its value must be; zero for anything
	Key      string    // the key that it is written under, if Kind is set
	Repeated bool      // it runs once for each item of a list
	// EmptyIfAbsent makes an optional list that is absent an empty one. It does
	// not apply to context, which would let a forgetful caller skip a check.
	EmptyIfAbsent bool
	Once          bool // its value is to be remembered
}

// Check checks text.Value[from:to] and adds its problems to the list.
func (s *Scope) Check(text diag.Text, from, to int, want Want, problems *diag.List) *Expr {
	expr := &Expr{Info: Info{Shape: schema.Anything}, Text: text, at: syntax.Range{From: from, To: to}}
	c := &checker{Scope: s, source: text.Value[from:to], text: text, offset: from, repeated: want.Repeated}
	defer func() { problems.Add(c.problems...) }()
	tree, mistakes := syntax.Parse(c.source)
	for _, mistake := range mistakes {
		c.report(mistake.Range, mistake.Help, "%s", mistake.Message)
	}
	if tree == nil {
		return expr
	}
	c.tree = tree
	root := c.check(tree.Root)
	if want.EmptyIfAbsent && root.declared && root.Sources&Context == 0 && root.Shape.Is(schema.Array) {
		root.Shape = eval.ListOf(root.Shape.Items)
		root.code = s.Builder.Apply(eval.OrValue, root.code, s.Builder.Apply(eval.MakeList))
	}
	if want.Kind != 0 {
		root = c.expect(root, want.Kind, "`"+want.Key+"`")
	}
	expr.Mentions, expr.Sources, expr.Reads = c.mentions, root.Sources, root.AllReads()
	if len(c.problems) > 0 {
		return expr
	}
	code := c.hoisted(root)
	if want.Once {
		code = s.Builder.Once(root.code, root.Sources&Output != 0)
	}
	planned, err := s.Builder.Plan(code)
	if err != nil {
		c.report(root.at, "write it in a simpler way", "this expression cannot be run")
		return expr
	}
	expr.Info, expr.Code = root.Info, planned
	expr.AlwaysTrue, expr.Raised, expr.literals = root.alwaysTrue, root.raised, root.literals
	return expr
}

// With returns a scope that has more variables.
func (s *Scope) With(variables map[string]Variable) *Scope {
	wider := *s
	wider.Variables = maps.Clone(s.Variables)
	maps.Copy(wider.Variables, variables)
	return &wider
}

type checker struct {
	*Scope
	tree     *syntax.Tree
	source   string
	text     diag.Text
	offset   int // of source in text
	repeated bool

	locals   []local // the variables of the enclosing loops, outermost first
	mentions []Mention
	problems diag.List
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

	literals   []literal // the values written out that it, or each of its items, can be
	declared   bool      // it is a field that a schema lists
	isSize     bool
	isTest     bool // it gives true, false or an error, whatever the data
	alwaysTrue bool
	differs    *difference
	raised     Path
}

func (c *checker) span(at syntax.Range) diag.Span {
	return c.text.Range(c.offset+at.From, c.offset+at.To)
}
func (c *checker) quote(n node) string { return c.source[n.at.From:n.at.To] }

func (c *checker) report(at syntax.Range, help, format string, args ...any) {
	const most = 50 // placing a problem takes a pass over the file
	if len(c.problems) < most {
		c.problems.Add(diag.Errorf(c.span(at), format, args...).WithHelp("%s", help))
	}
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
		n.code = c.Builder.Apply(eval.Expect(c.quote(n), wanted), n.code)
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
