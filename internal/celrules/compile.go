// Package celrules compiles and runs the expressions of an intent: its
// templates, let names, adjustments and rules.
//
// Expressions are CEL, typed from the intent's schemas, so that a mistake is
// found when the file loads. spec/expressions.md is the reference for authors.
package celrules

import (
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"

	"github.com/intentd/intentd/internal/celrules/internal/check"
	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// Schemas type the expressions. A nil Input or Context is any value, and a nil Output is text.
type Schemas struct {
	Input, Context, Output *schema.Schema
	Choices                []Choice // those of Output, in order
	Tables                 []Table
	Derived                []Derived // those of Output, in order
	Steps                  []Step
	Probe                  *Probe // or nil
}

// Vars are the values that a call brings.
type Vars struct {
	Input, Context jsonval.Value
	Steps          jsonval.Value // the answers so far, by name
	Now            time.Time     // in the configured zone; `today` is its date
}

// Program is the expressions of one intent. It is safe for concurrent use.
type Program struct {
	variables
	prompt      promptPlan
	steps       []step
	adjustments []adjustment
	derivations []derivation
	rules       []rule
	reads       check.Sources

	copiedFacts      []copiedFact
	private          []check.Path // the parts of the answer that are drawn from private values
	adjustsPrivately bool         // an adjustment draws on context
}

// ReadsContext reports whether any condition or `let` uses `context`.
func (p *Program) ReadsContext() bool { return p.reads&check.Context != 0 }

// variables binds values to the names that expressions were checked against.
type variables struct {
	input, context, output *schema.Shape
	stepAnswers            *schema.Shape // nil if there are no steps
	files                  fileFinder
	locale                 language.Tag
	rows                   *eval.Tables
	lookUps                *[]eval.LookUp
}

func newVariables(schemas Schemas) variables {
	shape := func(s *schema.Schema, otherwise *schema.Shape) *schema.Shape {
		if s == nil {
			return otherwise
		}
		return s.Shape()
	}
	input := shape(schemas.Input, schema.Anything)
	return variables{input: input, context: shape(schemas.Context, schema.Anything), output: shape(schemas.Output, eval.TextShape), files: newFileFinder(input), stepAnswers: stepsShape(schemas.Steps)}
}

// bind gives a fresh State its values. The files must have been taken out of the input.
func (v *variables) bind(s *eval.State, input, context jsonval.Value) *eval.State {
	s.SetLocale(v.locale)
	s.Tables = v.rows
	s.Bind(eval.Input, input, v.input)
	s.Bind(eval.Context, context, v.context)
	return s
}

// state returns a fresh budget.
func (v *variables) state(ctx context.Context, vars Vars) *eval.State {
	input, _ := v.takeFiles(vars.Input)
	return v.bindSteps(v.bind(eval.NewState(ctx, vars.Now), input, vars.Context), vars)
}

func (v *variables) scope() *check.Scope {
	data := func(variable eval.Variable, shape *schema.Shape, source check.Sources, path check.Path) check.Variable {
		return check.Variable{Info: check.Info{Shape: shape, Sources: source, Path: path}, Op: eval.Read(variable)}
	}
	clock := check.Info{Shape: eval.DateShape, Sources: check.Clock}
	const needsEach = "it exists only in a rule or adjustment that has `each`"
	scope := &check.Scope{
		Builder: eval.NewBuilder(),
		Variables: map[string]check.Variable{
			"input":   data(eval.Input, v.input, check.Input, check.InputPath),
			"context": data(eval.Context, v.context, check.Context, check.ContextPath),
			"output":  data(eval.Output, v.output, check.Output, check.OutputPath),
			"now":     {Info: clock, Op: eval.Now},
			"today":   {Info: clock, Op: eval.Today},
		},
		Unavailable: map[string]string{"item": needsEach, "index": needsEach},
	}
	if v.stepAnswers != nil { // what is wrong with them is a model's doing, as with the output
		scope.Variables["steps"] = data(eval.Steps, v.stepAnswers, check.Output, check.StepsPath)
	}
	return scope
}

// Compile checks every expression of an intent whose includes have been
// merged. The Program is nil if the list has errors; it may also have warnings.
func Compile(intent *intentfile.Intent, schemas Schemas) (*Program, diag.List) {
	p := &Program{variables: newVariables(schemas)}
	p.locale = language.Make(intent.Locale)
	c := newCompiler(&p.variables, intent, schemas)
	p.prompt = c.prompt(intent, schemas.Choices)
	p.steps = c.steps(schemas.Steps)
	for _, written := range intent.Adjust {
		p.adjustments = append(p.adjustments, c.adjustment(written))
	}
	for _, written := range schemas.Derived {
		p.derivations = append(p.derivations, c.derivation(written))
	}
	for _, written := range intent.Rules {
		if !absent(written.Rule) {
			p.rules = append(p.rules, c.rule(written))
		}
	}
	c.warnOfRisks()
	p.copiedFacts, p.adjustsPrivately = c.copiedFacts, slices.ContainsFunc(c.fromContext, check.Path.InOutput)
	p.reads, p.private = c.reads, slices.DeleteFunc(c.fromContext, func(path check.Path) bool { return !path.InOutput() })
	if c.problems.HasErrors() {
		return nil, c.problems.Sorted()
	}
	p.loadRows(schemas.Tables, c.scope.LookUps)
	return p, c.problems.Sorted()
}

type compiler struct {
	*variables
	scope    *check.Scope
	problems diag.List

	fromContext []check.Path // what is private besides the context: what the adjustments so far may have set from it, for one
	derived     []check.Path // the fields with `from`
	settled     int          // how many of them have a value by now
	copiedFacts []copiedFact
	ensured     []check.Path // optional fields that an adjustment sets or a rule requires
	risks       []check.Risk
	reads       check.Sources
}

// newCompiler returns a compiler that knows every name of the intent.
func newCompiler(v *variables, intent *intentfile.Intent, schemas Schemas) *compiler {
	c := &compiler{variables: v, scope: v.scope(), fromContext: privateColumns(schemas.Tables)}
	addTables(c.scope, schemas.Tables)
	if c.scope.Probe = schemas.Probe; schemas.Probe != nil {
		schemas.Probe.Data = map[string]*schema.Shape{"input": v.input, "context": v.context, "output": v.output}
	}
	for _, field := range schemas.Derived {
		c.derived = append(c.derived, field.target())
	}
	c.lets(intent.Let)
	return c
}

func absent(text intentfile.Text) bool { return text.Value == "" && text.Span.File == nil }

func (c *compiler) errorf(at diag.Span, help, format string, args ...any) {
	c.problems.Add(diag.Errorf(at, format, args...).WithHelp("%s", help))
}

func (c *compiler) expression(scope *check.Scope, text intentfile.Text, want check.Want) *check.Expr {
	expr := scope.Check(text, 0, len(text.Value), want, &c.problems)
	c.reads |= expr.Sources
	return expr
}

const reservedNames = "input context output now today item index result true false null in and or not " +
	"as break const continue else for function if import let loop package namespace return var void while"

func (c *compiler) lets(lets []intentfile.Let) {
	for _, let := range lets {
		if _, taken := c.scope.Unavailable[let.Name.Value]; !taken {
			c.scope.Unavailable[let.Name.Value] = "a name under `let` can use only the names above it"
		}
	}
	for _, let := range lets {
		name, variable := let.Name.Value, check.Variable{Info: check.Info{Shape: schema.Anything}}
		if !absent(let.Expr) {
			expr := c.expression(c.scope, let.Expr, check.Want{Once: true})
			variable = check.Variable{Info: expr.Info, Op: expr.Code.Op()}
		}
		_, taken := c.scope.Variables[name]
		switch {
		case absent(let.Name):
		case slices.Contains(strings.Fields(reservedNames), name), name == "tables" && c.scope.LookUps != nil:
			c.errorf(let.Name.Span, "choose another name", "`%s` already has a meaning in expressions", name)
		case taken:
			c.errorf(let.Name.Span, "rename one of them; included files share these names", "`%s` is named twice under `let`", name)
		case !check.PlainName().MatchString(name):
			c.errorf(let.Name.Span, "use letters, digits and `_`, starting with a letter, as in `line_total`", "`%s` cannot be a name in an expression", name)
		default:
			c.scope.Variables[name] = variable
		}
	}
}

// drawsOnContext reports whether a value can show something of the context.
func (c *compiler) drawsOnContext(info *check.Info) bool {
	return info.Sources&check.Context != 0 || c.setFromContext(info) != ""
}

// setFromContext returns a part of the output that info reads and that an
// adjustment may have set from context, or "".
func (c *compiler) setFromContext(info *check.Info) check.Path {
	for _, read := range info.AllReads() {
		if i := slices.IndexFunc(c.fromContext, read.Sees); i >= 0 {
			return c.fromContext[i]
		}
	}
	return ""
}

// keepContextOut reports what e draws from context, in text that a model can read.
func (c *compiler) keepContextOut(e *check.Expr, where, help string) {
	for _, mention := range e.Mentions {
		if mention.Sources&check.Context == 0 {
			continue
		}
		if at := e.Text.Range(mention.From, mention.To); mention.Name == "context" {
			c.errorf(at, help, "`context` is never sent to a model, but %s is", where)
		} else {
			c.errorf(at, help, "`%s` is drawn from `context`, which is never sent to a model, but %s is", mention.Name, where)
		}
		return
	}
	switch path := c.setFromContext(&e.Info); {
	case path == "":
	case path.Table() != "":
		c.errorf(e.Span(), "if the model may see a column, list it under the table's `model_may_see`; a whole row or table needs them all",
			"this reads `%s`, which is never sent to a model, but %s is", path, where)
	case !path.InOutput() || slices.Contains(c.derived, path):
		c.errorf(e.Span(), help, "`%s` is drawn from private values, which are never sent to a model, but %s is", path, where)
	default:
		c.errorf(e.Span(), help, "an adjustment makes `%s` depend on `context`, which is never sent to a model, but %s is", path, where)
	}
}
