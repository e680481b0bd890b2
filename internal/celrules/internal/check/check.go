// Package check types an expression against the shapes of its variables,
// notes what it reads, and builds it for package eval.
//
// It stands in for cel-go's checker, whose types cannot say that whole and
// decimal numbers mix, that a field may be absent or that it is one of an enum.
package check

import (
	"maps"
	"slices"

	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/celrules/internal/syntax"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// Sources is a set of the things that a value can depend on.
type Sources uint16

// The sources.
const (
	Input Sources = 1 << iota
	Context
	Output
	Clock
	Table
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

	// Needs are the optional facts without which no value that the answer gives makes it true.
	Needs []Risk

	traits
	isTable   bool            // it is one of `tables`, with all its rows
	mayLack   bool            // the file says, with `.?` or `[?...]`, that it need not be there
	neverNull bool            // a function or loop makes it
	takenFrom Path            // the part of the input or context that it is picked or worked out from, with no part of the answer in it
	named     []jsonval.Value // the literals that it or its items can be, if it is a name under `let` or an `each`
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
	// LookUps gathers the uses of `find` and `closest`. It is nil if there are no tables.
	LookUps *[]eval.LookUp
	Probe   *Probe // or nil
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
	Text                  diag.Text
	Code                  *eval.Expr
	Mentions              []Mention
	AlwaysTrue, NeverTrue bool
	// Raised is the part that the whole expression requires to be above a bound.
	Raised Path

	at       syntax.Range
	literals []literal
	origin   *eval.Origin

	ifRequired []Risk
}

// Valid reports whether the expression can run.
func (e *Expr) Valid() bool { return e.Code != nil }

// Span returns where the expression was written.
func (e *Expr) Span() diag.Span { return e.Text.Range(e.at.From, e.at.To) }

// Source returns the expression as written.
func (e *Expr) Source() string { return e.Text.Value[e.at.From:e.at.To] }

// Fitting returns the code, made to fail if its value is a fact that cannot
// stand in a field. Otherwise the schema would blame the answer for it.
func (e *Expr) Fitting(field *schema.Shape) *eval.Expr {
	if !e.Valid() || e.Fact() == "" {
		return e.Code
	}
	kinds := asJSON(eval.KindsOf(field))
	if kinds&eval.Text != 0 {
		kinds |= eval.Date | eval.Duration
	}
	return e.Code.Expecting(e.origin, kinds)
}

// Required returns the code, made to fail if it has no value, and the risk of that.
func (e *Expr) Required() (*eval.Expr, []Risk) {
	if !e.Valid() {
		return nil, nil
	}
	return e.Code.Expecting(e.origin, eval.Present), e.ifRequired
}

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
func (s *Scope) Check(text diag.Text, from, to int, want Want, problems *diag.List) (expr *Expr) {
	expr = &Expr{Info: Info{Shape: schema.Anything}, Text: text, at: syntax.Range{From: from, To: to}}
	c := &checker{Scope: s, source: text.Value[from:to], text: text, offset: from, repeated: want.Repeated}
	defer func() {
		if recover() != nil { // an edit must never take a service down
			c.reportFault()
		}
		problems.Add(c.problems...)
		problems.Add(c.warnings...)
	}()
	if s.Probe != nil {
		c.source = endAtCaret(c.source)
	}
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
		c.reportFault()
		return expr
	}
	expr.Info, expr.Code = root.Info, planned
	expr.AlwaysTrue, expr.Raised, expr.literals = root.alwaysTrue, root.raised, root.literals
	expr.NeverTrue, expr.origin = root.neverTrue, c.origin(root)
	expr.named, expr.ifRequired = nil, c.withRisk(root.Risks, root)
	for _, l := range root.knownValues() {
		expr.named = append(expr.named, l.value)
	}
	return expr
}

// With returns a scope that has more variables.
func (s *Scope) With(variables map[string]Variable) *Scope {
	wider := *s
	wider.Variables = maps.Clone(s.Variables)
	maps.Copy(wider.Variables, variables)
	return &wider
}
