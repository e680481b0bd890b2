package compile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/intentd/intentd/internal/celrules"
	"github.com/intentd/intentd/internal/diag"
	"github.com/intentd/intentd/internal/intentfile"
	"github.com/intentd/intentd/internal/jsonval"
	"github.com/intentd/intentd/internal/loop"
	"github.com/intentd/intentd/internal/parse"
	"github.com/intentd/intentd/internal/schema"
	"github.com/intentd/intentd/loader/internal/tree"
	"github.com/intentd/intentd/spec"
)

// lineage is the intents that one load has met through steps.
type lineage struct {
	within []string         // those that are being compiled, outermost first
	units  map[string]*Unit // those that are done, so that none is compiled twice
}

// compileSteps compiles each intent that a step runs, and makes its files this one's too.
func (c *compiler) compileSteps() (steps []celrules.Step) {
	if c.Spec.Steps == nil {
		return nil
	}
	if c.lineage.units == nil {
		c.lineage.units = map[string]*Unit{}
	}
	c.runs = map[string]*Unit{}
	for _, written := range c.Spec.Steps {
		step, unit := celrules.Step{Step: written}, c.stepIntent(written.Run)
		if unit != nil && unit.Pipeline != nil {
			step.Program, c.runs[unit.Name] = unit.program, unit
			maps.Copy(c.runs, unit.runs)
		}
		c.Steps, steps = append(c.Steps, unit), append(steps, step)
	}
	for i := range c.Spec.Rules {
		c.stopByDefault(&c.Spec.Rules[i].OnFail, c.Spec.Rules[i].OnFailSpan)
	}
	for i := range c.Spec.Validators {
		c.stopByDefault(&c.Spec.Validators[i].OnFail, c.Spec.Validators[i].OnFailSpan)
	}
	c.Spec.System, c.Spec.Judge.Mode = nil, spec.Never // an included file's instructions are for intents that ask
	return steps
}

func (c *compiler) stopByDefault(onFail *spec.OnFail, written diag.Span) {
	if !onFail.ReachesModel() {
		return
	}
	if written.File != nil {
		c.report(diag.Errorf(written, "a file with `steps` has no model to send a finding back to").
			WithHelp("use `stop`, `review` or `warn`, or move the check to the intent that a step runs"))
	}
	*onFail = spec.Stop
}

// stepIntent returns nil if there is no intent to compile.
func (c *compiler) stepIntent(run intentfile.Text) *Unit {
	name, within := run.Value, append(slices.Clip(c.lineage.within), c.Name)
	if start := slices.Index(within, name); start >= 0 {
		c.report(diag.Errorf(run.Span, "the steps go round in a circle: %s → %s", strings.Join(within[start:], " → "), name).WithHelp("run another intent here"))
		return nil
	}
	paths := c.cache.Find(name)
	if len(paths) != 1 {
		c.noSuchIntent(run, paths)
		return nil
	}
	unit := c.lineage.units[name]
	if unit == nil {
		unit = compile(name, c.cache.Read(paths[0], parse.MaxFileBytes), c.cache, c.settings, lineage{within, c.lineage.units}, (*compiler).intent)
		c.lineage.units[name] = unit
	}
	c.dependOn(unit.Files...)
	c.addTables(unit.Tables...)
	if unit.Pipeline == nil {
		c.report(StepProblem(run, unit.Problems))
	}
	return unit
}

func (c *compiler) dependOn(files ...*tree.File) {
	for _, file := range files {
		if !slices.Contains(c.Files, file) {
			c.Files = append(c.Files, file)
		}
	}
}

func (c *compiler) noSuchIntent(run intentfile.Text, paths []string) {
	problem := diag.Errorf(run.Span, "several files define the intent `%s`", run.Value).WithHelp("delete or rename all but one")
	if len(paths) == 0 {
		paths = tree.PathsOf(run.Value) // so that it loads once one of them is there
		others := slices.DeleteFunc(c.cache.Names(), func(name string) bool { return name == c.Name })
		problem = diag.Errorf(run.Span, "there is no intent named `%s`", run.Value).WithHelp("%s", diag.Suggest(run.Value, "intents", others))
	}
	for _, path := range paths {
		c.dependOn(c.cache.Read(path, parse.MaxFileBytes))
	}
	c.report(problem)
}

// StepProblem reports at a step that its intent has errors, which have been shown.
func StepProblem(run intentfile.Text, problems diag.List) diag.Diagnostic {
	return diag.Errorf(run.Span, "the intent `%s` does not load", run.Value).WithHelp("mend it first: %s", problems.Errors()[0])
}

