package celrules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/intentd/intentd/internal/celrules/internal/check"
	"github.com/intentd/intentd/internal/celrules/internal/eval"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/schema"
)

// Step is a step, and the program of the intent that it runs, which is nil if that does not compile.
type Step struct {
	intentfile.Step
	Program *Program
}

// stepsShape is the type of `steps`.
func stepsShape(steps []Step) *schema.Shape {
	if steps == nil {
		return nil
	}
	all := &schema.Shape{Types: schema.Object}
	for _, step := range steps {
		field := schema.Field{Name: step.Name.Value, Shape: schema.Anything, Required: absent(step.When) || !absent(step.Each)}
		if step.Program != nil {
			answer := *step.Program.output
			answer.Types &^= schema.Null // which never passes
			field.Shape = &answer
		}
		if !absent(step.Each) {
			field.Shape = eval.ListOf(field.Shape)
		} else if !field.Required {
			field.Shape = eval.Either(field.Shape, eval.NullShape)
		}
		all.Fields = append(all.Fields, field)
	}
	return all
}

// Private returns the parts of the answer that are drawn from private values.
func (p *Program) Private() []check.Path { return p.private }

// StepField is a field of the output that comes from the steps' answers.
type StepField struct {
	Pointer string
	// If the field is simply a copy, Step has the answer and Part is the JSON Pointer within that.
	Step, Part string
}

// StepFields returns those that are not within a list.
func (p *Program) StepFields() (fields []StepField) {
	for i := range p.derivations {
		if field := p.derivations[i].ofSteps; field != nil {
			fields = append(fields, *field)
		}
	}
	return fields
}

func stepFieldOf(target check.Path, from *check.Expr) *StepField {
	if target.Fixed() != target || !slices.ContainsFunc(from.AllReads(), isAnswer) {
		return nil
	}
	field := &StepField{Pointer: target.Pointer()}
	if answer := check.Path(from.Path.Pointer()); from.Path.Within(check.StepsPath) && answer != "" && answer.Fixed() == answer {
		field.Step, field.Part = jsonval.Tokens(string(answer))[0], answer.Pointer()
	}
	return field
}

func isAnswer(read check.Read) bool { return read.Path.Within(check.StepsPath) }

// step is the expressions of one step.
type step struct {
	selection
	input, context stepValue
	waits          bool // for an earlier step's answer, to know what it does
	takesAnswers   bool // into its input, its context or its list
}

// stepValue builds a step's input or context, or a part of one.
type stepValue struct {
	*intentfile.StepValue
	parts    []stepValue
	template template
	shape    *schema.Shape
	// sameNames, if there is no StepValue, are the fields to pass on; nil passes all.
	sameNames []string
}

// steps compiles them in order, so that what each keeps private is known to all that follows.
func (c *compiler) steps(written []Step) (steps []step) {
	for i, w := range written {
		sel := c.selection(w.Each, w.When)
		s, wants := step{selection: sel.selection}, cmp.Or(w.Program, &Program{variables: newVariables(Schemas{})})
		var inputs, facts []*check.Expr
		s.input, inputs = c.stepPart(sel, w, "input", w.Input, c.input, wants.input)
		s.context, facts = c.stepPart(sel, w, "context", w.Context, c.context, wants.context)

		reads, usesItem := sel.item.AllReads(), false
		for _, e := range slices.Concat(inputs, facts) {
			reads, usesItem = append(reads, e.AllReads()...), usesItem || e.Sources&check.Item != 0 || !e.Valid()
			c.refuseLater(e.AllReads(), e.Span(), written[i:])
			c.addRisks(sel, e.Risks)
		}
		for _, e := range inputs {
			c.keepContextOut(e, "a step's `input`", "pass it under the step's `context`")
		}
		c.refuseLater(sel.reads, cmp.Or(w.When.Span, w.Each.Span), written[i:])
		if sel.repeats() && !usesItem {
			c.errorf(w.Each.Span, "give the step an `input` that uses it, as in `input: {text: '${item.text}'}`", "the step does not use `item`, so every one of its calls would be the same")
		}
		s.takesAnswers = slices.ContainsFunc(reads, isAnswer)
		s.waits = s.takesAnswers || slices.ContainsFunc(sel.reads, isAnswer)
		c.keepPrivate(w, sel, wants)
		steps = append(steps, s)
	}
	return steps
}

func (c *compiler) keepPrivate(w Step, sel selected, intent *Program) {
	answer := check.StepsPath.Join(w.Name.Value)
	if sel.private { // whether there is an answer at all tells of the context
		c.fromContext = append(c.fromContext, answer)
		return
	}
	if sel.repeats() {
		answer = answer.Join(check.AnyStep)
	}
	for _, path := range intent.private {
		c.fromContext = append(c.fromContext, answer+check.Path(path.Pointer()))
	}
}

// refuseLater reports a use of what is not there yet when a step starts.
func (c *compiler) refuseLater(reads []check.Read, at diag.Span, unfinished []Step) {
	for _, read := range reads {
		if read.Path.InOutput() {
			c.errorf(at, "use an earlier step's answer, as in `steps.NAME`", "`output` is put together after all the steps")
			return
		}
		for _, later := range unfinished {
			if path := check.StepsPath.Join(later.Name.Value); read.Path.Within(path) || read.Path == check.StepsPath {
				c.errorf(at, "a step can use only those above it, each by its name", "`%s` has not run yet when this is needed", path)
				return
			}
		}
	}
}

// stepPart compiles a step's input or context, and holds it against what its intent takes.
func (c *compiler) stepPart(sel selected, w Step, key string, written *intentfile.StepValue, own, wanted *schema.Shape) (v stepValue, exprs []*check.Expr) {
	fit := stepFit{compiler: c, intent: w.Run.Value, key: key}
	if written != nil {
		v = c.stepValue(sel, written, &exprs)
		fit.value(v, wanted, key)
		return v, exprs
	}
	if key == "context" && (len(wanted.Fields) > 0 || w.Program != nil && w.Program.ReadsContext()) {
		c.reads |= check.Context
	}
	fit.help = fmt.Sprintf("give the step its `%s`, or give this file's `%[1]s` the same fields", key)
	if !wanted.Is(schema.Object) || len(wanted.Fields) == 0 {
		fit.shape(own, wanted, key, w.Run.Span, 0)
		return v, nil
	}
	passed := &schema.Shape{Types: schema.Object}
	for _, field := range wanted.Fields {
		if v.sameNames = append(v.sameNames, field.Name); own.Types&schema.Object != 0 && own.Member(field.Name) != nil {
			passed.Fields = append(passed.Fields, schema.Field{Name: field.Name, Shape: own.Member(field.Name)})
		}
	}
	fit.shape(passed, wanted, key, w.Run.Span, 0)
	return v, nil
}

func (c *compiler) stepValue(sel selected, written *intentfile.StepValue, exprs *[]*check.Expr) stepValue {
	v := stepValue{StepValue: written, shape: &schema.Shape{Types: schema.TypeOf(written.Literal)}}
	for _, part := range written.Parts {
		v.parts = append(v.parts, c.stepValue(sel, part, exprs))
	}
	switch written.Kind {
	case jsonval.Object:
		v.shape = &schema.Shape{Types: schema.Object}
		for _, part := range v.parts {
			v.shape.Fields = append(v.shape.Fields, schema.Field{Name: part.Name, Shape: schema.Anything})
		}
	case jsonval.Array:
		v.shape = eval.ListOf(schema.Anything)
	case jsonval.String:
		var holes []*check.Expr
		v.template, holes = c.template(sel.scope, written.Template, sel.repeats())
		if *exprs, v.shape = append(*exprs, holes...), eval.TextShape; v.template.only() {
			v.shape = holes[0].Shape
		} else if text := written.Template.Value; len(holes) == 0 && (text == "input" || c.readsLikeExpression(sel, text)) {
			c.errorf(written.Template.Span, insertTheValue(text), "the step would get these very words, not their value")
			v.shape = schema.Anything
		}
	default:
	}
	return v
}

// StepCall is what one call of a step is given.
type StepCall struct{ Input, Context jsonval.Value }

// ErrTooMany is wrapped by the error for a list that is too long for a step.
var ErrTooMany = errors.New("send less in one call, or cut it into larger pieces")

// StepWaits reports whether a step's calls can be known only once those before it have answered.
func (p *Program) StepWaits(i int) bool { return p.steps[i].waits }

// StepTakesAnswers reports whether what a step is given comes in part from a model.
func (p *Program) StepTakesAnswers(i int) bool { return p.steps[i].takesAnswers }

// StepCalls returns the calls that a step makes, of which one that is skipped has none.
func (p *Program) StepCalls(ctx context.Context, vars Vars, i, most int) (calls []StepCall, failure error) {
	// Files stay in the input, so that they can be passed on.
	step, s := &p.steps[i], p.bindSteps(p.bind(eval.NewState(ctx, vars.Now), vars.Input, vars.Context), vars)
	defer s.Release()
	s.Setting = true
	step.run(s, func(_ int, err error) {
		var call StepCall
		switch {
		case failure != nil:
			return
		case err != nil:
		case len(calls) == most:
			err = fmt.Errorf("its list has more than %d items; %w", most, ErrTooMany)
		default:
			if call.Input, err = step.input.build(s, vars.Input); err == nil {
				call.Context, err = step.context.build(s, vars.Context)
			}
		}
		calls, failure = append(calls, call), err
	})
	if failure != nil && !errors.Is(failure, ErrTooMany) {
		failure = errors.New(check.OneLine(failure.Error()))
	}
	return calls, failure
}

func (v *variables) bindSteps(s *eval.State, vars Vars) *eval.State {
	if v.stepAnswers != nil {
		s.Bind(eval.Steps, vars.Steps, v.stepAnswers)
	}
	return s
}

// build takes the file's own input or context, for the fields of the same names. A member with no value is left out.
func (v *stepValue) build(s *eval.State, own jsonval.Value) (jsonval.Value, error) {
	switch {
	case v.StepValue == nil && v.sameNames == nil:
		return own, nil
	case v.StepValue == nil:
		return jsonval.NewObject(slices.DeleteFunc(slices.Clone(own.Members()), func(m jsonval.Member) bool { return !slices.Contains(v.sameNames, m.Name) })...), nil
	case v.Kind == jsonval.String && v.template.only():
		return evalJSON(s, v.template.holes[0].code)
	case v.Kind == jsonval.String:
		text, err := v.template.render(s, 0)
		if err != nil {
			return jsonval.Value{}, err.cause
		}
		return jsonval.NewString(text), nil
	case v.Kind != jsonval.Object && v.Kind != jsonval.Array:
		return v.Literal, nil
	}
	var members jsonval.Builder
	var items []jsonval.Value
	for i := range v.parts {
		part, err := v.parts[i].build(s, own)
		failure, _ := errors.AsType[*eval.Failure](err)
		switch lacks := err == nil && part.IsNull() || failure != nil && failure.Absent && !failure.Undeclared; {
		case lacks && v.Kind == jsonval.Object && v.parts[i].template.only():
		case err != nil:
			return part, err
		default:
			members, items = members.With(v.parts[i].Name, part), append(items, part)
		}
	}
	if v.Kind == jsonval.Array {
		return jsonval.NewArray(items...), nil
	}
	return members.Value(), nil
}