// blankAnswer returns the answer to which the fields with `from` are added, and reports any other that it would need.
func (c *compiler) blankAnswer() jsonval.Value {
	if c.Spec.Steps == nil {
		return jsonval.Value{}
	}
	if c.Schemas.Derived == nil {
		if c.Spec.Output == nil || c.Schemas.Output != nil {
			c.report(diag.Errorf(c.Spec.Steps[0].Name.Span, "a file with `steps` needs an `output` whose fields say what they come `from`").
				WithHelp("write `output: {fields: {answer: {from: steps.%s}}}`", c.Spec.Steps[0].Name.Value))
		}
		return jsonval.Value{}
	}
	return c.blankOf(c.asked.Shape(), nil)
}

func (c *compiler) blankOf(shape *schema.Shape, path []string) jsonval.Value {
	var members jsonval.Builder
	for _, field := range shape.Fields {
		inner := append(slices.Clip(path), field.Name)
		holds := func(d celrules.Derived) bool {
			return len(d.Path) > len(inner) && slices.Equal(d.Path[:len(inner)], inner)
		}
		if field.Shape.Is(schema.Object) && slices.ContainsFunc(c.Schemas.Derived, holds) {
			members = members.With(field.Name, c.blankOf(field.Shape, inner))
		} else if field.Required || len(c.Spec.Adjust) == 0 {
			key, _ := c.Spec.Output.Locate("/properties/" + strings.Join(inner, "/properties/"))
			c.report(diag.Errorf(key, "`%s` has no `from`, and a file with `steps` has no model to fill it in", field.Name).
				WithHelp("say where it comes from, as in `%s: {from: steps.%s.%[1]s}`", field.Name, c.Spec.Steps[0].Name.Value))
		}
	}
	return members.Value()
}

func (c *compiler) loopSteps() (steps []loop.Step) {
	for i, written := range c.Spec.Steps {
		steps = append(steps, loop.Step{Name: written.Name.Value, Pipeline: c.Steps[i].Pipeline, Each: written.Each.Value != "", Concurrency: written.Concurrency})
	}
	return steps
}

// checkStandIns holds what a test gives for the steps against what those can answer.
func (c *compiler) checkStandIns(test intentfile.Test) {
	switch {
	case c.Spec.Steps == nil && test.Steps != nil:
		key, _ := test.Steps.Locate("")
		c.report(diag.Errorf(key, "the intent has no `steps`").WithHelp("script the model with `replies`"))
	case c.Spec.Steps != nil && test.Replies != nil:
		c.report(diag.Errorf(test.Name.Span, "a file with `steps` asks no model itself, so its tests have no `replies`").
			WithHelp("give each step's answer, as in `steps: {%s: {...}}`", c.Spec.Steps[0].Name.Value))
	case test.Steps != nil:
		for _, member := range test.Steps.Value.Members() {
			c.checkStandIn(test.Steps, member.Name)
		}
	}
}

func (c *compiler) checkStandIn(all *intentfile.Data, name string) {
	var names []string
	for _, step := range c.Spec.Steps {
		names = append(names, step.Name.Value)
	}
	pointer, i := jsonval.Join("", name), slices.Index(names, name)
	key, _ := all.Locate(pointer)
	if i < 0 {
		c.report(diag.Errorf(key, "there is no step named `%s`", name).WithHelp("%s", diag.Suggest(name, "steps", names)))
		return
	}
	pointers := []string{pointer}
	if answers := all.Value.Get(name); c.Spec.Steps[i].Each.Value != "" {
		if pointers = nil; answers.Kind() != jsonval.Array {
			c.report(diag.Errorf(key, "`%s` has `each`, so it has a list of answers", name).WithHelp("put the answer in square brackets"))
		}
		for n := range answers.Items() {
			pointers = append(pointers, fmt.Sprint(pointer, "/", n))
		}
	}
	for _, at := range pointers {
		value, _ := all.Value.At(at)
		answer := &intentfile.Data{Value: value, Locate: func(within string) (diag.Span, diag.Span) { return all.Locate(at + within) }}
		if step := c.Steps[i]; step != nil && step.Pipeline != nil && step.Schemas.Output == nil && value.Kind() != jsonval.String {
			c.report(diag.Errorf(key, "`%s` answers with text", step.Name).WithHelp("give that text, in quotes"))
		} else if step != nil && step.Pipeline != nil {
			c.fits(answer, step.Schemas.Output, "the answer of `"+name+"`", "answer")
		}
	}
}

// Runs returns the intent of that name as it was compiled for this one's steps, or theirs, or nil.
func (u *Unit) Runs(name string) *Unit { return u.runs[name] }

// Reach is the number of intents that it runs, which is more than any of them does.
func (u *Unit) Reach() int { return len(u.runs) }
